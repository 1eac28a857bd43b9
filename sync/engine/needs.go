package engine

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"boathook/sync/protocol"
)

// Needs collects the related objects that a resource asks for. They all lie in
// its own namespace.
type Needs struct {
	namespace string
	needs     []need
}

type need struct {
	Resource
	names  []string
	labels map[string]string
}

// Named asks for objects by name. Empty names are passed over.
func (n *Needs) Named(resource Resource, names ...string) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	if len(names) == 0 {
		return // To Metacontroller, no names means every object.
	}
	for i := range n.needs {
		if earlier := &n.needs[i]; earlier.Resource == resource && earlier.names != nil {
			earlier.names = append(earlier.names, names...)
			return
		}
	}
	n.needs = append(n.needs, need{Resource: resource, names: names})
}

// Labelled asks for the objects that have all of these labels.
func (n *Needs) Labelled(resource Resource, selector map[string]string) {
	// A malformed selector would fail every sync, before the hook could say why.
	if _, err := labels.ValidatedSelectorFromSet(selector); err == nil && len(selector) > 0 {
		n.needs = append(n.needs, need{Resource: resource, labels: maps.Clone(selector)})
	}
}

// All asks for every object of a kind in the namespace.
func (n *Needs) All(resource Resource) {
	n.needs = append(n.needs, need{Resource: resource})
}

func (n *Needs) rules() []protocol.RelatedRule {
	rules := make([]protocol.RelatedRule, len(n.needs))
	for i, need := range n.needs {
		rules[i] = protocol.RelatedRule{
			APIVersion: need.APIVersion,
			Resource:   need.Plural,
			Namespace:  n.namespace,
			Names:      slices.Compact(slices.Sorted(slices.Values(need.names))),
		}
		if need.labels != nil {
			rules[i].LabelSelector = &metav1.LabelSelector{MatchLabels: need.labels}
		}
	}
	return rules
}

// Wants reports whether Metacontroller would send this object as a related one.
func (n *Needs) Wants(object *Object) bool {
	return object.Namespace == n.namespace && slices.ContainsFunc(n.needs, func(need need) bool {
		return need.Is(object) && hasLabels(object.Labels, need.labels) &&
			(need.names == nil || slices.Contains(need.names, object.Name))
	})
}

// SelectsPods reports whether pods with these labels are taken for the resource's.
func (n *Needs) SelectsPods(podLabels map[string]string) bool {
	return slices.ContainsFunc(n.needs, func(need need) bool { return need.Resource == Pods && hasLabels(podLabels, need.labels) })
}

func hasLabels(all, wanted map[string]string) bool {
	for key, value := range wanted {
		if actual, found := all[key]; !found || actual != value {
			return false
		}
	}
	return true
}
