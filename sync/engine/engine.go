package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"boathook/sync/app"
	"boathook/sync/observed"
	"boathook/sync/protocol"
)

// ErrNotServed marks a parent of a kind that Boathook does not know.
var ErrNotServed = errors.New("is not served by Boathook")

// Engine answers hook calls. It holds no state, and is safe for concurrent use.
type Engine struct {
	kinds   []*app.AnyKind
	options Options
}

// New returns an Engine that serves these kinds.
func New(kinds []*app.AnyKind, options Options) *Engine { return &Engine{kinds, options} }

// Kinds returns the kinds that are served.
func (e *Engine) Kinds() []*app.AnyKind { return e.kinds }

// Kind returns the kind of a parent.
func (e *Engine) Kind(parent *observed.Object) (*app.AnyKind, error) {
	if kind := e.kindOf(parent); kind != nil {
		return kind, nil
	}
	return nil, fmt.Errorf("kind %.64q of %.128q %w", parent.Kind, parent.APIVersion, ErrNotServed)
}

// kindOf returns nil for an object that is not served.
func (e *Engine) kindOf(object *observed.Object) *app.AnyKind {
	for _, kind := range e.kinds {
		if kind.Is(object) {
			return kind
		}
	}
	return nil
}

// Customize says which related objects a parent needs.
func (e *Engine) Customize(parent *observed.Object) (*protocol.CustomizeResponse, error) {
	watches, err := e.Watches(parent)
	if err != nil {
		return nil, err
	}
	return &protocol.CustomizeResponse{RelatedResources: watches.Rules()}, nil
}

// Related picks from candidates what Metacontroller would send with a parent.
func (e *Engine) Related(parent *observed.Object, candidates []*observed.Object) ([]*observed.Object, error) {
	watches, err := e.Watches(parent)
	if err != nil {
		return nil, err
	}
	related := slices.DeleteFunc(slices.Clone(candidates), func(object *observed.Object) bool { return !watches.Wants(object) })
	protocol.SortObjects(related)
	return related, nil
}

// Watches returns what Customize answers, for code that plays the part of Metacontroller.
func (e *Engine) Watches(parent *observed.Object) (*app.Watches, error) {
	kind, err := e.Kind(parent)
	if err != nil {
		return nil, err
	}
	watches := app.NewWatches(parent.Namespace)
	// Without a namespace, a v2 rule would cover the whole cluster.
	if parent.Namespace != "" {
		kind.Watch(parent, watches)
		if slices.Contains(kind.Children, observed.DisruptionBudgets) {
			watches.Unowned(observed.DisruptionBudgets) // See budgets.go.
		}
	}
	return watches, nil
}

// Result is the answer to a sync call, with the outcome that its status was built from.
type Result struct {
	Response protocol.SyncResponse
	app.Outcome
	// Pending lists where adopted children differ from the spec, while they are kept.
	Pending []string
	// Kept names the workloads that keep the pod template of another build.
	Kept []string
}

// Sync decides a parent's children and status. After an error there must be no
// answer at all, since a partial one would delete children.
func (e *Engine) Sync(request *protocol.Request, now time.Time, random io.Reader) (*Result, error) {
	return e.SyncContext(context.Background(), request, now, random)
}

// SyncContext is Sync for a caller that may leave. Once the context has ended, it stops and returns the context's error.
func (e *Engine) SyncContext(ctx context.Context, request *protocol.Request, now time.Time, random io.Reader) (*Result, error) {
	kind, err := e.Kind(request.Parent)
	if err != nil {
		return nil, err
	}
	objects, err := observed.Read(request, kind.Children)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", protocol.ErrNotARequest, err)
	}
	req := app.Request{
		Parent: request.Parent, Objects: objects, Defaults: e.options.defaults(kind), Now: now.UTC().Truncate(time.Second), Random: random,
		MaxChildBytes: protocol.MaxChildBytes(request.Children) - bookkeepingBytes, Abandoned: ctx.Err,
	}
	controls, controlErrs := app.ReadControls(req.Parent)
	d := &decision{kind: kind, controls: controls, engine: e, build: e.options.build(kind)}
	sync, specErrs := d.start(req)

	err = app.Refuse(slices.Concat(validateName(kind, req.Parent.Name), controlErrs, specErrs)...)
	if err == nil {
		err = d.decide(sync)
	}
	hold, held := errors.AsType[*app.Wait](err)
	if held {
		err = d.keepEverything(hold)
	}
	// Some steps take an error to mean "cannot tell", so what was decided after the context ended is not reliable.
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}

	outcome, resync := d.outcome(held)
	status, err := protocol.Marshal(sync.Status(outcome))
	if err != nil {
		return nil, fmt.Errorf("cannot encode status: %w", err)
	}
	return &Result{Outcome: outcome, Pending: d.pending, Kept: d.kept, Response: protocol.SyncResponse{
		Status:             status,
		Children:           d.answer(),
		ResyncAfterSeconds: int64(math.Ceil(d.Resync(resync).Seconds())),
	}}, nil
}

func validateName(k *app.AnyKind, name string) field.ErrorList {
	path := field.NewPath("metadata", "name")
	switch {
	case k.MaxNameLength == 0:
	case len(name) > k.MaxNameLength:
		return field.ErrorList{field.Invalid(path, name, fmt.Sprintf("must be at most %d characters, to leave room for the names of its children", k.MaxNameLength))}
	case len(validation.IsDNS1035Label(name)) > 0:
		return field.ErrorList{field.Invalid(path, name, "must start with a letter, and hold only lower-case letters, digits and dashes, since it becomes a DNS name")}
	}
	return nil
}
