package progress

import (
	"testing"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/shell/console"
	"github.com/ferro/ferro/shell/screentest"
)

func TestBarGivesWayToTheSummary(t *testing.T) {
	screen := screentest.New(t, 80, 6)
	store := status.New(conf.New())
	monitor := New(store)
	monitor.view = &Terminal{Console: console.New(screen.TTY)}
	monitor.watched = func(status.Job) bool { return true }
	post := func(e event.Event) {
		store.OnEvent(e)
		monitor.OnEvent(e)
	}
	start := time.Unix(1e9, 0)
	site := event.CallSite{Operation: "Count"}
	stage := event.StageInfo{ID: 3, CallSite: site, NumTasks: 4, ShuffleID: event.NoShuffle}
	post(&event.JobStart{Time: start, JobID: 1, CallSite: site, Stages: []event.StageInfo{stage}})
	post(&event.StageSubmitted{Time: start, Stage: stage})
	tasks := make([]event.TaskInfo, 4)
	for i := range tasks {
		tasks[i] = event.TaskInfo{ID: int64(i), StageID: 3, Index: i, Partition: i, LaunchTime: start}
		post(&event.TaskStart{Task: tasks[i]})
	}
	end := func(i int, took time.Duration, rows int64) {
		post(&event.TaskEnd{Time: start.Add(took), Task: &tasks[i], Metrics: event.Metrics{
			RunTime: took + time.Second, CompileWaitTime: time.Second, InterpretedTime: took,
			InputRecords: rows, ShuffleWriteBytes: 1024, DiskBytesSpilled: 1,
		}})
	}
	for i := range 3 {
		end(i, time.Second, 30000)
	}
	monitor.redraw(start.Add(3 * time.Second))
	screen.Is("stage 3 Count        ███████████████▒▒▒▒▒ 3/4  30.0k rows/s  1.0 s left")

	end(3, 9*time.Second, 910000)
	post(&event.StageCompleted{Time: start.Add(9 * time.Second), StageID: 3})
	post(&event.JobEnd{Time: start.Add(9 * time.Second), JobID: 1})
	screen.Is("job 1 Count: 9.0 s, 1.0M rows, 4.0 KiB shuffled, 4 B spilled, interpreted\n" +
		"skew: stage 3, partition 3 took 9.0 s (910.0k rows); median 1.0 s (30.0k rows)")
}
