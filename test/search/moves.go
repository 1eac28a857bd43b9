package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"boathook/sync/observed"
	"boathook/sync/preview/simulator"
)

// world is a scenario in a model.
type world struct {
	*simulator.Model
	scenario *Scenario
	bounds   Bounds
	initial  simulator.State

	patched    map[patchKey]*observed.Object
	conditions map[*simulator.Object][]metav1.Condition
}

// node is a state, with how much of the bounds it has used.
type node struct {
	simulator.State
	used
	// made has a bit for each edit that is in force.
	made uint16
	// disturbed is true once an edit may have changed a child, and mayRestart once one may have restarted a pod.
	disturbed, mayRestart bool
	// victim is the pod that is down by chance, and not by Boathook's doing.
	victim observed.Key
}

type used struct{ edits, faults, lags, upgrades int }

func (u used) atMost(other used) bool {
	return u.edits <= other.edits && u.faults <= other.faults && u.lags <= other.lags && u.upgrades <= other.upgrades
}

// move is a step, as the search sees it.
type move struct {
	simulator.Step
	next node
	// fair moves are those that happen sooner or later.
	fair bool
	// missed is the cache that falls behind with this move.
	missed string
}

func (w *world) start() (node, error) {
	w.patched, w.conditions = map[patchKey]*observed.Object{}, map[*simulator.Object][]metav1.Condition{}
	s, err := w.Load(simulator.State{}, w.scenario.Objects)
	if err == nil && !w.scenario.Install {
		s, err = w.Settle(s, nil)
	}
	w.initial = s
	return node{State: s}, err
}

// expand returns all moves from a node, and checks the promises on the way.
func (w *world) expand(here node) (moves []move, settled bool, violation *Violation) {
	add := func(step simulator.Step, next node, fair bool) {
		if violation == nil {
			violation = w.checkStep(here, step)
		}
		moves = append(moves, w.withLags(here, move{Step: step, next: next, fair: fair})...)
	}
	var calls []simulator.Step
	for step := range w.Steps(here.State) {
		earlier := len(moves)
		add(step, here, true)
		if w.bounds.PromptStatus && len(moves) > earlier && writesOnlyStatus(here, step) {
			// Two stale statuses could overwrite each other for ever, if their cache never had a turn.
			if slices.Contains(here.Lagging(), step.Subject.Kind) {
				moves = append(moves, catchUp(here, step.Subject.Kind))
			}
			return moves[earlier:], false, violation
		}
		if step.Call != nil {
			calls = append(calls, step)
		}
	}
	for _, kind := range here.Lagging() {
		moves = append(moves, catchUp(here, kind))
	}
	if violation != nil {
		return nil, false, violation
	}
	resting := len(moves) == 0
	if resting {
		if step, found := w.unblock(here, calls); found {
			add(step, here, true)
		} else if settled, violation = w.checkRest(here, calls); violation != nil {
			return nil, false, violation
		}
	}
	w.addEdits(here, resting, add, &violation)
	if here.faults < w.bounds.Faults {
		w.addFaults(here, calls, add)
	}
	if here.upgrades < w.bounds.Upgrades {
		next, event := here, "Boathook is upgraded"
		if next.upgrades++; here.Upgraded() {
			event = "Boathook is rolled back"
		}
		add(simulator.Step{Event: event, Next: here.SwitchBuild()}, next, false)
	}
	return moves, settled, violation
}

func catchUp(here node, kind string) move {
	next := here
	next.State = here.Deliver(kind)
	return move{Step: simulator.Step{Event: "the cache of " + kind + "s catches up by one change", Next: here.State}, next: next, fair: true}
}

func writesOnlyStatus(here node, step simulator.Step) bool {
	changes := simulator.Changes(here.State, step.Next)
	return len(changes) == 1 && changes[0].Key() == step.Subject && !step.Subject.Is(observed.Pods)
}

// withLags returns a move as it is, and with each cache that it changes
// falling behind. It returns none for a step that changes nothing, unless that
// takes back an edit which another correction has already undone.
func (w *world) withLags(here node, m move) []move {
	if takesBack := here.made&^m.next.made != 0; m.Next.Equal(here.State) && !takesBack {
		return nil
	}
	changes, lagging := simulator.Changes(here.State, m.Next), here.Lagging()
	if m.Next.Get(m.next.victim).Ready() {
		m.next.victim = observed.Key{}
	}
	m.next.State = m.Next.Withhold(changes, lagging, w.bounds.LagDepth)
	moves := []move{m}
	tried := lagging
	for _, change := range changes {
		if kind := change.Key().Kind; here.lags < w.bounds.Lags && !slices.Contains(tried, kind) {
			tried = append(slices.Clip(tried), kind)
			late := m
			late.next.State = m.Next.Withhold(changes, append(slices.Clip(lagging), kind), w.bounds.LagDepth)
			late.next.lags, late.fair, late.missed = here.lags+1, false, kind
			moves = append(moves, late)
		}
	}
	return moves
}

var podToDelete = regexp.MustCompile(`kubectl -n (\S+) delete pod ([a-z0-9.-]+)`)

