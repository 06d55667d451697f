//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

const (
	squares     = "sc.Range(0, 1000, 2).Map(i => i * i).Sum()"
	squaresSum  = "332833500\n"
	lastingCell = "time.Sleep(2 * time.Second); 7"
)

func realGoRoot(t *testing.T) string {
	t.Helper()
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}

// otherGo makes a Go installation of another release. Its go command notes each request for a release in the file
// fetches, and then runs the shell command onFetch.
func otherGo(t *testing.T, onFetch string) (root string) {
	t.Helper()
	root = t.TempDir()
	write(t, filepath.Join(root, "VERSION"), "go1.25.1\n")
	if err := os.Mkdir(filepath.Join(root, "bin"), 0o700); err != nil {
		t.Fatal(err)
	}
	writeProgram(t, filepath.Join(root, "bin", "go"), fmt.Sprintf(`#!/bin/sh
	case "$*" in
		"env GOTOOLCHAIN") echo "$GOTOOLCHAIN";;
		"env GOROOT") echo "$GOTOOLCHAIN" >>%s/fetches; %s;;
	esac`, root, onFetch))
	return root
}

// writeProgram has another process write the file. A test that forked while this one had it open would make it busy.
func writeProgram(t *testing.T, path, content string) {
	t.Helper()
	writer := exec.Command("sh", "-c", `cat >"$0" && chmod +x "$0"`, path)
	writer.Stdin = strings.NewReader(content)
	if err := writer.Run(); err != nil {
		t.Fatal(err)
	}
}

