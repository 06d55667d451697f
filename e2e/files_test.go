package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDroppedRecordsAreCountedOnce(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.csv", "b.csv"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("n\n1\nx\n2\ny\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, master := range []string{"local[2]", "local-cluster[2,1,1024]"} {
		got := run(command(t, dir, "--master", master, "-e", `sc.CSVFile[struct{ N int }]("*.csv", "mode=DROPMALFORMED").SortBy(r => r.N, 2).Collect()`))
		got.expect(t, "[{1} {1} {2} {2}]\n")
		if strings.Count(got.stderr, "malformed records dropped: 4;") != 1 {
			t.Errorf("%s: stderr is %q", master, got.stderr)
		}
	}
}
