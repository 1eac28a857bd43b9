// Package monitor checks an application again and again, and shows the verdict as its own readiness.
// A change of readiness is a watch event for the hook, so nothing has to poll the monitor.
package monitor

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"boathook/agent/api"
)

// Check examines the application once, and must return when its context ends.
// A member that is down is not an error: return an error only if nothing can be said.
type Check func(context.Context) (Report, error)

// Report is what one check found.
type Report struct {
	// Faults has the gravest first. Two checks found the same fault if its reason and subject are the same.
	Faults []api.Fault
	Gauges []Gauge
}

// Timing decides how soon a fault shows. At worst that takes Patience and two rounds of Interval
// and Timeout: 38 seconds by default, which leaves the readiness probe time to notice within a minute.
type Timing struct {
	// Interval is the pause between two checks.
	Interval time.Duration
	// Timeout limits one check.
	Timeout time.Duration
	// Patience is how long a fault must last before it counts. An election is shorter.
	Patience time.Duration
}

var defaultTiming = Timing{Interval: 4 * time.Second, Timeout: 5 * time.Second, Patience: 20 * time.Second}

var errNoVerdict = errors.New("the monitor has just started, and has no verdict yet")

type faultKey struct{ reason, subject string }

// monitor remembers since when each fault has been seen.
type monitor struct {
	timing Timing
	log    *slog.Logger

	mutex sync.Mutex
	since map[faultKey]time.Time
	// seen is what the last check that worked found, and lasting is what counts.
	seen, lasting []api.Fault
	// faultySince is when the present run of checks with any fault began.
	faultySince time.Time
	decided     bool
	gauges      []Gauge
}

func (m *monitor) run(ctx context.Context, check Check) {
	for {
		limited, cancel := context.WithTimeout(ctx, m.timing.Timeout)
		report, err := check(limited)
		cancel()
		if ctx.Err() != nil {
			return
		}
		m.record(time.Now(), report, err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(m.timing.Interval):
		}
	}
}

func (m *monitor) record(now time.Time, report Report, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	faults := report.Faults
	if err != nil {
		// A check that failed does not show that the earlier faults are gone.
		faults = append(slices.Clone(m.seen), api.Fault{Reason: api.CheckFailed, Message: err.Error()})
	} else {
		m.seen = faults
	}
	if len(m.since) == 0 {
		m.faultySince = now
	}

	since := make(map[faultKey]time.Time, len(faults))
	var lasting []api.Fault
	for _, fault := range faults {
		key := faultKey{fault.Reason, fault.Subject}
		first, known := m.since[key]
		if !known {
			first = now
		}
		since[key] = first
		if now.Sub(first) >= m.timing.Patience {
			lasting = append(lasting, fault)
		}
	}
	// Only a check without faults ends an outage or a start. Otherwise the application would
	// look healthy each time that one fault turns into another, or that the monitor restarts.
	if len(lasting) == 0 && (len(m.lasting) > 0 || !m.decided && now.Sub(m.faultySince) >= m.timing.Patience) {
		lasting = faults
	}
	decided := m.decided || len(faults) == 0 || len(lasting) > 0
	if decided != m.decided || !slices.Equal(lasting, m.lasting) {
		m.log.Info("the verdict has changed", "healthy", len(lasting) == 0, "faults", lasting[:min(len(lasting), 10)])
	}
	m.since, m.lasting, m.decided, m.gauges = since, lasting, decided, report.Gauges
}

func (m *monitor) health() (api.Health, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if !m.decided {
		return api.Health{}, errNoVerdict
	}
	return api.Health{Faults: m.lasting}, nil
}
