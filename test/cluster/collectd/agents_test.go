//go:build cluster

package collectd

import (
	"fmt"
	"strings"
	"testing"

	"boathook/test/cluster/harness"
)

const (
	everySecond = `globalOptions: "Interval 1"`
	ownMetrics  = "collectd_collectd_cache_size"
)

func TestPluginsComeAndGoAndBrokenOnesRestartNothing(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	pluginLifecycle(t, s)
}

func TestPluginsUnderServerSideApply(t *testing.T) {
	harness.Long(t)
	pluginLifecycle(t, harness.Start(t, harness.Options{Strategy: harness.ServerSideApply}))
}

func pluginLifecycle(t *testing.T, s *harness.Scenario) {
	t.Helper()
	// Left where it is, this Interval would stop collectd.
	s.Apply(plugin("load", "load", "<Plugin load>\nInterval 1\n</Plugin>"))
	s.WaitFor("collectdplugin/load", harness.Condition{Type: "Ready", Status: "False", Message: "create a CollectdGlobal"})
	s.Apply(global("main", everySecond))
	waitEnabled(s, mainGlobal, "collectdplugin/load")
	waitMetrics(s, "collectd_load_shortterm", "collectd_memory")

	t.Log("A new plugin's metrics appear, under the node's name.")
	s.Apply(plugin("memory", "memory", "<Plugin memory>\nValuesPercentage true\n</Plugin>"))
	waitEnabled(s, "collectdplugin/memory", mainGlobal)
	agent := s.Pods(agents)[0]
	waitMetrics(s, fmt.Sprintf(`collectd_memory_percent{memory="used",instance=%q}`, agent.Spec.NodeName))
	s.WaitField("collectdplugin/memory", ".status.collectdAgents[*]", agent.Name)

	t.Log("Neither a new broken plugin nor a broken edit restarts an agent.")
	watcher, generation := s.Watch(agents), s.Field("daemonset/main-collectd", ".metadata.generation")
	s.Apply(plugin("cpu", "cpu", "<Plugin cpu>\nReportByCore true\n</Plugin>"))
	s.Apply(plugin("memory", "memory", "<Plugin memory>\nValuesPercentage true\n</plugin>"))
	s.WaitStalled("collectdplugin/cpu", "line 2: the cpu plugin has no option ReportByCore")
	s.WaitStalled("collectdplugin/memory", "line 3: </plugin> does not match")
	s.WaitField(mainGlobal, ".status.plugins[*].outcome", "LeftOut Enabled KeptLastGood")
	s.WaitStalled("collectdplugin/memory", "last good text")
	waitEnabled(s, mainGlobal, "collectdplugin/load")
	s.ExpectQuiet(mainGlobal, "collectdplugin/load")
	s.ExpectStoredAsSent(mainGlobal)
	waitMetrics(s, "collectd_memory_percent", "collectd_cpu")
	watcher.ExpectNone()
	if now := s.Field("daemonset/main-collectd", ".metadata.generation"); now != generation {
		t.Errorf("the DaemonSet went from generation %s to %s", generation, now)
	}

	t.Log("A deleted plugin's metrics vanish.")
	s.Delete("collectdplugin/memory")
	waitMetrics(s, "collectd_load_shortterm", "collectd_memory")
}

func TestEditedPluginRollsAsTheModelAllows(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	installed := "---\n" + plugin("sensor", "load", "") + "\n---\n" + global("main", everySecond)
	s.Apply(installed)
	waitEnabled(s, "collectdplugin/sensor", mainGlobal)
	waitMetrics(s, "collectd_load_shortterm")

	const edit = "spec: {pluginName: memory}"
	watcher := s.Watch(agents)
	s.Patch("collectdplugin/sensor", edit)
	waitMetrics(s, "collectd_memory", "collectd_load_shortterm")
	waitEnabled(s, "collectdplugin/sensor", mainGlobal)
	watcher.ExpectAllowedByModel(installed, edit)
}

func TestWhatParsingCannotCatchStallsAndHeals(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	s.Apply(global("main", ""))
	waitEnabled(s, mainGlobal)
	waitMetrics(s, ownMetrics)

	s.Apply(plugin("absent", "absent", ""))
	s.Patience *= 3
	s.WaitStalled(mainGlobal, `Could not find plugin "absent"`)
	s.WaitStalled("collectdplugin/absent", `Could not find plugin "absent"`)
	s.WaitField("collectdplugin/absent", ".status.status", "Created")

	s.Delete("collectdplugin/absent")
	waitEnabled(s, mainGlobal)
	waitMetrics(s, ownMetrics)
}

