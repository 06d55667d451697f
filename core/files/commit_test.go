package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/vfs"
)

type zoned struct {
	Zone string
	N    int
}

// table is the model: the rows of each zone, or nil if there is no folder.
type table map[string][]int

func (tb table) after(rows [][]zoned, mode string, partitioned bool) table {
	next := table{}
	if mode == "append" || mode == "overwrite" && partitioned {
		maps.Copy(next, tb)
	}
	all := slices.Concat(rows...)
	for _, row := range all {
		if mode == "overwrite" {
			delete(next, row.Zone)
		}
	}
	for _, row := range all {
		next[row.Zone] = slices.Sorted(slices.Values(append(slices.Clone(next[row.Zone]), row.N)))
	}
	return next
}

// readTable returns nil for a path that does not exist.
func readTable(t *testing.T, s *System, path string) table {
	t.Helper()
	rows, err := collect[zoned](s, input[zoned](CSV, path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	must(t, err)
	return table(nil).after([][]zoned{rows}, "error", false)
}

var zones = []string{"a", "b", "c é"}

func randomRows(random *rand.Rand) [][]zoned {
	rows := make([][]zoned, 2)
	for i := range 3 {
		rows[i%2] = append(rows[i%2], zoned{zones[random.IntN(len(zones))], random.Int()})
	}
	return rows
}

func TestACommitKilledAtAnyStepLeavesTheOldRowsOrTheNew(t *testing.T) {
	for name, start := range map[string]func(*testing.T) ground{
		"disk":              func(t *testing.T) ground { return diskGround(t, false) },
		"disk with no swap": func(t *testing.T) ground { return diskGround(t, true) },
		"S3":                s3Ground,
	} {
		for _, mode := range []string{"error", "overwrite", "append"} {
			for _, partitioned := range []bool{false, true} {
				for _, existing := range []bool{false, true} {
					if testing.Short() && (mode != "overwrite" || !existing) {
						continue
					}
					if mode == "error" && existing || name == "disk with no swap" && (mode != "overwrite" || partitioned) {
						continue
					}
					t.Run(fmt.Sprintf("%s/%s/partitioned=%t/existing=%t", name, mode, partitioned, existing), func(t *testing.T) {
						killAtEveryStep(t, start(t), mode, partitioned, existing)
					})
				}
			}
		}
	}
}

// killAtEveryStep kills a commit, then the save that clears up after it, and then lets a third finish.
func killAtEveryStep(t *testing.T, g ground, mode string, partitioned, existing bool) {
	options := func(mode string) []string {
		if partitioned {
			return []string{"mode=" + mode, "partitionBy=Zone"}
		}
		return []string{"mode=" + mode}
	}
	sawOld, sawNew := false, false
	for steps, finished := 0, false; !finished; steps++ {
		random := rand.New(rand.NewPCG(1, uint64(steps)))
		dir, left := g.place(fmt.Sprint("table", steps))
		var model table
		kill := func(mode string, steps int) (isNew, finished bool) {
			rows := randomRows(random)
			finished = g.saveFor(t, steps, dir, rows, options(mode))
			next, got := model.after(rows, mode, partitioned), readTable(t, g.reader, dir)
			if isNew = reflect.DeepEqual(got, next); !isNew && (finished || !reflect.DeepEqual(got, model)) {
				t.Fatalf("killed after %d steps: read %v, which is neither %v nor %v", steps, got, model, next)
			}
			if model = got; partitioned {
				g.checkPartitions(t, dir, model)
			}
			return isNew, finished
		}
		if existing {
			kill("error", 1000)
		}
		var isNew bool
		isNew, finished = kill(mode, steps)
		sawOld, sawNew = sawOld || !isNew, sawNew || isNew && !finished
		kill("append", random.IntN(8))
		if model == nil {
			kill("error", 1000)
		} else {
			kill([]string{"append", "overwrite"}[steps%2], 1000)
		}
		checkCleared(t, left(t), model)
	}
	if !sawOld || !sawNew {
		t.Errorf("the kills left the old rows: %t, and the new: %t; want both", sawOld, sawNew)
	}
}

// saveFor gives the commit a number of steps, and reports whether they were enough.
func (g ground) saveFor(t *testing.T, steps int, dir string, rows [][]zoned, options []string) (finished bool) {
	f := &fuse{}
	f.left.Store(1000)
	s := g.driver(f)
	job, parts := stage(t, s, dir, rows, options...)
	f.left.Store(int64(steps))
	if err := s.Commit(t.Context(), job, parts); !f.blown() {
		must(t, err)
	}
	return !f.blown()
}

// stage runs a save up to its commit.
func stage(t *testing.T, s *System, dir string, rows [][]zoned, options ...string) (Job, []Part) {
	t.Helper()
	job, err := s.Begin(t.Context(), Output{Format: CSV, Path: dir, Options: options, Elem: batch.For[zoned]()})
	must(t, err)
	parts := make([]Part, len(rows))
	for i := range rows {
		parts[i], err = writePart(s, job, i, rows[i])
		must(t, err)
	}
	return job, parts
}

func (g ground) checkPartitions(t *testing.T, dir string, model table) {
	t.Helper()
	equal(t, readTable(t, g.reader, dir+"/*/*.csv"), model)
	for _, zone := range zones {
		got := readTable(t, g.reader, dir+"/Zone="+zone)
		equal(t, got[zone], model[zone])
		equal(t, got == nil, model[zone] == nil)
	}
}

// checkCleared looks at the folder as a tool would that knows nothing of commit records.
func checkCleared(t *testing.T, left map[string]string, model table) {
	t.Helper()
	rows := 0
	for name, content := range left {
		if name != vfs.SuccessMarker && (!strings.HasPrefix(path.Base(name), "part-") || content == "unfinished") {
			t.Errorf("%s is left over", name)
		}
		rows += max(strings.Count(content, "\n")-1, 0)
	}
	_, complete := left[vfs.SuccessMarker]
	equal(t, complete, true)
	equal(t, rows, len(slices.Concat(slices.Collect(maps.Values(model))...)))
}

func onEachGround(t *testing.T, test func(*testing.T, ground)) {
	t.Run("disk", func(t *testing.T) { test(t, diskGround(t, false)) })
	t.Run("S3", func(t *testing.T) { test(t, s3Ground(t)) })
}

func TestSavesThatCommitAtOnceTakeTurns(t *testing.T) {
	onEachGround(t, func(t *testing.T, g ground) {
		for mode, want := range map[string]int{"append": 4, "overwrite": 1} {
			dir, left := g.place(mode)
			if mode == "overwrite" {
				must(t, save(g.reader, CSV, dir, [][]zoned{{{"a", -1}, {"b", -1}}}, "partitionBy=Zone"))
			}
			var commits []func()
			for i := range 4 {
				job, parts := stage(t, g.reader, dir, [][]zoned{{{"a", i}}, {{"b", i}}}, "mode="+mode, "partitionBy=Zone")
				commits = append(commits, func() {
					if err := g.reader.Commit(t.Context(), job, parts); err != nil {
						t.Error(err)
					}
				})
			}
			var all sync.WaitGroup
			for _, commit := range commits {
				all.Go(commit)
			}
			all.Wait()
			got := readTable(t, g.reader, dir)
			equal(t, len(got["a"]), want)
			equal(t, got["b"], got["a"])
			checkCleared(t, left(t), got)
		}
	})
}

// interruptedDisk runs a function just before it lists a folder.
type interruptedDisk struct {
	vfs.Local
	before map[string]func()
}

func (d interruptedDisk) List(ctx context.Context, dir string) ([]vfs.Info, error) {
	if interrupt := d.before[path.Base(dir)]; interrupt != nil {
		delete(d.before, path.Base(dir))
		interrupt()
	}
	return d.Local.List(ctx, dir)
}

func TestAListingThatACommitOvertakesStartsAgain(t *testing.T) {
	dir := t.TempDir() + "/out"
	must(t, save(local, CSV, dir, [][]zoned{{{"a", 1}, {"b", 1}}}, "partitionBy=Zone"))
	reader := New(Settings{})
	reader.Local = interruptedDisk{before: map[string]func(){"Zone=b": func() {
		must(t, save(local, CSV, dir, [][]zoned{{{"a", 2}, {"b", 2}}}, "partitionBy=Zone", "mode=append"))
	}}}
	equal(t, readTable(t, reader, dir), table{"a": {1, 2}, "b": {1, 2}})
}

// stalledDisk runs a function half way through publishing.
type stalledDisk struct {
	vfs.Local
	meanwhile func()
}

func (d stalledDisk) Publish(ctx context.Context, save vfs.Save, files []vfs.Staged) error {
	err := d.Local.Publish(ctx, save, files[:1])
	d.meanwhile()
	return errors.Join(err, d.Local.Publish(ctx, save, files[1:]))
}

func TestASaveThatStallsIsTakenOverAndPublishesNothing(t *testing.T) {
	dir, left := localPlace(t)("out")
	must(t, save(local, CSV, dir, [][]zoned{{{"a", 1}}}))
	slow := New(Settings{})
	slow.Local = stalledDisk{meanwhile: func() {
		must(t, os.Chtimes(dir+"/"+vfs.RecordName, march4.AddDate(-10, 0, 0), march4.AddDate(-10, 0, 0)))
		must(t, save(local, CSV, dir, [][]zoned{{{"a", 3}}}, "mode=append"))
	}}
	wantError(t, save(slow, CSV, dir, [][]zoned{{{"a", 2}}, {{"b", 2}}}, "mode=append"), "another save has taken over")
	checkCleared(t, left(t), table{"a": {1, 3}})
}

func TestASaveToAPartitionSettlesItsTablesCommit(t *testing.T) {
	dir := tree(t, "Zone=a/part-00000.csv", "N\n1\n", "Zone=a/part-00000-x.csv", "N\n2\n",
		vfs.RecordName, `{"version":1,"state":"committed","owner":"`+string(vfs.OwnerOf("x"))+
			`","save":"x","remove":["Zone=a/part-00000.csv"]}`)
	equal(t, readTable(t, local, dir), table{"a": {2}})
	equal(t, readTable(t, local, dir+"/*/part-00000.csv"), nil)
	must(t, save(local, CSV, dir+"/Zone=a", [][]struct{ N int }{{{3}}}, "mode=overwrite"))
	equal(t, readTable(t, local, dir), table{"a": {3}})
}

// The texts are a stored format: they must go on being read.
func TestRecordsOfVersion1AreRead(t *testing.T) {
	for record, want := range map[string]table{
		`{"version":1,"state":"pending","owner":"m-1-x","save":"x","add":[{"name":"n%20ew.csv","draft":"d"}]}`: {"a": {1}},
		`{"version":1,"state":"committed","owner":"m-1-x","save":"x","remove":["old.csv"]}`:                    {"a": {2}},
		`{"version":1,"state":"ended","owner":"m-1-x"}`:                                                        {"a": {1, 2}},
	} {
		dir := tree(t, "old.csv", "Zone,N\na,1\n", "n ew.csv", "Zone,N\na,2\n", vfs.RecordName, record)
		equal(t, readTable(t, local, dir), want)
	}
}

func TestARecordThatCannotBeTrustedIsAnError(t *testing.T) {
	for record, want := range map[string]string{
		`{"version":2,"state":{"of":"the future"}}`:                 "is of version 2",
		`{"version":1,"state":"pend`:                                "is damaged",
		`{"version":1,"state":"committed","remove":["../outside"]}`: "is damaged",
	} {
		dir := tree(t, "outside", "kept", "t/old.csv", "Zone,N\na,1\n", "t/"+vfs.RecordName, record)
		before := snapshot(t, dir)
		wantError(t, errorOf(read[zoned](CSV, dir+"/t")), vfs.RecordName, want)
		wantError(t, save(local, CSV, dir+"/t", [][]zoned{{{"a", 2}}}, "mode=append"), want)
		equal(t, snapshot(t, dir), before)
	}
}
