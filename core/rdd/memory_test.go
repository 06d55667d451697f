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
