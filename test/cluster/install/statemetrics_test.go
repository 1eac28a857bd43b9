//go:build cluster

package install_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"boathook/test/cluster/harness"
	"boathook/test/synctest"
)

func stateMetricsImage() harness.Image {
	return harness.Image{
		Name: "boathook.test/kube-state-metrics:2.19.1", User: "65534", Entrypoint: []string{"/kube-state-metrics"},
		Layers: []harness.Layer{harness.GoProgram("/kube-state-metrics", "k8s.io/kube-state-metrics/v2@v2.19.1")},
	}
}

// stateMetricsManifest is what the chart of kube-state-metrics makes of its values: rights, and flags.
const stateMetricsManifest = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: state}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: state-extra}, rules: %[2]s}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: state}
rules:
  - apiGroups: ["", policy, apiextensions.k8s.io]
    resources: [persistentvolumeclaims, poddisruptionbudgets, customresourcedefinitions]
    verbs: [list, watch]
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: state},
 roleRef: {kind: ClusterRole, name: state}, subjects: [{kind: ServiceAccount, name: state, namespace: %[1]s}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: state-extra},
 roleRef: {kind: ClusterRole, name: state-extra}, subjects: [{kind: ServiceAccount, name: state, namespace: %[1]s}]}
---
apiVersion: v1
kind: Pod
metadata: {name: state}
spec:
  serviceAccountName: state
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: state
      image: %[3]s
      args: ["--resources=persistentvolumeclaims,poddisruptionbudgets", --metric-labels-allowlist, %[4]q, --custom-resource-state-config, %[5]q]
      readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}`

// startStateMetrics runs kube-state-metrics with the shipped values, and returns its address.
func startStateMetrics(s *harness.Scenario) string {
	s.T.Helper()
	var values struct {
		MetricLabelsAllowlist []string
		RBAC                  struct{ ExtraRules json.RawMessage }
		CustomResourceState   struct{ Config json.RawMessage }
	}
	s.Must(yaml.Unmarshal([]byte(synctest.Read(s.T, harness.Path("manifests/chart/generated/kube-state-metrics.yaml"))), &values))
	s.Apply(fmt.Sprintf(stateMetricsManifest, s.Namespace, values.RBAC.ExtraRules, stateMetricsImage().Name,
		strings.Join(values.MetricLabelsAllowlist, ","), values.CustomResourceState.Config))
	s.WaitField("pod/state", ".status.containerStatuses[0].ready", "true")
	return s.Field("pod/state", ".status.podIP") + ":8080"
}

// checkResourceAlerts shows that the alerts about resources read series that exist.
func (p prometheus) checkResourceAlerts(r release) {
	p.expectData(r, fmt.Sprintf(`count(boathook_resource_condition{type="Ready", reason="Settled"} == 1) == %d`, strings.Count(oneOfEach, "---")))
	p.expectData(r, `kube_persistentvolumeclaim_labels{label_app="nats"}`)

	r.Patch(cache, "spec: {extraArgs: [-d]}")
	p.expectData(r, `ALERTS{alertname="BoathookResourceStalled", customresource_kind="Memcached", name="cache"}`)
	r.Patch(cache, "spec: {extraArgs: null}")
	r.WaitReady(cache)

	r.Kubectl("cordon", "node1")
	r.DeletePod("bus-1-0", "--grace-period=1")
	r.DeletePod("bus-2-0", "--grace-period=1")
	p.expectData(r, `ALERTS{alertname="BoathookQuorumLost", poddisruptionbudget="bus"}`)
	p.expectData(r, `ALERTS{alertname="BoathookResourceReconcilingTooLong", name="bus"}`)
	r.Kubectl("uncordon", "node1")
	r.WaitReady(bus)
	p.expectData(r, `absent(ALERTS)`)
}
