package rdd_test

import (
	"reflect"
	"sync"
	"testing"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
)

// dividing captures the variable at k, as a user's function would.
func dividing(d data[int], k *int) data[int] {
	return mapWith[int](d, capturing(func() func(kernel.Task) *loops {
		divisor := *k
		return func(kernel.Task) *loops { return mapLoop(func(x int) int { return x / divisor }) }
	}))
}

func TestCapturedValuesAreFixedByWhatIsStored(t *testing.T) {
	sc, k := start(t), 1
	free, cached := dividing(numbers(sc, 10, 12, 2), &k), dividing(numbers(sc, 10, 12, 2), &k).cache()
	fed := dividing(numbers(sc, 10, 12, 2), &k)
	shuffled := typed[int](fed.Repartition(here, 1))
	_, _, err := free.CountByValue(bg, here)
	check(err)
	equal(t, value[int](cached.First(bg, here)), 10) // only one partition is cached
	shuffled.count()
	k = 10
	equal(t, [][]int{free.collect(), cached.collect(), fed.collect(), shuffled.collect()},
		[][]int{{1, 1}, {10, 11}, {10, 11}, {10, 11}})
}

func TestAnActionThatStoredNothingFixesNothing(t *testing.T) {
	sc, k := start(t), 0
	rows := typed[int](dividing(numbers(sc, 10, 12, 2), &k).cache().Repartition(here, 1))
	fails(t, errorOf(rows.Count(bg, here)), "divide by zero")
	k = 5
	equal(t, rows.collect(), []int{2, 2})
}

func TestAnAsyncActionCapturesBeforeItReturns(t *testing.T) {
	sc, k := start(t), 2
	future := must(dividing(numbers(sc, 10, 11), &k).CollectAsync(bg, here))
	k = 1
	equal(t, elements[int](future.Get(bg)), []int{5})
}

func TestIndexesFollowCapturedValues(t *testing.T) {
	sc, k := start(t), 1
	indexed := typed[Pair[int, int]](dividing(numbers(sc, 0, 4, 2),
		&k).filter(func(x int) bool { return x > 0 }).ZipWithIndex(here, batch.For[Pair[int, int]]()))
	equal(t, values(indexed).collect(), []int{0, 1, 2})
	k = 2
	equal(t, values(indexed).collect(), []int{0, 1})
}

func counting(d data[int], calls *rdd.Accumulator) data[int] {
	return mapWith[int](d, perTask(func(task kernel.Task) *loops {
		return mapLoop(func(x int) int {
			check(calls.Add(task, one(1)))
			return x
		})
	}))
}

func TestAccumulatorsCountOnceForEachActionThatComputesAPartition(t *testing.T) {
	sc := start(t, "spark.master", "local[2,2]")
	check(sc.SetCheckpointDir(t.TempDir()))
	pair := batch.For[Pair[int, int]]()
	sorted := func(d data[int]) *rdd.RDD { return must(keyBy(d, func(x int) int { return x }).SortByKey(here, 2)) }
	for name, test := range map[string]struct {
		build func(d data[int]) *rdd.RDD
		again int // what a second action adds
	}{
		"plain":            {func(d data[int]) *rdd.RDD { return d.RDD }, 10},
		"retried":          {func(d data[int]) *rdd.RDD { return flaky(d).RDD }, 10},
		"cached":           {func(d data[int]) *rdd.RDD { return d.cache().RDD }, 0},
		"cached, retried":  {func(d data[int]) *rdd.RDD { return flaky(d.cache()).RDD }, 0},
		"sorted":           {sorted, 0},
		"cached, sorted":   {func(d data[int]) *rdd.RDD { return sorted(d.cache()) }, 0},
		"indexed":          {func(d data[int]) *rdd.RDD { return must(d.ZipWithIndex(here, pair)) }, 10},
		"read many times":  {func(d data[int]) *rdd.RDD { return must(d.Cartesian(here, d.RDD, pair)) }, 10},
		"checkpoint":       {func(d data[int]) *rdd.RDD { return must(d.Checkpoint()) }, 0},
		"local checkpoint": {func(d data[int]) *rdd.RDD { return must(must(d.LocalCheckpoint()).Unpersist()) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			calls := sc.IntAccumulator("calls")
			r := test.build(counting(numbers(sc, 0, 10, 3), calls))
			first := must(r.Count(bg, here))
			equal(t, value[int](calls.Value(nil)), 10)
			equal(t, must(r.Count(bg, here)), first)
			equal(t, value[int](calls.Value(nil)), 10+test.again)
		})
	}
}

func TestCustomAccumulatorsMergeInPartitionOrder(t *testing.T) {
	sc := start(t)
	zero := []int{-1}
	seen := must(sc.NewAccumulator("seen",
		batch.TypeOf(reflect.TypeOf(zero)), one(zero), plain(foldLoop(func(a, b []int) []int { return append(a, b...) }))))
	check(numbers(sc, 0, 6, 4).Foreach(bg, here, perTask(func(task kernel.Task) *loops {
		return eachLoop(func(x int) { check(seen.Add(task, one([]int{x}))) })
	})))
	check(seen.Add(nil, one([]int{9})))
	equal(t, value[[]int](seen.Value(nil)), []int{-1, 0, 1, 2, 3, 4, 5, 9})
	seen.Reset()
	equal(t, value[[]int](seen.Value(nil)), zero)
}

func TestABroadcastIsACopy(t *testing.T) {
	table := map[string]int{"a": 1}
	shared := must(start(t).Broadcast(batch.TypeOf(reflect.TypeOf(table)), one(table)))
	table["a"] = 2
	equal(t, *(*map[string]int)(shared.Value(nil).Data), map[string]int{"a": 1})
}

func TestConcurrentActionsShareOneLineage(t *testing.T) {
	sc := start(t)
	cached := keyBy(numbers(sc, 0, 5000, 4), func(x int) int { return x * 31 % 1000 }).cache()
	sorted := values(typed[Pair[int, int]](reduceByKey(cached, plus).SortByKey(here, 3)))
	results := make([][]int, 8)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			results[i] = sorted.collect()
			must(must(cached.Unpersist()).Cache())
		})
	}
	group.Wait()
	for _, result := range results {
		equal(t, result, results[0])
	}
	equal(t, sum(results[0]), 5000*4999/2)
}
