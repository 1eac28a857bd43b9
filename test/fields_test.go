package test

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"boathook/sync/engine"
	"boathook/sync/kinds"
	"boathook/sync/offline"
	"boathook/sync/protocol"
	"boathook/sync/simulator"
	"boathook/sync/synctest"
	"boathook/test/testca"
)

var deep = flag.Bool("deep", false, "also take each field through a simulated cluster, as make verify does")

type schema = apiextensionsv1.JSONSchemaProps

// specField is a field of a CRD, and two values for it.
type specField struct {
	name string
	// path leads to the field, or to the list that it lies in.
	path   []string
	values [2]any
}

// TestEveryFieldLands sets each field of each schema, and changes it. In some
// example, both must change the children or the status, or be refused.
func TestEveryFieldLands(t *testing.T) {
	inert := inertFields(t)
	for _, kind := range kinds.All() {
		t.Run(kind.String(), func(t *testing.T) {
			t.Parallel()
			trials, effects := trialsOf(t, kind), map[effect]int{}
			for _, field := range fieldsOf(specSchema(t, kind), "spec", []string{"spec"}) {
				best, where := none, trials[0]
				for _, trial := range trials {
					if effect := trial.try(t, field); effect > best {
						best, where = effect, trial
					}
					if best == changes {
						break
					}
				}
				if listed := inert[kind.String()+" "+field.name]; listed != (best == none) {
					t.Errorf("%s %s: effect: %s; listed in testdata/inert-fields.txt: %t", kind, field.name, best, listed)
				}
				if effects[best]++; *deep && best != none && field.name != keptOnceRemoved {
					where.removeAgain(t, field)
				}
			}
			t.Logf("fields by effect: %v", effects)
		})
	}
}

// keptOnceRemoved names the data volume, which keeps its name when the spec gives none.
const keptOnceRemoved = "spec.volumeClaimTemplates[].metadata.name"

type effect int

const (
	none effect = iota
	refused
	changes
)

func (e effect) String() string { return [...]string{"none", "refused", "changes"}[e] }

// trial is one resource of an example, with the objects around it.
type trial struct {
	parent *engine.Object
	others []*engine.Object
}

func trialsOf(t *testing.T, kind *engine.Kind) []*trial {
	var trials []*trial
	for _, example := range append(examples(t), optionalParts(t)...) {
		if i := slices.IndexFunc(example.objects, kind.Is); i >= 0 {
			trial := &trial{parent: example.objects[i], others: slices.Concat(example.objects[:i], example.objects[i+1:])}
			if _, accepted := trial.render(trial.parent); !accepted {
				t.Fatalf("%s is refused before any field is set", trial.parent)
			}
			trials = append(trials, trial)
		}
	}
	return trials
}

// optionalParts switch on what the examples leave off, so that its fields have something to act on.
func optionalParts(t *testing.T) (all []example) {
	data := testca.New(t).Issue("any")
	certificates := fromTree(t, tree{"apiVersion": "v1", "kind": "Secret", "metadata": tree{"name": "certificates", "namespace": "default"}, "data": data})
	for documents := range strings.SplitSeq(synctest.Read(t, "testdata/optional-parts.yaml"), "# Next\n") {
		all = append(all, example{objects: append(synctest.Objects(t, documents), certificates)})
	}
	return all
}

var sharedEngine = newEngine()

func (tr *trial) render(parent *engine.Object) (output string, accepted bool) {
	var text strings.Builder
	accepted = true
	for _, rendering := range offline.Render(sharedEngine, append(slices.Clip(tr.others), parent), synctest.Now, synctest.Random()) {
		accepted = accepted && rendering.Err == nil
		for _, child := range rendering.Children {
			text.Write(child.Raw)
		}
	}
	return text.String(), accepted
}

func (tr *trial) try(t *testing.T, field specField) effect {
	set, firstAccepted := tr.render(edited(t, tr.parent, field.values[0], field.path...))
	changed, secondAccepted := tr.render(edited(t, tr.parent, field.values[1], field.path...))
	switch {
	case !firstAccepted || !secondAccepted:
		return refused
	case set != changed:
		return changes
	}
	return none
}

