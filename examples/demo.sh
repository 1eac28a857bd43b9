#!/bin/sh
# Starts the hook on a free port, sends it one request as Metacontroller would, and shows the answer.
set -eu
cd "$(dirname "$0")/.."
request=examples/requests/first-sync.sync.json

log=$(mktemp)
bin/boathook serve --listen 127.0.0.1:0 2>"$log" &
hook=$!
trap 'kill $hook 2>/dev/null || true; wait; rm -f "$log"' EXIT

until address=$(sed -n 's/.*"address":"\([^"]*\)".*/\1/p' "$log") && [ -n "$address" ]; do
	kill -0 $hook 2>/dev/null || { cat "$log" >&2; exit 1; }
	sleep 0.1
done

echo "# The request: a new resource, with no children yet"
cat $request
echo
echo "# curl --data-binary @$request 'http://$address/sync?pretty'"
curl --silent --show-error --fail --noproxy '*' --data-binary @$request "http://$address/sync?pretty"
echo
echo "# That is the resource's status, and the children that Metacontroller would create."
