package rdd_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/core/batch"
)

func TestSlicingFollowsSpark(t *testing.T) {
	sc := start(t)
	equal(t, fmt.Sprint(glom(numbers(sc, 0, 10, 4))), "[[0 1] [2 3 4] [5 6] [7 8 9]]")
	equal(t, fmt.Sprint(glom(parallelize(sc, []int{1, 2}, 4))), "[[] [1] [] [2]]")
	equal(t, fmt.Sprint(glom(typed[int](numbers(sc, 0, 7, 7).Coalesce(here, 3)))), "[[0 1] [2 3] [4 5 6]]")
	words := keyBy(parallelize(sc, strings.Fields("ffffffffffffffff e d c b a"), 2), func(s string) string { return s })
	equal(t, fmt.Sprint(glom(values(typed[Pair[string, string]](words.SortByKey(here, 3))))),
		"[[a b] [c d] [e ffffffffffffffff]]")
	equal(t, elements[int](numbers(sc, math.MinInt, math.MaxInt, 3).Take(bg, here, 1)), []int{math.MinInt})
	fails(t, errorOf(sc.Range(here, 0, 1, 0)), "must be positive")
}

func TestZipsAndProducts(t *testing.T) {
	sc := start(t)
	type pair = Pair[int, int]
	result, odd := batch.For[pair](), numbers(sc, 0, 7, 3).filter(func(x int) bool { return x%2 == 1 })
	equal(t, fmt.Sprint(typed[pair](odd.ZipWithIndex(here, result)).collect()), "[{1 0} {3 1} {5 2}]")
	equal(t, fmt.Sprint(typed[pair](numbers(sc, 0, 4, 2).ZipWithUniqueID(here, result)).collect()),
		"[{0 0} {1 2} {2 1} {3 3}]")
	equal(t, fmt.Sprint(typed[pair](numbers(sc, 0, 3, 2).Cartesian(here, numbers(sc, 7, 9, 2).RDD, result)).collect()),
		"[{0 7} {0 8} {1 7} {2 7} {1 8} {2 8}]")
	thirds := numbers(sc, 0, 30_000, 2).filter(func(x int) bool { return x%3 == 0 })
	zipped := typed[pair](thirds.Zip(here, numbers(sc, 0, 10_000, 2).RDD, result))
	equal(t, zipped.filter(func(p pair) bool { return p.Key == 3*p.Value }).count(), 10_000)
	fails(t, errorOf(must(thirds.Zip(here, odd.RDD, result)).Count(bg, here)), "unequal numbers of partitions: 2 and 3")
	for _, n := range []int{2, 20_000} {
		fails(t, errorOf(must(thirds.Zip(here, numbers(sc, 0, n, 2).RDD, result)).Count(bg, here)), "same number of elements")
	}
}

func shuffles[T any](d data[T]) int { return strings.Count(must(d.ToDebugString(bg)), "+-") }

func TestDefaultPartitionersFollowSpark(t *testing.T) {
	sc := start(t)
	pairs := func(n int) data[Pair[int, int]] {
		return keyBy(numbers(sc, 0, 14, n), func(x int) int { return x % 5 })
	}
	hashed := typed[Pair[int, int]](pairs(7).PartitionBy(here, 3))
	equal(t, []int{reduceByKey(pairs(7), plus).partitions(), join(hashed, pairs(29)).partitions(),
		join(hashed, pairs(30)).partitions()}, []int{7, 3, 30})
	equal(t, shuffles(join(hashed, mapValues(reduceByKey(hashed, plus), func(n int) int { return -n }))), 1)
	equal(t, typed[Pair[int, int]](hashed.Union(here, hashed.RDD)).partitions(), 3)
	equal(t, elements[int](hashed.Lookup(bg, here, one(3))), []int{3, 8, 13})
	placed := typed[Pair[int, int]](pairs(2).PartitionByFunc(here, 3, plain(mapLoop(func(k int) int { return k / 2 }))))
	equal(t, fmt.Sprint(glom(values(placed))), "[[0 1 5 6 10 11] [2 3 7 8 12 13] [4 9]]")
	equal(t, join(placed, hashed).count(), 40)
	fails(t, errorOf(must(pairs(2).PartitionByFunc(here, 2, plain(mapLoop(func(k int) int { return k })))).Count(bg,
		here)), "from 0 to 1")
}

func TestTimesComeBackInUTC(t *testing.T) {
	sc := start(t)
	noon := time.Date(2031, 1, 1, 12, 0, 0, 0, time.UTC)
	east := noon.In(time.FixedZone("east", 3600))
	rows := parallelize(sc, []Pair[time.Time, time.Time]{{east, east}})
	equal(t, fmt.Sprint(join(rows, rows).collect()), fmt.Sprint([]any{kv(noon, kv(east, east))}))
}

func TestSortingALargeFileGivesEvenRanges(t *testing.T) {
	sc, name := start(t), filepath.Join(t.TempDir(), "lines")
	var text strings.Builder
	const lines = 100_000
	for i := range lines { // nearly in order, which a sample of only the start would get wrong
		fmt.Fprintf(&text, "%099d\n", i^5)
	}
	check(os.WriteFile(name, []byte(text.String()), 0o600))
	itself := plain(mapLoop(func(line string) string { return line }))
	parts := glom(typed[string](must(sc.TextFile(here, name)).SortBy(here, itself, batch.For[string](), 4)))
	for i, part := range parts {
		if len(part) < lines/5 || len(part) > lines/3 {
			t.Errorf("range %d has %d lines", i, len(part))
		}
	}
	if all := slices.Concat(parts...); len(all) != lines || !slices.IsSorted(all) {
		t.Error("the lines are not in order")
	}
}

func TestADeepLineage(t *testing.T) {
	sc := start(t)
	rows := keyBy(numbers(sc, 0, 10, 2), func(x int) int { return x })
	for i := range 10_000 {
		if rows = mapValues(rows, func(x int) int { return x + 1 }); i%20 == 0 {
			rows = typed[Pair[int, int]](rows.Repartition(here, 2))
		}
	}
	equal(t, value[int](values(rows).Sum(bg, here)), 100_045)
	narrow := numbers(sc, 0, 10, 2)
	for range 10_000 {
		narrow = typed[int](narrow.Union(here, numbers(sc, 0, 0, 1).RDD))
		narrow = typed[int](narrow.Coalesce(here, 1))
	}
	equal(t, narrow.count(), 10)
}

func TestToDebugString(t *testing.T) {
	sc := start(t)
	counts := reduceByKey(keyBy(numbers(sc, 0, 4, 3), func(x int) int { return x }), plus, 2).cache()
	must(counts.SetName("counts"))
	counts.count()
	equal(t, must(counts.ToDebugString(bg)),
		`(2) counts MapPartitionsRDD[2] at Test at test.ferro:1 [Memory Deserialized 1x Replicated]
 |      CachedPartitions: 2; MemorySize: 64.0 B; DiskSize: 0.0 B
 |  ShuffledRDD[4] at Test at test.ferro:1 []
 +-(3) MapPartitionsRDD[3] at Test at test.ferro:1 []
    |  MapPartitionsRDD[1] at Test at test.ferro:1 []
    |  ParallelCollectionRDD[0] at Test at test.ferro:1 []`)
}
