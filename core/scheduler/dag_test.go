package scheduler

import (
	"testing"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/status"
)

func TestStagesAreCutAtShufflesAndResultsComeInPartitionOrder(t *testing.T) {
	h := newHarness(t).add(8, "a")
	join := h.shuffled(h.mapped(h.source(2)), 2)
	join.Narrow = []Narrow{{Parent: h.shuffled(h.source(1), 2)}}
	job := h.run(h.mapped(join))
	h.expect("0/0@a 1/0@a 1/1@a")
	h.succeed("1/1", "1/0")
	h.expect("0/0@a")
	h.succeed("0/0", "2/1", "2/0")
	h.expectResults(job, "2/0@a", "2/1@a")
	equal(t, updatesOf(job), []any{"0/0@a", "1/0@a", "1/1@a", "2/0@a", "2/1@a"})
	equal(t, h.store.StageAttempts(2)[0].ParentIDs, []int{0, 1})
	h.expectEmptyTables()
}

func TestStageIsSkippedUntilItsShuffleIsReleased(t *testing.T) {
	h := newHarness(t).add(2, "a")
	rdd := h.shuffled(h.source(2), 1)
	h.run(rdd)
	h.finishAll()
	h.run(rdd)
	h.expect("3/0@a")
	h.ReleaseShuffle(1) // takes effect when the job ends
	h.fail("3/0", errBoom)
	equal(t, len(h.task("3/0").Stage.Inputs[1]), 2)
	h.finishAll()
	equal(t, h.store.StageAttempts(2)[0].State, status.Skipped)
	h.run(rdd)
	h.expect("4/0@a 4/1@a")
	h.expectEmptyTables()
}

func TestStagesBehindAWhollyCachedRDDDoNotRun(t *testing.T) {
	h := newHarness(t).add(2, "a")
	cached := h.shuffled(h.source(1), 1)
	cached.StorageLevel = "MEMORY_ONLY"
	h.UpdateBlock(event.Block{RDD: cached.ID, ExecutorID: "a"})
	equal(t, h.CacheLocations(cached.ID, 0)[0].ID, "a")
	job := h.run(h.mapped(cached))
	h.expect("1/0@a")

	// The task finds the block gone, though the driver has not heard so.
	h.fail("1/0", &executor.FetchError{ShuffleID: 1})
	h.wait(resubmitDelay)
	h.succeed("0/0", "1/0")
	h.expectResults(job, "1/0@a")
	h.expectEmptyTables()
}

func TestJobsOfNoPartitionsOrBadOnes(t *testing.T) {
	h := newHarness(t).add(1, "a")
	h.expectResults(h.submit(&Job{Final: h.source(3), Partitions: []int{}}), []any{}...)
	h.expectError(h.submit(&Job{Final: h.source(3), Partitions: []int{3}}), "no partition 3 in an RDD of 3 partitions")
	h.expectError(h.submit(&Job{Final: h.source(3), Partitions: []int{1, 1}}), "partition 1 twice")
	h.run(h.shuffled(h.source(0), 1))
	if _, complete := h.task("1/0").Stage.Inputs[4]; !complete {
		t.Error("a shuffle of no partitions is not complete")
	}
	h.expectEmptyTables()
}

func TestLineageTenThousandDeep(t *testing.T) {
	h := newHarness(t).add(1, "a")
	rdd := h.source(1)
	for range 10_000 {
		rdd = h.shuffled(rdd, 1)
	}
	for range 10_000 {
		rdd = h.mapped(rdd)
	}
	cancelled, job := h.run(rdd), h.run(rdd)
	cancelled.Cancel()
	h.finishAll()
	h.expectResults(job, "10001/0@a")
	h.expectEmptyTables()
}

func TestCancellingAJobSparesTheStageThatAnotherNeeds(t *testing.T) {
	h := newHarness(t).add(2, "a")
	rdd := h.shuffled(h.source(2), 1)
	first, second := h.run(rdd), h.run(rdd)
	first.Cancel()
	h.expectError(first, "job 0 was cancelled")
	h.expect("0/0@a 0/1@a")
	h.succeed("0/0", "0/1")
	second.Cancel()
	h.expect("2/0@a!")
	equal(t, closed(second.Settled()), false)
	h.finishAll()
	equal(t, closed(second.Settled()), true)
	h.expectEmptyTables()
}

func TestCancellingAGroupAndThenAll(t *testing.T) {
	h := newHarness(t).add(4, "a")
	etl, other, none := h.run(h.source(1), GroupProperty, "etl"), h.run(h.source(1), GroupProperty, "x"),
		h.run(h.source(1))
	h.CancelJobGroup("")
	h.CancelJobGroup("etl")
	h.expectError(etl, `job 0 was cancelled with its group "etl"`)
	h.expect("0/0@a! 1/0@a 2/0@a")
	h.CancelAllJobs()
	h.expectError(other, "with all other jobs")
	h.expectError(none, "with all other jobs")
	h.expectEmptyTables()
}

func TestFailedStageFailsOnlyTheJobsThatWaitForIt(t *testing.T) {
	h := newHarness(t, "spark.task.maxFailures=1").add(4, "a")
	cached := h.shuffled(h.source(1), 1)
	cached.StorageLevel = "MEMORY_ONLY"
	first, second := h.run(cached), h.run(h.shuffled(cached, 1))
	h.UpdateBlock(event.Block{RDD: cached.ID, ExecutorID: "a"})
	bystander := h.run(cached)
	h.fail("0/0", errBoom)
	h.expectError(first, "job 0 failed in stage 0, partition 0, after 1 attempt, last on executor a at a: boom")
	h.expectError(second, "job 1 failed in stage 0")
	h.succeed("4/0")
	h.expectResults(bystander, "4/0@a")
	h.expectEmptyTables()
}

func TestResultsAreBoundedByMaxResultSize(t *testing.T) {
	h := newHarness(t, "spark.driver.maxResultSize=1m").add(4, "a")
	job := h.run(h.source(4))
	for range 3 {
		h.end(h.task(""), executor.Result{Size: 400 << 10}, nil)
	}
	h.expectError(job, "the results of 3 tasks add up to 1200.0 KiB, more than spark.driver.maxResultSize (1024.0 KiB)")
	h.expect("0/3@a!")
	h.expectEmptyTables()
}

func TestTheDriverBoundsWhatItKeepsOfAShufflesBlocks(t *testing.T) {
	const reducers = maxListed / 1024
	for maps, want := range map[int][2]int{999: {reducers, reducers}, 1024: {reducers, 0}, 1025: {0, 0}} {
		status := &executor.MapStatus{IsListed: true, Reducers: make([]int32, reducers), Sizes: make([]int64, reducers)}
		h := newHarness(t).add(1, "a")
		h.run(h.shuffled(h.source(maps), 2))
		for range maps {
			h.end(h.task("0/"), executor.Result{MapStatus: status}, nil)
		}
		kept := h.task("1/").Stage.Inputs[1][0]
		equal(t, [2]int{len(kept.Reducers), len(kept.Sizes)}, want)
		equal(t, kept.IsListed, want[0] > 0)
	}
}
