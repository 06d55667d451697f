package scheduler

import (
	"testing"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

func TestTasksSpreadOverExecutorsAndTakeTheirCPUs(t *testing.T) {
	h := newHarness(t, "spark.task.cpus=2").add(5, "a", "b")
	h.run(h.source(9))
	h.expect("0/0@a 0/2@a 0/1@b 0/3@b")
	equal(t, h.DefaultParallelism(), 10)
	_, err := NewMachine(settingsOf(t, "spark.master=local", "spark.task.cpus=2"), h, h.bus, h.log)
	mentions(t, err, "spark.task.cpus is 2, but an executor has only 1 core")
}

func TestWhichEndsCountAsFailures(t *testing.T) {
	h := newHarness(t, "spark.task.maxFailures=3").add(1, "a")
	job := h.run(h.source(2))
	h.fail("0/0", errBoom)
	h.fail("0/0", &executor.KilledError{})
	h.lose("a", false)
	h.add(1, "a").expect("") // a late repeat of its registration
	h.add(1, "b").lose("b", true)
	h.add(1, "c").expect("0/0@c")
	equal(t, h.task("0/0").Attempt, 4)
	h.lose("c", true)
	h.expectError(job, "partition 0, after 3 attempts, last on executor c at c: executor c was lost: it crashed")
	h.expectLogged("partition 0 failed on attempt", 2)
	h.expectEmptyTables()
}

func TestFatalErrorIsNotRetried(t *testing.T) {
	h := newHarness(t).add(1, "a")
	job := h.run(h.source(1))
	h.fail("0/0", executor.Fatal(errBoom))
	h.expectError(job, "after 1 attempt")
}

func TestTasksWaitForTheirExecutorThenTheirHost(t *testing.T) {
	h := newHarness(t, "spark.locality.wait.node=1s").add(1, "b", "a2", "a1")
	cached := h.source(3)
	cached.StorageLevel = "MEMORY_ONLY"
	for partition := range 3 {
		h.UpdateBlock(event.Block{RDD: cached.ID, Partition: partition, ExecutorID: "a1"})
	}
	h.run(h.mapped(cached))
	h.wait(3*time.Second - 1)
	h.expect("0/0@a1")
	h.wait(time.Second)
	h.expect("0/0@a1 0/1@a2")
	h.wait(1)
	h.expect("0/0@a1 0/1@a2 0/2@b")
	tasks, _ := h.store.Tasks(0, 0, 0, -1)
	for i, task := range tasks {
		equal(t, task.Locality, event.Locality(i))
	}
	h.expectEmptyTables()
}

func TestTasksDoNotWaitForPlacesThatAreGone(t *testing.T) {
	h := newHarness(t).add(1, "a").add(3, "b")
	rdd := h.source(3)
	rdd.StorageLevel = "MEMORY_ONLY"
	for partition := range 2 {
		h.UpdateBlock(event.Block{RDD: rdd.ID, Partition: partition, ExecutorID: "a"})
	}
	reversed := h.source(3)
	reversed.Narrow = []Narrow{{Parent: rdd, Partitions: func(partition int) []int { return []int{2 - partition} }}}
	h.run(reversed)
	h.expect("0/1@a 0/0@b")
	h.lose("a", false)
	h.expect("0/0@b 0/1@b 0/2@b")
}

func TestReducersPreferTheHostWithTheirInput(t *testing.T) {
	h := newHarness(t).add(1, "a", "b")
	h.run(h.shuffled(h.source(2), 2))
	wrote := func(sizes ...int64) executor.Result {
		return executor.Result{MapStatus: &executor.MapStatus{Reducers: []int32{0, 1}, Sizes: sizes}}
	}
	h.end(h.task("0/0@a"), wrote(1, 99), nil)
	h.end(h.task("0/1@b"), wrote(99, 1), nil)
	h.expect("1/1@a 1/0@b")
}

func TestSlowTaskGetsACopyOnAnotherHostAndTheFirstResultCounts(t *testing.T) {
	h := newHarness(t, "spark.speculation=true").add(1, "a1", "a2")
	job := h.run(h.source(2))
	h.wait(time.Second)
	h.succeed("0/0@a1")
	h.wait(2 * time.Second)
	h.add(1, "b").expect("0/1@a2")
	h.wait(time.Minute)
	h.expect("0/1@a2 0/1@b")
	h.succeed("0/1@b")
	h.expect("0/1@a2!")
	h.expectResults(job, "0/0@a1", "0/1@b")
	h.expectEmptyTables()
}

func TestLoneTaskIsCopiedOnlyWithADurationThreshold(t *testing.T) {
	for threshold, want := range map[string]string{"0": "0/0@a", "10s": "0/0@a 0/0@b"} {
		h := newHarness(t, "spark.speculation=true", "spark.speculation.task.duration.threshold="+threshold).add(1, "a", "b")
		h.run(h.source(1))
		h.wait(time.Minute)
		h.expect(want)
	}
}

func TestFailingExecutorIsExcludedFromTheStageThenTheApplication(t *testing.T) {
	h := newHarness(t, "spark.excludeOnFailure.enabled=true").add(1, "a", "b")
	h.run(h.source(4))
	h.fail("0/0@a", errBoom)
	h.fail("0/2@a", errBoom)
	h.expect("0/1@b")
	h.finishAll()
	h.expectLogged("executor a at a gets no tasks for 1h0m0s, since 2 tasks failed there", 1)
	equal(t, h.store.Executors()[0].Excluded, true)
	h.run(h.source(2))
	h.expect("1/0@b")
	h.wait(time.Hour)
	h.expect("1/0@b 1/1@a")
	h.expectEmptyTables()
}

func TestTaskExcludedEverywhereFailsItsJob(t *testing.T) {
	h := newHarness(t, "spark.excludeOnFailure.enabled=true").add(1, "a1", "a2", "a3")
	job := h.run(h.source(1))
	h.fail("0/0@a1", errBoom)
	h.fail("0/0@a2", errBoom)
	h.expectError(job, "boom (spark.excludeOnFailure.enabled leaves no executor for partition 0)")
	h.expectEmptyTables()
}

func TestJobWithNoExecutorWarnsThenGivesUp(t *testing.T) {
	h := newHarness(t, "ferro.scheduler.resourceTimeout=40s")
	h.ExplainWait("the master has no workers")
	first := h.run(h.source(1))
	h.wait(30 * time.Second)
	h.expectLogged("for an executor: the master has no workers", 2)
	second := h.run(h.source(1))
	h.wait(10 * time.Second)
	h.expectError(first, "no executor came in 40s (ferro.scheduler.resourceTimeout): the master has no workers")
	h.add(1, "a").finishAll()
	h.expectResults(second, "1/0@a")
	h.expectEmptyTables()
}
