package rdd_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/scheduler"
)

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want %q in it", err, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestAFailureNamesItsPartitionAndKeepsItsCause(t *testing.T) {
	sc := start(t)
	_, err := mapped(numbers(sc, -4, 4, 4), func(x int) int { return 1 / x }).Collect(bg, here)
	job, _ := errors.AsType[*scheduler.JobError](err)
	if _, ok := errors.AsType[*kernel.Failure](err); !ok || job == nil || job.Partition != 2 {
		t.Fatalf("got %#v", err)
	}
	_, err = numbers(sc, 0, 2, 2).Reduce(bg, here, plain(foldLoop(func(int, int) int { panic("merge") })))
	fails(t, err, "while the driver merged the results of its tasks: merge")
	_, err = numbers(sc, 0, 2, 2).Reduce(bg, here, plain(foldLoop(func(int, int) int { runtime.Goexit(); return 0 })))
	fails(t, err, "ended its goroutine")
	equal(t, numbers(sc, 0, 5).count(), 5)
}

func TestTakeComputesNoMoreThanItNeeds(t *testing.T) {
	sc := start(t)
	inverse := mapped(numbers(sc, -3, 100, 2), func(x int) int { return 6 / x })
	equal(t, elements[int](inverse.Take(bg, here, 3)), []int{-2, -3, -6})
	late := numbers(sc, 0, 1000, 50).filter(func(x int) bool { return x >= 975 && x%5 == 0 })
	equal(t, elements[int](late.Take(bg, here, 3)), []int{975, 980, 985})
	if _, err := numbers(sc, 0, 0).First(bg, here); !errors.Is(err, rdd.ErrEmpty) {
		t.Fatalf("First of nothing gave %v", err)
	}
}

func TestTheZeroCountsOnceForEachPartitionAndOnTheDriver(t *testing.T) {
	sc := start(t)
	equal(t, value[int](numbers(sc, 1, 5, 8).Fold(bg, here, one(100), plain(foldLoop(plus[int])))), 910)
	zero := make([]int, 3)
	add := plain(foldLoop(func(h []int, x int) []int { h[x%3]++; return h }))
	equal(t, value[[]int](numbers(sc, 0, 2000, 500).TreeAggregate(bg, here, one(zero),
		add, plain(foldLoop(addInto[int])), batch.TypeOf(reflect.TypeOf(zero)))), []int{667, 667, 666})
	equal(t, zero, []int{0, 0, 0})
}

func TestReduceMergesInPartitionOrderAndLeavesTheCacheAlone(t *testing.T) {
	sc := start(t)
	letters := strings.Split(strings.Repeat("abcdefghij", 30), "")
	concat := plain(foldLoop(func(a, b string) string { return a + b }))
	equal(t, value[string](parallelize(sc, letters, 200).TreeReduce(bg, here, concat)), strings.Join(letters, ""))
	vectors := mapped(numbers(sc, 1, 5, 2), func(x int) []int { return []int{x} }).cache()
	for range 2 {
		equal(t, vectors.reduce(addInto), []int{10})
	}
}

func TestOrderedActions(t *testing.T) {
	sc := start(t)
	shuffled := mapped(numbers(sc, 0, 10_000, 3), func(x int) int { return x * 7919 % 10_000 })
	equal(t, elements[int](shuffled.Top(bg, here, 3)), []int{9999, 9998, 9997})
	equal(t, elements[int](shuffled.TakeOrdered(bg, here, math.MaxInt)), numbers(sc, 0, 10_000).collect())
	digit := plain(mapLoop(func(x int) int8 { return int8(x % 10) }))
	equal(t, elements[int](numbers(sc, 0, 5000, 2).TopBy(bg, here, 3, digit, batch.For[int8]())), []int{9, 19, 29})
	reals := parallelize(sc, []float64{2, math.NaN(), -1}, 2)
	equal(t, []float64{value[float64](reals.Min(bg, here)), value[float64](reals.Max(bg, here))},
		[]float64{-1, math.NaN()})
}

func TestStatistics(t *testing.T) {
	sc := start(t)
	stats := must(numbers(sc, 1_000_000_000, 1_000_000_010, 16).Stats(bg, here))
	equal(t, fmt.Sprintf("%d %.1f %.3f", stats.Count, stats.Mean, stats.Variance), "10 1000000004.5 8.250")
	uneven, sum := make([]int, 100_000), 0
	for i := range uneven {
		uneven[i] = i * i % 3001
		sum += uneven[i]
	}
	equal(t, must(parallelize(sc, uneven, 3).Stats(bg, here)).Mean, float64(sum)/100_000)
	edges, counts, err := numbers(sc, 1, 5).Histogram(bg, here, 3)
	equal(t, fmt.Sprint(edges, counts, err), "[1 2 3 4] [1 1 2] <nil>")
	fails(t, errorOf(parallelize(sc, []int8{100, 100}, 2).Sum(bg, here)), "overflow: the sum is 200")
	for _, n := range []int{0, 3, 5000, 400_000} {
		if got := must(numbers(sc, 0, n).CountApproxDistinct(bg, here, 0.01)); math.Abs(float64(got-n)) > 0.03*float64(n) {
			t.Errorf("estimated %d for %d", got, n)
		}
	}
	keys, counts, err := parallelize(sc, strings.Fields("b a b c b a"), 3).CountByValue(bg, here)
	equal(t, fmt.Sprint(batch.As[string](keys), counts, err), "[b a c] [3 2 1] <nil>")
}

