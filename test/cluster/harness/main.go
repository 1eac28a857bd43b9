//go:build cluster

// Package harness lets a test tell a story on a real cluster, with the built hook and the real Metacontroller.
//
// A package of scenarios hands its TestMain to [Main]; each test then begins with [Start] or [EachStrategy].
// A step that fails ends the test, so scenarios hold no error handling.
package harness

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
)

// NodeAddress is where pods reach the test process, for a scenario that serves something to them.
const NodeAddress = "10.244.0.1"

// cluster is the one cluster of this test process.
var cluster struct {
	dir        string // The test cluster's folder; empty on an existing cluster.
	bare       bool   // The scenarios install Boathook themselves.
	kubeconfig string
	config     *rest.Config
	client     *kubernetes.Clientset
	dynamic    *dynamic.DynamicClient
	mapper     *restmapper.DeferredDiscoveryRESTMapper
}

// Main runs a package of scenarios. It builds the hook and the images while the network is still
// within reach, then starts the test program again inside the test cluster.
func Main(m *testing.M, images ...Image) {
	if _, err := exec.LookPath("metacontroller"); err != nil && !onExistingCluster() {
		fmt.Println("SKIP: these scenarios need the program metacontroller, which is not on PATH")
		return
	}
	MainWithoutMetacontroller(m, images...)
}

// MainWithoutBoathook is [Main] for a package that installs Boathook itself, and so starts its scenarios
// with [StartWithoutMetacontroller]. It never does that to an existing cluster.
func MainWithoutBoathook(m *testing.M, images ...Image) {
	if cluster.bare = true; onExistingCluster() {
		fmt.Println("SKIP: these scenarios install and uninstall Boathook")
		return
	}
	Main(m, images...)
}

// MainWithoutMetacontroller is [Main] for a package whose tests all begin with [StartWithoutMetacontroller].
func MainWithoutMetacontroller(m *testing.M, images ...Image) {
	// Scenarios mostly wait, so the number of cores is too low a default.
	_ = flag.Set("test.parallel", "16")
	flag.Parse()
	images = slices.DeleteFunc(append(images, pauseImage()), func(i Image) bool { return i.Long && testing.Short() })

	var err error
	switch {
	case onExistingCluster():
		err = connect(os.Getenv("BOATHOOK_EXISTING_KUBECONFIG"))
	case os.Getenv("BOATHOOK_CLUSTER") == "":
		err = enterTestCluster(images)
	default:
		err = prepareTestCluster(images)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "harness:", err)
		os.Exit(1)
	}
	m.Run()
	installed.stop()
	// Metacontroller reports most missing rights in its log alone.
	if denied := installed.denials(); denied != "" && !cluster.bare {
		fmt.Fprintf(os.Stderr, "FAIL: the shipped roles lack a right that Metacontroller used:\n%s\n", denied)
		os.Exit(1)
	}
}

func onExistingCluster() bool { return os.Getenv("BOATHOOK_EXISTING_KUBECONFIG") != "" }

// enterTestCluster replaces this process, so it returns only on failure.
func enterTestCluster(images []Image) error {
	if _, err := run("", "make", "-C", Path(), "build"); err != nil {
		return err
	}
	script := Path("test/cluster/cluster")
	if _, err := run("", script, "install"); err != nil {
		return err
	}
	for _, image := range images {
		if err := image.build(); err != nil {
			return fmt.Errorf("image %s: %w", image.Name, err)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(script, append([]string{script, "run", self}, os.Args[1:]...), os.Environ())
}

func prepareTestCluster(images []Image) error {
	cluster.dir = os.Getenv("BOATHOOK_CLUSTER")
	if err := connect(filepath.Join(cluster.dir, "kubeconfig")); err != nil {
		return err
	}
	for _, image := range images {
		if err := image.load(); err != nil {
			return fmt.Errorf("image %s: %w", image.Name, err)
		}
	}
	files := []string{Path("test/cluster/harness/cluster.yaml")}
	if !cluster.bare {
		files = append(files, crdFiles()...)
	}
	if _, err := kubectl("", "apply", "-f", strings.Join(files, ",")); err != nil {
		return err
	}
	go provisionVolumes(context.Background())
	_, err := kubectl("", "wait", "--for=condition=Established", "--timeout=3m", "crd", "--all")
	return err
}

func connect(kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	cluster.kubeconfig, cluster.config = kubeconfig, config
	if cluster.client, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	cluster.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(cluster.client.Discovery()))
	cluster.dynamic, err = dynamic.NewForConfig(config)
	return err
}

// Path returns the absolute path of a file of the checkout, such as Path("examples").
func Path(elements ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "../../.."}, elements...)...)
}

func generated(elements ...string) string {
	return Path(append([]string{"manifests/chart/generated"}, elements...)...)
}

func crdFiles() []string {
	files, _ := filepath.Glob(generated("crds*/*.*.yaml")) // The pattern is well-formed.
	return files
}

// LongPackage is [Long] for a TestMain. It exits before any image is built.
func LongPackage() {
	if flag.Parse(); testing.Short() {
		fmt.Println("SKIP: long scenarios: run them with make test-cluster-all")
		os.Exit(0)
	}
}

// Long skips a scenario under `make test-cluster`, which leaves it to `make test-cluster-all`.
func Long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("a long scenario: run it with make test-cluster-all")
	}
}

func kubectl(stdin string, args ...string) (string, error) {
	return run(stdin, "kubectl", append([]string{"--kubeconfig", cluster.kubeconfig}, args...)...)
}

// Run runs a program, such as helm, and returns what it prints.
func (s *Scenario) Run(program string, args ...string) string {
	s.T.Helper()
	printed, err := run("", program, args...)
	s.Must(err)
	return printed
}

func run(stdin, program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Stdin = strings.NewReader(stdin)
	return output(command)
}

// output returns what a command prints. If it fails, the error holds that and its complaints too.
func output(command *exec.Cmd) (string, error) {
	printed, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s%s", command, err, printed, exit.Stderr)
	}
	return string(bytes.TrimSpace(printed)), err
}
