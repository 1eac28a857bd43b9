package nats

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"

	"boathook/agent/api"
)

// fakeServer answers like a monitoring port, in nats-server's own types.
type fakeServer struct {
	name string
	jsz  natsd.JSInfo
	// remotes is the number of servers that it has routes to.
	remotes int
	// complaint makes /healthz fail, and down makes every request fail.
	complaint string
	down      bool
}

func (s *fakeServer) stream() *natsd.StreamDetail   { return &s.jsz.AccountDetails[0].Streams[0] }
func (s *fakeServer) consumer() *natsd.ConsumerInfo { return s.stream().Consumer[0] }

// fakeCluster has the servers a, b and c. At first a leads everything, and all are at sequence 100.
type fakeCluster struct {
	mutex     sync.Mutex
	a, b, c   *fakeServer
	addresses []api.NATSServer
}

func newFakeCluster(t *testing.T) *fakeCluster {
	f := &fakeCluster{a: newFakeServer("a"), b: newFakeServer("b"), c: newFakeServer("c")}
	for _, s := range f.all() {
		// TLS is the harder case: no authority has signed this certificate.
		listener := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			f.change(func(*fakeCluster) { s.serve(w, r) })
		}))
		t.Cleanup(listener.Close)
		f.addresses = append(f.addresses, api.NATSServer{Pod: s.name, URL: listener.URL})
	}
	return f
}

func (f *fakeCluster) all() []*fakeServer { return []*fakeServer{f.a, f.b, f.c} }

func (f *fakeCluster) change(edit func(*fakeCluster)) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if edit != nil {
		edit(f)
	}
}

func newFakeServer(name string) *fakeServer {
	view := func() *natsd.ClusterInfo {
		peers := []*natsd.PeerInfo{{Name: "a", Active: time.Second}, {Name: "b", Active: time.Second}, {Name: "c", Active: time.Second}}
		return &natsd.ClusterInfo{Leader: "a", Replicas: slices.DeleteFunc(peers, func(p *natsd.PeerInfo) bool { return p.Name == name })}
	}
	return &fakeServer{name: name, jsz: natsd.JSInfo{
		ID:   name,
		Meta: &natsd.MetaClusterInfo{Leader: "a", Size: 3, Replicas: view().Replicas},
		AccountDetails: []*natsd.AccountDetail{{Id: "shop", Streams: []natsd.StreamDetail{{
			Name: "orders", Cluster: view(), State: natsd.StreamState{LastSeq: 100},
			Consumer: []*natsd.ConsumerInfo{{Name: "billing", Cluster: view(), AckFloor: natsd.SequenceInfo{Consumer: 100}}},
		}}}},
	}}
}

func (s *fakeServer) serve(w http.ResponseWriter, r *http.Request) {
	var answer any
	switch {
	case s.down:
		w.WriteHeader(http.StatusBadGateway)
	case r.URL.Path == "/varz":
		answer = &natsd.Varz{Name: s.name, Remotes: s.remotes}
	case r.URL.Path == "/jsz":
		answer = s.jsz
	case s.complaint != "":
		w.WriteHeader(http.StatusServiceUnavailable)
		answer = natsd.HealthStatus{Error: s.complaint}
	}
	if err := json.NewEncoder(w).Encode(answer); err != nil {
		panic(err)
	}
}

// Edits that several cases share.

func loseStreamLeader(f *fakeCluster) {
	for _, s := range f.all() {
		s.stream().Cluster.Leader = ""
	}
}

func loseMetaLeader(f *fakeCluster) {
	for _, s := range f.all() {
		s.jsz.Meta.Leader = ""
	}
}

func dropFromMetaGroup(f *fakeCluster) { f.a.jsz.Meta.Replicas = f.a.jsz.Meta.Replicas[:1] }

func electInOtherCluster(f *fakeCluster) {
	for _, s := range f.all() {
		s.jsz.Meta.Leader = "far"
	}
}
