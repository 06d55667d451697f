package ui

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
)

// application feeds a store with made-up jobs, and asks its pages for them.
type application struct {
	*status.Store
	mux       *http.ServeMux
	now       time.Time
	jobs      int
	tasks     int64
	cancelled []int
}

func newApplication() *application {
	a := &application{Store: status.New(conf.New()), mux: http.NewServeMux(), now: time.Unix(1_800_000_000, 0)}
	a.OnEvent(&event.ApplicationStart{Time: a.now, AppName: "test", AppID: "app"})
	a.OnEvent(&event.ExecutorAdded{Time: a.now, Executor: event.ExecutorInfo{ID: "0", Cores: 2}})
	Driver(a.Store, func(id int) { a.cancelled = append(a.cancelled, id) }, "1.2.3").Routes(a.mux)
	return a
}

// run posts a job of one stage, which has the job's id. Its tasks run two at a time, each for its RunTime.
func (a *application) run(tasks int, metrics func(partition int) event.Metrics) (id int) {
	id, a.jobs = a.jobs, a.jobs+1
	site := event.CallSite{Operation: "Count", File: "a.ferro", Line: 1, Text: "r.Count()"}
	stage := event.StageInfo{
		ID: id, CallSite: site, NumTasks: tasks, ShuffleID: event.NoShuffle, RDDs: []event.RDDInfo{{ID: id}},
	}
	a.OnEvent(&event.JobStart{Time: a.now, JobID: id, CallSite: site, Stages: []event.StageInfo{stage}})
	a.OnEvent(&event.StageSubmitted{Time: a.now, Stage: stage, Pool: "default"})
	free := [2]time.Time{a.now, a.now}
	for i := range tasks {
		core := &free[0]
		if free[1].Before(free[0]) {
			core = &free[1]
		}
		start := &event.TaskStart{
			Task: event.TaskInfo{ID: a.tasks, StageID: id, Index: i, Partition: i, ExecutorID: "0", LaunchTime: *core},
		}
		end := &event.TaskEnd{Task: &start.Task, Metrics: metrics(i)}
		*core = core.Add(end.Metrics.RunTime)
		end.Time, a.now, a.tasks = *core, *core, a.tasks+1
		a.OnEvent(start)
		a.OnEvent(end)
	}
	a.OnEvent(&event.StageCompleted{Time: a.now, StageID: id})
	a.OnEvent(&event.JobEnd{Time: a.now, JobID: id})
	return id
}

// varied tasks take from 1 to 97 ms, in no order.
func varied(partition int) event.Metrics {
	n := int64(partition*31%97 + 1)
	return event.Metrics{
		RunTime: time.Duration(n) * time.Millisecond, NativeTime: time.Millisecond / 2, InputBytes: 100 * n, InputRecords: n,
	}
}

func (a *application) ask(t testing.TB, method, path string, want int) string {
	t.Helper()
	reply := httptest.NewRecorder()
	a.mux.ServeHTTP(reply, httptest.NewRequest(method, path, nil))
	if reply.Code != want {
		t.Fatalf("%s %s: status %d, want %d: %.300s", method, path, reply.Code, want, reply.Body)
	}
	return reply.Body.String()
}

func (a *application) get(t testing.TB, path string) string {
	t.Helper()
	return a.ask(t, http.MethodGet, path, http.StatusOK)
}
