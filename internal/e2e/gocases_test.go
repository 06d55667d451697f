package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// Each case's .want is what the Go compiler's build of it prints.
func TestGoProgramsPrintWhatGoPrints(t *testing.T) {
	for _, path := range glob(t, "testdata/go-cases/*.go") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			for _, tier := range []string{"interpreted", "auto", "native"} {
				run(command(t, ".", "run", "-c", "ferro.tier="+tier, path)).expect(t,
					read(t, strings.TrimSuffix(path, ".go")+".want"))
			}
		})
	}
}
