package eventlog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/status"
)

func archiveOf(t *testing.T, files map[string]string) (archive *Archive, dir string) {
	dir = filepath.Join(t.TempDir(), "logs")
	check(t, os.Mkdir(dir, 0o700))
	for name, content := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	settings, err := conf.FromMap(map[string]string{conf.HistoryRetained.Key: "1"})
	check(t, err)
	archive, err = OpenArchive(dir, settings)
	check(t, err)
	return archive, dir
}

func TestArchiveSaysWhatEachFileIs(t *testing.T) {
	whole := string(readFile(t, golden))
	archive, _ := archiveOf(t, map[string]string{
		"whole.jsonl": whole, "cut.jsonl": whole[:len(whole)-5], "empty.jsonl": "",
		"data.jsonl": "{\"a\":1}\n", "notes.txt": whole,
		"newer.jsonl": strings.Replace(whole, `"Ferro Log Version":1`, `"Ferro Log Version":2`, 1),
		"spark.jsonl": `{"Event":"SparkListenerLogStart","Spark Version":"4.1.2"}` + "\n", "../outside.jsonl": whole,
	})
	entries, err := archive.List()
	check(t, err)
	var got []string
	for _, e := range entries {
		got = append(got, fmt.Sprintf("%s: %s ended=%t %s", e.ID, e.Name, !e.Ended.IsZero(), e.Problem))
	}
	want := []string{
		"cut: words ended=false ",
		"whole: words ended=true ",
		"data:  ended=false it is not an event log",
		"empty:  ended=false it ends before its application starts",
		"newer:  ended=false its format is version 2, and this ferro reads version 1",
		"spark:  ended=false it is not ferro's event log; Spark's own are for Spark's history server",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	for _, id := range []string{"missing", "../outside", ""} {
		if _, err := archive.Open(id); !errors.Is(err, status.ErrUnknown) {
			t.Errorf("opening %q: %v", id, err)
		}
	}
	if _, err := archive.Open("newer"); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("opening a newer log: %v", err)
	}
}

func TestArchiveFollowsALogAndReadsItAgainAfterEviction(t *testing.T) {
	whole := string(readFile(t, golden))
	start := whole[:strings.Index(whole, "SparkListenerTaskEnd")]
	archive, dir := archiveOf(t, map[string]string{"a.jsonl": start, "b.jsonl": whole})
	expect := func(id string, want status.State) {
		t.Helper()
		view, err := archive.Open(id)
		check(t, err)
		if job, _ := view.Job(0); job.State != want || view.Application().Jobs != 1 {
			t.Errorf("%s has %d jobs, the first %s; want it %s", id, view.Application().Jobs, job.State, want)
		}
	}
	expect("a", status.Running)
	check(t, os.WriteFile(filepath.Join(dir, "a.jsonl"), []byte(whole), 0o600))
	expect("a", status.Failed)
	expect("b", status.Failed)
	expect("a", status.Failed)
	check(t, os.WriteFile(filepath.Join(dir, "a.jsonl"), []byte(start), 0o600))
	expect("a", status.Running)
	if len(archive.opened) != 1 {
		t.Errorf("%d applications are in memory", len(archive.opened))
	}
}
