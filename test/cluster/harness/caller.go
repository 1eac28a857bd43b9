//go:build cluster

package harness

import (
	"context"
	"sync"
	"time"
)

// Caller is a client that calls an application again and again.
type Caller struct {
	scenario *Scenario
	stop     func()

	calls, retried int
	outage         error
}

// triesPerCall allows for a call that meets a pod just as it ends, which any client retries.
const triesPerCall = 10

// KeepCalling waits until a call succeeds, and repeats it from then on.
func (s *Scenario) KeepCalling(call func() error) *Caller {
	s.T.Helper()
	s.Eventually("a first call succeeds", call)
	ctx, cancel := context.WithCancel(s.T.Context())
	var running sync.WaitGroup
	c := &Caller{scenario: s, stop: func() { cancel(); running.Wait() }}
	running.Go(func() {
		for ; ctx.Err() == nil && c.outage == nil; c.calls++ {
			c.outage = c.try(call)
		}
	})
	s.T.Cleanup(c.stop)
	return c
}

func (c *Caller) try(call func() error) (err error) {
	for try := range triesPerCall {
		time.Sleep(100 * time.Millisecond << min(try, 2))
		if try == 1 {
			c.retried++
		}
		if err = call(); err == nil {
			break
		}
	}
	return err
}

// ExpectNoOutage stops calling, and fails the test if all tries of one call have failed.
func (c *Caller) ExpectNoOutage() {
	t := c.scenario.T
	t.Helper()
	c.stop()
	if t.Logf("%d calls, of which %d needed another try", c.calls, c.retried); c.outage != nil || c.calls == 0 {
		t.Errorf("the client saw an outage: %v", c.outage)
	}
}
