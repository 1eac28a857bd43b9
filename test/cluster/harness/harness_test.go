//go:build cluster

package harness

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// These tests show that the harness's checks can fail, and that its cluster has what scenarios rely on.
func TestMain(m *testing.M) {
	MainWithoutMetacontroller(m, Image{Name: "busybox:1", User: "1000", Layers: []Layer{Busybox(), User("web", 1000, "/home/web")}})
}

const webServers = `
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {clusterIP: None, selector: {app: web}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: 2
  serviceName: web
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: web
          image: busybox:1
          command: [sh, -c, "echo -n x >>/data/starts && exec httpd -f -p 8000 -h /data"]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          readinessProbe: {tcpSocket: {port: 8000}, periodSeconds: 1, timeoutSeconds: 5}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
`

func TestVolumesNamesAndWatchers(t *testing.T) {
	s := StartWithoutMetacontroller(t)
	s.Apply(webServers)
	s.WaitField("poddisruptionbudget/web", ".status.currentHealthy", "2")
	if err := s.Evict("web-0"); !apierrors.IsTooManyRequests(err) {
		t.Errorf("the budget should refuse the eviction, got %v", err)
	}

	before, watcher := s.PodUIDs("app=web"), s.Watch("app=web")
	s.Delete("pod/web-1")
	s.Delete("pod/web-0")
	s.WaitReplaced(before)
	want := Disruptions{Sequence: []string{"web-1", "web-0"}, StillReady: []int{1, 0}, MostDown: 2, FewestReady: 0}
	if diff := cmp.Diff(want, watcher.Disruptions()); diff != "" {
		t.Errorf("deleting both pods (-want +got):\n%s", diff)
	}
	s.Eventually("the volume shows two starts", func() error {
		starts, err := s.Fetch("http://" + s.Host("web-0.web") + ":8000/starts")
		if starts != "xx" {
			return fmt.Errorf("got %q: %w", starts, err)
		}
		return nil
	})
}

func TestDeletePodWaitsForTheOldPodAlone(t *testing.T) {
	s := StartWithoutMetacontroller(t)
	s.Apply(webServers)
	s.WaitField("poddisruptionbudget/web", ".status.currentHealthy", "2")

	before := s.PodUIDs("app=web")
	s.DeletePod("web-0")
	for _, pod := range s.Pods("app=web") {
		if pod.UID == before["web-0"] {
			t.Error("the deleted pod is still there")
		}
	}
}

func TestDifferences(t *testing.T) {
	for _, c := range []struct {
		reason, sent, stored string
		want                 int
	}{
		{"a default may be added", `{"a":[{"b":1}]}`, `{"a":[{"b":1,"c":2}]}`, 0},
		{"a quantity was rewritten", `{"a":[{"b":"1024Mi"}]}`, `{"a":[{"b":"1Gi"}]}`, 1},
		{"zero values were dropped", `{"a":"","b":{},"c":[],"d":null}`, `{}`, 4},
		{"a list grew", `{"a":[1]}`, `{"a":[1,2]}`, 1},
	} {
		var sent, stored any
		if json.Unmarshal([]byte(c.sent), &sent) != nil || json.Unmarshal([]byte(c.stored), &stored) != nil {
			t.Fatalf("%s: not JSON", c.reason)
		}
		if got := differences("", sent, stored); len(got) != c.want {
			t.Errorf("%s: got %q, want %d differences", c.reason, got, c.want)
		}
	}
}
