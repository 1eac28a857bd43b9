package nats

import (
	"fmt"
	"strings"
	"testing"

	"boathook/sync/engine"
	"boathook/sync/offline"
	"boathook/sync/protocol"
	"boathook/sync/synctest"
	"boathook/test/testca"
)

// edit syncs a new spec against the children of an old one, whose servers have run the version ran.
func edit(t *testing.T, before, after, annotations, ran string) *engine.Result {
	secrets := authSecret("users", `{"username": "u", "password": "p"}`) + secretWith("tls", testca.New(t).Issue("routes"))
	objects := synctest.Objects(t, strings.Replace(natsCluster(after), "name: bus", "name: bus, annotations: {"+annotations+"}", 1)+secrets)
	parent, err := offline.WithStatus(objects[0], fmt.Appendf(nil, `{"currentVersion": %q}`, ran))
	must(t, err)
	request := &protocol.Request{Parent: parent, Children: render(t, natsCluster(before)+secrets), Related: objects[1:]}
	result, err := engine.New(Kinds(), engine.Options{}).Sync(request, synctest.Now, synctest.Random())
	must(t, err)
	if result.Held && len(result.Response.Children) != len(request.Children) {
		t.Errorf("%d of %d children are kept", len(result.Response.Children), len(request.Children))
	}
	return result
}

func TestGuards(t *testing.T) {
	stream := func(size int, version string, more ...string) string {
		return fmt.Sprintf("size: %d, version: %q, jetStream: {}, %s", size, version, strings.Join(more, ", "))
	}
	const (
		v       = "2.12.1"
		account = "accounts: [{name: shop, usersSecret: users}]"
	)
	for _, tc := range []struct{ reason, before, after, annotations, ran, refused string }{
		{"shrinking needs the new size", stream(5, v), stream(3, v), "", v, "boathook/confirm-size=3"},
		{"an earlier confirmation is no use", stream(5, v), stream(3, v), `boathook/confirm-size: "4"`, v, "boathook/confirm-size=3"},
		{"the right one is", stream(5, v), stream(3, v), `boathook/confirm-size: "3"`, v, ""},
		{"a step below the quorum is pointed out", stream(5, v), stream(2, v), "", v, "needs 3 servers"},
		{"core NATS shrinks freely", "size: 5", "size: 2", "", "2.1.9", ""},
		{"a cluster that never ran takes any correction", stream(3, v), stream(1, "2.9.0"), "", "", ""},
		{"2.10 cannot read 2.12", stream(3, v), stream(3, "2.10.27"), "", v, "2.11.9 is the oldest"},
		{"2.11.9 can", stream(3, v), stream(3, "2.11.9"), "", v, ""},
		{"2.9.21 cannot read 2.10", stream(3, "2.10.1"), stream(3, "2.9.21"), "", "2.10.1", "boathook/confirm-version=2.9.21"},
		{"a downgrade can be confirmed", stream(3, v), stream(3, "2.10.27"), "boathook/confirm-version: 2.10.27", v, ""},
		{"a version that never started wrote nothing", stream(3, v), stream(3, "2.10.27"), "", "2.10.27", ""},
		{"a cluster would delete a single server's streams", stream(1, v), stream(3, v), "", v, "between a single server and a cluster"},
		{"and no annotation helps the other way", stream(3, v), stream(1, v), `boathook/confirm-size: "1"`, v, "between a single server and a cluster"},
		{"a gateway cannot rename the cluster", stream(3, v), stream(3, v, "gatewayConfig: {name: east, hostPort: 7522}"), "", v, `must be "bus"`},
		{"route TLS would split the cluster", stream(3, v), stream(3, v, "tls: {routesSecret: tls}"), "", v, "scale to 0"},
		{"unless it is stopped", stream(0, v), stream(3, v, "tls: {routesSecret: tls}"), "", v, ""},
		{"the first account ends JetStream for the global one", stream(3, v), stream(3, v, account), "", v, "confirm-remove-accounts=$G"},
		{"switching off names the accounts", stream(3, v, account), "size: 3", "", v, "confirm-remove-accounts=shop"},
		{"and can be confirmed", stream(3, v, account), "size: 3", "boathook/confirm-remove-accounts: shop", v, ""},
		{"switching on risks nothing", "size: 3", stream(3, v), "", "2.1.9", ""},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			result := edit(t, tc.before, tc.after, tc.annotations, tc.ran)
			if result.Held != (tc.refused != "") || result.Held && (!result.Stalled || !strings.Contains(result.Wait.Message, tc.refused)) {
				t.Errorf("held: %v, with %+v", result.Held, result.Wait)
			}
		})
	}
}

func TestPauseHoldsEvenABadSpec(t *testing.T) {
	result := edit(t, "size: 3", "size: 1, paused: true, lameDuckDurationSeconds: 1", "", "2.1.9")
	if status := string(result.Response.Status); !result.Held || !strings.Contains(status, `"controlPaused":true`) {
		t.Errorf("status: %s", status)
	}
}
