//go:build cluster

package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const pollInterval = 250 * time.Millisecond

// poll returns nil as soon as check does, or check's last error when patience runs out.
func poll(ctx context.Context, patience time.Duration, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pollInterval):
		}
	}
}

// Eventually waits until check returns nil. The words say what is awaited: "the client can log in".
func (s *Scenario) Eventually(what string, check func() error) {
	s.T.Helper()
	began := time.Now()
	if err := poll(s.T.Context(), s.Patience, check); err != nil {
		s.T.Fatalf("waited %v until %s: %v", s.Patience, what, err)
	}
	if took := time.Since(began); took > 5*time.Second {
		s.T.Logf("%v until %s", took.Round(time.Second), what)
	}
}

// Consistently ends the test if check returns an error at any time in the period.
func (s *Scenario) Consistently(what string, period time.Duration, check func() error) {
	s.T.Helper()
	for end := time.Now().Add(period); time.Now().Before(end); time.Sleep(pollInterval) {
		if err := check(); err != nil {
			s.T.Fatalf("expected that %s: %v", what, err)
		}
	}
}

// Condition describes an awaited status condition.
type Condition struct {
	Type    string
	Status  metav1.ConditionStatus // True if empty.
	Reason  string                 // Any if empty.
	Message string                 // A part of the message.
}

// WaitFor waits until a resource's status has the condition and speaks of the current spec.
func (s *Scenario) WaitFor(object string, want Condition) (found metav1.Condition) {
	s.T.Helper()
	want.Status = cmp.Or(want.Status, metav1.ConditionTrue)
	s.Eventually(strings.TrimSpace(fmt.Sprintf("%s has %s=%s %s %s", object, want.Type, want.Status, want.Reason, want.Message)), func() error {
		var resource struct {
			Metadata metav1.ObjectMeta
			Status   struct {
				ObservedGeneration int64
				Conditions         []metav1.Condition
			}
		}
		if err := s.TryGet(object, &resource); err != nil {
			return err
		}
		if resource.Status.ObservedGeneration != resource.Metadata.Generation {
			return fmt.Errorf("status is of generation %d, not %d", resource.Status.ObservedGeneration, resource.Metadata.Generation)
		}
		got := meta.FindStatusCondition(resource.Status.Conditions, want.Type)
		if got == nil || got.Status != want.Status || got.Reason != cmp.Or(want.Reason, got.Reason) || !strings.Contains(got.Message, want.Message) {
			return fmt.Errorf("its conditions are %+v", resource.Status.Conditions)
		}
		found = *got
		return nil
	})
	return found
}

// WaitReady waits until a resource is Ready with its current spec. An edit of an annotation or of a
// related object makes no new generation: after one, first wait for its effect, or call [Scenario.Sync].
func (s *Scenario) WaitReady(object string) {
	s.T.Helper()
	s.WaitFor(object, Condition{Type: "Ready"})
}

// WaitStalled waits until a resource is Stalled with a message that contains the text.
func (s *Scenario) WaitStalled(object, text string) metav1.Condition {
	s.T.Helper()
	return s.WaitFor(object, Condition{Type: "Stalled", Message: text})
}

// WaitField waits until [Scenario.Field] would return the value.
func (s *Scenario) WaitField(object, path, want string) {
	s.T.Helper()
	s.Eventually(fmt.Sprintf("%s has %s=%q", object, path, want), func() error {
		got, err := s.field(object, path)
		if err == nil && got != want {
			return fmt.Errorf("it is %q", got)
		}
		return err
	})
}

// WaitExists waits until an object exists.
func (s *Scenario) WaitExists(object string) {
	s.T.Helper()
	s.Eventually(object+" exists", func() error {
		_, err := s.get(object)
		return err
	})
}

// WaitGone waits until an object no longer exists.
func (s *Scenario) WaitGone(object string) {
	s.T.Helper()
	s.Eventually(object+" is gone", func() error {
		_, err := s.get(object)
		if apierrors.IsNotFound(err) {
			return nil
		}
		return cmp.Or(err, errors.New("it still exists"))
	})
}
