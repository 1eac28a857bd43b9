//go:build cluster

package shardingsphere_test

import (
	"context"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"boathook/test/cluster/harness"
)

// smallProxy is the part of a proxy's spec that lets several fit on a busy node.
const smallProxy = `
  version: "5.1.0"
  resources: {requests: {cpu: 80m, memory: 64Mi}, limits: {memory: 512Mi}}
  startupProbe: {tcpSocket: {port: 3307}, periodSeconds: 1, failureThreshold: 240}
  readinessProbe: {tcpSocket: {port: 3307}, periodSeconds: 2, timeoutSeconds: 10}`

// runPod starts a pod of one container, labelled with its name.
func runPod(s *harness.Scenario, name string, container corev1.Container, volumes ...corev1.Volume) {
	s.T.Helper()
	container.Name = name
	container.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m")}
	container.SecurityContext = &corev1.SecurityContext{
		RunAsNonRoot: new(true), RunAsUser: new(int64(1000)), AllowPrivilegeEscalation: new(false),
		Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	_, err := s.Client.CoreV1().Pods(s.Namespace).Create(s.T.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"run": name}},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{container}, Volumes: volumes,
			RestartPolicy: corev1.RestartPolicyNever, TerminationGracePeriodSeconds: new(int64(1)),
		},
	}, metav1.CreateOptions{})
	s.Must(err)
}

// runServer starts a pod behind a Service of the same name.
func runServer(s *harness.Scenario, name string, port int32, image harness.Image, command ...string) {
	s.T.Helper()
	runPod(s, name, corev1.Container{Image: image.Name, Command: command, ReadinessProbe: &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}},
		PeriodSeconds: 2, TimeoutSeconds: 10,
	}})
	s.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %[1]s}, spec: {selector: {run: %[1]s}, ports: [{port: %d}]}}`, name, port))
}

func waitPods(s *harness.Scenario, names ...string) {
	s.T.Helper()
	for _, name := range names {
		s.WaitField("pod/"+name, `.status.conditions[?(@.type=="Ready")].status`, "True")
	}
}

// mysqlClient runs MariaDB's command-line client in a pod.
type mysqlClient struct{ s *harness.Scenario }

func startClient(s *harness.Scenario) mysqlClient {
	s.T.Helper()
	runPod(s, "client", corev1.Container{Image: mariaDBImage().Name, Command: []string{"sleep", "3600"}})
	waitPods(s, "client")
	return mysqlClient{s}
}

func (c mysqlClient) command(service, user, password, sql string) []string {
	return []string{
		"mariadb", "--connect-timeout=60", "--skip-ssl", "--skip-column-names", "--port=3307",
		"--host=" + service, "--user=" + user, "--password=" + password, "--execute=" + sql,
	}
}

func (c mysqlClient) query(service, user, password, sql string) (string, error) {
	return c.s.TryKubectl(append([]string{"exec", "client", "--"}, c.command(service, user, password, sql)...)...)
}

func (c mysqlClient) expectLogin(service, user, password string) {
	c.s.T.Helper()
	c.s.Eventually(user+" logs in", func() error {
		_, err := c.query(service, user, password, "SHOW DATABASES")
		return err
	})
}

func (c mysqlClient) expectRefused(service, user, password string) {
	c.s.T.Helper()
	if _, err := c.query(service, user, password, "SHOW DATABASES"); err == nil || !strings.Contains(err.Error(), "Access denied") {
		c.s.T.Fatalf("expected that %s is denied with the password %q, got %v", user, password, err)
	}
}

// expectLoginsDuring logs in again and again while change runs, and allows no failure.
func (c mysqlClient) expectLoginsDuring(service, user, password string, change func()) {
	c.s.T.Helper()
	const batch = 10
	repeat := []string{"exec", "client", "--", "sh", "-ec", fmt.Sprintf(`for i in $(seq %d); do "$@"; sleep 0.1; done`, batch), "sh"}
	repeat = append(repeat, c.command(service, user, password, "SHOW DATABASES")...)

	ctx, stop := context.WithCancel(c.s.T.Context())
	defer stop()
	logins := 0
	done := make(chan error, 1)
	go func() {
		var err error
		for err == nil && ctx.Err() == nil {
			if _, err = c.s.TryKubectl(repeat...); err == nil {
				logins += batch
			}
		}
		done <- err
	}()
	change()
	stop()
	if err := <-done; err != nil || logins == 0 {
		c.s.T.Fatalf("after %d logins: %v", logins, err)
	}
	c.s.T.Logf("%d logins during the change, none failed", logins)
}

// expectRoll makes a change, and waits until it has replaced every pod of a proxy
// without ever lowering the number that are ready.
func expectRoll(s *harness.Scenario, proxy string, change func()) {
	s.T.Helper()
	_, name, _ := strings.Cut(proxy, "/")
	before, watcher := s.PodUIDs("apps="+name), s.Watch("apps="+name)
	change()
	for pod := range maps.Keys(before) {
		s.WaitGone("pod/" + pod)
	}
	s.WaitReady(proxy)
	if got := watcher.Disruptions(); got.FewestReady < len(before) || len(got.Sequence) != len(before) {
		s.T.Fatalf("expected %d pods to be replaced with none unavailable, got %+v", len(before), got)
	}
}
