package protocol

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"
)

// The image was edited by hand. A restart, a variable, a label and the defaults are other writers'.
const observedSpec = `
spec:
  replicas: 3
  revisionHistoryLimit: 10
  selector: {matchLabels: {app: a}}
  template:
    metadata: {annotations: {ours: "1", kubectl.kubernetes.io/restartedAt: noon}}
    spec:
      containers:
        - name: main
          image: edited
          args: [-v, -v]
          env: [{name: THEIRS, value: "1"}, {name: OURS, value: "2"}]
          ports: [{containerPort: 80, protocol: TCP}]
status: {replicas: 3}
`

func TestKeep(t *testing.T) {
	for name, test := range map[string]struct{ metadata, want string }{
		"dynamic apply: the last answer's fields, with their present values": {
			metadata: `annotations: {metacontroller.k8s.io/last-applied-configuration: '{"metadata":{"labels":{"app":"a"}},"spec":{"replicas":3,"paused":true,"template":{"metadata":{"annotations":{"ours":"1"}},"spec":{"containers":[{"name":"main","image":"ours","args":["-v"],"env":[{"name":"OURS","value":"2"},{"name":"DELETED"}],"ports":[{"containerPort":80}]}]}}}}'}`,
			want: `
metadata: {name: a, namespace: ns, labels: {app: a}}
spec:
  replicas: 3
  template:
    metadata: {annotations: {ours: "1"}}
    spec: {containers: [{name: main, image: edited, args: [-v, -v], env: [{name: OURS, value: "2"}], ports: [{containerPort: 80}]}]}`,
		},
		"server-side apply, under any manager name: the edited field has another owner now": {
			metadata: `managedFields: [
  {manager: kubectl, operation: Update, fieldsV1: {"f:metadata": {"f:labels": {"f:theirs": {}}}}},
  {manager: renamed, operation: Apply, fieldsV1: {
    "f:metadata": {"f:labels": {"f:app": {}, "f:controller-uid": {}}, "f:ownerReferences": {}},
    "f:spec": {"f:selector": {}, "f:template": {"f:spec": {"f:containers": {'k:{"name":"main"}': {
      ".": {}, "f:name": {}, "f:args": {}, "f:ports": {'k:{"containerPort":80,"protocol":"TCP"}': {".": {}, "f:containerPort": {}}}}}}}}}}]`,
			want: `
metadata: {name: a, namespace: ns, labels: {app: a}}
spec:
  selector: {matchLabels: {app: a}}
  template: {spec: {containers: [{name: main, args: [-v, -v], ports: [{containerPort: 80}]}]}}`,
		},
		"no record: all but what the server and kubectl add": {
			metadata: "generation: 4",
			want: `
metadata: {name: a, namespace: ns, labels: {app: a, theirs: b}}
spec:
  replicas: 3
  revisionHistoryLimit: 10
  selector: {matchLabels: {app: a}}
  template:
    metadata: {annotations: {ours: "1"}}
    spec:
      containers:
        - {name: main, image: edited, args: [-v, -v], env: [{name: THEIRS, value: "1"}, {name: OURS, value: "2"}], ports: [{containerPort: 80, protocol: TCP}]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			const header = "apiVersion: apps/v1\nkind: StatefulSet\n"
			child, err := DecodeObject(toJSON(t, header+`metadata: {name: a, namespace: ns, resourceVersion: "7", labels: {app: a, theirs: b}, `+test.metadata+"}"+observedSpec))
			if err != nil {
				t.Fatal(err)
			}
			kept, err := Keep(child)
			if err != nil {
				t.Fatal(err)
			}
			got, err := kept.JSON()
			if diff := cmp.Diff(string(toJSON(t, header+test.want)), string(got)); diff != "" || err != nil {
				t.Error(err, diff)
			}
		})
	}
}

func toJSON(t *testing.T, document string) []byte {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestKeepFailsRatherThanGuess(t *testing.T) {
	child, err := DecodeObject([]byte(`{"apiVersion":"v1","kind":"Service","metadata":{"name":"a","annotations":{"metacontroller.k8s.io/last-applied-configuration":"{"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Keep(child); err == nil {
		t.Error("a child with a damaged record was kept")
	}
}

func TestCanonicalIsWhatTheServerStores(t *testing.T) {
	got, err := Canonical(corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		Containers:         []corev1.Container{{Name: "a", Args: []string{}, Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{"memory": resource.MustParse("1024Mi"), "cpu": resource.MustParse("0.5")}}}},
		Volumes:            []corev1.Volume{{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
		EnableServiceLinks: new(false),
	}})
	want := `{"spec":{"volumes":[{"name":"tmp","emptyDir":{}}],"containers":[{"name":"a","resources":{"limits":{"cpu":"500m","memory":"1Gi"}}}],"enableServiceLinks":false}}`
	if diff := cmp.Diff(want, string(got)); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestContains(t *testing.T) {
	const observed = `{"a":1,"args":["x","y"],"env":[{"name":"B"},{"name":"A","value":"1"}]}`
	for sent, want := range map[string]bool{
		`{"a":1}`:                             true,
		`{"env":[{"name":"A"},{"name":"B"}]}`: true,
		`{"a":2}`:                             false,
		`{"b":{}}`:                            false,
		`{"args":["x"]}`:                      false,
		`{"env":[{"name":"A","value":"2"}]}`:  false,
	} {
		if got := Contains([]byte(observed), []byte(sent)); got != want {
			t.Errorf("Contains(%s) = %t", sent, got)
		}
	}
}
