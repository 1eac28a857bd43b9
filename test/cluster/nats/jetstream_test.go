//go:build cluster

package nats_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"boathook/test/cluster/harness"
	"boathook/test/testca"
)

const jetStream = "jetStream: {storage: 1Gi}, " + quickDrain

func TestNoAcknowledgedMessageIsLost(t *testing.T) {
	t.Parallel()
	growUpgradeAndReconfigure(harness.Start(t, harness.Options{}))
}

func TestNoAcknowledgedMessageIsLostUnderServerSideApply(t *testing.T) {
	harness.Long(t)
	growUpgradeAndReconfigure(harness.Start(t, harness.Options{Strategy: harness.ServerSideApply}))
}

func growUpgradeAndReconfigure(s *harness.Scenario) {
	applyCluster(s, "bus", older, "size: 3, "+jetStream)
	waitStarted(s)
	s.ExpectStoredAsSent(bus)
	traffic := startPublisher(s)

	watch := s.Watch(busPods + ",boathook/server in (0,1,2)")
	s.Kubectl("scale", bus, "--replicas=5")
	s.WaitFor(bus, harness.Condition{Type: "ScalingUp", Message: "from 3 to 5"})
	waitStarted(s)
	s.WaitField(bus, ".status.size", "5")
	watch.ExpectNone()
	expectMesh(s, 5)
	traffic.ExpectProgress()

	watch = s.Watch(busPods)
	planned := s.PlannedRestarts(manifest("bus", newer, "size: 5, "+jetStream))
	setVersion(s, newer)
	s.WaitFor(bus, harness.Condition{Type: "Upgrading", Message: "from " + older + " to " + newer})
	s.WaitField("statefulset/bus-1", ".spec.template.spec.containers[0].image", "docker.io/nats:"+newer)
	if current := s.Field(bus, ".status.currentVersion"); current != older {
		s.T.Errorf("currentVersion is %s before the last server has it", current)
	}
	s.WaitReady(bus)
	s.WaitField(bus, ".status.currentVersion", newer)
	watch.ExpectOneAtATime(pods(4, 3, 2, 1, 0)...)
	watch.ExpectOneAtATime(planned...)
	traffic.ExpectProgress()

	watch = s.Watch(busPods)
	s.Patch(bus, "spec: {natsConfig: {maxPending: 33554432}}")
	s.WaitReady(bus)
	watch.ExpectOneAtATime(pods(4, 3, 2, 1, 0)...)
	for ordinal := range 5 {
		var varz struct {
			Version    string
			MaxPending int `json:"max_pending"`
		}
		s.Eventually("monitoring answers", func() error { return monitor(s, ordinal, "/varz", &varz) })
		if varz.Version != newer || varz.MaxPending != 32<<20 {
			s.T.Errorf("server %d runs %+v", ordinal, varz)
		}
	}
	traffic.ExpectNothingLost()
}

func TestRiskToDataNeedsConfirmation(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	applyCluster(s, "bus", newer, "size: 3, "+jetStream)
	s.WaitReady(bus)
	traffic := startPublisher(s) // Its stream stays on the first three servers.
	s.Patch(bus, "spec: {size: 4}")
	s.WaitReady(bus)

	watch := s.Watch(busPods)
	setVersion(s, older)
	s.WaitStalled(bus, "boathook/confirm-version="+older)
	setVersion(s, newer)
	s.Annotate(bus, "boathook/confirm-size", "2")
	s.Patch(bus, "spec: {size: 0}")
	s.WaitStalled(bus, "boathook/confirm-size=0")
	s.Sync(bus)
	watch.ExpectNone()

	s.Annotate(bus, "boathook/confirm-size", "3")
	s.Patch(bus, "spec: {size: 3}")
	s.WaitGone("statefulset/bus-3")
	s.WaitReady(bus)
	watch.ExpectOneAtATime(pods(3)...)
	s.WaitExists("persistentvolumeclaim/data-bus-3-0")

	// This is the request behind "nats server cluster peer-remove".
	system := connect(s, s.Host("bus"), nats.UserInfo(secretValue(s, "bus-system-account", "username"), secretValue(s, "bus-system-account", "password")))
	s.Eventually("the system user removes the peer", func() error {
		reply, err := system.Request("$JS.API.SERVER.REMOVE", []byte(`{"peer": "bus-3-0"}`), 10*time.Second)
		if err != nil {
			return err
		}
		var result struct{ Success bool }
		if json.Unmarshal(reply.Data, &result) != nil || !result.Success {
			return fmt.Errorf("the answer is %s", reply.Data)
		}
		return nil
	})
	traffic.ExpectNothingLost()
}

