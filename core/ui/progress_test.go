package ui

import (
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
)

// These tests follow jobs through retries, reruns and cancels, and read the pages as a user would.

var markup = regexp.MustCompile(`<[^>]*>`)

// reads demands that the text of a page has each of the phrases.
func (a *application) reads(t *testing.T, path string, phrases ...string) {
	t.Helper()
	text := strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(a.get(t, path), " "))), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%s lacks %q: %s", path, phrase, text)
		}
	}
}

// startChain starts job 0 with stages that each read the one before, and that have these numbers of tasks.
func (a *application) startChain(tasks ...int) (stages []event.StageInfo) {
	for id, count := range tasks {
		stage := event.StageInfo{ID: id, NumTasks: count, ShuffleID: id}
		if id > 0 {
			stage.ParentIDs = []int{id - 1}
		}
		stages = append(stages, stage)
	}
	a.OnEvent(&event.JobStart{Time: a.now, Stages: stages})
	return stages
}

func (a *application) submit(stage event.StageInfo) {
	a.OnEvent(&event.StageSubmitted{Time: a.now, Stage: stage})
}

func (a *application) complete(stage event.StageInfo, failure string) {
	a.OnEvent(&event.StageCompleted{Time: a.now, StageID: stage.ID, Attempt: stage.Attempt, FailureReason: failure})
}

func (a *application) launch(stage event.StageInfo, index int) *event.TaskInfo {
	a.tasks++
	start := &event.TaskStart{Task: event.TaskInfo{
		ID: a.tasks, StageID: stage.ID, StageAttempt: stage.Attempt, Index: index, Partition: index, ExecutorID: "0",
		LaunchTime: a.now,
	}}
	a.OnEvent(start)
	return &start.Task
}

// attempt runs a task for 10 ms, in which it reads 100 rows. It fails on an element unless that is empty.
func (a *application) attempt(stage event.StageInfo, index int, element string) {
	end := &event.TaskEnd{
		Task: a.launch(stage, index), Metrics: event.Metrics{RunTime: 10 * time.Millisecond, InputRecords: 100},
	}
	if element != "" {
		end.Reason, end.Error, end.Backtrace = event.ExceptionFailure, "bad record", &event.Backtrace{Element: element}
	}
	a.now = a.now.Add(10 * time.Millisecond)
	end.Time = a.now
	a.OnEvent(end)
}

func TestRetriesAddNeitherRowsNorStages(t *testing.T) {
	a := newApplication()
	stages := a.startChain(2, 1)
	mapper, reducer := stages[0], stages[1]
	a.submit(mapper)
	a.attempt(mapper, 0, "x")
	a.attempt(mapper, 0, "")
	a.attempt(mapper, 1, "")
	a.complete(mapper, "")
	a.reads(t, "/stages/stage/?id=0", "200 rows")

	a.submit(reducer)
	a.complete(reducer, "a fetch failed")
	mapper.Attempt, mapper.NumTasks, reducer.Attempt = 1, 1, 1
	a.submit(mapper)
	a.reads(t, "/jobs/", " 0 / 2 1 / 3")
	a.attempt(mapper, 0, "")
	a.complete(mapper, "")
	a.submit(reducer)
	a.attempt(reducer, 0, "")
	a.complete(reducer, "")
	a.OnEvent(&event.JobEnd{Time: a.now})
	a.reads(t, "/jobs/", " 2 / 2 3 / 3")
	a.reads(t, "/jobs/job/?id=0", "300 rows")
}

func TestAFinishedShuffleIsSkippedAtOnceAndAStageNotReachedIsNot(t *testing.T) {
	a := newApplication()
	stages := a.startChain(8, 8, 4)
	a.submit(stages[1])
	a.attempt(stages[1], 0, "")
	a.reads(t, "/jobs/", "0 / 2 · 1 skipped 1 / 12")

	a.complete(stages[1], "cancelled")
	a.OnEvent(&event.JobEnd{Time: a.now, Error: "cancelled", Cancelled: true})
	a.reads(t, "/jobs/", "0 / 2 · 1 skipped 1 / 12")
	if first, last := a.StageAttempts(0)[0].State, a.StageAttempts(2)[0].State; first != status.Skipped ||
		last != status.NotRun {
		t.Errorf("the first stage is %s, and the last %s", first, last)
	}
	a.reads(t, "/api/v1/applications/app/stages?status=pending", `"PENDING"`)
}

func TestTheRecordThatFailedTheJobComesFirst(t *testing.T) {
	a := newApplication()
	stage := a.startChain(9)[0]
	a.submit(stage)
	for i := range 7 {
		a.attempt(stage, i, strings.Repeat("x", i+1))
	}
	a.attempt(stage, 7, "the last straw")
	a.complete(stage, "job 0 failed: bad record")
	a.OnEvent(&event.JobEnd{Time: a.now, Error: "job 0 failed: bad record"})
	a.reads(t, "/jobs/", "job 0 failed: bad record")
	for _, path := range []string{"/jobs/job/?id=0", "/stages/stage/?id=0"} {
		if _, first, _ := strings.Cut(a.get(t, path), "element: "); !strings.HasPrefix(first, "the last straw") {
			t.Errorf("%s starts with the element %.30q", path, first)
		}
	}
}

func TestSkewBlamesATaskThatIsStillRunning(t *testing.T) {
	a := newApplication()
	stage := a.startChain(4)[0]
	a.submit(stage)
	started := a.launch(stage, 2).LaunchTime
	a.attempt(stage, 0, "")
	a.attempt(stage, 1, "")
	want := "Partition 2 has been running for 5.0 s, and the median task took 10 ms."
	if got := describeSkew(a.TaskList(0, 0), started.Add(5*time.Second)); got != want {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestTheListSaysWhyAJobWaits(t *testing.T) {
	a := newApplication()
	a.submit(a.startChain(1)[0])
	a.OnEvent(&event.ExecutorsAwaited{Reason: "the master has no workers"})
	a.reads(t, "/jobs/", "Waiting for an executor: the master has no workers")
}

func TestAKilledApplicationSaysSoAndIsUnhealthy(t *testing.T) {
	a := newApplication()
	a.OnEvent(&event.ApplicationEvicted{Reason: "the master ended the application"})
	a.reads(t, "/", "can run no more jobs: the master ended the application")
	if Driver(a.Store, nil, "").Health() == nil {
		t.Error("it is healthy")
	}
}

func TestTwoCallsOnOneLineAreTwoSteps(t *testing.T) {
	const line = "r.Map(f).Map(g).Cache()"
	steps := stepsOf(&event.StageInfo{RDDs: []event.RDDInfo{
		{ID: 2, CallSite: event.CallSite{Operation: "Map", Text: line, Offset: 9}, StorageLevel: "memory"},
		{ID: 1, CallSite: event.CallSite{Operation: "Map", Text: line, Offset: 2}},
	}})
	if len(steps) != 2 || steps[0].Quote().Call != "Map(f)" || steps[0].StorageLevel != "" ||
		steps[1].Quote().Call != "Map(g)" {
		t.Errorf("%+v", steps)
	}
}
