package e2e

import (
	"os/exec"
	"testing"
)

func TestFewOpenFilesAreEnough(t *testing.T) {
	skipIfShort(t, "it runs thousands of tasks")
	for name, c := range map[string]struct{ code, want string }{
		"a shuffle of 500 by 500": {"sc.Range(0, 1_000_000, 500).Repartition(500).Sum()", "499999500000"},
		// A run holds 128 KiB.
		"a sort of over 1,000 runs": {"sc.Range(0, 3_000_000, " +
			"2).ZipWithIndex().SortByKeyDesc(1).Keys().ZipWithIndex().Lookup(1_000_000)", "[1999999]"},
		"a save to 500 folders": {
			`sc.Range(0, 500, 2).ZipWithIndex().SaveAsCSV("out", "partitionBy=Key"); ` +
				`sc.CSVFile[Pair[int, int]]("out").Keys().Sum()`,
			"124750",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := command(t, t.TempDir(), "--master", "local[2]", "--driver-memory", "1m", "-e", c.code)
			limited := exec.CommandContext(t.Context(), "sh",
				append([]string{"-c", `ulimit -n 128 && exec "$@"`, "sh"}, cmd.Args...)...)
			limited.Dir, limited.Env = cmd.Dir, cmd.Env
			run(limited).expect(t, c.want+"\n")
		})
	}
}

func TestShufflesIntoOneVariableLeaveDiskUseLevel(t *testing.T) {
	run(command(t, t.TempDir(), "--master", "local[2]", "--driver-memory", "1m", "-c", "spark.local.dir=.", "-e", `
		var r RDD[int]
		most := 0
		for range 200 {
			r = sc.Range(0, 300_000, 2).Repartition(3)
			r.Count()
			files, _ := filepath.Glob("ferro-blocks-*/*")
			most = max(most, len(files))
		}
		most > 0 && most < 200 // of 400 in all`)).expect(t, "true\n")
}