func TestVersionThatDoesNotStart(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	applyCluster(s, "bus", older, "size: 3, "+jetStream)
	s.Annotate(bus, "boathook/deadline", "30s")
	waitStarted(s)
	traffic := startPublisher(s)
	others := s.PodUIDs(busPods + ",boathook/server!=2")

	watch := s.Watch(busPods)
	setVersion(s, crashing)
	s.WaitStalled(bus, "pod bus-2-0: container nats: CrashLoopBackOff")
	s.WaitField(bus, ".status.size", "2")
	s.WaitField(bus, ".status.currentVersion", older)
	traffic.ExpectProgress()

	// The server that crashed may have written a newer data format.
	setVersion(s, older)
	s.WaitStalled(bus, "boathook/confirm-version="+older)
	s.Annotate(bus, "boathook/confirm-version", older)
	waitStarted(s)
	s.ExpectSamePods(others)
	if got := watch.Disruptions(); got.MostDown != 1 {
		t.Errorf("disruptions: %+v", got)
	}
	traffic.ExpectNothingLost()
}

func TestJetStreamIsSwitchedOnInARunningCluster(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	applyCluster(s, "bus", newer, "size: 3, "+quickDrain)
	s.WaitReady(bus)
	from, to := connect(s, s.Host("bus")), connect(s, s.Host("bus"))

	watch := s.Watch(busPods)
	s.Patch(bus, "spec: {jetStream: {storage: 1Gi}}")
	s.Patience *= 2 // This takes five restarts, beside the other scenarios.
	s.WaitReady(bus)
	watch.ExpectOneAtATime(pods(2, 1, 0, 2, 1)...)
	expectDelivery(s, from, to)
	startPublisher(s).ExpectNothingLost()
}

func TestStoppedClusterFindsItsData(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	s.ApplySecret("routes-tls", testca.New(t).Issue("routes", s.Host("*.bus-mgmt")))
	applyCluster(s, "bus", newer, "size: 3, "+jetStream)
	s.WaitReady(bus)
	traffic := startPublisher(s)
	s.Patch(bus, "spec: {tls: {routesSecret: routes-tls}}")
	s.WaitStalled(bus, "scale to 0")

	s.Annotate(bus, "boathook/confirm-size", "0")
	s.Patch(bus, "spec: {size: 0, tls: null}")
	s.WaitGone("statefulset/bus-0")
	s.Patch(bus, "spec: {size: 3, tls: {routesSecret: routes-tls}}")
	s.WaitReady(bus)
	expectMesh(s, 3)
	traffic.ExpectNothingLost()
}

func TestResourceThatIsDeletedAndAppliedAgainFindsItsData(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	applyLogin(s, "shop", "shop", "one")
	const fields = "size: 1, accounts: [{name: shop, usersSecret: shop}], " + jetStream
	applyCluster(s, "bus", newer, fields)
	s.WaitReady(bus)
	js, err := connect(s, s.Host("bus"), nats.UserInfo("shop", "one")).JetStream(nats.MaxWait(30 * time.Second))
	s.Must(err)
	_, err = js.AddStream(&nats.StreamConfig{Name: "orders"})
	s.Must(err)
	_, err = js.Publish("orders", []byte("kept"))
	s.Must(err)

	s.Delete(bus)
	s.WaitGone("pod/bus-0-0")
	applyCluster(s, "bus", newer, fields)
	// The record of what wrote the PVC was deleted with the resource.
	const layout = newer + ",single,accounts=shop"
	s.WaitStalled(bus, "boathook/confirm-volumes="+layout)
	s.Annotate(bus, "boathook/confirm-volumes", layout)
	s.WaitReady(bus)
	s.Eventually("the message is read", func() error {
		message, err := js.GetMsg("orders", 1, nats.MaxWait(2*time.Second))
		if err == nil && string(message.Data) != "kept" {
			t.Fatalf("it reads %q", message.Data)
		}
		return err
	})
	s.Patch(bus, "spec: {size: 3}")
	s.WaitStalled(bus, "cannot change between a single server and a cluster")
}
