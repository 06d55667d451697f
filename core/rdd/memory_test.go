package rdd_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/rdd"
)

// tight starts a context with little memory, and returns a function that lists its files.
func tight(t *testing.T) (*rdd.Context, func() []string) {
	dir := t.TempDir()
	return start(t, "spark.driver.memory", "1m", "spark.local.dir", dir),
		func() []string { return must(filepath.Glob(dir + "/*/*")) }
}

func TestSpillingDoesNotChangeHowOftenTheZeroIsUsed(t *testing.T) {
	sc, _ := tight(t)
	rows := mapped(numbers(sc, 0, 150_000, 1), func(x int) Pair[int, int] { return kv(x%50_000, 1) })
	totals := values(aggregateByKey(rows, 100, plus, plus))
	equal(t, []int{totals.count(), totals.filter(func(n int) bool { return n == 103 }).count()}, []int{50_000, 50_000})
}

func TestKeysThatHardlyRepeatStillAddUp(t *testing.T) {
	sc := start(t)
	rows := mapped(numbers(sc, 0, 1_500_000, 1), func(x int) Pair[int, int] { return kv(x%100_000, 1) })
	equal(t, values(reduceByKey(rows, plus)).filter(func(n int) bool { return n == 15 }).count(), 100_000)
}

func TestRandomKeysAreCombinedThoughTheFirstHardlyRepeat(t *testing.T) {
	sc := start(t)
	rows := mapped(numbers(sc, 0, 500_000, 1), func(x int) Pair[int, int] {
		return kv(int(batch.Mix(uint64(x), 1)%80_000)<<20, 1)
	})
	keys, shuffled := reduceByKey(rows, plus).count(), 0
	for _, stage := range sc.Status().Stages() {
		shuffled += int(stage.Metrics.ShuffleWriteRecords)
	}
	equal(t, shuffled, keys)
}

func TestASortThatSpillsIsStable(t *testing.T) {
	sc, files := tight(t)
	rows := keyBy(numbers(sc, 0, 200_000, 3), func(x int) int { return x * 7 % 1000 })
	want := rows.collect()
	slices.SortStableFunc(want, func(a, b Pair[int, int]) int { return b.Key - a.Key })
	for _, n := range []int{1, 3} { // one partition is merged from runs, and several are cut into parts
		sorted := typed[Pair[int, int]](rows.SortByKeyDesc(here, n))
		equal(t, sorted.collect(), want)
		if len(files()) == 0 {
			t.Error("nothing reached the disk")
		}
		runtime.KeepAlive(sorted)
	}
}

func TestAJoinStreamsAHotKeyButAGroupCannot(t *testing.T) {
	sc, _ := tight(t)
	hot := keyBy(numbers(sc, 0, 200_000), func(x int) string { return []string{"cold", "hot"}[min(x, 1)] })
	few := parallelize(sc, []Pair[string, int]{{"hot", 1}, {"hot", 2}, {"alone", 3}})
	equal(t, []int{join(hot, few).count(), join(few, hot).count()}, []int{399_998, 399_998})
	full := must(few.FullOuterJoin(here, hot.RDD, batch.For[Pair[string, Pair[Option[int], Option[int]]]]()))
	equal(t, must(full.Count(bg, here)), 400_000)
	fails(t, errorOf(groupByKey(hot).Count(bg, here)), `the group of the key "hot" does not fit in memory`)
}

func TestAJoinHoldsItsLeftSideIfOnlyThatFits(t *testing.T) {
	type row = Pair[int, Pair[Option[int], Option[string]]]
	sc, _ := tight(t)
	few := parallelize(sc, []Pair[int, int]{{0, 10}, {0, 11}, {1, 12}, {-1, 13}})
	// Nearly all rows have the key 0, and two have each of 1 and 2.
	many := mapped(numbers(sc, 0, 100_000, 2), func(x int) Pair[int, string] { return kv(max(2-x/2, 0), "r") })
	counts := map[row]int{}
	for _, r := range typed[row](few.FullOuterJoin(here, many.RDD, batch.For[row]())).collect() {
		counts[r]++
	}
	some := func(n int) Option[int] { return Option[int]{n, true} }
	right := Option[string]{"r", true}
	equal(t, counts, map[row]int{
		kv(0, kv(some(10), right)): 99_996, kv(0, kv(some(11), right)): 99_996, kv(1, kv(some(12), right)): 2,
		kv(-1, kv(some(13), Option[string]{})): 1, kv(2, kv(Option[int]{}, right)): 2,
	})
	equal(t, []int{
		must(must(few.LeftOuterJoin(here, many.RDD, batch.For[Pair[int, Pair[int, Option[string]]]]())).Count(bg, here)),
		must(must(few.RightOuterJoin(here, many.RDD, batch.For[Pair[int, Pair[Option[int], string]]]())).Count(bg, here)),
	}, []int{199_995, 199_996})
	equal(t, spilled(sc), 0)
}

