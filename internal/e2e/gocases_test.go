package e2e

import (
	gobuild "go/build"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each case's .want is what the Go compiler's build of it prints.
func TestGoProgramsPrintWhatGoPrints(t *testing.T) {
	paths := glob(t, "testdata/go-cases/*.go")
	// A folder such as go1.27 holds the programs that need that release.
	for _, folder := range glob(t, "testdata/go-cases/go1.*") {
		if hasRelease(filepath.Base(folder)) {
			paths = append(paths, glob(t, folder+"/*.go")...)
		}
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			want := read(t, strings.TrimSuffix(path, ".go")+".want")
			for _, tier := range everyTier() {
				t.Run(tier, func(t *testing.T) { run(command(t, ".", "run", "-c", "ferro.tier="+tier, path)).expect(t, want) })
			}
		})
	}
}

func hasRelease(release string) bool { return slices.Contains(gobuild.Default.ReleaseTags, release) }

func TestGenericMethodsReachTasks(t *testing.T) {
	const script = "testdata/go-cases/go1.27/tasks.ferro"
	if !hasRelease("go1.27") {
		run(command(t, ".", "run", script)).expectError(t, "generic methods need a ferro that is built with Go 1.27")
		return
	}
	for _, way := range everyWay() {
		t.Run(way.String(), func(t *testing.T) {
			t.Parallel()
			run(command(t, ".", slices.Concat([]string{"run"}, way.flags(), []string{script})...)).
				expect(t, read(t, strings.TrimSuffix(script, ".ferro")+".want"))
		})
	}
}
