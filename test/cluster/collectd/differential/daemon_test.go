//go:build cluster

// Package differential compares Boathook's reading of collectd.conf with the real daemon's.
// Like the cluster scenarios it needs root and apt, but it needs no cluster.
package differential

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"boathook/test/cluster/harness"
)

// root holds Debian's collectd with its libraries.
var root string

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, "unpacking collectd:", err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	if root, err = os.MkdirTemp("", "boathook-collectd-"); err != nil {
		return err
	}
	defer os.RemoveAll(root)
	if err := harness.Debian("collectd-core", "libmicrohttpd12", "libmnl0", "libprotobuf-c1", "libudev1").Build(root); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(root, "empty"), 0o755); err != nil {
		return err
	}
	m.Run()
	return nil
}

// cases is how many texts a test generates.
func cases() int {
	if testing.Short() {
		return 1000
	}
	return 10000
}

// runDaemon gives text to `collectd -T`, which sees neither this machine's files nor a network.
func runDaemon(t *testing.T, text string) (output string, started bool) {
	t.Helper()
	const preamble = "BaseDir \"/empty\"\nFQDNLookup false\n"
	if err := os.WriteFile(filepath.Join(root, "collectd.conf"), []byte(preamble+text), 0o600); err != nil {
		t.Fatal(err)
	}
	daemon := exec.CommandContext(t.Context(), "/usr/sbin/collectd", "-T", "-C", "/collectd.conf")
	daemon.Dir = "/empty"
	daemon.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Cloneflags: syscall.CLONE_NEWNET}
	printed, err := daemon.CombinedOutput()
	if exit, exited := errors.AsType[*exec.ExitError](err); err != nil && (!exited || exit.ExitCode() != 1) {
		t.Fatalf("collectd -T on %q: %v\n%s", text, err, printed)
	}
	return string(printed), err == nil
}