// removeAgain sets, changes and removes a field in a running cluster.
func (tr *trial) removeAgain(t *testing.T, field specField) {
	c := install(t, sharedEngine, append(slices.Clip(tr.others), tr.parent)...)
	first := c.children()
	c.apply(edited(t, tr.parent, field.values[0], field.path...))
	c.apply(edited(t, tr.parent, field.values[1], field.path...))
	c.apply(tr.parent)
	// Some edits cannot be taken back, such as adding a volume claim. Status must then say so.
	if call := c.Sync(c.State, c.Get(simulator.KeyOf(tr.parent))).Call; call.Stalled {
		t.Logf("%s cannot be taken back: %s", field.name, call.Wait.Message)
	} else if diff := cmp.Diff(first, c.children()); diff != "" {
		t.Errorf("removing %s does not restore the children (-first +last):\n%s", field.name, diff)
	}
}

// children leaves out the engine's records, and the values of generated credentials.
func (c *cluster) children() map[string]tree {
	children := map[string]tree{}
	for _, child := range c.Objects() {
		var whole tree
		if !child.IsChild() || protocol.Unmarshal(child.JSON, &whole) != nil {
			continue
		}
		metadata, _ := whole["metadata"].(tree)
		annotations, _ := metadata["annotations"].(tree)
		maps.DeleteFunc(annotations, func(key string, _ any) bool { return engine.IsBookkeeping(key) })
		if data, _ := whole["data"].(tree); strings.HasSuffix(child.Name, "-system-account") {
			delete(data, "password")
		}
		children[child.String()] = whole
	}
	return children
}

func specSchema(t *testing.T, kind *engine.Kind) *schema {
	var crd apiextensionsv1.CustomResourceDefinition
	files, _ := filepath.Glob("../manifests/chart/generated/crds*/" + kind.Plural + "." + kind.Group() + ".yaml")
	if len(files) != 1 {
		t.Fatalf("%s has the CRDs %v", kind, files)
	}
	if err := yaml.Unmarshal([]byte(synctest.Read(t, files[0])), &crd); err != nil {
		t.Fatal(err)
	}
	return new(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"])
}

// fieldsOf walks Boathook's own fields. One of Kubernetes' types, which has no
// descriptions within it, counts as a single field.
func fieldsOf(s *schema, name string, path []string) []specField {
	var fields []specField
	switch {
	case isOwnObject(s):
		for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
			fields = append(fields, fieldsOf(new(s.Properties[key]), name+"."+key, append(slices.Clip(path), key))...)
		}
	case s.Items != nil && isOwnObject(s.Items.Schema):
		for _, inner := range fieldsOf(s.Items.Schema, name+"[]", nil) {
			field := specField{name: inner.name, path: path}
			for i, value := range inner.values {
				field.values[i] = []any{nested(sample(s.Items.Schema, 0), inner.path, value)}
			}
			fields = append(fields, field)
		}
	default:
		fields = []specField{{name, path, [2]any{sample(s, 0), sample(s, 1)}}}
	}
	return fields
}

func isOwnObject(s *schema) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Properties)), func(field schema) bool { return field.Description != "" })
}

func nested(object any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	whole := tree{}
	if members, isObject := object.(tree); isObject {
		maps.Copy(whole, members)
	}
	whole[path[0]] = nested(whole[path[0]], path[1:], value)
	return whole
}

// sample returns the first or the second of two values that fit a schema.
func sample(s *schema, which int) any {
	switch {
	case len(s.Enum) > 0:
		var value any
		_ = protocol.Unmarshal(s.Enum[which%len(s.Enum)].Raw, &value) // It was read from JSON.
		return value
	case s.XIntOrString:
		return fmt.Sprint(which+3, "Gi")
	case s.Type == "boolean":
		return which == 0
	case s.Type == "integer" || s.Type == "number":
		if s.Minimum != nil && *s.Minimum > 2 {
			return int(*s.Minimum) + which
		}
		return 2 + which
	case s.Type == "array":
		return []any{sample(s.Items.Schema, which)}
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return tree{"memory": sample(s.AdditionalProperties.Schema, which)}
	case s.Type == "object":
		return sampleObject(s, which)
	}
	return []string{"alpha", "beta"}[which]
}

// sampleObject has the required fields, or else the first.
func sampleObject(s *schema, which int) tree {
	if len(s.Properties) == 0 {
		return tree{"metadata": tree{"labels": tree{"sample": fmt.Sprint(which)}}}
	}
	keys, object := s.Required, tree{}
	if len(keys) == 0 {
		keys = slices.Sorted(maps.Keys(s.Properties))[:1]
	}
	for _, key := range keys {
		object[key] = sample(new(s.Properties[key]), which)
	}
	return object
}

func inertFields(t *testing.T) map[string]bool {
	inert := map[string]bool{}
	for line := range strings.Lines(synctest.Read(t, "testdata/inert-fields.txt")) {
		inert[strings.TrimSpace(line)] = true
	}
	return inert
}
