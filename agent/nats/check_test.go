package nats

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	natsd "github.com/nats-io/nats-server/v2/server"

	"boathook/agent/monitor"
)

func describe(report monitor.Report) []string {
	var faults []string
	for _, fault := range report.Faults {
		faults = append(faults, fault.Reason+": "+fault.Message)
	}
	return faults
}

func TestFaults(t *testing.T) {
	const noMetaLeader = "QuorumLost: JetStream has no meta leader: it needs 2 of its 3 servers in contact, and the monitor reaches 3"
	cases := map[string]struct {
		// first and second change the cluster before each of two checks.
		first, second func(*fakeCluster)
		want          []string
	}{
		"all is well": {},
		"a leader that hears nobody has no quorum, although it has not stepped down yet": {
			first: func(f *fakeCluster) {
				f.b.down, f.c.down = true, true
				for _, peer := range f.a.jsz.Meta.Replicas {
					peer.Active = 6 * time.Second
				}
			},
			want: []string{"QuorumLost: JetStream has no meta leader: it needs 2 of its 3 servers in contact, and the monitor reaches 1"},
		},
		"servers that have no routes to each other": {
			first: loseMetaLeader,
			want:  []string{noMetaLeader},
		},
		"servers whose only peer still restores its streams": {
			first: func(f *fakeCluster) { loseMetaLeader(f); f.a.remotes, f.b.remotes, f.b.jsz.Meta = 1, 1, nil },
			want:  []string{noMetaLeader},
		},
		"servers that have routes to a majority, and no leader": {
			first: func(f *fakeCluster) { loseMetaLeader(f); f.a.remotes, f.b.remotes = 1, 1 },
			want:  []string{noMetaLeader + ". Enough of them have routes to each other, but they elect no leader"},
		},
		"the meta leader may be behind a gateway": {first: electInOtherCluster},
		"a stream without a leader": {
			first: loseStreamLeader,
			want:  []string{"StreamWithoutLeader: The stream shop/orders has no leader"},
		},
		"followers that name a former leader do not make one": {
			first: func(f *fakeCluster) { f.a.consumer().Cluster.Leader = "" },
			want:  []string{"ConsumerWithoutLeader: The consumer shop/orders/billing has no leader"},
		},
		"a starting server is not the leader of a stream that others replicate": {
			first: func(f *fakeCluster) {
				loseStreamLeader(f)
				f.c.stream().Cluster = &natsd.ClusterInfo{Leader: "c"}
			},
			want: []string{"StreamWithoutLeader: The stream shop/orders has no leader"},
		},
		"a server that is cut off from its peers": {
			first: func(f *fakeCluster) { f.c.jsz.Meta.Leader = "" },
			want:  []string{"ServerOffline: Server c has no contact with a meta leader"},
		},
		"a server whose routes are down": {
			first: func(f *fakeCluster) {
				f.c.jsz.Meta.Leader, f.a.jsz.Meta.Replicas[1] = "", &natsd.PeerInfo{Name: "c", Offline: true, Active: time.Minute}
			},
			want: []string{"ServerOffline: Server c has no contact with a meta leader"},
		},
		"a server that still restores its streams": {
			first: func(f *fakeCluster) { f.c.jsz.Meta, f.a.jsz.Meta.Replicas[1].Active = nil, time.Minute },
			want:  []string{"ServerOffline: Server c has no contact with a meta leader"},
		},
		"a server that is connected, and stands for election unheard": {
			first: func(f *fakeCluster) { f.c.jsz.Meta.Leader, f.a.jsz.Meta.Replicas[1].Active = "", time.Minute },
			want:  []string{"ServerOffline: Server c does not answer the meta leader"},
		},
		"a server that was removed": {
			first: dropFromMetaGroup,
			want:  []string{"ServerOffline: Server c is not a member of the meta group"},
		},
		"a server that has not answered since the meta leader started": {
			first: func(f *fakeCluster) { f.a.jsz.Meta.Replicas[1].Active = 0 },
			want:  []string{"ServerOffline: Server c does not answer the meta leader"},
		},
		"a server that answered in this very moment": {
			first: func(f *fakeCluster) { f.a.jsz.Meta.Replicas[1] = &natsd.PeerInfo{Name: "c", Current: true} },
		},
		"a server that nobody reaches": {
			first: func(f *fakeCluster) { f.c.down, f.a.jsz.Meta.Replicas[1].Offline = true, true },
			want:  []string{"ServerOffline: Server c is offline, with every replica that it holds"},
		},
		"a server that only the monitor cannot reach": {first: func(f *fakeCluster) { f.c.down = true }},
		"a server that is shutting down": {
			first: func(f *fakeCluster) {
				f.c.jsz, f.a.jsz.Meta.Replicas[1].Offline = natsd.JSInfo{ID: "c", Disabled: true}, true
			},
		},
		"a replica that is behind, and advances": {
			first:  func(f *fakeCluster) { f.c.stream().State.LastSeq = 10 },
			second: func(f *fakeCluster) { f.c.stream().State.LastSeq = 11 },
		},
		"a replica that has only just fallen behind": {second: func(f *fakeCluster) { f.a.stream().State.LastSeq = 101 }},
		"replicas that do not advance": {
			first: func(f *fakeCluster) { f.c.stream().State.LastSeq, f.b.stream().Consumer = 10, nil },
			want: []string{
				"ReplicaStalled: Server c has stopped copying stream shop/orders, at sequence 10",
				"ReplicaStalled: Server b has stopped copying consumer shop/orders/billing, at sequence 0",
			},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			fake := newFakeCluster(t)
			checker := newChecker(fake.addresses)
			var report monitor.Report
			for _, edit := range []func(*fakeCluster){c.first, c.second} {
				fake.change(edit)
				var err error
				if report, err = checker.check(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(c.want, describe(report)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestSilenceIsNotHealth(t *testing.T) {
	fake := newFakeCluster(t)
	fake.change(func(f *fakeCluster) { f.a.down, f.b.down, f.c.jsz = true, true, natsd.JSInfo{} })
	if _, err := newChecker(fake.addresses).check(t.Context()); err == nil || !strings.Contains(err.Error(), "no server answers") {
		t.Errorf("the error is %v", err)
	}
}

func TestGauges(t *testing.T) {
	fake := newFakeCluster(t)
	fake.change(func(f *fakeCluster) {
		f.b.down, f.c.stream().State.LastSeq, f.a.consumer().Cluster.Leader = true, 60, ""
	})
	report, err := newChecker(fake.addresses).check(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]float64{}
	for _, gauge := range report.Gauges {
		got[strings.TrimSpace(strings.TrimPrefix(gauge.Name, "boathook_nats_")+" "+gauge.Labels["server"])] = gauge.Value
	}
	want := map[string]float64{
		"quorum": 1, "streams": 1, "consumers": 1, "streams_without_leader": 0, "consumers_without_leader": 1, "replicas_stalled": 0,
		"server_up a": 1, "server_up b": 0, "server_up c": 1, "server_lag_messages a": 0, "server_lag_messages c": 40,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
