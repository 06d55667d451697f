package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each case's .want is what Apache Spark prints for the same job.
func TestConformance(t *testing.T) {
	for _, path := range glob(t, "testdata/conformance/*.ferro") {
		name := strings.TrimSuffix(filepath.Base(path), ".ferro")
		want := read(t, strings.TrimSuffix(path, ".ferro")+".want")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Once native has filled the cache, auto would no longer start in the interpreter.
			// On the cluster it goes last, so that executors run the plugins; the cluster's own tests interpret the cases.
			for _, way := range firstIfShort([]way{
				{"interpreted", "local[1]"}, {"interpreted", "local[4]"}, {"auto", "local[1]"}, {"auto", "local[4]"},
				{"native", "local[1]"}, {"native", "local[4]"}, {"auto", "local-cluster[2,1,1024]"},
			}) {
				t.Run(way.String(), func(t *testing.T) {
					args := slices.Concat([]string{"run"}, way.flags(), []string{filepath.Base(path)})
					run(command(t, filepath.Dir(path), args...)).expect(t, want)
				})
			}
		})
	}
}
