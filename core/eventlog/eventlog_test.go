package eventlog

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/status"
)

var update = flag.Bool("update", false, "rewrite the log in testdata, which only a new key or version should change")

const golden = "testdata/version1.jsonl"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// everyEvent is an application in which each kind of event happens.
func everyEvent() []event.Event {
	at := func(micros int64) time.Time { return time.UnixMicro(1_800_000_000_000_000 + micros) }
	site := event.CallSite{Operation: "Map", File: "a.ferro", Line: 3, Text: `r.Map(s => "<" + s)`}
	stage := event.StageInfo{ID: 2, Attempt: 1, CallSite: site, NumTasks: 4, ParentIDs: []int{1}, RDDs: []event.RDDInfo{
		{ID: 7, Name: "words", CallSite: site, NumPartitions: 4, StorageLevel: "Disk Serialized 1x Replicated",
			ParentIDs: []int{6}},
	}}
	final := event.StageInfo{ID: 3, NumTasks: 1, ShuffleID: event.NoShuffle}
	task := event.TaskInfo{
		ID: 9, StageID: 2, StageAttempt: 1, Index: 1, Partition: 3, Attempt: 2, ExecutorID: "0",
		Host: "a", LaunchTime: at(50), Locality: event.NodeLocal, Speculative: true,
	}
	var metrics event.Metrics
	next := int64(100)
	for _, field := range reflect.ValueOf(&metrics).Elem().Fields() {
		if field.CanInt() {
			field.SetInt(next * 1_000_001)
			next--
		}
	}
	return []event.Event{
		&event.PoolAdded{Pool: event.PoolInfo{Name: "etl", Mode: "FAIR", Weight: 3, MinShare: 2}},
		&event.ExecutorAdded{
			Time: at(1), Executor: event.ExecutorInfo{
				ID: "0", Host: "a", Address: "a:1", Cores: 2, Memory: 1 << 30, LogURLs: map[string]string{"stderr": "http://a/log"},
			},
		},
		&event.EnvironmentUpdate{
			Settings: map[string]string{"spark.app.name": "words"}, Runtime: map[string]string{"Go Version": "go1.26"},
		},
		&event.ApplicationStart{Time: at(2), AppName: "words", AppID: "app-1", User: "ann"},
		&event.JobStart{
			Time: at(30), CallSite: site, Stages: []event.StageInfo{stage, final}, Pool: "etl",
			Group: "g", Description: "two\nlines",
		},
		&event.StageSubmitted{Time: at(40), Stage: stage, Pool: "etl"},
		&event.TaskStart{Task: task},
		&event.BlockUpdated{
			Block: event.Block{RDD: 7, Partition: 3, Generation: 1, ExecutorID: "0", MemoryBytes: 5, DiskBytes: 6},
		},
		&event.TaskEnd{Time: at(60), Task: &task, Reason: event.ExceptionFailure, Error: "boom", Metrics: metrics,
			Backtrace: &event.Backtrace{Element: `"x"`,
				Frames: []event.Frame{{File: "a.ferro", Line: 1, Text: `panic("boom")`}}}},
		&event.StageCompleted{Time: at(70), StageID: 2, Attempt: 1, FailureReason: "boom"},
		&event.JobEnd{Time: at(80), Error: "job 0 was cancelled", Cancelled: true},
		&event.StageAccumulated{StageID: 2, Accumulators: []event.AccumulatorInfo{{ID: 1, Name: "bad rows", Value: "3"}}},
		&event.UnpersistRDD{RDD: 7},
		&event.ExecutorExcluded{Time: at(90), ExecutorID: "0"},
		&event.ExecutorUnexcluded{Time: at(91), ExecutorID: "0"},
		&event.ExecutorDraining{Time: at(91), ExecutorID: "0"},
		&event.ExecutorRemoved{Time: at(92), ExecutorID: "0", Reason: "killed"},
		&event.ApplicationEnd{Time: at(1000)},
	}
}

// writeLog posts every event before the writer starts, which is the worst that a slow disk can do.
func writeLog(t *testing.T, dir, backlog string, events []event.Event) (warnings string) {
	t.Helper()
	settings, err := conf.FromMap(map[string]string{
		conf.EventLogDir.Key: "file://" + dir, conf.EventLogBacklog.Key: backlog,
	})
	check(t, err)
	w, err := NewWriter(settings, "1.2.3")
	check(t, err)
	for _, e := range events {
		w.OnEvent(e)
	}
	var log strings.Builder
	check(t, w.Start("app-1", event.NewLogger(&log, event.Warn)))
	w.Close()
	return log.String()
}

