//go:build cluster

package memcached_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bradfitz/gomemcache/memcache"

	"boathook/test/cluster/harness"
	"boathook/test/cluster/images"
)

// original is one of the two kinds, as operator-sdk's sample operator runs it.
type original struct{ kind, size, nodes, workload, app string }

var (
	withDeployment = original{"Memcached", "size", "nodes", "Deployment", "memcached"}
	withReplicaSet = original{"MemcachedRS", "numNodes", "nodeList", "ReplicaSet", "memcached-rs"}
)

func (o original) resource() string { return strings.ToLower(o.kind) + "/cache" }

// start also makes the Service that users had to add themselves.
func (o original) start(t *testing.T, strategy harness.Strategy) *harness.Takeover {
	t.Helper()
	s := harness.StartTakeover(t, harness.Options{Strategy: strategy},
		harness.Original{Application: "memcached", CRDs: []string{"memcacheds.cache.example.com", "memcachedrs.cache.example.com"}})
	s.Create("", manifest(o.kind, o.size+": 2"))
	s.Kubectl("patch", o.resource(), "--subresource=status", "--type=merge", "-p", fmt.Sprintf(`{"status": {%q: ["gone"]}}`, o.nodes))
	s.Create(o.resource(), fmt.Sprintf(`
apiVersion: apps/v1
kind: %[1]s
metadata: {name: cache, ownerReferences: OWNER}
spec:
  replicas: 2
  selector: {matchLabels: {app: %[2]s, memcached_cr: cache}}
  template:
    metadata: {labels: {app: %[2]s, memcached_cr: cache}}
    spec:
      containers:
        - {name: memcached, image: %[3]q, command: [memcached, -m, "64", -o, modern, -v], ports: [{name: memcached, containerPort: 11211}]}
---
apiVersion: v1
kind: Service
metadata: {name: cache}
spec: {selector: {app: %[2]s, memcached_cr: cache}, ports: [{port: 11211}]}`, o.workload, o.app, images.Memcached().Name))
	s.WaitField(o.workload+"/cache", ".status.readyReplicas", "2")
	return s
}

func TestTakeover(t *testing.T) {
	for strategy, original := range map[harness.Strategy]original{harness.DynamicApply: withDeployment, harness.ServerSideApply: withReplicaSet} {
		t.Run(original.kind, func(t *testing.T) {
			s := original.start(t, strategy)
			client := s.KeepCalling(func() error {
				client := connect(s.Host("cache") + ":11211")
				defer client.Close()
				client.Timeout = time.Second
				return client.Set(&memcache.Item{Key: "greeting", Value: []byte("hello")})
			})
			pods := s.Watch(cachePods)

			s.Adopt()
			s.WaitAdopted(original.resource(), "comes back empty")
			s.ExpectQuiet(original.resource())
			pods.ExpectNone()

			s.Release()
			s.WaitGone(original.workload + "/cache")
			s.ExpectAsAnnounced(pods)
			if fewest := pods.Disruptions().FewestReady; fewest < 2 {
				t.Errorf("only %d servers were ready", fewest)
			}
			store(s.Scenario, addresses(s.Scenario, original.resource(), 2)...)
			client.ExpectNoOutage()
		})
	}
}

// obey runs the command with which a stalled resource's message ends.
func obey(s *harness.Scenario) {
	s.T.Helper()
	message := s.WaitFor(cache, harness.Condition{Type: "Stalled", Reason: "Unlabelled"}).Message
	s.Run("sh", "-c", message[strings.LastIndex(message, "kubectl "):])
}

func TestForgottenLabelsMakeNoRival(t *testing.T) {
	s := withDeployment.start(t, harness.DynamicApply)
	pods := s.Watch(cachePods)
	s.Install(true)
	s.WaitStalled(cache, "Deployment cache")
	s.Sync(cache)
	if sets := s.Kubectl("get", "statefulsets", "-o", "name"); sets != "" {
		t.Errorf("%s runs beside the old pods", sets)
	}
	obey(s.Scenario)
	s.WaitAdopted(cache, "")
	pods.ExpectNone()
	s.WaitField("service/cache", ".metadata.ownerReferences", "")
}

func TestRestoredResourceSaysHowToReattachItsChildren(t *testing.T) {
	t.Parallel()
	harness.EachStrategy(t, func(_ *testing.T, s *harness.Scenario) {
		create(s, "size: 1")
		pods := s.Watch(cachePods)
		s.Kubectl("delete", cache, "--cascade=orphan")
		s.Apply(manifest("Memcached", "size: 1"))
		obey(s)
		s.WaitReady(cache)
		s.WaitField(statefulSet, ".metadata.ownerReferences[0].uid", s.Field(cache, ".metadata.uid"))
		pods.ExpectNone()
	})
}
