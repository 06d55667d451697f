package interp_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp"
)

// pluginCache is shared by the tests, so that the standard library is listed once.
var pluginCache string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "ferro-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	pluginCache = dir
	m.Run()
}

// skipIfShort leaves a test that takes seconds out of `go test -short`.
func skipIfShort(t *testing.T, why string) {
	t.Helper()
	if testing.Short() {
		t.Skip(why)
	}
}

// shell is a session whose cells print to a file. It replaces os.Stdout, so its tests cannot run in parallel.
type shell struct {
	*interp.Session
	sc    *rdd.Context
	t     *testing.T
	out   *os.File
	cells int
}

func newShell(t *testing.T, settings ...string) *shell {
	t.Helper()
	return newShellWarning(t, nil, settings...)
}

// newShellWarning keeps warnings apart from what is printed, unless their writer is nil.
func newShellWarning(t *testing.T, warnings io.Writer, settings ...string) *shell {
	t.Helper()
	if slices.Contains(settings, "ferro.tier=native") {
		skipIfShort(t, "it compiles every cell")
	}
	path := filepath.Join(t.TempDir(), "stdout")
	printed, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	out, _ := os.Open(path)
	stdout := os.Stdout
	os.Stdout = printed
	c, _, err := conf.Load(conf.Sources{
		Conf: append([]string{"spark.master=local[2]", "ferro.cache.dir=" + pluginCache}, settings...),
	})
	if err != nil {
		t.Fatal(err)
	}
	sc, err := rdd.NewContext(c, rdd.Options{Guard: interp.Guard, Stdout: printed, Stderr: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	sh := &shell{
		Session: interp.New(interp.Options{Conf: c, Context: sc, Stderr: cmp.Or[io.Writer](warnings, printed)}),
		sc:      sc, t: t, out: out,
	}
	t.Cleanup(func() {
		sh.Close()
		if err := sc.Stop(); err != nil {
			t.Error(err)
		}
		os.Stdout = stdout
		printed.Close()
		out.Close()
	})
	return sh
}

func (sh *shell) printed() string {
	text, _ := io.ReadAll(sh.out)
	return string(text)
}

// enter runs a cell, and returns what it prints, then its echo or its error.
func (sh *shell) enter(code string) string { return sh.enterUntil(sh.t.Context(), code) }

func (sh *shell) enterUntil(ctx context.Context, code string) string {
	sh.cells++
	values, err := sh.Run(ctx, fmt.Sprint("cell ", sh.cells), code, interp.Cell)
	text := sh.printed()
	for _, v := range values {
		text += fmt.Sprintf("%s: %s = %s\n", v.Name, v.Type, v.Text)
	}
	if err != nil {
		text += sh.Explain(err) + "\n"
	}
	return text
}

func (sh *shell) expect(code, want string) {
	sh.t.Helper()
	if got := sh.enter(code); !strings.Contains(got, want) || want == "" && strings.Contains(got, "error: ") {
		sh.t.Fatalf("%s\ngot:\n%s\nwant it to hold:\n%s", code, got, want)
	}
}
