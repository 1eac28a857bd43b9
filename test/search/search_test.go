package search_test

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"boathook/sync/apps"
	"boathook/sync/engine"
	"boathook/sync/preview/simulator"
	"boathook/test/search"
	"boathook/test/synctest"
)

var deep = flag.Bool("deep", false, "search as far as make verify does")

func TestMain(m *testing.M) {
	// Nearly all that a search allocates is garbage at once.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(4 << 30)
	m.Run()
}

// pass is one search of a story.
type pass struct {
	size                          int
	install, allEdits, serverSide bool
	search.Bounds
}

func (p pass) String() string {
	return fmt.Sprintf("size %d, install %t, all edits %t, server-side %t, %s", p.size, p.install, p.allEdits, p.serverSide, p.Bounds)
}

// The strategies differ only in how they keep a child, and while a cache lags.
var (
	quickPasses = []pass{
		{size: 2, install: true, Bounds: search.Bounds{Faults: 1, PromptStatus: true}},
		{size: 2, allEdits: true, serverSide: true, Bounds: search.Bounds{Edits: 1}},
		{size: 2, Bounds: search.Bounds{Edits: 2, PromptStatus: true}},
		{size: 2, Bounds: search.Bounds{Edits: 1, Faults: 1, PromptStatus: true}},
		{size: 2, Bounds: search.Bounds{Edits: 1, Lags: 1, LagDepth: 2, PromptStatus: true}},
		{size: 2, allEdits: true, Bounds: search.Bounds{Edits: 1, Upgrades: 1, PromptStatus: true}},
	}
	deepPasses = []pass{
		{size: 2, Bounds: search.Bounds{Edits: 2, Faults: 1, Lags: 1, LagDepth: 1, PromptStatus: true}},
		{size: 2, allEdits: true, serverSide: true, Bounds: search.Bounds{Edits: 2, Lags: 1, LagDepth: 1, PromptStatus: true}},
		{size: 2, allEdits: true, Bounds: search.Bounds{Edits: 2, PromptStatus: true}},
		{size: 2, install: true, Bounds: search.Bounds{Edits: 1, PromptStatus: true}},
		{size: 2, allEdits: true, serverSide: true, Bounds: search.Bounds{Edits: 1, Upgrades: 2, PromptStatus: true}},
		{size: 3, allEdits: true, Bounds: search.Bounds{Edits: 1, Faults: 1, PromptStatus: true}},
	}
)

func newModel(serverSide bool) *simulator.Model {
	model := simulator.New(engine.New(apps.All(), engine.Options{}))
	model.HasEverySecret = true
	model.ServerSideApply, model.UpgradedHook = serverSide, engine.New(apps.All(), synctest.OtherBuild(true)).Sync
	return model
}

func (p pass) explore(t *testing.T, model *simulator.Model, story story) (search.Figures, error) {
	scenario := story.scenario(t, p.size, p.allEdits)
	scenario.Install = p.install
	if story.lighter && p.Faults > 0 && p.Lags > 0 {
		scenario.Edits = goodEdits(scenario.Edits)
	}
	return search.Explore(model, scenario, p.Bounds)
}

func goodEdits(edits []search.Edit) []search.Edit {
	return slices.DeleteFunc(edits, func(edit search.Edit) bool { return edit.Undo != "" })
}

func eachStory(t *testing.T, check func(t *testing.T, story story)) {
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			t.Parallel()
			check(t, story)
		})
	}
}

func TestEveryOrderOfEvents(t *testing.T) {
	passes := quickPasses
	if *deep {
		passes = deepPasses
	}
	eachStory(t, func(t *testing.T, story story) {
		models := map[bool]*simulator.Model{false: newModel(false), true: newModel(true)}
		for _, pass := range passes {
			began := time.Now()
			figures, err := pass.explore(t, models[pass.serverSide], story)
			if err != nil {
				t.Errorf("%s: %v", pass, err)
			}
			t.Logf("%s: %+v in %.0f s", pass, figures, time.Since(began).Seconds())
		}
	})
}

func TestRandomWalksAtLargerSizes(t *testing.T) {
	walks := uint64(1)
	if *deep {
		walks = 10
	}
	eachStory(t, func(t *testing.T, story story) {
		for seed := range walks {
			bounds := search.Bounds{Edits: 4, Faults: 1, Lags: 4, LagDepth: 4, Upgrades: 2}
			if err := search.Walk(newModel(false), story.scenario(t, 5, true), bounds, seed); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	})
}

func TestEveryKindHasAStory(t *testing.T) {
	for _, kind := range apps.All() {
		if !slices.ContainsFunc(stories, func(s story) bool { return kind.Is(s.scenario(t, 2, false).Objects[0]) }) {
			t.Errorf("no story edits a %s", kind)
		}
	}
}

func TestModelAllowsOnlySoundSequences(t *testing.T) {
	leaving := search.Unnamed
	for _, c := range []struct {
		why, story string
		deleted    []string
		allowed    bool
	}{
		{"from the top", "Memcached", []string{"cache-1", "cache-0"}, true},
		{"from the bottom", "Memcached", []string{"cache-0", "cache-1"}, false},
		{"one is left out", "Memcached", []string{"cache-1"}, false},
		{"one goes twice", "Memcached", []string{"cache-1", "cache-1", "cache-0"}, false},
		{"each proxy outlasts the start of its successor", "ShardingSphereProxy", []string{leaving(2), leaving(2)}, true},
		{"a proxy goes early", "ShardingSphereProxy", []string{leaving(2), leaving(1)}, false},
		{"one node at a time", "CollectdGlobal", []string{leaving(1), leaving(1)}, true},
		{"both nodes at once", "CollectdGlobal", []string{leaving(1), leaving(0)}, false},
	} {
		scenario := storyNamed(c.story).scenario(t, 2, false)
		scenario.Edits = scenario.Edits[:1] // A restart.
		if allowed, err := search.Allows(newModel(false), scenario, c.deleted); allowed != c.allowed || err != nil {
			t.Errorf("%s: allowed: %t, error: %v", c.why, allowed, err)
		}
	}
}

func TestEditsRefusedDuringTheInstallAreTakenBack(t *testing.T) {
	duringInstall := pass{size: 2, install: true, Bounds: search.Bounds{Edits: 1, PromptStatus: true}}
	for _, name := range []string{"TopicTransfer", "CollectdPlugin"} {
		if _, err := duringInstall.explore(t, newModel(false), storyNamed(name)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// A neighbour's edits overlap, so taking back one may leave nothing to take back of another.
func TestEditsThatOverlapAreAllTakenBack(t *testing.T) {
	twoEdits := pass{size: 2, allEdits: true, Bounds: search.Bounds{Edits: 2, PromptStatus: true}}
	if _, err := twoEdits.explore(t, newModel(false), storyNamed("Broker with a Controller")); err != nil {
		t.Error(err)
	}
}
