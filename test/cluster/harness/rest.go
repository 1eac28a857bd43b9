//go:build cluster

package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
)

type answer struct {
	Children           []*unstructured.Unstructured `json:"children"`
	ResyncAfterSeconds float64                      `json:"resyncAfterSeconds"`
}

// Sync forces a sync of a resource, and returns once Metacontroller has applied the hook's answer.
func (s *Scenario) Sync(object string) {
	s.T.Helper()
	s.sync(object)
}

// sync asks twice: one parent's syncs never overlap, so the second call proves that the first is applied.
func (s *Scenario) sync(object string) (latest answer) {
	s.T.Helper()
	s.needInstallation()
	const annotation = "boathook.test/sync"
	uid := types.UID(s.Field(object, ".metadata.uid"))
	var call exchange
	for range 2 {
		mark := rand.String(8)
		s.Annotate(object, annotation, mark)
		s.Eventually(object+" is synced", func() error {
			if call = installed.recorder.latestOf(uid); call.parent.Annotations[annotation] != mark {
				return errors.New("Metacontroller has not called the hook") //nolint:staticcheck // A proper name.
			}
			return nil
		})
	}
	if call.code != http.StatusOK {
		s.T.Fatalf("the hook answered %d for %s: %s", call.code, object, call.answer)
	}
	s.Must(json.Unmarshal(call.answer, &latest))
	return latest
}

// ExpectQuiet fails the test if a forced sync of settled resources asks for another, or causes a write
// by Metacontroller's own count. That count covers the whole cluster, so the test must not be parallel.
func (s *Scenario) ExpectQuiet(objects ...string) {
	s.T.Helper()
	s.needInstallationAlone()
	// The last write of an earlier step may land in a first round. An idle write shows in every round.
	var writes float64
	var restless []string
	for range 4 {
		before := s.metacontrollerWrites()
		restless = slices.DeleteFunc(slices.Clone(objects), func(object string) bool { return s.sync(object).ResyncAfterSeconds == 0 })
		if writes = s.metacontrollerWrites() - before; writes == 0 && len(restless) == 0 {
			return
		}
	}
	s.T.Errorf("at rest, forced syncs of %v caused %v writes, and %v asked for a resync", objects, writes, restless)
}

func (s *Scenario) metacontrollerWrites() float64 {
	s.T.Helper()
	now := s.Metrics()
	return now.Sum(APICalls) - now.Sum(APICalls, "method", http.MethodGet)
}

// RecordSync returns the request of a forced sync, as Metacontroller sent it.
func (s *Scenario) RecordSync(object string) []byte {
	s.T.Helper()
	s.sync(object)
	return installed.recorder.latestOf(types.UID(s.Field(object, ".metadata.uid"))).request
}

// ExpectStoredAsSent fails the test unless the API server holds each child of a settled resource
// just as the hook sent it. The server may add defaults, but neither drop nor rewrite a value.
func (s *Scenario) ExpectStoredAsSent(object string) {
	s.T.Helper()
	children := s.sync(object).Children
	if len(children) == 0 {
		s.T.Fatalf("%s has no children", object)
	}
	for _, sent := range children {
		kind := sent.GroupVersionKind()
		stored, err := s.get(kind.Kind + "." + kind.Group + "/" + sent.GetName())
		s.Must(err)
		s.expectUnchanged(sent, stored)
	}
}

// ExpectStorableAsIs is [Scenario.ExpectStoredAsSent] for one object, in a dry run.
func (s *Scenario) ExpectStorableAsIs(sent *unstructured.Unstructured) {
	s.T.Helper()
	stored, err := s.dryRun(sent)
	s.Must(err)
	s.expectUnchanged(sent, stored)
}

// DryRun moves an object to the scenario's namespace, and returns the API server's reason to refuse it, if any.
func (s *Scenario) DryRun(object *unstructured.Unstructured) error {
	s.T.Helper()
	_, err := s.dryRun(object)
	return err
}

func (s *Scenario) dryRun(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	s.T.Helper()
	object.SetNamespace(s.Namespace)
	kind := object.GroupVersionKind()
	client, _ := s.resolve(kind.Kind + "." + kind.Group)
	return client.Create(s.T.Context(), object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: "Strict"})
}

func (s *Scenario) expectUnchanged(sent, stored *unstructured.Unstructured) {
	s.T.Helper()
	for _, difference := range differences("", sent.Object, stored.Object) {
		s.T.Errorf("%s/%s: %s", sent.GetKind(), sent.GetName(), difference)
	}
}

// differences lists each value of sent that stored lacks or has otherwise.
func differences(path string, sent, stored any) (found []string) {
	switch sent := sent.(type) {
	case map[string]any:
		if stored, ok := stored.(map[string]any); ok {
			for _, key := range slices.Sorted(maps.Keys(sent)) {
				found = append(found, differences(path+"."+key, sent[key], stored[key])...)
			}
			return found
		}
	case []any:
		if stored, ok := stored.([]any); ok && len(stored) == len(sent) {
			for i := range sent {
				found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), sent[i], stored[i])...)
			}
			return found
		}
	case nil: // A null is never stored.
	default:
		if sent == stored {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was sent as %#v and stored as %#v", path, sent, stored)}
}
