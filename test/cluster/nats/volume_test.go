//go:build cluster

package nats_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"boathook/test/cluster/harness"
)

func TestLostVolume(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	applyCluster(s, "bus", newer, "size: 3, "+jetStream)
	s.WaitReady(bus)
	traffic := startPublisher(s)

	// Streams with one replica are spread by load, so there are soon some on the server that loses its volume and some elsewhere.
	js, onServer := jetStreamAt(s, 0), map[bool][]string{}
	for i := 0; len(onServer) < 2; i++ {
		name := fmt.Sprintf("single-%d-only", i)
		lost := addStream(s, js, &nats.StreamConfig{Name: name}).Cluster.Leader == "bus-1-0"
		onServer[lost] = append(onServer[lost], name)
		_, err := js.Publish(name, nil)
		s.Must(err)
	}
	others := s.PodUIDs(busPods + ",boathook/server!=1")
	s.Delete("persistentvolumeclaim/data-bus-1-0")
	s.Delete("pod/bus-1-0")
	s.WaitFor(bus, harness.Condition{Type: "VolumeReplaced", Reason: "Refilling", Message: "bus-1-0"})
	loss := s.WaitFor(bus, harness.Condition{Type: "VolumeReplaced", Reason: "DataLost"})
	t.Log(loss.Message)
	s.WaitReady(bus)
	s.ExpectSamePods(others)
	for lost, names := range onServer {
		for _, name := range names {
			info, err := js.StreamInfo(name)
			s.Must(err)
			if named := strings.Contains(loss.Message, name); named != lost || (info.State.Msgs == 0) != lost {
				t.Errorf("stream %s was on the lost volume: %t; status names it: %t; it has %d messages", name, lost, named, info.State.Msgs)
			}
		}
	}
	if strings.Contains(loss.Message, "orders") {
		t.Error("status names the replicated stream")
	}
	runOffered(s, loss.Message)
	s.Eventually("the condition is gone", func() error {
		if strings.Contains(s.Field(bus, ".status.conditions[*].type"), "VolumeReplaced") {
			return errors.New("it is present")
		}
		return nil
	})
	traffic.ExpectNothingLost()
}

// This needs the older version, whose empty servers would elect one of themselves.
func TestStoppedClusterLosesTwoVolumes(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	applyCluster(s, "bus", older, "size: 3, "+jetStream)
	waitStarted(s)
	traffic := startPublisher(s)
	traffic.Stop()
	s.Annotate(bus, "boathook/confirm-size", "0")
	s.Patch(bus, "spec: {size: 0}")
	s.WaitGone("statefulset/bus-0")
	for _, pvc := range []string{"persistentvolumeclaim/data-bus-1-0", "persistentvolumeclaim/data-bus-2-0"} {
		s.Delete(pvc)
		s.WaitGone(pvc)
	}
	s.Sync(bus)

	s.Patch(bus, "spec: {size: 3}")
	waitPastStartRace(s, "statefulset/bus-2 exists", func() error {
		_, err := s.TryKubectl("get", "statefulset/bus-2")
		return err
	})
	if stored, want := lastSequence(s, 1), uint64(traffic.Acknowledged()); stored < want {
		t.Fatalf("the second empty server was started while the first had %d of %d messages", stored, want)
	}
	waitStarted(s)
	s.WaitFor(bus, harness.Condition{Type: "VolumeReplaced", Reason: "Refilled", Message: "bus-1-0, bus-2-0"})
	traffic.ExpectAllStored()
}

func TestCrashIsExplained(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	applyCluster(s, "bus", newer, "size: 1, extraConfig: {no_such_key: 1}")
	t.Log(s.WaitFor(bus, harness.Condition{Type: "Ready", Status: "False", Message: `unknown field "no_such_key"`}).Message)
}
