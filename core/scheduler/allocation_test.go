package scheduler

import (
	"testing"
	"time"

	"github.com/ferro/ferro/core/event"
)

const dynamic = "spark.dynamicAllocation.enabled=true"

func TestRequestsDoubleWhileTasksWaitAndFallAsTheyEnd(t *testing.T) {
	f := newFleet(t, dynamic, "spark.executor.cores=2", "spark.dynamicAllocation.maxExecutors=9")
	job := f.run(f.source(20))
	equal(t, f.asked, []int{0, 1})
	f.wait(time.Minute)
	equal(t, f.asked, []int{0, 1, 3, 7, 9})
	f.add(2, "a")
	for range 16 {
		f.succeed("")
	}
	equal(t, f.asked[len(f.asked)-1], 2)
	job.Cancel()
	f.finishAll()
	equal(t, f.asked[len(f.asked)-1], 0)
}

func TestIdleExecutorsGoBackDownToTheMinimumAndComeAgain(t *testing.T) {
	f := newFleet(t, dynamic, "spark.dynamicAllocation.minExecutors=1", "spark.dynamicAllocation.initialExecutors=3")
	f.add(1, "a", "b", "c")
	f.wait(59 * time.Second)
	f.expectDismissed("")
	f.wait(time.Hour)
	f.expectDismissed("a b")
	equal(t, f.DefaultParallelism(), 3)
	f.run(f.source(3))
	f.wait(2 * time.Second)
	equal(t, f.asked, []int{3, 1, 2, 3})
	equal(t, f.logged.String(), "")
}

func TestAnExecutorStaysWhileItsBlocksAreNeeded(t *testing.T) {
	f := newFleet(t, dynamic)
	f.shuffleOn("a")
	f.add(1, "b", "c")
	cached := f.cacheOn("b")
	f.wait(time.Hour)
	f.expectDismissed("c")
	equal(t, f.collections, 1)
	f.UnpersistRDD(cached.ID)
	f.wait(time.Second)
	f.expectDismissed("c b")
	f.ReleaseShuffle(1)
	f.wait(time.Second)
	f.expectDismissed("c b a")
}

func TestTimeoutsForBlocksSpareRunningJobsAndLocalCheckpoints(t *testing.T) {
	f := newFleet(t, dynamic, "spark.dynamicAllocation.cachedExecutorIdleTimeout=2m",
		"spark.dynamicAllocation.shuffleTracking.timeout=3m")
	reduced := f.shuffleOn("a", "b")
	f.add(1, "c", "d")
	f.cacheOn("c")
	f.LocallyCheckpointed(f.cacheOn("d").ID)
	reduced = f.mapped(reduced)
	reduced.StorageLevel = "MEMORY_ONLY"
	block := event.Block{RDD: reduced.ID, ExecutorID: "a"} // draws the task to a
	f.UpdateBlock(block)
	f.run(reduced)
	block.Dropped = true
	f.UpdateBlock(block)
	f.wait(119 * time.Second)
	f.expectDismissed("")
	f.wait(time.Hour)
	f.expectDismissed("c")
	f.finishAll()
	f.wait(time.Hour)
	f.expectDismissed("c b a")
}

func TestContradictoryBoundsAreRefused(t *testing.T) {
	_, err := readSettings(settingsOf(t, clusterURL, dynamic, "spark.dynamicAllocation.minExecutors=3",
		"spark.dynamicAllocation.maxExecutors=2"))
	mentions(t, err, "minExecutors is 3, but spark.dynamicAllocation.maxExecutors is only 2")
}

func TestYieldingGivesEmptyExecutorsThenMovesBlocksThenDropsThem(t *testing.T) {
	f := newFleet(t)
	reduced := f.shuffleOn("a", "b")
	f.add(1, "c")
	f.Contended(true)
	f.wait(9 * time.Second)
	f.expectDismissed("")
	f.wait(time.Second)
	f.expectDismissed("c")
	f.wait(time.Second)
	f.expectCopying("a>b")
	f.endTransfers(true)
	f.wait(48 * time.Second)
	f.expectDismissed("c a")
	f.wait(time.Second)
	f.expectDismissed("c a b")
	f.run(reduced)
	equal(t, f.asked, []int{2, 1, 0, unlimited})
	equal(t, f.DefaultParallelism(), 3)
	f.expectLogged("giving executors to a waiting application", 1)
}

func TestTheLastExecutorWaitsToSeeWhetherTheOthersWereEnough(t *testing.T) {
	f := newFleet(t)
	f.shuffleOn("a")
	f.add(1, "b")
	f.wait(time.Hour)
	f.Contended(true)
	f.wait(4 * time.Second)
	f.Contended(false)
	f.wait(time.Hour)
	f.expectDismissed("b")
}

func TestYieldingStopsWhenNobodyWaits(t *testing.T) {
	f := newFleet(t)
	f.shuffleOn("a", "b")
	f.add(1, "c")
	f.wait(time.Hour)
	f.Contended(true)
	f.wait(0)
	f.Contended(false)
	f.wait(time.Hour)
	f.expectDismissed("c")
	f.expectCopying("")
}

func TestAJobCallsOffAYield(t *testing.T) {
	f := newFleet(t)
	f.shuffleOn("a", "b")
	f.Contended(true)
	f.wait(11 * time.Second)
	f.expectCopying("a>b")
	f.run(f.source(2))
	f.endTransfers(true)
	f.wait(time.Hour)
	f.expect("2/0@b 2/1@a")
	f.expectDismissed("")
	f.expectEmptyTables()
}

func TestALocalCheckpointIsNeverYielded(t *testing.T) {
	f := newFleet(t)
	f.add(1, "a", "b")
	checkpoint := f.cacheOn("a", "b")
	f.LocallyCheckpointed(checkpoint.ID)
	f.Contended(true)
	f.wait(11 * time.Second)
	f.endTransfers(true)
	f.wait(time.Hour)
	f.expectDismissed("a")
	equal(t, len(f.CacheLocations(checkpoint.ID, 0)), 1)
}

func TestYieldingCanBeTurnedOff(t *testing.T) {
	f := newFleet(t, "ferro.scheduler.yieldAfter=0")
	f.add(1, "a").Contended(true)
	f.wait(time.Hour)
	f.expectDismissed("")
}
