package status

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

// feed posts events to a store that has one executor, "0".
type feed struct {
	*Store
	nextTask int64
}

func newFeed(t *testing.T, settings map[string]string) *feed {
	c, err := conf.FromMap(settings)
	if err != nil {
		t.Fatal(err)
	}
	f := &feed{Store: New(c)}
	f.OnEvent(&event.ExecutorAdded{Executor: event.ExecutorInfo{ID: "0"}})
	return f
}

func (f *feed) start(stage, index int) *event.TaskInfo {
	start := &event.TaskStart{
		Task: event.TaskInfo{ID: f.nextTask, StageID: stage, Index: index, Partition: index, ExecutorID: "0"},
	}
	f.nextTask++
	f.OnEvent(start)
	return &start.Task
}

func (f *feed) end(task *event.TaskInfo, reason event.EndReason) {
	f.OnEvent(&event.TaskEnd{Task: task, Reason: reason, Metrics: event.Metrics{RunTime: time.Second, InputRecords: 10}})
}

// runJob posts a whole job of one stage, which has the job's id.
func (f *feed) runJob(id, tasks int) {
	stage := event.StageInfo{ID: id, NumTasks: tasks}
	f.OnEvent(&event.JobStart{JobID: id, Stages: []event.StageInfo{stage}})
	f.OnEvent(&event.StageSubmitted{Stage: stage})
	for i := range tasks {
		f.end(f.start(id, i), event.Success)
	}
	f.OnEvent(&event.StageCompleted{StageID: id})
	f.OnEvent(&event.JobEnd{JobID: id})
}

func TestJobWithASkippedStageAndARetriedTask(t *testing.T) {
	f := newFeed(t, nil)
	stages := []event.StageInfo{{ID: 0, NumTasks: 5}, {ID: 1, NumTasks: 2}}
	f.OnEvent(&event.JobStart{Stages: stages})
	f.OnEvent(&event.StageSubmitted{Stage: stages[1], Pool: "etl"})
	first, second := f.start(1, 0), f.start(1, 1)
	f.end(second, event.Success)
	f.end(first, event.ExceptionFailure)
	retry := f.start(1, 0)
	equal(t, f.Progress(), []Progress{{StageID: 1, Done: 1, Running: 1, Total: 2}})
	page, total := f.Tasks(1, 0, 1, 5)
	equal(t, []any{total, len(page), page[0].State, page[1].State}, []any{3, 2, Success, Running})

	f.end(retry, event.Success)
	f.end(retry, event.Success) // a repeat changes nothing
	f.OnEvent(&event.StageCompleted{StageID: 1})
	f.OnEvent(&event.JobEnd{})
	counts := TaskCounts{Completed: 2, Failed: 1}
	equal(t, f.Jobs(), []Job{{
		State: Succeeded, StageIDs: []int{0, 1}, NumTasks: 7, SkippedTasks: 5, Tasks: counts,
		Stages: StageCounts{Completed: 1, Skipped: 1}, DoneTasks: 2, SkippedStageIDs: []int{0},
		Metrics: event.Metrics{RunTime: 3 * time.Second, InputRecords: 20},
	}})
	got := f.Stages()
	equal(t, []any{got[0].State, got[1].State, got[1].Metrics.InputRecords}, []any{Skipped, Complete, int64(20)})
	equal(t, f.Executors()[0].Tasks, counts)
	equal(t, f.Pools(), []Pool{
		{PoolInfo: event.PoolInfo{Name: "etl", Mode: "FIFO", Weight: 1}, Tasks: counts, TaskTime: 3 * time.Second},
	})
	equal(t, len(f.Progress()), 0)
}

func TestJobThatJoinsARunningStageSharesItsCounts(t *testing.T) {
	f := newFeed(t, nil)
	shared := []event.StageInfo{{NumTasks: 2}}
	f.OnEvent(&event.JobStart{JobID: 0, Stages: shared})
	f.OnEvent(&event.StageSubmitted{Stage: shared[0]})
	f.end(f.start(0, 0), event.Success)
	running := f.start(0, 1)
	f.OnEvent(&event.JobStart{JobID: 1, Stages: shared})
	f.OnEvent(&event.JobEnd{JobID: 0, Error: "cancelled", Cancelled: true})
	f.end(running, event.Success)
	jobs := f.Jobs()
	equal(t, []State{jobs[0].State, jobs[1].State}, []State{Failed, Running})
	equal(t, []TaskCounts{jobs[0].Tasks, jobs[1].Tasks}, []TaskCounts{{Completed: 1}, {Completed: 2}})
}

func TestStoreStaysWithinItsLimits(t *testing.T) {
	f := newFeed(t, map[string]string{
		"spark.ui.retainedJobs": "10", "spark.ui.retainedStages": "20", "spark.ui.retainedTasks": "50",
		"spark.ui.retainedDeadExecutors": "0",
	})
	f.OnEvent(&event.JobStart{JobID: -1, Stages: []event.StageInfo{{ID: -1}}}) // it never ends
	for id := range 10_000 {
		f.runJob(id, 2)
	}
	equal(t, []int{len(f.Jobs()), len(f.Stages()), f.Jobs()[1].ID, f.retention.tasks, len(f.retention.withTasks)},
		[]int{11, 21, 9990, 40, 20})

	f.runJob(10_000, 1000)
	page, total := f.Tasks(10_000, 0, 0, 1)
	equal(t, []int{total, page[0].Index, f.StageAttempts(10_000)[0].Done, len(f.retention.withTasks)},
		[]int{50, 950, 1000, 1})

	f.OnEvent(&event.ExecutorRemoved{ExecutorID: "0"})
	equal(t, len(f.Executors()), 0)
}

func TestCachedBlocksFollowUpdatesLossesAndUnpersist(t *testing.T) {
	f := newFeed(t, nil)
	info := event.RDDInfo{ID: 4, Name: "words", NumPartitions: 3, StorageLevel: "MEMORY_AND_DISK"}
	f.OnEvent(&event.StageSubmitted{Stage: event.StageInfo{RDDs: []event.RDDInfo{info}}})
	f.OnEvent(&event.ExecutorAdded{Executor: event.ExecutorInfo{ID: "1"}})
	for _, block := range []event.Block{
		{RDD: 4, Partition: 0, ExecutorID: "0", MemoryBytes: 100},
		{RDD: 4, Partition: 0, ExecutorID: "0", DiskBytes: 60},
		{RDD: 4, Partition: 0, ExecutorID: "1", MemoryBytes: 100},
		{RDD: 4, Partition: 1, ExecutorID: "1", MemoryBytes: 7},
		{RDD: 4, Partition: 2, ExecutorID: "1", MemoryBytes: 9},
		{RDD: 4, Partition: 2, ExecutorID: "1", Dropped: true},
	} {
		f.OnEvent(&event.BlockUpdated{Block: block})
	}
	equal(t, f.CachedRDDs(), []CachedRDD{{RDDInfo: info, CachedPartitions: 2, MemoryUsed: 107, DiskUsed: 60}})
	equal(t, f.Executors()[1].MemoryUsed, 107)
	f.OnEvent(&event.ExecutorRemoved{ExecutorID: "1"})
	equal(t, f.Blocks(4), []event.Block{{RDD: 4, ExecutorID: "0", DiskBytes: 60}})
	f.OnEvent(&event.UnpersistRDD{RDD: 4})
	equal(t, []int{len(f.CachedRDDs()), f.Executors()[0].Blocks}, []int{0, 0})
}
