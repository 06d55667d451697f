package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/core/batch"
)

// A place gives the path of an output folder, and a way to see all that the save has left.
type place func(name string) (path string, snapshot func(*testing.T) map[string]string)

func TestLocalSaves(t *testing.T) { testSaves(t, local, localPlace(t)) }

func localPlace(t *testing.T) place {
	return func(string) (string, func(*testing.T) map[string]string) {
		parent := t.TempDir()
		return parent + "/out", func(t *testing.T) map[string]string {
			contents := map[string]string{}
			for name, content := range snapshot(t, parent) {
				contents[strings.TrimPrefix(name, "out/")] = content
			}
			return contents
		}
	}
}

type reading struct {
	Station Option[string]
	Day     time.Time
	Level   int
}

var march4 = time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)

// testSaves is what every file system must do.
func testSaves(t *testing.T, s *System, place place) {
	holds := func(t *testing.T, dir string, want ...string) {
		t.Helper()
		got, err := collect[string](s, input[string](Text, dir))
		must(t, err)
		equal(t, slices.Sorted(slices.Values(got)), want)
	}
	begin := func(t *testing.T, dir string, options ...string) Job {
		job, err := s.Begin(t.Context(), Output{Format: Text, Path: dir, Options: options})
		must(t, err)
		return job
	}
	attempt := func(t *testing.T, job Job, line string) Part {
		part, err := writePart(s, job, 0, []string{line})
		must(t, err)
		return part
	}

	t.Run("Spark's layout, and no second save", func(t *testing.T) {
		dir, left := place("layout")
		must(t, save(s, Text, dir, [][]string{nil, {"a", "b"}}))
		wantError(t, errorOf(s.Begin(t.Context(), Output{Format: Text, Path: dir})), dir+" already exists")
		equal(t, left(t), map[string]string{"_SUCCESS": "", "part-00000": "", "part-00001": "a\nb\n"})
	})
	t.Run("only the chosen attempt is published", func(t *testing.T) {
		dir, left := place("attempts")
		job := begin(t, dir)
		attempt(t, job, "early")
		chosen := attempt(t, job, "chosen")
		attempt(t, job, "late")
		killed, err := s.Create(t.Context(), job, 0, withinShare)
		must(t, err)
		defer killed.Abort()
		wantError(t, errorOf(collect[string](s, input[string](Text, dir))), "does not exist")
		must(t, s.Commit(t.Context(), job, []Part{chosen}))
		equal(t, left(t), map[string]string{"_SUCCESS": "", "part-00000": "chosen\n"})
	})
	t.Run("a folder that appears meanwhile is kept", func(t *testing.T) {
		dir, _ := place("race")
		slow := begin(t, dir)
		must(t, save(s, Text, dir, [][]string{{"first"}}))
		wantError(t, s.Commit(t.Context(), slow, []Part{attempt(t, slow, "second")}), "already exists")
		holds(t, dir, "first")
	})
	t.Run("overwrite replaces only on success", func(t *testing.T) {
		dir, left := place("overwrite")
		must(t, save(s, Text, dir, [][]string{{"old"}, {"older"}}))
		before := left(t)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		job := begin(t, dir, "mode=overwrite")
		part := attempt(t, job, "lost")
		holds(t, dir, "old", "older")
		equal(t, errors.Is(s.Commit(cancelled, job, []Part{part}), context.Canceled), true)
		equal(t, left(t), before)

		must(t, save(s, Text, dir, [][]string{{"new"}}, "mode=overwrite"))
		holds(t, dir, "new")
		equal(t, len(left(t)), 2)
	})
	t.Run("append", func(t *testing.T) {
		dir, left := place("append")
		must(t, save(s, Text, dir, [][]string{{"a"}}, "mode=append"))
		first, second := begin(t, dir, "mode=append"), begin(t, dir, "mode=append")
		b, c := attempt(t, first, "b"), attempt(t, second, "c")
		holds(t, dir, "a")
		must(t, s.Commit(t.Context(), first, []Part{b}))
		must(t, s.Commit(t.Context(), second, []Part{c}))
		holds(t, dir, "a", "b", "c")
		equal(t, len(left(t)), 4)
	})
	for _, format := range []Format{CSV, JSON, Parquet} {
		t.Run("partitionBy with "+string(format), func(t *testing.T) {
			dir, left := place("folders-" + string(format))
			rows := []reading{{Option[string]{}, march4, 1}, {some("a/b=%"), march4, 2}, {some("z"), march4.Add(time.Hour), 3}}
			must(t, save(s, format, dir, [][]reading{rows}, "partitionBy=station, day"))
			extension := "." + strings.ToLower(strings.TrimSuffix(string(format), "File"))
			equal(t, slices.Sorted(maps.Keys(left(t))), []string{
				"Station=__HIVE_DEFAULT_PARTITION__/Day=2026-03-04/part-00000" + extension,
				"Station=a%2Fb%3D%25/Day=2026-03-04/part-00000" + extension,
				"Station=z/Day=2026-03-04 01%3A00%3A00/part-00000" + extension,
				"_SUCCESS",
			})
			rows[1].Level = 20
			must(t, save(s, format, dir, [][]reading{nil, rows[1:2]}, "partitionBy=station,day", "mode=overwrite"))
			got, err := collect[reading](s, input[reading](format, dir))
			must(t, err)
			equal(t, got, rows)
		})
	}
}

