//go:build cluster

package nats_test

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"boathook/test/cluster/harness"
)

const readyCondition = `.status.conditions[?(@.type=="Ready")]`

var podToDelete = regexp.MustCompile(`(?:keeps saying "([^"]+)".* log says "([^"]+)" or "([^"]+)"|may have hit).* delete pod (\S+-0)`)

// podThatHangs returns the pod that a status message says to delete, if the signs that it names are there.
func podThatHangs(s *harness.Scenario, message string) (pod string, found bool) {
	match := podToDelete.FindStringSubmatch(message)
	if match == nil {
		return "", false
	}
	complaint, notHeard, electNone, pod := match[1], match[2], match[3], match[4]
	if complaint == "" {
		return pod, true
	}
	// The probe asks every two seconds, and the server logs each failure.
	log, _ := s.TryKubectl("logs", pod, "--since=20s")
	verdict, _ := s.TryKubectl("logs", "deployment/bus-nats-monitor", "--tail=1")
	return pod, strings.Count(log, complaint) >= 8 || strings.Contains(verdict, notHeard) || strings.Contains(verdict, electNone)
}

// waitPastStartRace is Eventually for a time in which JetStream servers of the older version start.
// Such a server now and then hangs at its start, and this then does what status says.
func waitPastStartRace(s *harness.Scenario, what string, check func() error) {
	s.T.Helper()
	s.Eventually(what, func() error {
		message := s.Field(bus, readyCondition+".message")
		if pod, found := podThatHangs(s, message); found {
			s.T.Log(message)
			s.DeletePod(pod)
		}
		return check()
	})
}

// waitStarted waits until a resource with JetStream and the older version is Ready and Healthy.
func waitStarted(s *harness.Scenario) {
	s.T.Helper()
	waitPastStartRace(s, "the servers have started", func() error {
		if s.Field(bus, readyCondition+".status") != "True" || s.Field(bus, `.status.conditions[?(@.type=="Healthy")].status`) != "True" ||
			s.Field(bus, ".status.observedGeneration") != s.Field(bus, ".metadata.generation") {
			return errors.New(s.Field(bus, readyCondition+".message"))
		}
		return metaGroupIsWhole(s)
	})
}

// metaGroupIsWhole asks the servers, because the monitor reports a fault only once it has lasted 20 seconds.
func metaGroupIsWhole(s *harness.Scenario) error {
	size, err := strconv.Atoi(s.Field(bus, ".spec.size"))
	s.Must(err)
	for ordinal := range size {
		var jsz struct {
			Meta struct{ Replicas []struct{ Current bool } } `json:"meta_cluster"`
		}
		if err := monitor(s, ordinal, "/jsz", &jsz); err != nil {
			return err
		}
		// Only the leader lists the others.
		if others := jsz.Meta.Replicas; len(others) == size-1 && !slices.Contains(others, struct{ Current bool }{false}) {
			return nil
		}
	}
	return errors.New("no meta leader hears from all servers")
}
