package scheduler

import (
	"errors"
	"testing"

	"github.com/ferro/ferro/core/event"
)

func TestFetchFailureRerunsOnlyWhatIsMissing(t *testing.T) {
	h := newHarness(t).add(1, "a", "b")
	job := h.run(h.shuffled(h.source(2), 3))
	h.succeed("0/0@a", "0/1@b", "1/0")
	h.failFetch("1/1")
	h.failFetch("1/2") // the same loss: no further attempt
	h.expect("")
	h.wait(resubmitDelay)
	h.expect("0/0@b")
	h.succeed("0/0")
	h.expect("1/1@a 1/2@b")
	h.finishAll()
	h.expectResults(job, "1/0@a", "1/1@a", "1/2@b")
	equal(t, updatesOf(job), []any{"0/0@a", "0/1@b", "1/0@a", "1/1@a", "1/2@b"})
	equal(t, len(h.store.StageAttempts(1)), 2)
	h.expectEmptyTables()
}

func TestLateSuccessOfAnOldAttemptCounts(t *testing.T) {
	h := newHarness(t).add(3, "a")
	job := h.run(h.shuffled(h.source(1), 2))
	h.succeed("0/0")
	h.failFetch("1/0")
	h.wait(resubmitDelay)
	h.succeed("0/0")
	h.expect("1/1@a 1/0@a 1/1@a")
	h.succeed("1/1")
	h.expect("1/0@a 1/1@a!")
	h.succeed("1/0")
	h.expectResults(job, "1/0@a", "1/1@a")
	h.expectEmptyTables()
}

func TestStageAttemptsAreBounded(t *testing.T) {
	for setting, want := range map[string]string{
		"spark.stage.maxConsecutiveAttempts=2": "failed in stage 1: its shuffle input was lost in 2 attempts in a row: " +
			"cannot read part 0 of shuffle 1 from executor a: boom",
		"spark.stage.maxAttempts=2": "failed in stage 0: it was tried 2 times, " +
			"the most that spark.stage.maxAttempts allows",
	} {
		h := newHarness(t, setting).add(1, "a")
		job := h.run(h.shuffled(h.source(1), 1))
		for range 2 {
			h.succeed("0/0")
			h.failFetch("1/0")
			h.wait(resubmitDelay)
		}
		h.expectError(job, want)
		h.expectEmptyTables()
	}
}

func TestLostExecutorHasItsMapTasksRunAgain(t *testing.T) {
	h := newHarness(t).add(1, "a", "b")
	h.run(h.shuffled(h.source(3), 1))
	h.succeed("0/0@a")
	late := h.task("0/2@a")
	h.lose("a", false)
	h.tasks = append(h.tasks, late)
	h.succeed("0/2@a", "0/1@b")
	h.succeed("0/0@b", "0/2@b")
	for _, output := range h.task("1/0").Stage.Inputs[1] {
		equal(t, output.ExecutorID, "b")
	}
	h.expectEmptyTables()
}

func TestMapOutputFromBeforeAFetchFailureIsNotTrusted(t *testing.T) {
	h := newHarness(t).add(2, "a")
	h.run(h.shuffled(h.source(1), 1))
	h.run(h.shuffled(h.source(1), 1))
	h.succeed("0/0")
	h.failFetch("1/0")
	h.succeed("2/0")
	h.expect("2/0@a")
}

// changeInput has map partition 0 of shuffle 1 lost under a task, and computed again with the given checksum.
func (h *harness) changeInput(reader string, checksum uint64) {
	h.t.Helper()
	h.failFetch(reader)
	h.wait(resubmitDelay)
	h.succeedWith("0/0", checksum)
}

func TestChangedOutputRestartsTheFinalStage(t *testing.T) {
	for _, checksum := range []uint64{0, 2} {
		h := newHarness(t).add(3, "a")
		job := h.run(h.shuffled(h.source(1), 3))
		h.succeedWith("0/0", checksum/2)
		h.succeed("1/0")
		h.changeInput("1/1", checksum)
		h.expect("1/2@a! 1/0@a 1/1@a")
		h.succeed("1/2", "1/0", "1/1")
		equal(t, closed(job.Done()), false)
		h.succeed("1/2")
		equal(t, updatesOf(job), []any{"0/0@a", "1/0@a", "1/1@a", "1/2@a"})
		h.expectEmptyTables()
	}
}

func TestChangedOutputFailsAJobThatHasActed(t *testing.T) {
	h := newHarness(t).add(2, "a")
	job := h.submit(&Job{Final: h.shuffled(h.source(1), 2), HasEffects: true})
	h.succeed("0/0")
	h.succeed("1/0")
	h.changeInput("1/1", 2)
	if _, err := h.outcome(job); !errors.Is(err, ErrInputChanged) {
		t.Errorf("a job that has finished a partition ended with %v", err)
	}
	h.expectEmptyTables()
}

func TestChangedOutputDiscardsLaterShufflesAndCachesOfOtherJobs(t *testing.T) {
	h := newHarness(t).add(1, "a")
	cached := h.shuffled(h.source(1), 1)
	cached.StorageLevel = "MEMORY_ONLY"
	later := h.shuffled(cached, 1)
	h.run(later)
	h.add(1, "b").succeed("0/0@a")
	h.UpdateBlock(event.Block{RDD: cached.ID, ExecutorID: "b"})
	h.succeed("1/0@b", "2/0")

	h.lose("a", false)
	sibling := h.source(1)
	sibling.Shuffles = cached.Shuffles
	h.run(sibling)
	h.succeedWith("3/0", 2)
	h.finishAll()

	h.run(later)
	h.expect("6/0@b")
	equal(t, h.task("6/0").Stage.CacheGenerations, map[int]int{cached.ID: 1})
	h.UpdateBlock(event.Block{RDD: cached.ID, ExecutorID: "b"}) // of the old generation
	equal(t, h.CacheLocations(cached.ID, 0), nil)
	h.expectEmptyTables()
}
