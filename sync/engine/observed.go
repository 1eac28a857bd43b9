package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"boathook/sync/protocol"
)

// Observed is what Metacontroller has seen. Each kind comes from a cache of its
// own, so any of it may lag. All lists are in natural order: "a-2" before "a-10".
type Observed struct {
	children, related objects
	workloads         map[key]*Workload
	pods              []*Pod
}

type key struct{ apiVersion, kind, name string }

func keyOf(object *Object) key { return key{object.APIVersion, object.Kind, object.Name} }

func (r Resource) key(name string) key { return key{r.APIVersion, r.Kind, name} }

type objects struct {
	list  []*Object
	byKey map[key]*Object
}

func (o *objects) add(object *Object) {
	if o.byKey[keyOf(object)] == nil {
		o.list = append(o.list, object)
		o.byKey[keyOf(object)] = object
	}
}

func (o *objects) all(resource Resource) []*Object {
	var found []*Object
	for _, object := range o.list {
		if resource.Is(object) {
			found = append(found, object)
		}
	}
	slices.SortFunc(found, func(a, b *Object) int { return CompareNames(a.Name, b.Name) })
	return found
}

func observe(request *protocol.Request, kind *Kind) (*Observed, error) {
	observed := &Observed{
		children:  objects{byKey: make(map[key]*Object, len(request.Children))},
		related:   objects{byKey: make(map[key]*Object, len(request.Related))},
		workloads: map[key]*Workload{},
	}
	for _, child := range request.Children {
		observed.children.add(child)
	}
	for _, object := range request.Related {
		if object.Namespace != "" && object.Namespace != request.Parent.Namespace {
			continue
		}
		observed.related.add(object)
		// Related objects are listed a moment after the children, so a new
		// child may show only there.
		if isChildOf(request.Parent, object) && slices.ContainsFunc(kind.Children, func(r Resource) bool { return r.Is(object) }) {
			observed.children.add(object)
		}
	}
	for _, object := range observed.related.all(Pods) {
		pod, err := readPod(object)
		if err != nil {
			return nil, err
		}
		observed.pods = append(observed.pods, pod)
	}
	return observed, observed.readWorkloads()
}

func isChildOf(parent, object *Object) bool {
	owner := object.Controller()
	return parent.UID != "" && owner != nil && owner.UID == parent.UID && object.Labels[protocol.OwnerLabel] == parent.UID
}

// Child returns one of the parent's own objects, or nil.
func (o *Observed) Child(resource Resource, name string) *Object {
	return o.children.byKey[resource.key(name)]
}

// Children returns the parent's own objects of a kind.
func (o *Observed) Children(resource Resource) []*Object { return o.children.all(resource) }

// Related returns an object that Watch asked for, or nil if it does not exist.
func (o *Observed) Related(resource Resource, name string) *Object {
	return o.related.byKey[resource.key(name)]
}

// AllRelated returns the objects of a kind that Watch asked for.
func (o *Observed) AllRelated(resource Resource) []*Object { return o.related.all(resource) }

// Pods returns all the pods that Watch asked for.
func (o *Observed) Pods() []*Pod { return o.pods }

// Workload returns a child StatefulSet, Deployment or DaemonSet, or nil.
func (o *Observed) Workload(resource Resource, name string) *Workload {
	return o.workloads[resource.key(name)]
}

// Workloads returns the child StatefulSets, Deployments or DaemonSets.
func (o *Observed) Workloads(resource Resource) []*Workload {
	var workloads []*Workload
	for _, child := range o.Children(resource) {
		workloads = append(workloads, o.workloads[keyOf(child)])
	}
	return workloads
}

// Secret returns the data of a related Secret, or an error for Goal to return.
func (o *Observed) Secret(name string, namedBy *field.Path) (map[string][]byte, error) {
	return relatedData[[]byte](o, Secrets, name, namedBy)
}

// ConfigMap returns the data of a related ConfigMap, or an error for Goal to return.
func (o *Observed) ConfigMap(name string, namedBy *field.Path) (map[string]string, error) {
	return relatedData[string](o, ConfigMaps, name, namedBy)
}

// SecretValue returns one value of a related Secret, or an error for Goal to
// return. An empty value counts as missing, so that auth fails closed.
func (o *Observed) SecretValue(name, key string, namedBy *field.Path) ([]byte, error) {
	data, err := o.Secret(name, namedBy)
	if err != nil {
		return nil, err
	}
	if len(data[key]) == 0 {
		wait := Missing(Secrets, name, namedBy)
		wait.Message = fmt.Sprintf("%s: Secret %q has no value under the key %q", namedBy, name, key)
		wait.Remedy = "Add it to the Secret, or correct the field"
		return nil, wait
	}
	return data[key], nil
}

func relatedData[Value string | []byte](o *Observed, resource Resource, name string, namedBy *field.Path) (map[string]Value, error) {
	object := o.Related(resource, name)
	if object == nil {
		return nil, Missing(resource, name, namedBy)
	}
	return Data[Value](object)
}

// Data returns the data of a ConfigMap as strings, or of a Secret as bytes. It
// is nil if the object is, or cannot be read.
func Data[Value string | []byte](object *Object) (map[string]Value, error) {
	if object == nil {
		return nil, nil
	}
	var content struct {
		Data map[string]Value `json:"data"`
	}
	if err := object.Decode(&content); err != nil {
		return nil, err
	}
	return content.Data, nil
}

// CompareNames orders names with their numbers by value: "a-2" before "a-10".
func CompareNames(a, b string) int {
	for a != "" && b != "" {
		headA, headB := leadingRun(a), leadingRun(b)
		if isDigit(rune(a[0])) && isDigit(rune(b[0])) && len(headA) != len(headB) {
			return cmp.Compare(len(headA), len(headB))
		}
		if order := cmp.Compare(headA, headB); order != 0 {
			return order
		}
		a, b = a[len(headA):], b[len(headB):]
	}
	return cmp.Compare(a, b)
}

// leadingRun returns the digits, or the other characters, that text starts with.
func leadingRun(text string) string {
	digits := isDigit(rune(text[0]))
	if end := strings.IndexFunc(text, func(r rune) bool { return isDigit(r) != digits }); end >= 0 {
		return text[:end]
	}
	return text
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
