//go:build cluster

package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// parentResources lists the resources that Boathook has CRDs for.
var parentResources = sync.OnceValue(func() (resources []schema.GroupVersionResource) {
	for _, file := range crdFiles() {
		var crd struct {
			Spec struct {
				Group    string
				Names    struct{ Plural string }
				Versions []struct{ Name string }
			}
		}
		content, err := os.ReadFile(file)
		if err == nil && yaml.Unmarshal(content, &crd) == nil && len(crd.Spec.Versions) > 0 {
			resources = append(resources, schema.GroupVersionResource{Group: crd.Spec.Group, Version: crd.Spec.Versions[0].Name, Resource: crd.Spec.Names.Plural})
		}
	}
	return resources
})

// dump prints a summary of a failed scenario, and saves the rest in a folder that outlives the cluster.
func (s *Scenario) dump() {
	dir := filepath.Join(os.TempDir(), "boathook-failures", s.Namespace)
	save := func(name, content string) {
		if err := write(dir, name, content, 0o600); err != nil {
			s.T.Log(err)
		}
	}
	show := func(args ...string) string {
		printed, err := s.TryKubectl(args...)
		if err != nil {
			return err.Error()
		}
		return printed
	}

	resources := []string{"pods", "statefulsets", "deployments", "daemonsets", "jobs", "services", "poddisruptionbudgets", "persistentvolumeclaims"}
	kinds := strings.Join(append(resources, "boathook"), ",")
	save("objects.yaml", show("get", kinds+",configmaps", "-o", "yaml"))
	save("events.txt", show("events"))
	summary := []string{show("get", kinds), lastLines(show("events", "--types=Warning"), 12)}
	summary = append(summary, s.savePodLogs(save)...)

	if !onExistingCluster() {
		logs, _ := filepath.Glob(filepath.Join(cluster.dir, "*.log"))
		for _, file := range logs {
			content, _ := os.ReadFile(file)
			save(filepath.Base(file), string(content))
		}
		complaints := installed.metacontroller.logLines(func(line string) bool {
			return strings.Contains(line, s.Namespace) && strings.Contains(line, `"error"`)
		})
		summary = append(summary, lastLines(complaints, 3))
		for _, stored := range installed.recorder.latest.Range {
			if call, _ := stored.(exchange); call.parent.Namespace == s.Namespace {
				save(call.parent.Kind+"-"+call.parent.Name+".request.json", string(call.request))
				save(call.parent.Kind+"-"+call.parent.Name+".answer.json", string(call.answer))
			}
		}
	}
	summary = slices.DeleteFunc(summary, func(part string) bool { return part == "" })
	s.T.Logf("\n%s\n\nObjects, logs and the last syncs are in %s", strings.Join(summary, "\n\n"), dir)
}

// savePodLogs returns the last lines of the containers whose pods are not ready.
func (s *Scenario) savePodLogs(save func(name, content string)) (excerpts []string) {
	ctx, client := context.Background(), s.Client.CoreV1().Pods(s.Namespace)
	pods, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return []string{err.Error()}
	}
	for _, pod := range pods.Items {
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			var text []byte
			for _, previous := range []bool{true, false} {
				if log, err := client.GetLogs(pod.Name, &corev1.PodLogOptions{Container: container.Name, Previous: previous}).DoRaw(ctx); err == nil {
					text = append(text, log...)
				}
			}
			save(pod.Name+"."+container.Name+".log", string(text))
			if !IsReady(&pod) && len(text) > 0 {
				excerpts = append(excerpts, fmt.Sprintf("%s, container %s:\n%s", pod.Name, container.Name, lastLines(string(text), 10)))
			}
		}
	}
	return excerpts
}

func lastLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
