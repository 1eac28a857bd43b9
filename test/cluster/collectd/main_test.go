//go:build cluster

// Package collectd runs real collectd agents under the hook.
package collectd

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"boathook/test/cluster/harness"
	"boathook/test/cluster/images"
)

func TestMain(m *testing.M) { harness.Main(m, images.Collectd()) }

const (
	agents     = "app=collectd"
	mainGlobal = "collectdglobal/main"
)

func global(name, spec string) string {
	return fmt.Sprintf("{apiVersion: onap.org/v1alpha1, kind: CollectdGlobal, metadata: {name: %s}, spec: {%s}}", name, spec)
}

func plugin(name, pluginName, conf string) string {
	return fmt.Sprintf("{apiVersion: onap.org/v1alpha1, kind: CollectdPlugin, metadata: {name: %s}, spec: {pluginName: %s, pluginConf: %q}}",
		name, pluginName, conf)
}

func waitEnabled(s *harness.Scenario, objects ...string) {
	s.T.Helper()
	for _, object := range objects {
		s.WaitReady(object)
		s.WaitField(object, ".status.status", "Enabled")
	}
}

// waitMetrics waits until one answer of the exporter, through its Service, has the one text and lacks the others.
func waitMetrics(s *harness.Scenario, present string, absent ...string) {
	s.T.Helper()
	s.Eventually(fmt.Sprintf("the exporter shows %s without %v", present, absent), func() error {
		metrics, err := scrape(s)
		if err != nil {
			return err
		}
		if !strings.Contains(metrics, present) {
			return fmt.Errorf("it shows:\n%s", metrics)
		}
		for _, text := range absent {
			if strings.Contains(metrics, text) {
				return fmt.Errorf("it still shows %s", text)
			}
		}
		return nil
	})
}

// scrape gives up early and reuses no connection, since the agent that it reached may be gone.
func scrape(s *harness.Scenario) (string, error) {
	request, err := http.NewRequestWithContext(s.T.Context(), http.MethodGet, "http://"+s.Host("collectd")+":9103/metrics", nil)
	if err != nil {
		return "", err
	}
	client := http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	return string(metrics), err
}
