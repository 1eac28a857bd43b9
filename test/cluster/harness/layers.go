//go:build cluster

package harness

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Shell is a layer that a bash script fills. The script runs on this machine, in an empty scratch
// folder, with the layer's root in $ROOT and args as its arguments.
func Shell(script string, args ...string) Layer {
	return Layer{Key: fmt.Sprintf("%q %q", script, args), Build: func(root string) error {
		scratch, err := os.MkdirTemp("", "boathook-layer-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		command := exec.Command("bash", append([]string{"-euo", "pipefail", "-c", script, "layer"}, args...)...)
		command.Dir, command.Env = scratch, append(os.Environ(), "ROOT="+root)
		_, err = output(command)
		return err
	}}
}

// Then returns the layer as a [Shell] script leaves it.
func (l Layer) Then(script string, args ...string) Layer {
	next := Shell(script, args...)
	return Layer{Key: l.Key + next.Key, Build: func(root string) error {
		if err := l.Build(root); err != nil {
			return err
		}
		return next.Build(root)
	}}
}

// unpackDebian asks apt as if nothing were installed, which makes it fetch every dependency.
const unpackDebian = `
mkdir partial; touch status
download() {
	apt-get install -qq -y --download-only --no-install-recommends -o Debug::NoLocking=1 -o APT::Sandbox::User=root \
		-o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD" -o Dir::Cache::archives="$PWD" "$@"
}
download "$@" || { apt-get update -qq; download "$@"; }
for package in *.deb; do dpkg-deb --extract "$package" "$ROOT"; done
rm -rf "$ROOT"/usr/share/{doc,info,locale,man}
`

// Debian holds the files of Debian packages and of all that they depend on. Their install scripts are not run.
func Debian(packages ...string) Layer { return Shell(unpackDebian, packages...) }

// Busybox is a small base with a shell, the usual commands, /tmp and the user root.
func Busybox() Layer {
	return Shell(unpackDebian+`
cd "$ROOT"; mkdir -p bin etc root usr/bin; mkdir -m 1777 tmp
[ -e bin/busybox ] || mv usr/bin/busybox bin/
for command in $(bin/busybox --list); do [ -e "bin/$command" ] || ln -s busybox "bin/$command"; done
ln -s /bin/busybox usr/bin/env
echo root:x:0:0::/root:/bin/sh >etc/passwd; echo root:x:0: >etc/group`, "busybox-static")
}

// JavaHome is where [JRE] puts Java.
const JavaHome = "/opt/java/openjdk"

// JRE holds Debian's Java 17 at [JavaHome] and on the PATH, and bash. It goes on top of [Busybox].
func JRE() Layer {
	return Shell(unpackDebian+`
cd "$ROOT"; mkdir -p opt/java
ln -s /usr/lib/jvm/java-17-openjdk-"$(dpkg --print-architecture)" .`+JavaHome+`
ln -s `+JavaHome+`/bin/java usr/bin/java`, "openjdk-17-jre-headless", "bash")
}

// GoProgram holds a Go program, given as package@version, at path, with the C libraries that it links.
func GoProgram(path, packageAtVersion string) Layer {
	return Shell(`
GOBIN=$PWD go install -ldflags=-s "$2"
install -D ./* "$ROOT/$1"
for library in $(ldd ./* | grep -o '/[^ ]*'); do install -D "$library" "$ROOT/$library"; done`, path, packageAtVersion)
}

// Maven holds artifacts, given as group:artifact:version, and their runtime dependencies, as jars in folder.
func Maven(folder string, artifacts ...string) Layer {
	var dependencies strings.Builder
	for _, artifact := range artifacts {
		group, rest, _ := strings.Cut(artifact, ":")
		name, version, _ := strings.Cut(rest, ":")
		fmt.Fprintf(&dependencies, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>", group, name, version)
	}
	return Shell(`
command -v mvn || { apt-get update -qq; apt-get install -qq -y --no-install-recommends maven; }
echo "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>image</artifactId>
<version>1</version><dependencies>$2</dependencies></project>" >pom.xml
mvn -B -q dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$ROOT/$1"`, folder, dependencies.String())
}

// File holds one file that everyone may read and run.
func File(path, content string) Layer {
	return Layer{Key: fmt.Sprintf("file %q %q", path, content), Build: func(root string) error { return write(root, path, content, 0o755) }}
}

// Symlink holds a link at path to target.
func Symlink(path, target string) Layer {
	return Shell(`mkdir -p "$(dirname "$ROOT/$1")"; ln -s "$2" "$ROOT/$1"`, path, target)
}

// User declares a user and a group of the same name and id beside root, and gives them their home and
// any other folders. It goes last, or a later layer would give those folders back to root.
func User(name string, id int, home string, folders ...string) Layer {
	return Shell(`
cd "$ROOT"; mkdir etc
printf '%s\n' root:x:0:0::/root:/bin/sh "$1:x:$2:$2::$3:/bin/sh" >etc/passwd
printf '%s\n' root:x:0: "$1:x:$2:" >etc/group
for folder in "${@:3}"; do install -d -o "$2" -g "$2" "./$folder"; done`, append([]string{name, fmt.Sprint(id), home}, folders...)...)
}
