package engine

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"boathook/sync/protocol"
)

// former is a bare pod, ReplicaSet or Deployment whose place StatefulSets take.
type former struct {
	*Object
	// set is nil for a bare pod.
	set           *Workload
	pods, ready   int32
	inFlux, spent bool
}

func (d *decision) formers() ([]former, error) {
	var all []former
	for _, resource := range d.kind.Former {
		for _, child := range d.Children(resource) {
			if set := d.workloads[keyOf(child)]; set != nil {
				busy := !set.caughtUp() || set.Status.Replicas > set.Spec.Replicas || slices.ContainsFunc(set.Pods, (*Pod).Terminating)
				all = append(all, former{child, set, set.Spec.Replicas, set.Status.ReadyReplicas, busy, set.Spec.Replicas == 0 && !busy})
				continue
			}
			pod, err := readPod(child)
			if err != nil {
				return nil, err
			}
			all = append(all, former{Object: child, pods: 1, inFlux: pod.Terminating(), spent: pod.Terminating()})
			if pod.Ready() {
				all[len(all)-1].ready = 1
			}
		}
	}
	return all, nil
}

// stepFormers lets one old pod go, if the new ones can take its place.
func (d *decision) stepFormers(t *target) error {
	formers, err := d.formers()
	if err != nil || len(formers) == 0 {
		return err
	}
	next := nextToLeave(formers)
	leaves := d.prepared && len(t.Waits) == 0 && !slices.ContainsFunc(formers, func(f former) bool { return f.inFlux }) && canSpare(t, formers, next)
	for _, f := range formers {
		switch goes := leaves && f == next; {
		case f.spent, goes && f.set == nil:
		case goes:
			err = d.keep(f.Object, func(kept protocol.Kept) { kept.Scale(f.pods - 1) })
		default:
			err = d.keep(f.Object)
		}
		if err != nil {
			return err
		}
	}
	d.wait(&Wait{
		Reason:   ReasonTakingOver,
		Subject:  fmt.Sprintf("%s/%d", subject(next.Kind, next.Name), next.pods),
		Message:  fmt.Sprintf("%s of the original operator leaves as the new pods become ready", next.Object),
		Deadline: SlowDeadline,
		Remedy:   "If the new pods need its node, delete it by hand",
	})
	return nil
}

// nextToLeave is the last that serves nobody, or else the last.
func nextToLeave(formers []former) former {
	for _, f := range slices.Backward(formers) {
		if f.ready < f.pods {
			return f
		}
	}
	return formers[len(formers)-1]
}

// canSpare reports whether as many pods as the goal has stay ready without one
// of next's. A new pod that finds no node may need an old one's host port or
// node, so then one fewer will do, as in a rollout.
func canSpare(t *target, formers []former, next former) bool {
	var wanted, fresh int32
	crowded := false
	for _, w := range t.allWorkloads() {
		if wanted += *w.replicas; w.observed == nil {
			continue
		}
		for _, pod := range w.observed.Pods {
			crowded = crowded || pod.condition(corev1.PodScheduled).Status == corev1.ConditionFalse
			if pod.Ready() {
				fresh++
			}
		}
	}
	left := fresh
	for _, f := range formers {
		left += f.ready
	}
	if next.ready >= next.pods {
		left--
	}
	switch {
	case crowded:
		return left >= max(wanted-1, 1)
	case fresh == 0:
		return wanted == 0
	}
	return left >= wanted || next.ready < next.pods
}
