//go:build cluster

package memcached_test

import (
	"testing"

	"boathook/test/cluster/harness"
)

const (
	service     = "service/cache"
	statefulSet = "statefulset/cache"
)

func TestDeletedServiceReturnsAndHandEditsAreUndone(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		create(s, "size: 1")
		pods := s.Watch(cachePods)

		s.Delete(service)
		s.WaitExists(service)
		s.Patch(service, `spec: {selector: {app: other}}`)
		s.WaitField(service, ".spec.selector.app", "memcached")
		store(s, addresses(s, cache, 1)...)
		pods.ExpectNone()

		s.Kubectl("scale", statefulSet, "--replicas=2")
		s.WaitField(statefulSet, ".spec.replicas", "1")

		image := s.Field(statefulSet, ".spec.template.spec.containers[0].image")
		s.Kubectl("set", "image", statefulSet, "memcached=boathook.test/missing:1")
		s.WaitField(statefulSet, ".spec.template.spec.containers[0].image", image)
		s.Sync(cache)
		s.WaitReady(cache)
		store(s, addresses(s, cache, 1)...)
	})
}

func TestHandEditsSurviveAPause(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		create(s, "size: 1")
		before := s.PodUIDs(cachePods)

		pause(s)
		s.Patch(service, `spec: {selector: {app: other}}`)
		s.Kubectl("scale", statefulSet, "--replicas=2")
		s.Patch(cache, `spec: {size: 3}`)
		s.Sync(cache)
		expectField(s, service, ".spec.selector.app", "other")
		expectField(s, statefulSet, ".spec.replicas", "2")

		resume(s)
		expectField(s, service, ".spec.selector.app", "memcached")
		expectField(s, cache, ".status.nodes[*]", "cache-0 cache-1 cache-2")
		s.ExpectSamePods(before)
	})
}

func TestRolloutRestartThenPauseRestartsNothingTwice(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		create(s, "size: 2")
		before, pods := s.PodUIDs(cachePods), s.Watch(cachePods)

		s.Kubectl("rollout", "restart", statefulSet)
		pause(s) // In the middle of the restart,
		resume(s)
		s.WaitReplaced(before)
		revision := s.Field(statefulSet, ".status.updateRevision")
		pause(s) // and after it.
		resume(s)

		expectField(s, statefulSet, ".status.updateRevision", revision)
		pods.ExpectOneAtATime("cache-1", "cache-0")
	})
}

func pause(s *harness.Scenario) {
	s.T.Helper()
	s.Annotate(cache, "boathook/paused", "true")
	s.WaitFor(cache, harness.Condition{Type: "Ready", Status: "False", Reason: "Paused"})
	s.Sync(cache)
}

func resume(s *harness.Scenario) {
	s.T.Helper()
	s.Annotate(cache, "boathook/paused", "")
	s.WaitReady(cache)
}

func TestStrangersServiceIsLeftAlone(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		s.Kubectl("create", "service", "clusterip", "cache", "--tcp=80")
		version := s.Field(service, ".metadata.resourceVersion")

		s.Apply(manifest("Memcached", "size: 1"))
		s.WaitFor(cache, harness.Condition{Type: "Stalled", Reason: "NameConflict", Message: "Service cache"})
		s.Sync(cache)
		expectField(s, service, ".metadata.resourceVersion", version)

		s.Delete(service)
		s.WaitReady(cache)
	})
}

func TestTheLaterOfTwoResourcesWithOneNameSaysSo(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		const later = "memcachedrs/cache"
		create(s, "size: 1")
		pods := s.Watch(cachePods)

		s.Apply(manifest("MemcachedRS", "numNodes: 2"))
		s.WaitFor(later, harness.Condition{Type: "Stalled", Reason: "NameConflict", Message: "belongs to Memcached cache"})
		s.Sync(later)
		s.Sync(cache)
		s.WaitReady(cache)
		expectField(s, statefulSet, ".metadata.ownerReferences[*].kind", "Memcached")
		pods.ExpectNone()

		s.Delete(cache)
		s.WaitReady(later)
		expectField(s, later, ".status.nodeList[*]", "cache-0 cache-1")
	})
}
