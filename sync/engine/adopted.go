package engine

import (
	"fmt"
	"slices"
	"strings"

	"boathook/sync/protocol"
)

// An adopted child is one that the original operator made. It goes through
// three states:
//
//	labelled  It carries no annotation of Boathook's.
//	marked    It has been sent once as it is. Only a field that has been sent
//	          can be taken off later, so nothing else happens before this.
//	released  The parent has the annotation, and the usual rules apply.

func unmarked(child *Object) bool {
	return !child.Terminating() && child.Annotations[HashAnnotation] == "" && child.Annotations[adoptedAnnotation] == ""
}

// IsOwn reports whether Boathook made an object, or has rewritten it since.
func IsOwn(object *Object) bool {
	return object.Annotations[HashAnnotation] != "" && object.Annotations[adoptedAnnotation] == ""
}

// runsPods reports whether a child is a workload or a bare pod.
func runsPods(child *Object) bool { return Pods.Is(child) || isWorkload(child) }

// Adopting reports whether some pods are still as the original operator made them.
func (o *Observed) Adopting() bool {
	return slices.ContainsFunc(o.children.list, func(child *Object) bool { return runsPods(child) && !IsOwn(child) })
}

// holdAdopted keeps every child, unless they are all marked and released. It
// adds the Services that are missing, so that clients and other resources can
// move to their names before any pod does.
func (d *decision) holdAdopted(t *target) (held bool, err error) {
	next := slices.IndexFunc(d.children.list, unmarked)
	if !d.Adopting() || (next < 0 && d.controls.released) {
		return false, nil
	}
	for _, child := range d.children.list {
		if err := d.keep(child); err != nil {
			return true, err
		}
	}
	for _, child := range t.plain {
		if child.key.kind == Services.Kind && d.children.byKey[child.key] == nil {
			d.sent[child.key] = child.encoded
			d.wait(applying(child.key.kind, child.key.name))
		}
	}
	if next >= 0 {
		d.wait(applying(d.children.list[next].Kind, d.children.list[next].Name))
	}
	if d.pending, err = d.listPending(t); len(d.waits) == 0 {
		d.wait(d.adoptedWait())
	}
	return true, err
}

func (d *decision) adoptedWait() *Wait {
	pending := strings.Join(append([]string{"its pods are replaced one at a time"}, d.pending...), "; ")
	return &Wait{
		Reason:   ReasonAdopted,
		Deadline: NoDeadline,
		Message: strings.TrimSpace(fmt.Sprintf("Adopted: the children stay as they are until this resource is annotated with %s=true. Pending: %s. %s",
			ReleaseAnnotation, shorten(pending, 2000), d.kind.Foresee(d.Parent).Restart)),
	}
}

// disclaim is how a child is kept while it is as another operator made it.
func (d *decision) disclaim(child *Object, kept protocol.Kept) {
	kept.Disclaim()
	kept.Annotate(adoptedAnnotation, "true")
	if !d.kind.IsFormer(child) {
		return
	}
	// It will never be updated, and without a spec it cannot be made anew by a stale answer.
	kept.DisclaimSpec()
	if set := d.workloads[keyOf(child)]; set != nil {
		kept.Scale(set.Spec.Replicas)
	}
}
