package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDroppedRecordsAreCountedOnce(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.csv", "b.csv"} {
		write(t, filepath.Join(dir, name), "n\n1\nx\n2\ny\n")
	}
	for _, master := range []string{"local[2]", "local-cluster[2,1,1024]"} {
		got := run(command(t, dir, "--master", master, "-e",
			`sc.CSVFile[struct{ N int }]("*.csv", "mode=DROPMALFORMED").SortBy(r => r.N, 2).Collect()`))
		got.expect(t, "[{1} {1} {2} {2}]\n")
		if strings.Count(got.stderr, "malformed records dropped: 4;") != 1 {
			t.Errorf("%s: stderr is %q", master, got.stderr)
		}
	}
}

func TestFilesUseTheMethodsOfUsersTypes(t *testing.T) {
	script, _ := filepath.Abs("testdata/methods.ferro")
	for _, master := range []string{"local[2]", "local-cluster[2,1,1024]"} {
		for _, tier := range firstIfShort([]string{"interpreted", "native"}) {
			t.Run(master+"/"+tier, func(t *testing.T) {
				t.Parallel()
				run(command(t, t.TempDir(), "run", "--master", master, "-c", "ferro.tier="+tier, script)).expect(t,
					read(t, "testdata/methods.want"))
			})
		}
	}
}
