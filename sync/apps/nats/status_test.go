package nats

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"boathook/sync/observed"
)

// starting shows bus-2-0 as running, but not ready.
func starting(pod *unstructured.Unstructured) bool {
	if pod.GetKind() == observed.Pods.Kind && pod.GetName() == "bus-2-0" {
		unstructured.RemoveNestedField(pod.Object, "status", "conditions")
	}
	return true
}

func TestStuckStartNamesTheWayOut(t *testing.T) {
	cases := []struct {
		version string
		waited  time.Duration
		want    bool
	}{
		{"2.10.27", time.Minute, true},
		{"2.10", time.Minute, true},
		{"2.10.27", time.Second, false},
		{"2.10.22", time.Minute, false},
		{"2.11.0", time.Minute, false},
	}
	for _, c := range cases {
		w := runningCluster(t, stream(3, c.version))
		w.state = w.state.At(w.state.Now().Add(c.waited))
		status := string(w.sync(starting).Response.Status)
		// The first sign is of a server that is behind in the meta group, the second of any other
		// that stays unready, and the third of so many that none is elected.
		for _, text := range []string{"not current with the meta leader", "bus-2-0 does not answer the meta leader", "elect no leader", "kubectl -n default delete pod bus-2-0"} {
			if strings.Contains(status, text) != c.want {
				t.Errorf("%s after %v: want %q: %t, got %s", c.version, c.waited, text, c.want, status)
			}
		}
	}
}

// A server that hangs causes no event, and the usual resync of a long wait is minutes away.
func TestStuckStartIsSyncedWhenTheWayOutIsDue(t *testing.T) {
	w := runningCluster(t, stream(3, "2.10.27"))
	w.state = w.state.At(w.state.Now().Add(25 * time.Second))
	if got := w.sync(starting).Response.ResyncAfterSeconds; got != 5 {
		t.Errorf("the next sync is in %d seconds, want 5", got)
	}
}

func TestReadyServerThatIsNotHeardNamesTheWayOut(t *testing.T) {
	for version, want := range map[string]bool{"2.10.27": true, "2.11.0": false} {
		result := runningCluster(t, stream(3, version)).sync(unhealthy("Server bus-1-0 is not a member of the meta group"))
		if status := string(result.Response.Status); strings.Contains(status, "kubectl -n default delete pod bus-1-0") != want {
			t.Errorf("%s: %s", version, status)
		}
	}
}
