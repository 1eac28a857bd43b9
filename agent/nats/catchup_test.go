package nats

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	natsd "github.com/nats-io/nats-server/v2/server"

	"boathook/agent/api"
)

func TestWhoIsBehind(t *testing.T) {
	cases := map[string]struct {
		// first and second change the cluster before each of two polls.
		first, second func(*fakeCluster)
		want          []string
	}{
		"nobody": {},
		"a stream is behind, although /healthz passes": {
			first: func(f *fakeCluster) { f.c.stream().State.LastSeq = 60 },
			want:  []string{"c is 40 messages behind in stream shop/orders"},
		},
		"a consumer is behind": {
			first: func(f *fakeCluster) { f.b.consumer().AckFloor.Consumer = 90 },
			want:  []string{"b is 10 messages behind in consumer shop/orders/billing"},
		},
		"the leader has moved on since it was first seen": {
			first:  func(f *fakeCluster) { f.c.stream().State.LastSeq = 60 },
			second: func(f *fakeCluster) { f.c.stream().State.LastSeq, f.a.stream().State.LastSeq = 100, 150 },
		},
		"the stream was created again": {second: func(f *fakeCluster) {
			for _, s := range f.all() {
				s.stream().State.LastSeq = 0
			}
		}},
		"a server lacks a stream": {
			first: func(f *fakeCluster) { f.c.jsz.AccountDetails = nil },
			want:  []string{"c has not joined stream shop/orders"},
		},
		"a server has only read the stream from its disk": {
			first: func(f *fakeCluster) { f.c.stream().Cluster = &natsd.ClusterInfo{Leader: "c"} },
			want:  []string{"c has not joined stream shop/orders"},
		},
		"a server is no member": {first: dropFromMetaGroup, want: []string{"c is not a member of the meta group"}},
		"a server hears the meta leader, but is not heard": {
			first: func(f *fakeCluster) { f.a.jsz.Meta.Replicas[1].Active = time.Minute },
			want:  []string{"c does not answer the meta leader"},
		},
		"a server has not been heard since the meta leader started": {
			first: func(f *fakeCluster) { f.a.jsz.Meta.Replicas[1].Active = 0 },
			want:  []string{"c does not answer the meta leader"},
		},
		"the meta leader may be behind a gateway": {first: electInOtherCluster},
		"a server complains": {
			first: func(f *fakeCluster) { f.b.complaint = "JetStream is not current with the meta leader" },
			want:  []string{"b fails its health check: JetStream is not current with the meta leader"},
		},
		"without a leader, nobody is known to be up to date": {
			first: loseStreamLeader,
			want: []string{
				"a holds stream shop/orders, which has no leader (leaderless)",
				"b holds stream shop/orders, which has no leader (leaderless)",
				"c holds stream shop/orders, which has no leader (leaderless)",
			},
		},
		"an election is no lasting lack of a leader": {
			second: loseStreamLeader,
			want: []string{
				"a holds stream shop/orders, which has just lost its leader",
				"b holds stream shop/orders, which has just lost its leader",
				"c holds stream shop/orders, which has just lost its leader",
			},
		},
		"a lost quorum does not hide that a server is behind": {
			first: func(f *fakeCluster) {
				f.c.stream().State.LastSeq = 60
				for _, s := range f.all() {
					s.jsz.Meta.Leader = ""
				}
			},
			want: []string{
				"a has no contact with a meta leader (leaderless)",
				"b has no contact with a meta leader (leaderless)",
				"c is 40 messages behind in stream shop/orders",
			},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			fake, goals := newFakeCluster(t), targets{}
			var result api.NATSCatchUp
			for _, edit := range []func(*fakeCluster){c.first, c.second} {
				fake.change(edit)
				var err error
				if result, err = goals.poll(t.Context(), api.NATSCatchUpRequest{Servers: fake.addresses}); err != nil {
					t.Fatal(err)
				}
			}
			var got []string
			for _, lag := range result.Behind {
				if lag.Leaderless {
					lag.Detail += " (leaderless)"
				}
				got = append(got, lag.Pod+" "+lag.Detail)
			}
			if diff := cmp.Diff(c.want, got); diff != "" || result.CaughtUp != (c.want == nil) {
				t.Errorf("caught up: %v\n%s", result.CaughtUp, diff)
			}
		})
	}
}

func TestServerThatDoesNotAnswerHasNotCaughtUp(t *testing.T) {
	for want, edit := range map[string]func(*fakeCluster){
		"HTTP status 502":               func(f *fakeCluster) { f.c.down = true },
		"its address leads to server b": func(f *fakeCluster) { f.addresses[2].URL = f.addresses[1].URL },
	} {
		fake := newFakeCluster(t)
		fake.change(edit)
		result, err := catchUp(t.Context(), api.NATSCatchUpRequest{Servers: fake.addresses})
		if result.CaughtUp || fmt.Sprint(err) != "c does not answer on its monitoring port: "+want {
			t.Errorf("got %+v and %v, want %q", result, err, want)
		}
	}
}

func TestLongAnswerKeepsEveryServerThatIsBehind(t *testing.T) {
	var long api.NATSCatchUp
	for i := range 50 {
		long.Behind = append(long.Behind, api.NATSLag{Pod: fmt.Sprint("bus-", i), Detail: strings.Repeat("x", 300)})
	}
	encoded, err := api.EncodeResult(long)
	if err != nil {
		t.Fatal(err)
	}
	got, err := api.DecodeAnswer[api.NATSCatchUp](string(encoded))
	if err != nil || len(got.Behind) != 50 || got.Behind[0].Detail == "" {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestLosses(t *testing.T) {
	replaced := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	before, after := replaced.Add(-time.Hour), replaced.Add(time.Hour)
	alone := &natsd.ClusterInfo{Leader: "c"}
	readers := []*natsd.ConsumerInfo{{Name: "reader", Cluster: alone, Created: before}}
	fake := newFakeCluster(t)
	fake.change(func(f *fakeCluster) {
		f.c.stream().Consumer = append(f.c.stream().Consumer, readers...)
		f.c.jsz.AccountDetails = append(f.c.jsz.AccountDetails, &natsd.AccountDetail{Id: "lab", Streams: []natsd.StreamDetail{
			{Name: "empty", Cluster: alone, Created: before, Consumer: readers},
			{Name: "written-since", Cluster: alone, Created: before, State: natsd.StreamState{Msgs: 1, FirstTime: after}},
			{Name: "restored", Cluster: alone, Created: before, State: natsd.StreamState{Msgs: 1, FirstTime: before}, Consumer: readers},
			{Name: "new", Cluster: alone, Created: after},
		}})
	})
	got, err := catchUp(t.Context(), api.NATSCatchUpRequest{Servers: fake.addresses, NewVolumes: map[string]time.Time{"c": replaced}})
	if diff := cmp.Diff([]string{"stream lab/empty", "stream lab/written-since", "consumer shop/orders/reader"}, got.Lost); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
