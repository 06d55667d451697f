package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A map is encoded in another order each time, so the shuffle's output differs when it is computed again.
func TestASaveOfMapsSurvivesALostExecutor(t *testing.T) {
	dir := t.TempDir()
	job := `sc.Range(0, 4000, 4).Map(i => KV(i%8, map[int]int{1: i, 2: i, 3: i})).
		PartitionBy(8).MapPartitionsWithIndex((i, p) => {
		if i == 6 && os.Mkdir("killed", 0o700) == nil {
			self, _ := os.FindProcess(os.Getpid())
			self.Kill()
		}
		return p
	}).SaveAsTextFile("out")
	fmt.Println(sc.TextFile("out").Count(), sc.TextFile("out").Distinct().Count())`
	job = strings.Replace(job, "killed", filepath.Join(dir, "killed"), 1)
	run(command(t, dir, "--master", "local-cluster[2,1,1024]", "-e", job)).expect(t, "4000 4000\n")
	if _, err := os.Stat(filepath.Join(dir, "killed")); err != nil {
		t.Error("no executor was killed")
	}
}

func TestASaveToAFilesNamePointsToWriteFile(t *testing.T) {
	got := run(command(t, t.TempDir(), "-e", `sc.Range(0, 3).SaveAsCSV("top.csv")`))
	if got.expect(t, ""); !strings.Contains(got.stderr, `for one file, use WriteFile("top.csv")`) {
		t.Errorf("stderr is %q", got.stderr)
	}
}
