//go:build cluster

package nats_test

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"boathook/test/cluster/harness"
)

// slowCatchUp makes a leader send one message at a time to a follower that is behind, as a slow network would.
const slowCatchUp = `jetStream: {storage: 1Gi}, extraConfig: {lame_duck_grace_period: 1s, jetstream: {max_outstanding_catchup: 1}}`

// earlyHealthz makes every start end as only some do by themselves: /healthz passes now and then while a server is behind.
const earlyHealthz = `podTemplate: {spec: {containers: [{name: nats, startupProbe: {httpGet: {path: "/healthz?js-enabled-only=true"}}}]}}`

func TestRolloutWaitsForCatchUp(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	const missed, leastBehind = 150_000, 50_000
	s := harness.Start(t, harness.Options{})
	applyCluster(s, "bus", newer, "size: 3, "+slowCatchUp+", "+earlyHealthz)
	s.WaitReady(bus)
	js := jetStreamAt(s, 0)
	addStream(s, js, &nats.StreamConfig{Name: "orders", Replicas: 3})

	// The finalizer keeps the first server of the rollout away while the messages are published.
	s.Patch("pod/bus-2-0", "metadata: {finalizers: [boathook.test/hold]}")
	watch, restarted, next := s.Watch(busPods), s.PodUIDs("boathook/server=2"), s.PodUIDs("boathook/server=1")
	s.Annotate(bus, "boathook/restart", "now")
	s.WaitField("pod/bus-2-0", ".status.containerStatuses[0].state.terminated.reason", "Completed")
	last := publishMany(s, js, "orders", missed)
	s.Patch("pod/bus-2-0", "metadata: {finalizers: null}")

	s.WaitReplaced(restarted)
	behind := last - lastSequence(s, 2)
	t.Logf("the restarted server is ready, and %d messages behind", behind)
	if behind < leastBehind {
		t.Fatalf("the scenario needs it to be at least %d behind", leastBehind)
	}
	s.Eventually("the next server is told to stop", func() error {
		if s.PodUIDs("boathook/server=1")["bus-1-0"] == next["bus-1-0"] {
			return errors.New("it runs")
		}
		return nil
	})
	if behind := last - lastSequence(s, 2); behind > 0 {
		t.Fatalf("the next server stopped while the restarted one was %d messages behind", behind)
	}
	s.WaitReady(bus)
	watch.ExpectOneAtATime(pods(2, 1, 0)...)
}

func TestAgentImageCannotBePulled(t *testing.T) {
	harness.Long(t)
	const absent = "boathook.test/absent:1"
	s := harness.Start(t, harness.Options{HookFlags: []string{"--agent-image=" + absent}})
	applyCluster(s, "bus", newer, "size: 3, "+jetStream)
	s.WaitFor(bus, harness.Condition{Type: "Healthy", Status: "Unknown", Reason: "MonitorUnavailable", Message: "Make the image " + absent + " available"})
	s.WaitReady(bus)
	traffic := startPublisher(s)

	watch := s.Watch(busPods)
	s.Patch(bus, "spec: {natsConfig: {maxPending: 33554432}}")
	stalled := s.WaitStalled(bus, "Make the image "+absent+" available")
	t.Log(stalled.Message)
	watch.ExpectNone()
	traffic.ExpectProgress()

	runOffered(s, stalled.Message)
	s.WaitReady(bus)
	watch.ExpectOneAtATime(pods(2, 1, 0)...)
	traffic.ExpectNothingLost()
}

var offeredAnnotation = regexp.MustCompile(`annotate --overwrite natscluster bus '([^=]+)=([^']+)'`)

// runOffered does what the command in a message of status would do.
func runOffered(s *harness.Scenario, message string) {
	s.T.Helper()
	match := offeredAnnotation.FindStringSubmatch(message)
	if match == nil {
		s.T.Fatalf("%q offers no command", message)
	}
	s.Annotate(bus, match[1], match[2])
}

func jetStreamAt(s *harness.Scenario, ordinal int) nats.JetStreamContext {
	s.T.Helper()
	js, err := connect(s, serverHost(s, ordinal)).JetStream(nats.MaxWait(10 * time.Second))
	s.Must(err)
	return js
}

func addStream(s *harness.Scenario, js nats.JetStreamContext, config *nats.StreamConfig) (info *nats.StreamInfo) {
	s.T.Helper()
	s.Eventually("the stream "+config.Name+" exists", func() (err error) {
		info, err = js.AddStream(config)
		return err
	})
	waitRouted(s, js, info.Config.Subjects...)
	return info
}

// waitRouted waits until a new stream's subjects have reached the client's server, which on a busy machine
// is well after the stream is created. It sends a message that the stream answers, but refuses to store.
func waitRouted(s *harness.Scenario, js nats.JetStreamContext, subjects ...string) {
	s.T.Helper()
	const wrongStream nats.ErrorCode = 10060
	for _, subject := range subjects {
		s.Eventually("a stream answers on "+subject, func() error {
			_, err := js.Publish(subject, nil, nats.ExpectStream("no-such-stream"))
			if refusal, refused := errors.AsType[*nats.APIError](err); refused && refusal.ErrorCode == wrongStream {
				return nil
			}
			return cmp.Or(err, errors.New("it stored the message"))
		})
	}
}

// publishMany fills a stream with at least that many messages, and returns its last sequence.
func publishMany(s *harness.Scenario, js nats.JetStreamContext, stream string, count uint64) (last uint64) {
	s.T.Helper()
	body := make([]byte, 128)
	s.Eventually(fmt.Sprintf("%d messages are stored", count), func() error {
		for last < count {
			for range 999 {
				if _, err := js.PublishAsync(stream, body); err != nil {
					return err
				}
			}
			ack, err := js.Publish(stream, body)
			if err != nil {
				return err
			}
			last = ack.Sequence
		}
		return nil
	})
	return last
}

// lastSequence returns how far a server's own replica of the stream "orders" has come.
func lastSequence(s *harness.Scenario, ordinal int) uint64 {
	s.T.Helper()
	var jsz struct {
		Accounts []struct {
			Streams []nats.StreamInfo `json:"stream_detail"`
		} `json:"account_details"`
	}
	s.Eventually("monitoring answers", func() error { return monitor(s, ordinal, "/jsz?acc=$G&streams=true&config=true", &jsz) })
	for _, account := range jsz.Accounts {
		for _, stream := range account.Streams {
			if stream.Config.Name == "orders" {
				return stream.State.LastSeq
			}
		}
	}
	return 0
}
