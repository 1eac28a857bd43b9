package rocketmq

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"boathook/sync/engine"
)

// AbandonStoreAnnotation holds MEMBER@NODE entries, joined by commas. Each lets
// a HostPath broker leave the store that it has on that node.
const AbandonStoreAnnotation = engine.AnnotationPrefix + "abandon-store"

// storeNode returns the node on which a member was first seen, or "".
func (p *plan) storeNode(m *member) string {
	var scheduled struct {
		Node string `json:"nodeName"`
	}
	if pod := m.pod(); pod != nil && pod.DecodeSpec(&scheduled) != nil {
		scheduled.Node = ""
	}
	key, node := nodeKeyPrefix+m.name, ""
	for _, candidate := range []string{p.ledger.recorded[key], scheduled.Node} {
		if !slices.Contains(p.annotationList(AbandonStoreAnnotation), m.name+"@"+candidate) {
			node = cmp.Or(node, candidate)
		}
	}
	p.ledger.record(key, node)
	return node
}

// pinTo adds the node to every alternative of the pod's own node affinity.
func pinTo(pod *corev1.PodSpec, node string) {
	if node == "" {
		return
	}
	pod.Affinity = cmp.Or(pod.Affinity, &corev1.Affinity{})
	nodes := cmp.Or(pod.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := cmp.Or(nodes.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	if len(required.NodeSelectorTerms) == 0 {
		required.NodeSelectorTerms = make([]corev1.NodeSelectorTerm, 1)
	}
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		term.MatchFields = append(term.MatchFields, corev1.NodeSelectorRequirement{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{node}})
	}
	pod.Affinity.NodeAffinity, nodes.RequiredDuringSchedulingIgnoredDuringExecution = nodes, required
}
