package monitor

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"boathook/agent/api"
)

func newMonitor() *monitor {
	return &monitor{timing: defaultTiming, log: slog.New(slog.DiscardHandler)}
}

// The checks are ten seconds apart, so a fault counts at its third sighting.
// A letter is a fault, "." is a check that finds none, "!" is a check that fails, and "?" is no result yet.
func TestWhenAFaultCounts(t *testing.T) {
	for name, c := range map[string]struct{ checks, want string }{
		"an election does not count":               {".aa.aa.", "......."},
		"a lasting fault counts, and ends at once": {".aaaa.", "...aa."},
		"one fault turns into another":             {".aaabb.", "...abb."},
		"a start during an outage":                 {"aaa.", "??a."},
		"a start among changing faults":            {"abc", "??c"},
		"a failed check does not end a fault":      {".aaa!!.", "...aaa."},
		"checks that keep failing are a fault":     {".!!!.", "...C."},
		// With thousands of streams, some stream may always be in an election.
		"faults that each end in time do not count": {".ababa.", "......."},
	} {
		m, now, got := newMonitor(), time.Now(), ""
		for _, check := range c.checks {
			switch now = now.Add(10 * time.Second); check {
			case '.':
				m.record(now, Report{}, nil)
			case '!':
				m.record(now, Report{}, errors.New("no answer"))
			default:
				m.record(now, Report{Faults: []api.Fault{{Reason: string(check)}}}, nil)
			}
			switch health, err := m.health(); {
			case err != nil:
				got += "?"
			case len(health.Faults) == 0:
				got += "."
			default:
				got += health.Faults[0].Reason[:1]
			}
		}
		if got != c.want {
			t.Errorf("%s: the checks %s gave %s, want %s", name, c.checks, got, c.want)
		}
	}
}

func TestEachNewVerdictIsLoggedOnce(t *testing.T) {
	var log strings.Builder
	m, now := newMonitor(), time.Now()
	m.log = slog.New(slog.NewTextHandler(&log, nil))
	for _, message := range []string{"is offline", "is offline", "is offline", "does not answer", "does not answer"} {
		now = now.Add(time.Minute)
		m.record(now, Report{Faults: []api.Fault{{Reason: "ServerOffline", Subject: "bus-0-0", Message: message}}}, nil)
	}
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	if len(lines) != 2 || !strings.Contains(lines[0], "is offline") || !strings.Contains(lines[1], "does not answer") {
		t.Errorf("the log is:\n%s", &log)
	}
}

func TestWhatTheMonitorServes(t *testing.T) {
	m := newMonitor()
	routes := m.routes()
	expect := func(path string, status int, text string) {
		t.Helper()
		response := httptest.NewRecorder()
		routes.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		if response.Code != status || !strings.Contains(response.Body.String(), text) {
			t.Errorf("%s: got %d %s, want %d with %q", path, response.Code, response.Body, status, text)
		}
	}
	expect(api.MonitorLivePath, http.StatusOK, "")
	expect(api.MonitorReadyPath, http.StatusServiceUnavailable, "just started")
	expect(api.MonitorFaultsPath, http.StatusServiceUnavailable, `"ok":false`)

	now := time.Now()
	m.record(now, Report{Gauges: []Gauge{{Name: "servers", Value: 3}}}, nil)
	expect(api.MonitorReadyPath, http.StatusOK, "")
	expect(api.MonitorMetricsPath, http.StatusOK, "boathook_monitor_healthy 1")
	expect(api.MonitorMetricsPath, http.StatusOK, "servers 3")

	faulty := Report{Faults: []api.Fault{{Reason: "QuorumLost", Message: "one of three servers answers"}}}
	m.record(now.Add(time.Minute), faulty, nil)
	m.record(now.Add(2*time.Minute), faulty, nil)
	expect(api.MonitorLivePath, http.StatusOK, "")
	expect(api.MonitorReadyPath, http.StatusServiceUnavailable, "one of three")
	expect(api.MonitorMetricsPath, http.StatusOK, "boathook_monitor_healthy 0")
	expect(api.MonitorMetricsPath, http.StatusOK, `boathook_monitor_faults{reason="QuorumLost"} 1`)

	server := httptest.NewServer(routes)
	defer server.Close()
	if health, err := fetchHealth(t.Context(), server.URL); err != nil || len(health.Faults) != 1 || health.Faults[0] != faulty.Faults[0] {
		t.Errorf("fetched %+v, with error %v", health, err)
	}
}
