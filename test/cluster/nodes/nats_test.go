//go:build cluster

package nodes_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"boathook/test/cluster/clients"
	"boathook/test/cluster/harness"
)

const (
	bus     = "natscluster/bus"
	busPods = "nats_cluster=bus"
)

func startBus(s *harness.Scenario, storageClass string) {
	s.T.Helper()
	s.Apply(fmt.Sprintf(`{apiVersion: nats.io/v1alpha2, kind: NatsCluster, metadata: {name: bus},
  spec: {size: 3, version: "2.12.15", jetStream: {storage: 1Gi, storageClassName: %s}, extraConfig: {lame_duck_grace_period: 1s}}}`, storageClass))
	s.WaitReady(bus)
	expectSpread(s, busPods)
}

// connect sends frequent pings. A lost node closes no connection, so the client has no other way to notice.
func connect(s *harness.Scenario) (connection *nats.Conn) {
	s.T.Helper()
	s.Eventually("a client connects", func() (err error) {
		connection, err = nats.Connect(s.Host("bus")+":4222",
			nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond), nats.PingInterval(2*time.Second))
		return err
	})
	s.T.Cleanup(connection.Close)
	return connection
}

func startPublisher(s *harness.Scenario) *clients.JetStream {
	s.T.Helper()
	return clients.StartJetStream(s, connect(s))
}

// streamLeader returns the pod that leads the publisher's stream, once the other replicas are current.
func streamLeader(s *harness.Scenario) (pod string) {
	s.T.Helper()
	js, err := jetstream.New(connect(s))
	s.Must(err)
	s.Eventually("the stream has a leader and current replicas", func() error {
		stream, err := js.Stream(s.T.Context(), "orders")
		if err != nil {
			return err
		}
		group := stream.CachedInfo().Cluster
		if pod = group.Leader; pod == "" || slices.ContainsFunc(group.Replicas, func(peer *jetstream.PeerInfo) bool { return !peer.Current }) {
			return errors.New("it has not")
		}
		return nil
	})
	return pod
}

func TestSecondDrainWaitsForTheFirstServer(t *testing.T) {
	harness.Long(t)
	s := harness.Start(t, harness.Options{})
	startBus(s, harness.NodeLocalClass)

	first, second := nodeOf(s, "bus-0-0"), nodeOf(s, "bus-1-0")
	s.Must(drain(s, first, "2m"))
	waitRemedy(s, bus, "uncordon it")
	if err := drain(s, second, "3s"); err == nil || !strings.Contains(err.Error(), "disruption budget") {
		t.Fatalf("the second drain ended with: %v", err)
	}
	s.Kubectl("uncordon", first)
	s.WaitReady(bus)
}

func TestAVolumeIsLostWithItsNode(t *testing.T) {
	harness.Long(t)
	s := harness.Start(t, harness.Options{})
	startBus(s, harness.NodeLocalClass)
	traffic := startPublisher(s)
	node := nodeOf(s, "bus-1-0")
	s.KillNode(node)
	restore := writeOff(s, waitLostNode(s, bus, node))
	waitRemedy(s, bus, "If the volume is lost")

	t.Log("skip-wait alone restarts no server")
	healthy := s.PodUIDs(busPods + ",boathook/server!=1")
	s.Patch(bus, `{metadata: {annotations: {boathook/skip-wait: bus-1}}, spec: {natsConfig: {maxPending: 33554432}}}`)
	s.WaitFor(bus, harness.Condition{Type: "Ready", Status: "False", Message: "can lose its quorum"})
	s.Sync(bus)
	s.ExpectSamePods(healthy)
	s.Annotate(bus, "boathook/skip-wait", "")

	s.Kubectl("delete", "pvc", "data-bus-1-0", "--wait=false")
	s.DeletePod("bus-1-0")
	s.WaitReady(bus)
	traffic.ExpectNothingLost()
	restore()
}

func TestPVCsGrowByTheCommandsInStatus(t *testing.T) {
	harness.Long(t)
	s := harness.Start(t, harness.Options{})
	startBus(s, harness.NodeLocalClass)
	s.Patch(bus, `spec: {jetStream: {storage: 2Gi}}`)
	_, commands, _ := strings.Cut(s.WaitStalled(bus, "Expand them: ").Message, "Expand them: ")
	s.Run("bash", "-ec", commands)
	s.WaitReady(bus)
	s.WaitField("persistentvolumeclaim/data-bus-0-0", ".status.capacity.storage", "2Gi")
}
