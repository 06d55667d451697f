// Package e2e runs the ferro binary as a user would.
package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The exit statuses that the manual promises.
const (
	exitFailed = 1
	exitUsage  = 2
)

// patience only turns a hang into a failure.
// It allows for the first build of SQLite on a busy machine.
const patience = 6 * time.Minute

var (
	binary  string // The ferro under test. It is also first on PATH.
	scratch string // A folder that lasts for the whole run, so that the tests share one plugin cache.
)

// TestMain runs the tests from the root of the repository. FERRO_TEST_BINARY names a ferro that is already built.
func TestMain(m *testing.M) {
	orPanic(os.Chdir("../.."))
	var err error
	scratch, err = os.MkdirTemp("", "ferro-e2e-")
	orPanic(err)
	defer os.RemoveAll(scratch)

	binary = filepath.Join(scratch, "ferro")
	if built := os.Getenv("FERRO_TEST_BINARY"); built != "" {
		orPanic(os.Symlink(built, binary))
	} else {
		orPanic(buildFerro(binary))
	}
	orPanic(os.Setenv("PATH", scratch+string(os.PathListSeparator)+os.Getenv("PATH")))
	m.Run()
}

// buildFerro makes ferro, with the race detector if the tests have it.
func buildFerro(path string) error {
	info, _ := debug.ReadBuildInfo()
	withRace := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	out, err := exec.Command("go", "build", fmt.Sprint("-race=", withRace), "-ldflags=-w", "-o",
		path, ".").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

func orPanic(err error) {
	if err != nil {
		panic(err)
	}
}

// skipIfShort leaves a test that takes seconds out of `go test -short`.
func skipIfShort(t *testing.T, why string) {
	t.Helper()
	if testing.Short() {
		t.Skip(why)
	}
}

// output is what a process has printed so far.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

type outcome struct {
	stdout, stderr string
	err            error
}

// withoutGo is the setting for a test of what ferro does with no compiler.
const withoutGo = "ferro.go.path none"

// isolate returns the environment variables that keep a ferro to the folder home, with no settings but the given ones.
// It compiles as it does for users. All the tests share one plugin cache and the machine's own caches of Go.
func isolate(t testing.TB, home string, settings ...string) []string {
	t.Helper()
	confDir, tempDir := filepath.Join(home, ".conf"), filepath.Join(home, ".tmp")
	telemetry := filepath.Join(home, ".config", "go", "telemetry")
	for _, dir := range []string{confDir, tempDir, telemetry} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	// In a new home, the go command would leave a process behind that writes there while the test is removing it.
	write(t, filepath.Join(telemetry, "mode"), "off")
	settings = append([]string{"ferro.cache.dir " + scratch}, settings...)
	write(t, filepath.Join(confDir, "spark-defaults.conf"), strings.Join(settings, "\n"))
	return append(goEnvironment(), "HOME="+home, "TMPDIR="+tempDir, "FERRO_CONF_DIR="+confDir, "XDG_STATE_HOME=",
		"GORACE=atexit_sleep_ms=0")
}

// goEnvironment names what the go command would otherwise look for under HOME.
var goEnvironment = sync.OnceValue(func() (variables []string) {
	names := []string{"GOCACHE", "GOMODCACHE", "GOENV", "GOPROXY", "GOTOOLCHAIN"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	orPanic(err)
	for i, value := range strings.Split(string(values), "\n")[:len(names)] {
		variables = append(variables, names[i]+"="+value)
	}
	return slices.Clip(variables)
})

// command is an isolated ferro that runs in dir.
func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), isolate(t, t.TempDir())...)
	return cmd
}

func run(cmd *exec.Cmd) outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	return outcome{stdout.String(), stderr.String(), err}
}

func (o outcome) expect(t *testing.T, want string) {
	t.Helper()
	if o.err != nil || o.stdout != want {
		t.Errorf("ended with %v\nstdout:\n%.4000s\nwant:\n%.4000s\nstderr:\n%.4000s", o.err, o.stdout, want, o.stderr)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return paths
}
