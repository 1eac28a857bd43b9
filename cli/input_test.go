package cli

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	bus   = `{"apiVersion": "nats.io/v1alpha2", "kind": "NatsCluster", "metadata": {"name": "bus"}, "spec": {"size": 1, "version": "2.10.27"}}`
	clean = cache + "---\n" + bus + "\n"
)

func TestFilesAsPeopleWriteThem(t *testing.T) {
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
		return encoded
	}
	cacheAsJSON := `{"apiVersion": "cache.example.com/v1alpha1", "kind": "Memcached", "metadata": {"name": "cache"}, "spec": {"size": 2}}`
	variants := map[string]string{
		"CRLF":                            windows,
		"CR alone":                        strings.ReplaceAll(clean, "\n", "\r"),
		"an end marker between documents": strings.Replace(clean, "---", "... # end", 1),
		"a byte-order mark":               "\uFEFF" + clean,
		"UTF-16":                          utf16(unicode.LittleEndian),
		"UTF-16, big-endian":              utf16(unicode.BigEndian),
		"comments and empty documents":    "---\n# nothing\n--- # more\n" + clean + "---\n\n...\n",
		"anchors":                         strings.Replace(clean, "spec: {size: 2}", "spec: {<<: &base {size: 2}}", 1),
		"a List in JSON":                  fmt.Sprintf("{\n\t\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [%s, %s]}", cacheAsJSON, bus),
		"a stream of JSON":                cacheAsJSON + "\n" + bus,
		"other kinds":                     clean + "---\n{apiVersion: example.org/v1, kind: Widget, metadata: {name: w}}\n---\n{apiVersion: batch/v1, kind: Job, metadata: {generateName: once-}}",
	}
	for _, command := range []string{"render", "plan", "adopt"} {
		want := run(clean, command, "-f", "-")
		if want.status != 0 || !strings.Contains(want.stdout, "bus") {
			t.Fatalf("%s: %+v", command, want)
		}
		for name, text := range variants {
			if got := run(text, command, "-f", "-"); got != want {
				t.Errorf("%s, with %s: exit status %d, %s\n%.300s", command, name, got.status, got.stderr, got.stdout)
			}
		}
	}
}

func TestPlanWarnsOfAnEmptyExport(t *testing.T) {
	const file = "../examples/memcached/basic.yaml"
	for flag, got := range map[string]result{"--from": run("", "plan", "--from", "-", "-f", file), "-f": run("", "plan", "--from", file, "-f", "-")} {
		if want := "warning: " + flag + " holds no object\n"; got.stderr != want {
			t.Errorf("got %q, want %q", got.stderr, want)
		}
	}
}

func TestSlipsAreNamed(t *testing.T) {
	const header = "apiVersion: nats.io/v1alpha2\nkind: NatsCluster\nmetadata: {name: bus}\n"
	for text, says := range map[string]string{
		header + "spec: {size: 1, version: 2.10}":                       "spec.version: Invalid value: must be a string: put it in quotes",
		header + "spec: {Size: 1}":                                      `spec.Size: Forbidden: unknown field (did you mean "size"?)`,
		header + "spec: {size: 1, pod: {antiAfinity: true}}":            `spec.pod.antiAfinity: Forbidden: unknown field (did you mean "antiAffinity"?)`,
		header + "Spec: {size: 1}":                                      `Spec: Forbidden: unknown field (did you mean "spec"?)`,
		strings.Replace(header, "bus}", "bus, Annotations: {a: b}}", 1): `metadata.Annotations: Forbidden: unknown field (did you mean "annotations"?)`,
	} {
		for _, command := range []string{"render", "plan"} {
			got := run(text, command, "-f", "-")
			if printed := got.stdout + got.stderr; got.status != 1 || !strings.Contains(printed, says) || !strings.Contains(printed, "standard input") {
				t.Errorf("%s of\n%s\nshould say %q, got %+v", command, text, says, got)
			}
		}
	}
}