// unblock returns what happens when nothing else can: time passes, or the user does what status advises.
func (w *world) unblock(here node, calls []simulator.Step) (simulator.Step, bool) {
	if !w.specIsGood(here) {
		return simulator.Step{}, false
	}
	for _, step := range calls {
		call := step.Call
		if !call.Stalled {
			continue
		}
		if match := podToDelete.FindStringSubmatch(call.Wait.Remedy); match != nil {
			pod := observed.Key{APIVersion: observed.Pods.APIVersion, Kind: observed.Pods.Kind, Namespace: match[1], Name: match[2]}
			return simulator.Step{Subject: pod, Event: "is deleted by the user, as status advises", Next: w.Delete(here.State, pod)}, true
		}
		if w.scenario.Install && strings.HasSuffix(call.Wait.Message, "undo the edit") {
			if undone, found := w.undoEarlyEdit(here, step.Subject); found {
				return undone, true
			}
		}
	}
	return w.Wait(here.State)
}

// undoEarlyEdit finds nothing if taking the edit back fails or changes nothing. The resource is then reported as stuck.
func (w *world) undoEarlyEdit(here node, target observed.Key) (simulator.Step, bool) {
	for _, edit := range w.scenario.Edits {
		if edit.Target == target && edit.UndoIfEarly != "" {
			next, err := w.patch(here.State, target, edit.UndoIfEarly)
			return simulator.Step{Event: "the user, as status advises, takes back the edit that " + edit.Name, Next: next}, err == nil && !next.Equal(here.State)
		}
	}
	return simulator.Step{}, false
}

func (w *world) specIsGood(here node) bool {
	return !w.anyInForce(here, func(edit Edit) bool { return edit.Undo != "" })
}

func (w *world) anyInForce(here node, matches func(Edit) bool) bool {
	for i, edit := range w.scenario.Edits {
		if here.made&(1<<i) != 0 && matches(edit) {
			return true
		}
	}
	return false
}

func (w *world) addEdits(here node, resting bool, add func(simulator.Step, node, bool), violation **Violation) {
	for i, edit := range w.scenario.Edits {
		next, patch, event := here, edit.Patch, "the user "+edit.Name
		correction := here.made&(1<<i) != 0
		spent := here.edits == w.bounds.Edits
		switch {
		case correction && edit.Undo != "" && (resting || !spent):
			patch, event = edit.Undo, "the user takes back the edit that "+edit.Name
		case correction || spent:
			continue
		}
		if !spent {
			next.edits++
		}
		next.made ^= 1 << i
		next.disturbed = here.disturbed || !edit.ChangesNothing
		// A mistake during the first install keeps the good spec from the children, so its correction is a change.
		reaches := !edit.ChangesNothing || (correction && w.scenario.Install)
		next.mayRestart = here.mayRestart || (reaches && !edit.RestartsNothing)
		s, err := w.patch(here.State, edit.Target, patch)
		if err != nil {
			*violation = &Violation{Promise: Sound, Detail: fmt.Sprintf("%s: %v", event, err)}
		}
		add(simulator.Step{Event: event, Next: s}, next, correction)
	}
}

func (w *world) addFaults(here node, calls []simulator.Step, add func(simulator.Step, node, bool)) {
	next := here
	next.faults++
	for _, step := range calls {
		writes := w.Writes(here.State, step.Call)
		for _, part := range properSubsets(writes) {
			step.Event, step.Next = "is synced, but some writes fail", w.ApplyWrites(here.State, step.Call, part, true)
			add(step, next, false)
		}
		if len(writes) > 0 {
			step.Event, step.Next = "is synced, but the write of status fails", w.ApplyWrites(here.State, step.Call, writes, false)
			add(step, next, false)
		}
	}
	for _, fault := range w.Faults(here.State) {
		next.victim = fault.Subject
		add(fault, next, false)
	}
}

// properSubsets returns them all for up to six writes. For more, it returns
// those that hold one write, and those that lack one.
func properSubsets(writes []simulator.Write) (subsets [][]simulator.Write) {
	if len(writes) > 6 {
		for i := range writes {
			subsets = append(subsets, writes[i:i+1], slices.Concat(writes[:i], writes[i+1:]))
		}
		return subsets
	}
	for members := range 1<<len(writes) - 1 {
		var subset []simulator.Write
		for i, write := range writes {
			if members&(1<<i) != 0 {
				subset = append(subset, write)
			}
		}
		subsets = append(subsets, subset)
	}
	return subsets
}

func (m move) describe(here node) string {
	var effects []string
	for _, change := range simulator.Changes(here.State, m.Next) {
		switch after := change.After; {
		case change.Key() == m.Subject || m.Subject == (observed.Key{}):
		case change.Before == nil:
			effects = append(effects, "creates "+after.String())
		case after == nil || after.Phase == simulator.Terminating:
			effects = append(effects, "deletes "+change.Key().String())
		case after.Template != change.Before.Template:
			effects = append(effects, "gives "+after.String()+" a new template")
		default:
			effects = append(effects, "updates "+after.String())
		}
	}
	if call := m.Call; call != nil && call.Err == nil && !call.Ready() {
		effects = append(effects, fmt.Sprintf("says %q", call.Wait.Message))
	}
	if m.missed != "" {
		effects = append(effects, "the cache of "+m.missed+"s falls behind")
	}
	return strings.TrimSuffix(m.String()+": "+strings.Join(effects, ", "), ": ")
}
