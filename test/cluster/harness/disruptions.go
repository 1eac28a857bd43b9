//go:build cluster

package harness

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

// Disruptions is what happened to a set of pods. A member is a pod's name, which outlives the pod.
type Disruptions struct {
	// Sequence names a member each time its pod is deleted or one of its containers restarts.
	Sequence []string
	// StillReady holds, for each of those, how many members were ready just after it.
	StillReady []int
	// MostDown is the most members that were down at once. A new member counts only once it has been
	// ready; one that leaves for good counts until its pod is gone.
	MostDown int
	// FewestReady is the fewest pods that were ready at once: the measure where names do not recur.
	FewestReady int
}

// Watcher records every change to a set of pods.
type Watcher struct {
	scenario *Scenario
	selector string
	initial  []corev1.Pod

	mutex   sync.Mutex
	changes []podChange
}

type podChange struct {
	pod  *corev1.Pod
	gone bool
}

// Watch records what happens to the pods that a label selector matches, from now until the test ends.
func (s *Scenario) Watch(selector string) *Watcher {
	s.T.Helper()
	pods := s.Client.CoreV1().Pods(s.Namespace)
	list, err := pods.List(s.T.Context(), metav1.ListOptions{LabelSelector: selector})
	s.Must(err)
	events, err := watchtools.NewRetryWatcherWithContext(s.T.Context(), list.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = selector
			return pods.Watch(ctx, options)
		},
	})
	s.Must(err)
	w := &Watcher{scenario: s, selector: selector, initial: list.Items}
	go func() {
		for event := range events.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok {
				w.mutex.Lock()
				w.changes = append(w.changes, podChange{pod, event.Type == watch.Deleted})
				w.mutex.Unlock()
			}
		}
	}()
	return w
}

// Disruptions returns what has happened so far.
func (w *Watcher) Disruptions() Disruptions {
	w.scenario.T.Helper()
	var changes []podChange
	w.scenario.Eventually("the pod watch has caught up", func() error {
		stored := versions(w.scenario.Pods(w.selector), nil)
		w.mutex.Lock()
		changes = w.changes
		w.mutex.Unlock()
		if !maps.Equal(stored, versions(w.initial, changes)) {
			return errors.New("it differs from the stored pods")
		}
		return nil
	})
	if len(w.initial) == 0 && len(changes) == 0 {
		w.scenario.T.Fatalf("no pod ever matched %q", w.selector)
	}
	return replay(w.initial, changes)
}

// ExpectNone fails the test if a pod was deleted or a container restarted.
func (w *Watcher) ExpectNone() {
	w.scenario.T.Helper()
	if got := w.Disruptions().Sequence; len(got) > 0 {
		w.scenario.T.Errorf("expected no disruption, got %v", got)
	}
}

// ExpectOneAtATime fails the test unless exactly these members were disrupted, in this order,
// and never more than one member was down.
func (w *Watcher) ExpectOneAtATime(members ...string) {
	w.scenario.T.Helper()
	if got := w.Disruptions(); !slices.Equal(got.Sequence, members) || got.MostDown > 1 {
		w.scenario.T.Errorf("expected %v one at a time, got %v with %d down at once", members, got.Sequence, got.MostDown)
	}
}

func versions(initial []corev1.Pod, changes []podChange) map[string]string {
	byName := map[string]string{}
	for _, pod := range initial {
		byName[pod.Name] = pod.ResourceVersion
	}
	for _, change := range changes {
		byName[change.pod.Name] = change.pod.ResourceVersion
		if change.gone {
			delete(byName, change.pod.Name)
		}
	}
	return byName
}

func replay(initial []corev1.Pod, changes []podChange) Disruptions {
	pods := map[string]*corev1.Pod{}
	up := map[string]bool{} // Has an entry for each member.
	for _, pod := range initial {
		pods[pod.Name], up[pod.Name] = &pod, IsReady(&pod)
	}
	result := Disruptions{FewestReady: len(initial)}
	result.observe(up)
	for i, change := range changes {
		name := change.pod.Name
		disrupted := disrupts(pods[name], change)
		pods[name] = change.pod
		ready := IsReady(change.pod) && !change.gone
		if _, member := up[name]; member || ready {
			up[name] = ready
		}
		if stillReady := result.observe(up); disrupted {
			result.Sequence, result.StillReady = append(result.Sequence, name), append(result.StillReady, stillReady)
		}
		if change.gone {
			delete(pods, name)
			if !slices.ContainsFunc(changes[i+1:], func(later podChange) bool { return later.pod.Name == name }) {
				delete(up, name)
			}
		}
	}
	return result
}

func (d *Disruptions) observe(up map[string]bool) (ready int) {
	for _, isUp := range up {
		if isUp {
			ready++
		}
	}
	d.MostDown, d.FewestReady = max(d.MostDown, len(up)-ready), min(d.FewestReady, ready)
	return ready
}

func disrupts(before *corev1.Pod, change podChange) bool {
	if before == nil || before.DeletionTimestamp != nil {
		return false
	}
	return change.gone || change.pod.DeletionTimestamp != nil || restarts(change.pod) > restarts(before)
}

func restarts(pod *corev1.Pod) (count int32) {
	for _, container := range pod.Status.ContainerStatuses {
		count += container.RestartCount
	}
	return count
}