func TestSampling(t *testing.T) {
	sc := start(t)
	all := numbers(sc, 0, 10_000, 4)
	near := func(got, want int) {
		t.Helper()
		if got < want*9/10 || got > want*11/10 {
			t.Errorf("got %d, want about %d", got, want)
		}
	}
	near(typed[int](all.Sample(here, false, 0.3, 7)).count(), 3000)
	near(typed[int](all.Sample(here, true, 2.5, 7)).count(), 25_000)
	parts := must(all.RandomSplit(here, []float64{3, 1}, 11))
	near(data[int]{parts[1]}.count(), 2500)
	equal(t, slices.Sorted(slices.Values(typed[int](parts[0].Union(here, parts[1])).collect())), all.collect())
	equal(t, len(slices.Compact(slices.Sorted(slices.Values(elements[int](all.TakeSample(bg, here, false, 9000, 1)))))),
		9000)
	equal(t, len(elements[int](numbers(sc, 0, 2).TakeSample(bg, here, true, 12, 1))), 12)
	byParity := keyBy(all, func(x int) int { return x % 2 })
	near(typed[Pair[int, int]](byParity.SampleByKey(here, false, batch.Of([]int{1, 0}), []float64{0.5, 0}, 3)).count(),
		2500)
	fails(t, errorOf(must(byParity.SampleByKey(here, false, batch.Of([]int{0}), []float64{1}, 3)).Count(bg, here)),
		"no fraction for the key 1")
}

func TestCollectStopsAtMaxResultSize(t *testing.T) {
	sc := start(t, "spark.driver.maxResultSize", "1m")
	fails(t, errorOf(numbers(sc, 0, math.MaxInt, 1).Collect(bg, here)), "Take or a save")
	fails(t, errorOf(numbers(sc, 0, 1_000_000, 100).Collect(bg, here)), "spark.driver.maxResultSize")
}

func TestCancellingAnActionStopsItsTasks(t *testing.T) {
	sc := start(t)
	endless := numbers(sc, 0, math.MaxInt, 2)
	first, second := must(endless.CountAsync(bg, here)), must(endless.InGroup("g").CountAsync(bg, here))
	first.Cancel()
	sc.CancelJobGroup("g")
	for _, future := range []*rdd.Future[int]{first, second} {
		if _, err := future.Get(bg); !errors.Is(err, context.Canceled) || !future.Done() {
			t.Fatalf("got %v", err)
		}
	}
	equal(t, numbers(sc, 0, 5).count(), 5)
}

func TestTasksPrintWholeLines(t *testing.T) {
	var out bytes.Buffer
	sc := newContext(rdd.Options{Stdout: &out})
	defer func() { check(sc.Stop()) }()
	check(numbers(sc, 0, 2000, 4).Foreach(bg, here, perTask(func(task kernel.Task) *loops {
		return eachLoop(func(int) {
			fmt.Fprint(task.Stdout(), "left ")
			runtime.Gosched()
			fmt.Fprintln(task.Stdout(), "right")
		})
	})))
	equal(t, out.String(), strings.Repeat("left right\n", 2000))
}

type cents int

func (c cents) String() string { return fmt.Sprintf("%.2f", float64(c)/100) }

func TestSavingText(t *testing.T) {
	sc, dir := start(t), filepath.Join(t.TempDir(), "out")
	fails(t, mapped(numbers(sc, 0, 4, 2), func(x int) int { return 1 / (x - 3) }).SaveAsTextFile(bg, here, dir),
		"divide by zero")
	rows := parallelize(sc, []Pair[string, Pair[cents, []int]]{kv("a", kv(cents(5), []int{1, 2}))}, 2)
	check(rows.SaveAsTextFile(bg, here, dir))
	equal(t, string(must(os.ReadFile(filepath.Join(dir, "part-00001")))), "(a,(0.05,[1 2]))\n")
	fails(t, rows.SaveAsTextFile(bg, here, dir), "already exists")
}

func TestFilePathFindsWhatWasGiven(t *testing.T) {
	sc := start(t, "spark.files", "./actions_test.go")
	equal(t, must(sc.FilePath("actions_test.go")), must(filepath.Abs("actions_test.go")))
	fails(t, errorOf(sc.FilePath("other")), "--files")
}

func TestPipe(t *testing.T) {
	sc := start(t)
	equal(t, typed[string](numbers(sc, 0, 200_000, 2).Pipe(here, "head", "-n", "2")).collect(),
		[]string{"0", "1", "100000", "100001"})
	equal(t, typed[string](numbers(sc, 0, 200_000, 1).Pipe(here, "cat")).count(), 200_000)
	equal(t, typed[string](numbers(sc, 0, 0, 1).Pipe(here, "printf", `a\r\nb`)).collect(), []string{"a", "b"})
	fails(t, errorOf(must(numbers(sc, 0, 2).Pipe(here, "sh", "-c", "exit 3")).Count(bg, here)), "exit status 3")
	fails(t, errorOf(must(numbers(sc, 0, 2).Pipe(here, "head -n 2")).Count(bg, here)), "each argument by itself")
}