func replayAll(t *testing.T, r *Reader) (events []event.Event) {
	t.Helper()
	check(t, r.Replay(listenerFunc(func(e event.Event) { events = append(events, e) })))
	return events
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func TestStoredFormatIsStable(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	writeLog(t, dir, "100", everyEvent())
	written := readFile(t, filepath.Join(dir, "app-1.jsonl"))
	if *update {
		check(t, os.WriteFile(golden, written, 0o644))
	}
	if diff := cmp.Diff(string(readFile(t, golden)), string(written)); diff != "" {
		t.Errorf("written (-want +got)\n%s", diff)
	}
	if diff := cmp.Diff(everyEvent(), replayAll(t, &Reader{Path: golden}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("read (-want +got)\n%s", diff)
	}
}

// The log in testdata is as the first release wrote it. These have been added to version 1 since.
func TestLaterEventsAndKeysAreReadBack(t *testing.T) {
	at, dir := time.UnixMicro(1_800_000_000_000_000), t.TempDir()
	events := []event.Event{
		&event.ApplicationStart{Time: at, AppID: "app-1"},
		&event.JobStart{Time: at, CallSite: event.CallSite{Operation: "Map", Text: "r.Map(f).Map(g)", Offset: 9}},
		&event.ExecutorsAwaited{Reason: "the master has no workers"},
		&event.TaskEnd{
			Time: at, Task: &event.TaskInfo{LaunchTime: at},
			Metrics: event.Metrics{Skipped: scan.Skipped{Files: 1, RowGroups: 2, Pages: 3}},
		},
		&event.ApplicationEvicted{Time: at, Reason: "killed"},
	}
	writeLog(t, dir, "100", events)
	read := replayAll(t, &Reader{Path: filepath.Join(dir, "app-1.jsonl")})
	if diff := cmp.Diff(events, read, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestLogNeverReplacesAnother(t *testing.T) {
	dir := t.TempDir()
	writeLog(t, dir, "100", everyEvent())
	writeLog(t, dir, "100", everyEvent()[:4])
	first, second := replayAll(t, &Reader{Path: filepath.Join(dir, "app-1.jsonl")}),
		replayAll(t, &Reader{Path: filepath.Join(dir, "app-1_2.jsonl")})
	if len(first) != len(everyEvent()) || len(second) != 4 {
		t.Errorf("the logs have %d and %d events", len(first), len(second))
	}
}

func TestLogThatIsCutAnywhereIsReadAsFarAsItGoesAndThenFollowed(t *testing.T) {
	whole, path := readFile(t, golden), filepath.Join(t.TempDir(), "cut.jsonl")
	for cut := 0; cut < len(whole); cut += 37 {
		check(t, os.WriteFile(path, whole[:cut], 0o600))
		reader := &Reader{Path: path}
		before := replayAll(t, reader)
		if want := max(bytes.Count(whole[:cut], []byte("\n"))-1, 0); len(before) != want {
			t.Fatalf("cut at %d: %d events, want %d", cut, len(before), want)
		}
		check(t, os.WriteFile(path, whole, 0o600))
		if all := append(before, replayAll(t, reader)...); !cmp.Equal(everyEvent(), all, cmpopts.EquateEmpty()) ||
			reader.Lost != 0 {
			t.Fatalf("cut at %d: it went on to %d events, with %d lost", cut, len(all), reader.Lost)
		}
	}
}

func TestDamagedLinesAreCountedAndUnknownEventsIgnored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd.jsonl")
	lines := strings.SplitAfterN(string(readFile(t, golden)), "\n", 2)
	odd := "{\"Event\":\n" + `{"Event":"FerroListenerFromTheFuture"}` + "\n"
	for _, e := range everyEvent() {
		odd += `{"Event":"` + e.Name() + "\"}\n"
	}
	check(t, os.WriteFile(path, []byte(lines[0]+odd+lines[1]), 0o600))
	reader, store := Reader{Path: path}, status.New(conf.New())
	check(t, reader.Replay(store))
	if app := store.Application(); reader.Lost != 1 || app.Name != "words" {
		t.Errorf("%d lost, and the application is %+v", reader.Lost, app)
	}
}

func TestFullBacklogLeavesOutWholeTasksAndSaysSo(t *testing.T) {
	stage := event.StageInfo{NumTasks: 1000}
	events := []event.Event{&event.JobStart{Stages: []event.StageInfo{stage}}, &event.StageSubmitted{Stage: stage}}
	for i := range stage.NumTasks {
		start := &event.TaskStart{Task: event.TaskInfo{ID: int64(i), Index: i}}
		events = append(events, start, &event.TaskEnd{Task: &start.Task})
	}
	dir := t.TempDir()
	warnings := writeLog(t, dir, "11", append(events, &event.StageCompleted{}, &event.JobEnd{}))
	reader, store := Reader{Path: filepath.Join(dir, "app-1.jsonl")}, status.New(conf.New())
	check(t, reader.Replay(store))
	job, _ := store.Job(0)
	if job.State != status.Succeeded || job.Tasks != (status.TaskCounts{Completed: 5}) || reader.Lost != 2*995 {
		t.Errorf("%d lost, and the job is %+v", reader.Lost, job)
	}
	if !strings.Contains(warnings, conf.EventLogBacklog.Key) {
		t.Errorf("it warned %q", warnings)
	}
}

func TestFailedWriteIsReported(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	w := Writer{backlog: newBacklog(10)}
	w.OnEvent(&event.UnpersistRDD{})
	if err := w.write(writer, event.NewLogger(io.Discard, event.Off)); err == nil {
		t.Error("it wrote to a closed pipe")
	}
}

type listenerFunc func(event.Event)

func (f listenerFunc) OnEvent(e event.Event) { f(e) }
