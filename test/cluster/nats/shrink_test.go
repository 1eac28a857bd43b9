//go:build cluster

package nats_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"boathook/test/cluster/clients"
	"boathook/test/cluster/harness"
)

const twoAccounts = `accounts: [{name: shop, usersSecret: shop}, {name: audit, usersSecret: audit}],
	jetStream: {storage: 1Gi, maxMemoryStore: 32Mi}, lameDuckDurationSeconds: 30, ` + quickDrain

// applyAccounts adds the Secrets that twoAccounts names. Each account has a user of its own name.
func applyAccounts(s *harness.Scenario) {
	applyLogin(s, "shop", "shop", "secret")
	applyLogin(s, "audit", "audit", "secret")
}

func jetStreamOf(s *harness.Scenario, account string) nats.JetStreamContext {
	s.T.Helper()
	js, err := connect(s, s.Host("bus"), nats.UserInfo(account, "secret")).JetStream(nats.MaxWait(10 * time.Second))
	s.Must(err)
	return js
}

// fill creates a stream with 50 messages, of which the consumer "reader" has acknowledged 10.
func fill(s *harness.Scenario, js nats.JetStreamContext, stream nats.StreamConfig) {
	s.T.Helper()
	addStream(s, js, &stream)
	for n := range 50 {
		_, err := js.Publish(stream.Name, fmt.Append(nil, n))
		s.Must(err)
	}
	reader, err := js.PullSubscribe(stream.Name, "reader")
	s.Must(err)
	var messages []*nats.Msg
	// A new consumer's subjects take a moment to reach the server that the client is connected to.
	s.Eventually("the consumer delivers", func() error { messages, err = reader.Fetch(10); return err })
	for _, message := range messages {
		s.Must(message.AckSync())
	}
}

func expectFilled(s *harness.Scenario, js nats.JetStreamContext, stream string) {
	s.T.Helper()
	s.Eventually("stream "+stream+" has its messages and its consumer's position", func() error {
		reader, err := js.ConsumerInfo(stream, "reader")
		if err == nil && (reader.AckFloor.Stream != 10 || reader.NumPending != 40) {
			return fmt.Errorf("%d messages are acknowledged, and %d pending", reader.AckFloor.Stream, reader.NumPending)
		}
		return err
	})
}

// expectMetaGroup waits until the meta group has this many members.
func expectMetaGroup(s *harness.Scenario, size int) {
	s.T.Helper()
	s.Eventually(fmt.Sprint("the meta group has ", size, " members"), func() error {
		var jsz struct {
			Meta struct {
				Size int `json:"cluster_size"`
			} `json:"meta_cluster"`
		}
		if err := monitor(s, 0, "/jsz", &jsz); err != nil || jsz.Meta.Size != size {
			return errors.Join(err, fmt.Errorf("it has %d", jsz.Meta.Size))
		}
		return nil
	})
}

func TestShrinkMovesStreams(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	s.Patience = 8 * time.Minute // JetStream refuses a removed server for five.
	applyAccounts(s)
	applyCluster(s, "bus", newer, "size: 5, "+twoAccounts)
	s.WaitReady(bus)

	// The servers spread streams evenly, so some of each kind are on those that leave.
	accounts := []nats.JetStreamContext{jetStreamOf(s, "shop"), jetStreamOf(s, "audit")}
	streams := []nats.StreamConfig{{Name: "replicated", Replicas: 3}, {Name: "replicated-memory", Replicas: 3, Storage: nats.MemoryStorage}}
	for n := range 3 {
		streams = append(streams, nats.StreamConfig{Name: fmt.Sprint("single-", n)}, nats.StreamConfig{Name: fmt.Sprint("memory-", n), Storage: nats.MemoryStorage})
	}
	atRisk := 0
	for _, js := range accounts {
		for _, stream := range streams {
			fill(s, js, stream)
			info, err := js.StreamInfo(stream.Name)
			s.Must(err)
			if stream.Replicas == 0 && slices.Contains(pods(3, 4), info.Cluster.Leader) {
				atRisk++
			}
		}
	}
	if atRisk == 0 {
		t.Fatal("no stream has its only replica on a server that leaves")
	}
	fill(s, accounts[0], nats.StreamConfig{Name: "wide", Replicas: 5})
	traffic := clients.StartJetStream(s, connect(s, s.Host("bus"), nats.UserInfo("shop", "secret")))
	watch := s.Watch(busPods)

	s.Patch(bus, "spec: {size: 3}")
	s.WaitStalled(bus, "stream shop/wide has 5 replicas")
	s.Patch(bus, "spec: {size: 5}")
	s.WaitReady(bus)
	watch.ExpectNone()
	// Five replicas fit only if the two servers take new streams again.
	fill(s, accounts[1], nats.StreamConfig{Name: "wide", Replicas: 5})

	for _, js := range accounts {
		_, err := js.UpdateStream(&nats.StreamConfig{Name: "wide", Replicas: 3})
		s.Must(err)
	}
	began := time.Now()
	s.Patch(bus, "spec: {size: 3}")
	s.WaitGone("statefulset/bus-4")
	s.WaitGone("statefulset/bus-3")
	s.WaitReady(bus)
	watch.ExpectOneAtATime(pods(4, 3)...)
	expectMetaGroup(s, 3)
	t.Logf("%d streams had their only replica on a leaving server; the shrink took %v", atRisk, time.Since(began).Round(time.Second))

	began = time.Now()
	s.Patch(bus, "spec: {size: 5}")
	s.WaitReady(bus)
	expectMetaGroup(s, 5)
	t.Logf("growing again took %v", time.Since(began).Round(time.Second))
	fill(s, accounts[0], nats.StreamConfig{Name: "wide-again", Replicas: 5})

	for _, js := range accounts {
		for _, stream := range append(streams, nats.StreamConfig{Name: "wide"}) {
			expectFilled(s, js, stream.Name)
		}
	}
	traffic.ExpectNothingLost()
}
