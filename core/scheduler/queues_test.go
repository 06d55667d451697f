package scheduler

import (
	"cmp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

const oneWay = 500 * time.Microsecond

// timedCluster is executors with queues, behind a network that keeps order and takes oneWay for each message.
type timedCluster struct {
	*harness
	agenda    agenda
	executors map[string]*timedExecutor
	runTime   func(*executor.Task) time.Duration
	runs      []timedRun // in the order of their starts
	ends      []*event.TaskEnd
}

type timedExecutor struct {
	free  int
	queue []*executor.Task
}

type timedRun struct {
	*executor.Task
	start time.Duration // since the epoch
}

func newTimedCluster(t *testing.T, executors, cores int, pairs ...string) *timedCluster {
	c := &timedCluster{harness: newHarness(t, pairs...), agenda: agenda{now: epoch}}
	c.executors = map[string]*timedExecutor{}
	c.runTime = func(*executor.Task) time.Duration { return 100 * time.Microsecond }
	c.connect(c)
	c.bus.Attach(listenerFunc(func(e event.Event) {
		if end, ok := e.(*event.TaskEnd); ok {
			c.ends = append(c.ends, end)
		}
	}))
	for i := range executors {
		id := strconv.Itoa(i)
		c.executors[id] = &timedExecutor{free: cores}
		c.add(cores, id)
	}
	return c
}

func (c *timedCluster) LaunchTasks(executorID string, tasks []*executor.Task) {
	e, sent := c.executors[executorID], slices.Clone(tasks)
	c.agenda.after(oneWay, func() {
		e.queue = append(e.queue, sent...)
		c.startQueued(e)
	})
}

func (c *timedCluster) startQueued(e *timedExecutor) {
	for e.free > 0 && len(e.queue) > 0 {
		task := e.queue[0]
		e.queue, e.free = e.queue[1:], e.free-1
		c.runs = append(c.runs, timedRun{task, c.agenda.now.Sub(epoch)})
		outcome := &executor.Outcome{TaskID: task.ID, Metrics: event.Metrics{RunTime: c.runTime(task)}}
		c.agenda.after(outcome.Metrics.RunTime, func() {
			e.free++
			c.agenda.after(oneWay, func() { c.TaskEnded(outcome) })
			c.startQueued(e)
		})
	}
}

func (c *timedCluster) RecallTasks(executorID string) {
	e := c.executors[executorID]
	c.agenda.after(oneWay, func() {
		var ids []int64
		for _, task := range e.queue {
			ids = append(ids, task.ID)
		}
		e.queue = nil
		c.agenda.after(oneWay, func() { c.TasksReturned(ids) })
	})
}

func (c *timedCluster) finish() {
	c.t.Helper()
	if !c.agenda.drive(c.Machine, 1_000_000) {
		c.t.Fatal("the jobs do not end")
	}
	c.expectEmptyTables()
}

// runsOf returns the tasks of a stage that started, in order.
func (c *timedCluster) runsOf(stageID int) []timedRun {
	return slices.DeleteFunc(slices.Clone(c.runs), func(run timedRun) bool { return run.Stage.ID != stageID })
}

func TestShortTasksDoNotWaitForTheNetwork(t *testing.T) {
	c := newTimedCluster(t, 2, 1)
	c.run(c.source(2000))
	c.finish()
	equal(t, len(c.runs), 2000)
	if last := c.runs[1999].start; last > 105*time.Millisecond {
		t.Errorf("100ms of work for each core took %v", last)
	}
}

func TestQueuedTasksAreShownOnlyWhileTheyRun(t *testing.T) {
	c := newTimedCluster(t, 2, 2)
	c.run(c.source(500))
	c.agenda.after(5*time.Millisecond, func() {
		job, _ := c.store.Job(0)
		if job.Tasks.Active != 4 || len(c.sent()) <= 4 {
			t.Errorf("%d tasks are shown as running, of %d that were sent", job.Tasks.Active, len(c.sent()))
		}
	})
	c.finish()
	equal(t, len(c.ends), 500)
	for _, end := range c.ends {
		if d := end.Duration(); d < end.Metrics.RunTime || d > end.Metrics.RunTime+2*oneWay || end.Task.Attempt != 0 {
			t.Fatalf("attempt %d of a task that ran for %v is shown as taking %v", end.Task.Attempt, end.Metrics.RunTime, d)
		}
	}
}

// sent returns the tasks that the driver knows to be running or queued.
func (c *timedCluster) sent() map[int64]*runningTask { return c.Machine.tasks.running }

func TestTimesOfTasksThatAreReportedTogether(t *testing.T) {
	c := newTimedCluster(t, 1, 1)
	c.run(c.source(2))
	c.SetTime(epoch.Add(10 * time.Millisecond))
	c.TaskEnded(&executor.Outcome{TaskID: 0, Age: 6 * time.Millisecond, Metrics: event.Metrics{RunTime: time.Millisecond}})
	c.TaskEnded(&executor.Outcome{TaskID: 1, Metrics: event.Metrics{RunTime: 7 * time.Millisecond}})
	equal(t, c.ends[0].Duration(), 4*time.Millisecond)
	equal(t, c.ends[1].Duration(), 7*time.Millisecond)
}

func TestLongTaskStrandsNothing(t *testing.T) {
	for name, test := range map[string]struct {
		partitions, long int
		otherJob         bool
		within           time.Duration
	}{
		"first of few":          {partitions: 4, long: 0, within: 10 * time.Millisecond},
		"among many":            {partitions: 300, long: 100, within: 40 * time.Millisecond},
		"with another job":      {partitions: 300, long: 100, otherJob: true, within: 40 * time.Millisecond},
		"while many more await": {partitions: 20_000, long: 100, within: 2100 * time.Millisecond},
	} {
		c := newTimedCluster(t, 2, 1)
		c.runTime = func(task *executor.Task) time.Duration {
			if task.Stage.ID == 0 && task.Partition == test.long {
				return time.Hour
			}
			return 100 * time.Microsecond
		}
		c.run(c.source(test.partitions))
		if test.otherJob {
			c.run(c.source(5000))
		}
		c.finish()
		runs := c.runsOf(0)
		equal(t, len(runs), test.partitions)
		for _, run := range runs {
			if run.start > test.within || run.Partition < 1000 && run.start > 3*overdueAfter {
				t.Fatalf("%s: partition %d started after %v", name, run.Partition, run.start)
			}
		}
	}
}

func TestLongTasksAreNotQueued(t *testing.T) {
	c := newTimedCluster(t, 3, 1)
	c.runTime = func(task *executor.Task) time.Duration { return time.Duration(1+task.Partition%7) * time.Second }
	c.run(c.source(30))
	c.finish()
	byStart := func(a, b timedRun) int { return cmp.Compare(a.start, b.start) }
	if late := slices.MaxFunc(c.runs[:6], byStart); late.start > 3100*time.Millisecond {
		t.Errorf("partition %d started after %v", late.Partition, late.start)
	}
	for i, run := range c.runs[6:] {
		equal(t, run.Partition, 6+i)
	}
}

func TestPoolsShareByWeightWhenOneHasFilledTheQueues(t *testing.T) {
	c := newTimedCluster(t, 2, 4, fairMode,
		allocationFile(t, `<pool name="light"/><pool name="weighty"><weight>3</weight></pool>`))
	c.run(c.source(10_000), PoolProperty, "light")
	const arrival = 20 * time.Millisecond
	c.agenda.after(arrival, func() { c.run(c.source(1500), PoolProperty, "weighty") })
	c.finish()
	weighty := c.runsOf(1)
	if wait := weighty[0].start - arrival; wait > 4*oneWay {
		t.Errorf("the second job waited %v", wait)
	}
	light := slices.DeleteFunc(c.runsOf(0), func(run timedRun) bool {
		return run.start < weighty[0].start || run.start > weighty[len(weighty)-1].start
	})
	if ratio := float64(len(weighty)) / float64(len(light)); ratio < 2.85 || ratio > 3.15 {
		t.Errorf("the pools ran %.2f tasks to 1", ratio)
	}
}

func TestCancelledJobStartsNoQueuedTask(t *testing.T) {
	c := newTimedCluster(t, 2, 1)
	job := c.run(c.source(10_000))
	const cancelled = 20 * time.Millisecond
	c.agenda.after(cancelled, job.Cancel)
	c.finish()
	if last := c.runs[len(c.runs)-1].start; last > cancelled+oneWay {
		t.Errorf("a task started %v after the job was cancelled", last-cancelled)
	}
	equal(t, len(c.ends), len(c.runs))
	equal(t, closed(job.Settled()), true)
}

func TestCrashBlamesNoQueuedTaskAndEndsQueueing(t *testing.T) {
	c := newTimedCluster(t, 1, 1)
	c.run(c.source(3))
	equal(t, len(c.sent()), 2)
	c.lose("0", true)
	equal(t, len(c.ends), 1)
	c.executors["1"] = &timedExecutor{free: 1}
	c.add(1, "1")
	equal(t, len(c.sent()), 1)
	c.finish()
	for _, end := range c.ends[1:] {
		if retried := end.Task.Attempt > 0; retried != (end.Task.Partition == 0) {
			t.Errorf("partition %d ran as attempt %d", end.Task.Partition, end.Task.Attempt)
		}
	}
}
