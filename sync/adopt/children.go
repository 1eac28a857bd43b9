package adopt

import (
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"boathook/sync/engine"
	"boathook/sync/offline"
	"boathook/sync/protocol"
)

// findChildren gives each object to the first resource that it was made for.
// A wrong guess is costly: a child that the goal lacks is deleted at the release.
func (n *namespace) findChildren() error {
	wanted, taken := n.wantedChildren(), map[*engine.Object]bool{}
	// One that stands for workloads has the first choice, before others of its kind.
	for _, succeeds := range []bool{true, false} {
		for _, r := range n.resources {
			if (r.Manifest != nil) != succeeds {
				continue
			}
			needs, err := n.engine.Needs(r.Object)
			if err != nil {
				return err
			}
			for _, object := range n.objects {
				if !taken[object] && r.madeFor(object, needs, wanted[r.Object]) {
					r.Children, taken[object] = append(r.Children, object), true
				}
			}
			r.addOrphans(n.objects, taken)
		}
	}
	return nil
}

// wantedChildren is what a first install of each resource would make.
func (n *namespace) wantedChildren() map[*engine.Object][]*engine.Object {
	var objects []*engine.Object
	for _, r := range n.resources {
		objects = append(objects, r.Object)
	}
	for _, object := range n.objects {
		if (engine.Secrets.Is(object) || engine.ConfigMaps.Is(object)) && object.Controller() == nil && !engine.IsOwn(object) {
			objects = append(objects, object)
		}
	}
	wanted := map[*engine.Object][]*engine.Object{}
	for _, rendering := range offline.Render(n.engine, objects, n.now, rand.NewChaCha8([32]byte{})) {
		wanted[rendering.Parent] = rendering.Children
	}
	return wanted
}

func (r *Resource) mayHave(object *engine.Object) bool {
	return !object.Terminating() &&
		slices.ContainsFunc(slices.Concat(r.kind.Children, r.kind.Former), func(kind engine.Resource) bool { return kind.Is(object) })
}

func (r *Resource) owns(object *engine.Object) bool {
	owner := object.Controller()
	return owner != nil && owner.APIVersion == r.APIVersion && owner.Kind == r.Kind && owner.Name == r.Name
}

func (r *Resource) madeFor(object *engine.Object, needs *engine.Needs, wanted []*engine.Object) bool {
	switch {
	case !r.mayHave(object):
		return false
	case r.owns(object) || r.inherits(object):
		return true
	case object.Controller() != nil:
		return false
	}
	// Metacontroller has run before the labelling, and has taken the owner off.
	var spec struct {
		Template corev1.PodTemplateSpec `json:"template"`
	}
	var service corev1.ServiceSpec
	named := slices.ContainsFunc(wanted, func(child *engine.Object) bool { return child.Kind == object.Kind && child.Name == object.Name })
	switch {
	case engine.Pods.Is(object):
		return needs.SelectsPods(object.Labels)
	case engine.Services.Is(object) && !engine.IsOwn(object):
		return named && !r.kind.ServesWithoutService && object.DecodeSpec(&service) == nil && needs.SelectsPods(service.Selector)
	case engine.Jobs.Is(object) || object.DecodeSpec(&spec) != nil || len(spec.Template.Spec.Containers) == 0:
		return named && (engine.IsOwn(object) || engine.Autoscalers.Is(object))
	}
	return needs.SelectsPods(spec.Template.Labels) || (object.Name == r.Name && r.kind.LooksFormer(object))
}

// addOrphans adds the other children of the earlier resource that some of the children come from.
func (r *Resource) addOrphans(objects []*engine.Object, taken map[*engine.Object]bool) {
	for _, object := range objects {
		uid := object.Labels[protocol.OwnerLabel]
		sibling := func(child *engine.Object) bool { return child.Labels[protocol.OwnerLabel] == uid }
		if uid != "" && !taken[object] && object.Controller() == nil && r.mayHave(object) && slices.ContainsFunc(r.Children, sibling) {
			r.Children, taken[object] = append(r.Children, object), true
		}
	}
}
