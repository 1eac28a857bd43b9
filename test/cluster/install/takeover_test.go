//go:build cluster

package install_test

import (
	"fmt"
	"testing"

	"boathook/test/cluster/harness"
	"boathook/test/cluster/images"
)

func TestChartTakesOverFromAnotherChart(t *testing.T) {
	r := withoutBoathook(t)
	r.AllowPrivilegedPods()
	s := &harness.Takeover{Scenario: r.Scenario, Original: harness.Original{CRDs: []string{"memcacheds.cache.example.com"}}}
	s.Install = func(takeover bool) {
		if !takeover {
			r.upgrade("takeover=false")
			return
		}
		r.Run("helm", "install", "boathook", harness.Path("manifests/chart"), "-n", r.Namespace, "--take-ownership", "--force-conflicts", "--set", "takeover=true")
		r.StopMetacontroller()
		r.StartMetacontroller()
	}
	r.Run("helm", "install", "original", "testdata/original", "-n", r.Namespace, "--wait")
	s.Create("", "{apiVersion: cache.example.com/v1alpha1, kind: Memcached, metadata: {name: cache}, spec: {size: 1}}")
	s.Create(cache, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: cache, ownerReferences: OWNER}
spec:
  selector: {matchLabels: {app: memcached, memcached_cr: cache}}
  template:
    metadata: {labels: {app: memcached, memcached_cr: cache}}
    spec: {containers: [{name: memcached, image: %q, command: [memcached]}]}`, images.Memcached().Name))
	s.WaitField("deployment/cache", ".status.readyReplicas", "1")
	pods := s.Watch("memcached_cr=cache")

	s.Adopt()
	s.WaitAdopted(cache, "comes back empty")
	pods.ExpectNone()
	s.Release()
	s.WaitGone("deployment/cache")

	r.Run("helm", "uninstall", "boathook", "-n", r.Namespace, "--wait")
	s.WaitField(cache, ".spec.size", "1")
	s.ExpectAsAnnounced(pods)
}
