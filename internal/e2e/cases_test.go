package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// way is a tier and a master that code can run under.
type way struct{ tier, master string }

// everyTier lists the tiers. With -short it is only the interpreter, because the others wait for the compiler.
func everyTier() []string { return firstIfShort([]string{"interpreted", "auto", "native"}) }

// everyWay covers each tier, and executors in other processes. With -short it is only the interpreter.
func everyWay() []way {
	return firstIfShort([]way{{"interpreted", "local[2]"}, {"native", "local[2]"}, {"auto", "local-cluster[2,1,1024]"}})
}

func firstIfShort[T any](all []T) []T {
	if testing.Short() {
		return all[:1]
	}
	return all
}

func (w way) String() string { return w.tier + "/" + w.master }

func (w way) flags() []string { return []string{"--master", w.master, "-c", "ferro.tier=" + w.tier} }

// Each line of a file in testdata/cases is code, a tab, and what `ferro -e` prints for it in an empty folder, with \n
// for a line's end. "ERROR text" demands a failure whose message has that text. A line that starts with # is a comment.
// If NAME.tsv has a NAME.ferro beside it, that runs before each case.
func TestCases(t *testing.T) {
	for _, path := range glob(t, "testdata/cases/*.tsv") {
		var prelude []string
		if script, _ := filepath.Abs(strings.TrimSuffix(path, ".tsv") + ".ferro"); exists(script) {
			prelude = []string{"-I", script}
		}
		for i, line := range strings.Split(read(t, path), "\n") {
			code, want, isCase := strings.Cut(line, "\t")
			if !isCase || strings.HasPrefix(line, "#") {
				continue
			}
			for _, way := range everyWay() {
				t.Run(fmt.Sprintf("%s:%d/%s", filepath.Base(path), i+1, way), func(t *testing.T) {
					t.Parallel()
					got := run(command(t, t.TempDir(), slices.Concat(way.flags(), prelude, []string{"-e", code})...))
					if text, mustFail := strings.CutPrefix(want, "ERROR "); mustFail {
						got.expectError(t, text)
					} else {
						got.expect(t, strings.ReplaceAll(want, `\n`, "\n")+"\n")
					}
				})
			}
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (o outcome) expectError(t *testing.T, text string) {
	t.Helper()
	if o.err == nil || !strings.Contains(o.stderr, text) {
		t.Errorf("ended with %v, want an error with %q\nstdout:\n%.4000s\nstderr:\n%.4000s", o.err, text, o.stdout, o.stderr)
	}
}
