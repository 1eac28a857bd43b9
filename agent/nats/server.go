package nats

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"boathook/agent/api"
)

// jszPath asks for all accounts at once. Some versions, such as 2.10.27, do not sort the first page like
// the later ones, so paging would miss some accounts and show others twice.
const jszPath = "/jsz?accounts=true&streams=true&consumers=true&limit=1000000"

// client ignores HTTP_PROXY, which some clusters set in every pod. Like the kubelet's probes, it does not verify
// the certificate: that one is issued for the names that clients use, and the agent sends nothing secret.
var client = &http.Client{Transport: &http.Transport{
	TLSClientConfig:     &tls.Config{InsecureSkipVerify: true},
	MaxIdleConnsPerHost: 1,
	DisableCompression:  true,
}}

// server is what one server said of itself.
type server struct {
	api.NATSServer
	// name is what its peers call it.
	name string
	// id is new at each start.
	id   string
	tags []string
	// remotes is the number of servers that it has routes to.
	remotes int
	// err is why it gave no answer. The fields below are then empty.
	err error
	// disabled is true if JetStream is off, as it is while the server shuts down.
	disabled bool
	// meta is its view of the meta group, and nil for a single server.
	meta     *raftView
	replicas []*replica
}

func askServer(ctx context.Context, address api.NATSServer, jsz string) *server {
	s := &server{NATSServer: address}
	var varz struct {
		Name    string   `json:"server_name"`
		ID      string   `json:"server_id"`
		Tags    []string `json:"tags"`
		Remotes int      `json:"remotes"`
	}
	err := s.get(ctx, "/varz", func(body *json.Decoder) error { return body.Decode(&varz) })
	if err == nil && varz.Name == "" {
		err = errors.New("/varz names no server")
	}
	if err == nil {
		s.name, s.id, s.tags, s.remotes = varz.Name, varz.ID, varz.Tags, varz.Remotes
		err = s.get(ctx, jsz, s.readJSZ)
	}
	if err != nil {
		return &server{NATSServer: address, name: address.Pod, err: err}
	}
	return s
}

// running reports whether the server answered, and has JetStream.
func (s *server) running() bool { return s.err == nil && !s.disabled }

// healthz returns the complaint of the server's own health check, or "".
func (s *server) healthz(ctx context.Context) string {
	var status *statusError
	switch err := s.get(ctx, "/healthz", func(*json.Decoder) error { return nil }); {
	case err == nil:
		return ""
	case errors.As(err, &status) && status.code == http.StatusNotFound:
		return "" // Servers before 2.7.1 have no such check.
	default:
		return err.Error()
	}
}

// statusError is an HTTP answer other than 200.
type statusError struct {
	code   int
	Reason string `json:"error"`
}

func (e *statusError) Error() string {
	if e.Reason == "" {
		return fmt.Sprintf("HTTP status %d", e.code)
	}
	return e.Reason
}

func (s *server) get(ctx context.Context, path string, read func(*json.Decoder) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+path, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err // The URL would only make status longer.
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		status := &statusError{code: response.StatusCode}
		_ = json.NewDecoder(io.LimitReader(response.Body, 1024)).Decode(status) // The code alone will do.
		return status
	}
	return read(json.NewDecoder(response.Body))
}