func TestASmallLeftSideKeepsItsOrderAndItsMatches(t *testing.T) {
	sc := start(t)
	few := parallelize(sc, []Pair[int, int]{{8, 0}, {-2, 1}, {4, 2}, {8, 3}})
	many := keyBy(numbers(sc, 0, 400_000, 2), func(x int) int { return x / 2 * 2 })
	type row = Pair[int, Pair[int, Option[int]]]
	some := func(n int) Option[int] { return Option[int]{n, true} }
	equal(t, typed[row](few.LeftOuterJoin(here, many.RDD, batch.For[row](), 1)).collect(), []row{
		kv(8, kv(0, some(8))), kv(8, kv(0, some(9))), kv(-2, kv(1, Option[int]{})), kv(4, kv(2, some(4))),
		kv(4, kv(2, some(5))), kv(8, kv(3, some(8))), kv(8, kv(3, some(9))),
	})
	equal(t, typed[Pair[int, int]](few.SubtractByKey(here, many.RDD, 1)).collect(), []Pair[int, int]{{-2, 1}})
	all := must(few.RightOuterJoin(here, many.RDD, batch.For[Pair[int, Pair[Option[int], int]]](), 1))
	equal(t, must(all.Count(bg, here)), 400_002)
}

func TestAKeyThatIsHotOnBothSidesIsJoinedInPieces(t *testing.T) {
	sc, _ := tight(t)
	hot := func(n int) data[Pair[int, [500]int]] {
		return mapped(numbers(sc, 0, n), func(x int) Pair[int, [500]int] { return kv(0, [500]int{x}) })
	}
	for _, n := range []int{90, 200} { // The sides are swapped for the first.
		products := mapped(values(join(hot(n), hot(200))), func(p Pair[[500]int, [500]int]) int {
			return 1000*p.Key[0] + p.Value[0]
		}).collect()
		slices.Sort(products)
		equal(t, []int{len(products), len(slices.Compact(products)), slices.Max(products)},
			[]int{200 * n, 200 * n, 1000*(n-1) + 199})
	}
}

func TestCacheLevelsWhenMemoryIsShort(t *testing.T) {
	for level, want := range map[rdd.StorageLevel]int{rdd.MemoryOnly: 400_000,
		rdd.MemoryAndDisk: 200_000, rdd.DiskOnly: 200_000} {
		sc, files := tight(t)
		calls := sc.IntAccumulator("calls")
		kept := typed[int](counting(numbers(sc, 0, 200_000, 2), calls).Persist(level))
		for range 2 {
			equal(t, kept.collect(), numbers(sc, 0, 200_000).collect())
		}
		equal(t, value[int](calls.Value(nil)), want)
		must(kept.Unpersist())
		equal(t, files(), nil)
	}
}

func TestDamagedFilesAreComputedAgain(t *testing.T) {
	sc, files := tight(t)
	calls := sc.IntAccumulator("calls")
	shuffled := typed[int](counting(numbers(sc, 0, 200_000, 2), calls).Repartition(here, 2))
	kept := typed[int](shuffled.Persist(rdd.DiskOnly))
	want := kept.collect()
	for _, name := range files() {
		content := must(os.ReadFile(name))
		content[len(content)/2]++
		check(os.WriteFile(name, content, 0o600))
	}
	equal(t, kept.collect(), want)
	equal(t, value[int](calls.Value(nil)), 200_000)
}

func TestFilesGoWithTheirRDD(t *testing.T) {
	sc, files := tight(t)
	equal(t, typed[int](must(numbers(sc, 0, 200_000).Repartition(here, 2)).Persist(rdd.DiskOnly)).count(), 200_000)
	for len(files()) > 0 { // a leak fails by the test's timeout
		runtime.GC()
	}
}

func TestStopRemovesItsFilesAndStartSweepsThoseOfTheDead(t *testing.T) {
	dir := t.TempDir()
	check(os.MkdirAll(filepath.Join(dir, "ferro-blocks-1"), 0o700))
	living := start(t, "spark.local.dir", dir)
	kept := typed[int](must(numbers(living, 0, 10).Persist(rdd.DiskOnly)).LocalCheckpoint())
	kept.count()
	check(newContext(rdd.Options{Stderr: io.Discard}, "spark.local.dir", dir).Stop())
	equal(t, kept.count(), 10)
	check(living.Stop())
	equal(t, len(must(os.ReadDir(dir))), 0)
}

func TestAFolderThatCannotBeWrittenIsNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(os.WriteFile(file, nil, 0o600))
	sc := start(t, "spark.local.dir", file)
	fails(t, errorOf(must(numbers(sc, 0, 10).Persist(rdd.DiskOnly)).Count(bg, here)), file+" (spark.local.dir")
}
