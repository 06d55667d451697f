package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// Each case's .want is what Apache Spark prints for the same job.
func TestConformance(t *testing.T) {
	for _, path := range glob(t, "../testdata/conformance/*.ferro") {
		name := strings.TrimSuffix(filepath.Base(path), ".ferro")
		want := read(t, strings.TrimSuffix(path, ".ferro")+".want")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Once native has filled the cache, auto would no longer start in the interpreter.
			for _, tier := range []string{"interpreted", "auto", "native"} {
				for _, master := range []string{"local[1]", "local[4]"} {
					t.Run(tier+"/"+master, func(t *testing.T) {
						run(command(t, filepath.Dir(path), "run", "--master", master, "-c", "ferro.tier="+tier, filepath.Base(path))).expect(t, want)
					})
				}
			}
		})
	}
}
