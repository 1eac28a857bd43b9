//go:build cluster

package memcached_test

import (
	"errors"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"boathook/test/cluster/harness"
)

func TestBadImageStallsAndCorrectingItHeals(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(t *testing.T, s *harness.Scenario) {
		create(s, "size: 3")
		s.Annotate(cache, "boathook/deadline", "5s")
		servers := addresses(s, cache, 3)
		store(s, servers...)

		pods := s.Watch(cachePods)
		s.Patch(cache, `spec: {image: "boathook.test/missing:1"}`)
		// The kubelet's reason alternates between ErrImagePull and ImagePullBackOff.
		if stalled := s.WaitStalled(cache, "ImagePull"); !strings.Contains(stalled.Message, "cache-2") {
			t.Errorf("the message does not name the pod: %s", stalled.Message)
		}

		s.Patch(cache, `spec: {image: null}`)
		s.WaitReady(cache)
		pods.ExpectOneAtATime("cache-2", "cache-2")
		expectStored(s, servers[:2]...)
		store(s, servers[2])
	})
}

func TestEvictionsRespectTheBudget(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(t *testing.T, s *harness.Scenario) {
		const budget = "poddisruptionbudget/cache"
		expectRefused := func(pod string) {
			t.Helper()
			if err := s.Evict(pod); !apierrors.IsTooManyRequests(err) {
				t.Fatalf("the budget should protect %s, got %v", pod, err)
			}
		}
		create(s, "size: 3")
		pods := s.Watch(cachePods)

		// The finalizer keeps the evicted pod from being replaced before the second eviction is tried.
		s.Patch("pod/cache-0", `metadata: {finalizers: [boathook.test/hold]}`)
		s.WaitField(budget, ".status.disruptionsAllowed", "1")
		s.Must(s.Evict("cache-0"))
		expectRefused("cache-1")
		s.Patch("pod/cache-0", `metadata: {finalizers: null}`)
		s.WaitField(budget, ".status.disruptionsAllowed", "1")

		// A bad image holds the rollout at its first pod.
		s.Patch(cache, `spec: {image: "boathook.test/missing:1"}`)
		s.WaitField("pod/cache-2", ".spec.containers[0].image", "boathook.test/missing:1")
		s.WaitField(budget, ".status.currentHealthy", "2")
		expectRefused("cache-0")
		s.Eventually("the broken pod can be evicted", func() error { return s.Evict("cache-2") })
		pods.ExpectOneAtATime("cache-0", "cache-2", "cache-2")
	})
}

func TestRefusedSpecLeavesThePods(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		create(s, "size: 2")
		pods := s.Watch(cachePods)

		s.Patch(cache, `spec: {size: 1, threads: 2, maxItemSize: 48Mi}`)
		s.WaitFor(cache, harness.Condition{Type: "Stalled", Reason: "InvalidSpec", Message: "spec.maxItemSize"})
		s.Sync(cache)
		expectField(s, "statefulset/cache", ".spec.replicas", "2")

		s.Patch(cache, `spec: {size: 2, threads: null, maxItemSize: null}`)
		s.WaitReady(cache)
		pods.ExpectNone()
	})
}

func TestQuietAtRestAndThroughOutages(t *testing.T) {
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		create(s, "size: 2, metrics: {enabled: true}, resources: {requests: {cpu: '0.01'}, limits: {memory: 1024Mi}}")
		s.ExpectStoredAsSent(cache)
		s.ExpectQuiet(cache)
		servers := addresses(s, cache, 2)
		store(s, servers...)
		pods := s.Watch(cachePods)

		s.StopHook()
		s.Patch(cache, `spec: {size: 3}`)
		s.Eventually("Metacontroller reports that it cannot reach the hook", func() error {
			if !strings.Contains(s.Kubectl("events", "--for", cache), "connection refused") {
				return errors.New("no such event")
			}
			return nil
		})
		expectField(s, "statefulset/cache", ".spec.replicas", "2")
		s.StartHook()
		s.WaitReady(cache)

		s.StopMetacontroller()
		s.StartMetacontroller()
		s.ExpectQuiet(cache)
		pods.ExpectNone()
		expectStored(s, servers...)
	})
}