func TestATaskWritesFewFilesForEachFolder(t *testing.T) {
	dir, padding := t.TempDir()+"/out", strings.Repeat("x", testShare/100)
	job, err := local.Begin(t.Context(), Output{
		Parquet, dir, []string{"partitionBy=Key"}, batch.For[Pair[int, Pair[int, string]]](),
	})
	must(t, err)
	w, err := local.Create(t.Context(), job, 0, withinShare)
	must(t, err)
	var want []Pair[int, struct{ Key int }]
	for i := range 110 {
		must(t, w.Write(batch.Of([]Pair[int, Pair[int, string]]{{i % 3, Pair[int, string]{i, padding}}})))
		want = append(want, Pair[int, struct{ Key int }]{i % 3, struct{ Key int }{i}})
	}
	part, err := w.Commit()
	must(t, err)
	must(t, local.Commit(t.Context(), job, []Part{part}))
	equal(t, len(part.Files), 6)
	slices.SortStableFunc(want, func(a, b Pair[int, struct{ Key int }]) int { return a.Key - b.Key })
	wantRead(t, want, Parquet, dir)
}

func TestAFailedSaveLeavesNothing(t *testing.T) {
	parent := t.TempDir()
	wantError(t, save(local, JSON, parent+"/deep/out", [][]string{{"fine"}, {"caf\xe9"}}), "not UTF-8")
	entries, err := os.ReadDir(parent)
	must(t, err)
	equal(t, len(entries), 0)
}

func TestAFailedAppendIsUndone(t *testing.T) {
	dir := tree(t, "Key=0/old.csv", "Value\n0\n", "_SUCCESS", "")
	before := snapshot(t, dir)
	rows := [][]Pair[string, int]{{{"1", 1}, {strings.Repeat("2", 300), 2}}}
	wantError(t, save(local, CSV, dir, rows, "partitionBy=Key", "mode=append"), "file name too long")
	equal(t, snapshot(t, dir), before)
}

func TestOverwriteSparesTheWorkingFolder(t *testing.T) {
	dir := tree(t, "work/notes", "keep")
	t.Chdir(dir + "/work")
	for _, path := range []string{".", ".."} {
		wantError(t, save(local, Text, path, [][]string{{"a"}}, "mode=overwrite"), "will not overwrite")
	}
	wantError(t, save(local, Text, "notes", [][]string{{"a"}}, "mode=overwrite"), "is a file")
	equal(t, snapshot(t, dir), map[string]string{"work/notes": "keep"})
}

func TestOverwriteFollowsALink(t *testing.T) {
	dir := tree(t, "real/old", "old")
	must(t, os.Symlink("real", dir+"/link"))
	must(t, save(local, Text, dir+"/link", [][]string{{"new"}}, "mode=overwrite"))
	equal(t, fmt.Sprint(snapshot(t, dir+"/real")), "map[_SUCCESS: part-00000:new\n]")
}
