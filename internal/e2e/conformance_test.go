package e2e

import (
	"path/filepath"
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
			for _, way := range [][2]string{
				{"interpreted", "local[1]"}, {"interpreted", "local[4]"}, {"auto", "local[1]"}, {"auto", "local[4]"},
				{"native", "local[1]"}, {"native", "local[4]"}, {"auto", "local-cluster[2,1,1024]"},
			} {
				tier, master := way[0], way[1]
				t.Run(tier+"/"+master, func(t *testing.T) {
					run(command(t, filepath.Dir(path), "run", "--master", master, "-c", "ferro.tier="+tier, filepath.Base(path))).
						expect(t, want)
				})
			}
		})
	}
}
