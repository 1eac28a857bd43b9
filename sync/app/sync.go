package app

import (
	"io"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"boathook/sync/observed"
)

// Sync is an application's work on one resource in one sync.
//
// If Validate or Goal returns a *Wait, such as the error from Refuse, every child stays as it is and status
// explains why. Any other error fails the sync, and Metacontroller tries again.
type Sync[Status any] interface {
	// Validate checks the spec. The engine calls it first.
	Validate() error
	// Goal returns what should exist in the end. The engine calls it at most once, only after Validate has
	// passed, and may change the objects that it returns.
	Goal() (*Goal, error)
	// Status is called last, even if there was no goal. The spec may then be invalid, or empty because it could not be read.
	Status(outcome Outcome) Status
}

// Request holds the inputs of one sync.
type Request struct {
	Parent *observed.Object
	*observed.Objects
	Defaults Defaults
	// Now is for measuring how long a step takes. Never put it in a child or a message.
	Now time.Time
	// Random is for credentials. Put them in an immutable Secret, and use them only once that is observed.
	Random io.Reader
	// WouldRestart reports whether the StatefulSet exists, and applying set would replace its pod template. Use it
	// to delay a change that is not urgent until the pod restarts anyway.
	WouldRestart func(set *appsv1.StatefulSet) bool

	// MaxChildBytes is how large one child may be as JSON. Its annotations count twice. The engine refuses a goal with a
	// larger child, so an application that collects text from other resources must leave out what does not fit.
	MaxChildBytes int
	// CheckMembers returns an error for Goal to return, if the engine would refuse this many members like this one
	// as too large. Call it before building the members, so that such a refusal is quick.
	CheckMembers func(like *appsv1.StatefulSet, count int) error
	// Abandoned returns an error for Goal to return, once nobody waits for the answer. Call it in loops that can be slow.
	Abandoned func() error

	// due is how long it is until HasPassed first answers differently, or zero.
	due time.Duration
}

// HasPassed reports whether it is at least this long since start. If not, a resource that waits is synced again
// at that time, because no event will tell of it.
func (r *Request) HasPassed(duration time.Duration, start time.Time) bool {
	left := duration - r.Now.Sub(start)
	if left > 0 {
		r.due = r.Resync(left)
	}
	return left <= 0
}

// Resync shortens the engine's delay of the next sync to what HasPassed needs.
func (r *Request) Resync(delay time.Duration) time.Duration {
	if r.due == 0 {
		return delay
	}
	return min(delay, r.due)
}
