//go:build cluster

package memcached_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bradfitz/gomemcache/memcache"

	"boathook/test/cluster/harness"
)

func TestServesAndScales(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		s.Apply(manifest("Memcached", "size: 2"))
		s.Kubectl("wait", "--for=condition=Ready", cache, "--timeout="+s.Patience.String())
		expectField(s, cache, ".status.nodes[*]", "cache-0 cache-1")
		first := addresses(s, cache, 2)
		store(s, first...)

		pods := s.Watch(cachePods)
		s.Kubectl("scale", cache, "--replicas=4")
		s.WaitReady(cache)
		store(s, addresses(s, cache, 4)[2:]...)
		pods.ExpectNone()

		s.Patch(cache, `spec: {size: 2}`)
		s.WaitReady(cache)
		pods.ExpectOneAtATime("cache-3", "cache-2")
		expectField(s, cache, ".status.replicas", "2")
		expectField(s, cache, ".status.addresses[*]", strings.Join(first, " "))
		expectStored(s, first...)
	})
}

func TestChangedFlagRollsOnePodAtATime(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		create(s, "size: 3")

		pods := s.Watch(cachePods)
		s.Patch(cache, `spec: {maxItemSize: 2Mi}`)
		s.WaitReady(cache)
		pods.ExpectOneAtATime("cache-2", "cache-1", "cache-0")
		pods.ExpectAllowedByModel(manifest("Memcached", "size: 3"), `spec: {maxItemSize: 2Mi}`)
		for _, address := range addresses(s, cache, 3) {
			s.Eventually(address+" takes an item above the default size", func() error {
				client := connect(address)
				defer client.Close()
				return client.Set(&memcache.Item{Key: "large", Value: make([]byte, 1500_000)})
			})
		}
	})
}

// Which pods go depends on when the second edit lands, so only the model can say whether the order is sound.
func TestSecondEditInTheMiddleOfARollout(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		const first, second = `spec: {threads: 2}`, `spec: {size: 2, threads: 3}`
		create(s, "size: 3")

		pods, top := s.Watch(cachePods), s.PodUIDs("statefulset.kubernetes.io/pod-name=cache-2")
		s.Patch(cache, first)
		s.WaitReplaced(top)
		s.Patch(cache, second)
		s.WaitReady(cache)
		pods.ExpectAllowedByModel(manifest("Memcached", "size: 3"), first, second)
	})
}

func TestPasswordFromSecret(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(t *testing.T, s *harness.Scenario) {
		const first, second = `fir$t:"pass"`, "second-pass"
		s.Apply(manifest("Memcached", "size: 1, auth: {passwordSecret: {name: login, key: password}}"))
		s.WaitFor(cache, harness.Condition{Type: "Ready", Status: "False", Reason: "MissingObject", Message: `Secret "login"`})
		if sets := s.Kubectl("get", "statefulsets", "-o", "name"); sets != "" {
			t.Errorf("%s exists before its password does", sets)
		}

		s.Kubectl("create", "secret", "generic", "login", "--from-literal=password="+first)
		s.WaitReady(cache)
		address := addresses(s, cache, 1)[0]
		s.Eventually("the password works", func() error { return storeAs(address, "memcached", first) })
		expectLoginRefused(t, address, second)
		s.ExpectStoredAsSent(cache)

		before := s.PodUIDs(cachePods)
		s.Patch("secret/login", `stringData: {password: `+second+`}`)
		s.WaitReplaced(before)
		s.Eventually("the new password works", func() error { return storeAs(address, "memcached", second) })
		expectLoginRefused(t, address, first)

		if strings.Contains(s.HookLog()+s.Field(cache, ".status"), second) {
			t.Error("the password shows in the hook's log or in status")
		}
	})
}

func expectLoginRefused(t *testing.T, address, password string) {
	t.Helper()
	if err := storeAs(address, "memcached", password); err == nil || !strings.Contains(err.Error(), "authentication failure") {
		t.Errorf("the password %q should be refused, got %v", password, err)
	}
}

func TestExporterReportsTheSettings(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(t *testing.T, s *harness.Scenario) {
		create(s, "size: 1, containerPort: 11311, memory: 32Mi, maxConnections: 200, metrics: {enabled: true}")
		store(s, addresses(s, cache, 1)...)

		var metrics string
		s.Eventually("the exporter answers", func() (err error) {
			metrics, err = s.Fetch("http://" + s.Host("cache-0.cache") + ":9150/metrics")
			return err
		})
		for _, series := range []string{
			"memcached_up 1",
			"memcached_current_items 1",
			"memcached_max_connections 200",
			fmt.Sprint("memcached_limit_bytes ", float64(32<<20)),
		} {
			if !strings.Contains(metrics, "\n"+series+"\n") {
				t.Errorf("the metrics lack %q", series)
			}
		}
	})
}

func TestOlderKindOverOlderHookVersion(t *testing.T) {
	s := harness.Start(t, harness.Options{HookVersion: "v1"})
	const older = "memcachedrs/cache"
	s.Apply(manifest("MemcachedRS", "numNodes: 1"))
	s.WaitReady(older)
	s.Kubectl("scale", older, "--replicas=2")
	s.WaitReady(older)
	expectField(s, older, ".status.nodeList[*]", "cache-0 cache-1")
	store(s, addresses(s, older, 2)...)
	s.ExpectQuiet(older)
}
