package search

import (
	"fmt"

	"gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"boathook/sync/observed"
	"boathook/sync/preview/simulator"
	"boathook/sync/protocol"
)

// Scenario is a cluster, and what its user may do to it.
type Scenario struct {
	// Objects are the resources and what they refer to.
	Objects []*observed.Object
	// Install starts the search from the objects as they are given, not from a settled cluster.
	Install bool
	// Edits may be made in any order, each once.
	Edits []Edit
}

// Edit is one change to one object.
type Edit struct {
	// Name completes "the user ...".
	Name   string
	Target observed.Key
	// Patch is a JSON merge patch, in YAML.
	Patch string
	// Undo, if set, marks the edit as one after which nothing need settle, and
	// is the patch that corrects it.
	Undo string
	// UndoIfEarly is the patch that takes the edit back when it came during the
	// first install, and status asks for that. The cluster must then settle.
	UndoIfEarly string
	// RestartsNothing marks an edit that must leave the pods which stay alone.
	RestartsNothing bool
	// ChangesNothing marks an edit that is refused or paused, and so must reach no child of any resource.
	ChangesNothing bool
}

func (w *world) patch(s simulator.State, target observed.Key, patch string) (simulator.State, error) {
	stored := s.Get(target)
	if stored == nil {
		return s, fmt.Errorf("the scenario has no %s", target)
	}
	memo := patchKey{&stored.JSON[0], patch}
	if w.patched[memo] == nil {
		asJSON, err := yaml.YAMLToJSON([]byte(patch))
		if err != nil {
			return s, err
		}
		merged, err := jsonpatch.MergePatch(stored.JSON, asJSON)
		if err != nil {
			return s, err
		}
		if w.patched[memo], err = protocol.DecodeObject(merged); err != nil {
			return s, err
		}
	}
	return w.Apply(s, w.patched[memo])
}

// patchKey knows a content by its address, since the model has one copy of each.
type patchKey struct {
	content *byte
	patch   string
}