func TestRivals(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	s.Apply(global("main", ""))
	s.Apply(plugin("options", "global", "Interval 1\nHostname \"from-plugin\""))
	s.Apply(plugin("old", "load", ""))
	waitEnabled(s, "collectdplugin/options", "collectdplugin/old", mainGlobal)
	waitMetrics(s, `collectd_load_shortterm{instance="from-plugin"}`)

	t.Log("A second CollectdGlobal displaces nothing.")
	watcher := s.Watch(agents)
	s.Apply(global("another", ""))
	s.WaitStalled("collectdglobal/another", "CollectdGlobal main")
	s.Sync(mainGlobal)
	watcher.ExpectNone()
	if sets := s.Kubectl("get", "daemonsets", "-o", "name"); sets != "daemonset.apps/main-collectd" {
		t.Errorf("the DaemonSets are %q", sets)
	}

	t.Log("The newer plugin wins, until it is deleted, even while somebody's finalizer holds it.")
	s.Apply(plugin("new", "load", "<Plugin load>\nReportRelative true\n</Plugin>"))
	s.WaitField("collectdplugin/old", ".status.status", "Deprecated")
	s.WaitStalled("collectdplugin/old", "CollectdPlugin new")
	waitMetrics(s, `load="relative"`)
	if finalizers := s.Field("collectdplugin/new", ".metadata.finalizers"); finalizers != "" {
		t.Errorf("the plugin has the finalizers %s", finalizers)
	}
	s.Patch("collectdplugin/new", "metadata: {finalizers: [example.com/hold]}")
	s.Delete("collectdplugin/new")
	s.WaitField("collectdplugin/new", ".status.status", "Deleting")
	waitEnabled(s, "collectdplugin/old")
	waitMetrics(s, "collectd_load_shortterm", `load="relative"`)
	s.Patch("collectdplugin/new", "metadata: {finalizers: null}")

	t.Log("Deleting the first CollectdGlobal removes its agents, and the second takes over.")
	s.Delete(mainGlobal)
	s.WaitGone("daemonset/main-collectd")
	waitEnabled(s, "collectdglobal/another", "collectdplugin/old")
	waitMetrics(s, "collectd_load_shortterm")
}

func TestTypesFilesReachTheAgents(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	// The load plugin reports the type "load", whose sources name the metrics.
	types := func(source string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: types}, data: {own.db: "load %s:GAUGE:0:U, b:GAUGE:0:U, c:GAUGE:0:U\n"}}`, source)
	}
	s.Apply(plugin("load", "load", ""))
	s.Apply(global("main", fmt.Sprintf("configMap: types, globalOptions: %q", strings.Join([]string{
		`BaseDir "/opt/collectd/var/lib/collectd"`,
		`PluginDir "/opt/collectd/lib/collectd"`,
		`TypesDB "/opt/collectd/share/collectd/types.db" "/opt/collectd/share/collectd/own.db"`,
		"Interval 1",
	}, "\n"))))
	s.WaitFor(mainGlobal, harness.Condition{Type: "Ready", Status: "False", Message: "types"})
	s.Apply(types("first"))
	waitMetrics(s, "collectd_load_first")
	s.Apply(types("second"))
	waitMetrics(s, "collectd_load_second", "collectd_load_first")
}

func TestHostAccessAndAnotherPort(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	s.AllowPrivilegedPods()
	s.Apply(plugin("exporter", "write_prometheus", "<Plugin write_prometheus>\nPort 9200\n</Plugin>"))
	s.Apply(plugin("interface", "interface", ""))
	// The test cluster's node has a network of its own, and the mounted folder is the test's.
	s.Apply(global("main", fmt.Sprintf("%s, hostNetwork: true, hostMounts: [{hostPath: %q, mountPath: /mnt/host}]", everySecond, harness.Path("examples/collectd"))))
	waitEnabled(s, mainGlobal, "collectdplugin/exporter", "collectdplugin/interface")
	waitMetrics(s, `interface="veth`)
	if files := s.Kubectl("exec", "daemonset/main-collectd", "--", "ls", "/mnt/host"); !strings.Contains(files, ".yaml") {
		t.Errorf("the host's folder holds %q", files)
	}
	s.ExpectStoredAsSent(mainGlobal)
}
