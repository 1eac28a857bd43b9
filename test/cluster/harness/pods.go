//go:build cluster

package harness

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Pods returns the pods that a label selector matches, sorted by name. An empty selector matches all.
func (s *Scenario) Pods(selector string) []corev1.Pod {
	s.T.Helper()
	pods, err := s.Client.CoreV1().Pods(s.Namespace).List(s.T.Context(), metav1.ListOptions{LabelSelector: selector})
	s.Must(err)
	return pods.Items
}

// PodUIDs returns the identity of each matching pod that is not being deleted, by name.
func (s *Scenario) PodUIDs(selector string) map[string]types.UID {
	s.T.Helper()
	uids := map[string]types.UID{}
	for _, pod := range s.Pods(selector) {
		if pod.DeletionTimestamp == nil {
			uids[pod.Name] = pod.UID
		}
	}
	return uids
}

// DeletePod runs `kubectl delete pod`, and waits until the pod is gone or another has its name.
// kubectl's own wait watches the name alone, and hangs if a StatefulSet replaces the pod just before the watch starts.
func (s *Scenario) DeletePod(name string, flags ...string) {
	s.T.Helper()
	var deleted corev1.Pod
	s.Get("pod/"+name, &deleted)
	s.Kubectl(append([]string{"delete", "pod", name, "--wait=false"}, flags...)...)
	s.Eventually(name+" is gone", func() error {
		if slices.ContainsFunc(s.Pods(""), func(pod corev1.Pod) bool { return pod.UID == deleted.UID }) {
			return errors.New("it is still terminating")
		}
		return nil
	})
}

// ExpectSamePods fails the test if a pod of an earlier [Scenario.PodUIDs] has been deleted or replaced.
func (s *Scenario) ExpectSamePods(before map[string]types.UID) {
	s.T.Helper()
	if len(before) == 0 {
		s.T.Fatal("there were no pods to compare with")
	}
	now := s.PodUIDs("")
	for name, uid := range before {
		if now[name] != uid {
			s.T.Errorf("pod %s was deleted or replaced", name)
		}
	}
}

// WaitReplaced waits until each pod of an earlier [Scenario.PodUIDs] has a ready successor of its name.
func (s *Scenario) WaitReplaced(before map[string]types.UID) {
	s.T.Helper()
	s.Eventually("the pods are replaced", func() error {
		for name, uid := range before {
			var pod corev1.Pod
			if err := s.TryGet("pod/"+name, &pod); err != nil {
				return err
			}
			if pod.UID == uid || !IsReady(&pod) {
				return fmt.Errorf("%s has no ready successor", name)
			}
		}
		return nil
	})
}

// Evict asks for a pod's eviction, as a node drain does. A disruption budget's refusal is an error
// for which apierrors.IsTooManyRequests holds.
func (s *Scenario) Evict(pod string) error {
	// Left alone, client-go would obey the refusal's Retry-After and ask again.
	return s.Client.CoreV1().RESTClient().Post().Namespace(s.Namespace).Resource("pods").Name(pod).SubResource("eviction").
		MaxRetries(0).Body(&policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: pod}}).Do(s.T.Context()).Error()
}

// IsReady says whether a pod is ready and not being deleted.
func IsReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