// linkedGo makes a copy of the real Go installation, out of symbolic links, whose VERSION is the given text.
func linkedGo(t *testing.T, version string) (root string) {
	t.Helper()
	root = t.TempDir()
	write(t, filepath.Join(root, "VERSION"), version)
	for _, name := range []string{"bin", "pkg", "src", "lib"} {
		if err := os.Symlink(filepath.Join(realGoRoot(t), name), filepath.Join(root, name)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func runWith(t *testing.T, env []string, args ...string) outcome {
	t.Helper()
	cmd := command(t, ".", args...)
	cmd.Env = append(cmd.Env, env...)
	return run(cmd)
}

func (o outcome) expectSaid(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(o.stdout+o.stderr, text) {
			t.Errorf("%q was not said\nstdout:\n%s\nstderr:\n%s", text, o.stdout, o.stderr)
		}
	}
}

func TestAnotherGoFetchesFerrosReleaseOnce(t *testing.T) {
	skipIfShort(t, "it compiles")
	t.Parallel()
	other := otherGo(t, "echo "+realGoRoot(t))
	auto := []string{"GOTOOLCHAIN=auto"}
	flags := []string{"-c", "ferro.go.path=" + other, "-c", "ferro.cache.dir=" + t.TempDir(), "-c", "ferro.tier=native"}

	runWith(t, auto, append(flags, "--version")...).expectSaid(t, "will fetch when it is first needed")
	first := runWith(t, auto, append(flags, "-e", squares)...)
	first.expect(t, squaresSum)
	first.expectSaid(t, "is go1.25.1, and ferro needs "+runtime.Version())
	second := runWith(t, auto, append(flags, "-e", squares+" + 0")...)
	second.expect(t, squaresSum)
	if fetches := read(t, filepath.Join(other, "fetches")); fetches != runtime.Version()+"\n" || second.stderr != "" {
		t.Errorf("it asked for %q, and the second run said %q", fetches, second.stderr)
	}
}

func TestLocalToolchainForbidsFetching(t *testing.T) {
	skipIfShort(t, "it compiles")
	t.Parallel()
	other := otherGo(t, "echo "+realGoRoot(t))
	got := runWith(t, []string{"GOTOOLCHAIN=local"}, "-c", "ferro.go.path="+other, "-e", lastingCell)
	got.expect(t, "7\n")
	got.expectSaid(t, "this is being interpreted", "GOTOOLCHAIN=local forbids", "set GOTOOLCHAIN=auto")
	if _, err := os.Stat(filepath.Join(other, "fetches")); err == nil {
		t.Error("it fetched a toolchain")
	}
}

// These would be compiled: a cell with a long loop, and a cell and a task that each have a map with composite keys.
var cellsForTheCompiler = map[string]string{
	"n := 0; for i := range 3_000_000 { if n += i; i == 9 { break } }; n":      "45\n",
	"len(map[[2]int]int{{1, 2}: 3})":                                           "1\n",
	"sc.Range(0, 4).Map(i => len(map[[2]int]int{{i, i}: 1, {0, 0}: 2})).Sum()": "7\n",
}

func TestAFailedFetchLeavesTheInterpreter(t *testing.T) {
	t.Parallel()
	other := otherGo(t, "echo 'no network' >&2; exit 1")
	for cell, want := range cellsForTheCompiler {
		got := runWith(t, []string{"GOTOOLCHAIN=auto"},
			"-c", "ferro.go.path="+other, "-c", "ferro.cache.dir="+t.TempDir(), "-e", cell)
		got.expect(t, want)
		got.expectSaid(t, "this is being interpreted", "no network", "build ferro again")
	}
}

// withBrokenLinker returns an environment whose gcc compiles as the real one does, but cannot link a shared library.
func withBrokenLinker(t *testing.T) []string {
	t.Helper()
	dir := t.TempDir()
	gcc, err := exec.LookPath("gcc")
	if err != nil {
		t.Skip(err)
	}
	writeProgram(t, filepath.Join(dir, "gcc"), `#!/bin/sh
		case "$*" in *-shared*) echo 'cannot find crti.o' >&2; exit 1;; esac; exec `+gcc+` "$@"`)
	return []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
}

func TestALinkerThatFailsLeavesTheInterpreter(t *testing.T) {
	skipIfShort(t, "it compiles")
	t.Parallel()
	env := withBrokenLinker(t)
	for cell, want := range cellsForTheCompiler {
		got := runWith(t, env, "-c", "ferro.cache.dir="+t.TempDir(), "-e", cell)
		got.expect(t, want)
		got.expectSaid(t, "this is being interpreted", "cannot find crti.o", "install gcc")
	}
}

func TestAVendorsVersionAndStoredGoSettingsDoNotMatter(t *testing.T) {
	skipIfShort(t, "it compiles")
	t.Parallel()
	stored := filepath.Join(t.TempDir(), "env")
	write(t, stored, "GOFLAGS=-gcflags=all=-no-such-flag\nGOEXPERIMENT=nosuchexperiment\n")
	root := linkedGo(t, runtime.Version()+" (Red Hat 1.el9)\ntime 2026\n")
	runWith(t, []string{"GOENV=" + stored, "GOFLAGS=", "GOTOOLCHAIN=local"},
		"-c", "ferro.go.path="+root, "-c", "ferro.cache.dir="+t.TempDir(), "-c", "ferro.tier=native", "-e", squares,
	).expect(t, squaresSum)
}

func TestTheStandardLibraryIsKeptAliveInGosCache(t *testing.T) {
	skipIfShort(t, "it compiles")
	t.Parallel()
	cache := t.TempDir()
	flags := []string{"-c", "ferro.cache.dir=" + cache, "-c", "ferro.tier=native"}
	runWith(t, nil, append(flags, "-e", "1")...).expect(t, "1\n")
	_, listed, _ := strings.Cut(read(t, glob(t, cache+"/plugins/*.importcfg")[0]), "packagefile runtime=")
	compiled, _, _ := strings.Cut(listed, "\n")
	if err := os.Chtimes(compiled, time.Time{}, time.Now().Add(-48*time.Hour)); err != nil {
		t.Fatal(err)
	}
	runWith(t, nil, append(flags, "-e", "2")...).expect(t, "2\n")
	if info, err := os.Stat(compiled); err != nil || time.Since(info.ModTime()) > 24*time.Hour {
		t.Errorf("Go would soon remove %s (%v)", compiled, err)
	}
}

func TestAnUnknownReleaseIsSaidAndStillRight(t *testing.T) {
	skipIfShort(t, "it compiles")
	t.Parallel()
	future := "go1.99" + runtime.Version()[len("go1.26"):]
	path := filepath.Join(t.TempDir(), "ferro")
	writeProgram(t, path, strings.ReplaceAll(read(t, binary), runtime.Version(), future))
	runFuture := func(args ...string) outcome {
		cmd := command(t, ".", append([]string{"-c", "ferro.go.path=" + linkedGo(t, future)}, args...)...)
		cmd.Path = path
		return run(cmd)
	}
	caveat := "warning: this ferro was built with " + future + ", which it does not know"
	runFuture("--version").expectSaid(t, caveat)
	for _, tier := range []string{"interpreted", "native"} {
		got := runFuture("-c", "ferro.tier="+tier, "-e", squares)
		got.expect(t, squaresSum)
		if !strings.HasPrefix(got.stderr, caveat) {
			t.Errorf("%s: standard error has %q", tier, got.stderr)
		}
	}
}

// FERRO_TEST_FOREIGN_BINARY is a command that runs a ferro for another processor, as scripts/test-arm64 makes one.
// It cannot load the driver's plugins, so in the native tier it builds its own.
func TestExecutorsOfAnotherProcessorGiveTheSameAnswers(t *testing.T) {
	foreign := os.Getenv("FERRO_TEST_FOREIGN_BINARY")
	if foreign == "" {
		t.Skip("scripts/test-arm64 runs this")
	}
	r := newRack(t)
	r.master()
	flags := r.withCompiler()
	r.worker("-c", "ferro.worker.executorCommand="+foreign+" executor")
	r.ferro(append(flags, "-e", `sc.Range(0, 1).Map(_ => {
		maps, _ := os.ReadFile("/proc/self/maps")
		return bytes.Contains(maps, []byte("aarch64"))
	}).First()`)...).prints("true\n")

	// With a worker of each kind, shuffles and caches cross between the two.
	r.worker()
	r.runCases("testdata/conformance/*.ferro", append(flags, "-c", "ferro.tier=interpreted")...)
	r.runCases("testdata/cluster/types.ferro", append(flags, "-c", "ferro.tier=native")...)
}
