package rdd_test

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
)

// These are the workloads of docs/performance.md with kernels compiled in, for profiling the engine alone.

func input(b *testing.B, sc *rdd.Context, name string) data[string] {
	dir := os.Getenv("BENCH_DATA")
	if dir == "" {
		b.Skip("set BENCH_DATA to the folder of the benchmarks' data")
	}
	return typed[string](sc.TextFile(here, filepath.Join(dir, name)))
}

// bench starts a context with the budget in BENCH_MEMORY, if that is set.
func bench(b *testing.B) *rdd.Context {
	if budget := os.Getenv("BENCH_MEMORY"); budget != "" {
		return start(b, "spark.driver.memory", budget)
	}
	return start(b)
}

func atoi(s string) int { return must(strconv.Atoi(s)) }

func BenchmarkWordCount(b *testing.B) {
	sc := bench(b)
	for b.Loop() {
		words := flatMap(input(b, sc, "words.txt"), strings.Fields)
		counts := reduceByKey(mapped(words, func(w string) Pair[string, int] { return kv(w, 1) }), plus)
		must(values(counts).Top(bg, here, 3))
		counts.count()
	}
}

func BenchmarkTrips(b *testing.B) {
	type trip struct {
		rider         int
		zone          string
		metres, cents int
		payment       string
	}
	sc := bench(b)
	for b.Loop() {
		trips := mapped(input(b, sc, "trips.csv"), func(line string) trip {
			f := strings.Split(line, ",")
			return trip{atoi(f[1]), f[2], atoi(f[3]), atoi(f[4]), f[5]}
		})
		spend := reduceByKey(mapped(trips, func(t trip) Pair[int, int] { return kv(t.rider, t.cents) }), plus)
		long := trips.filter(func(t trip) bool { return t.metres > 15000 && t.payment == "card" })
		byZone := reduceByKey(values(join(mapped(long, func(t trip) Pair[int, string] { return kv(t.rider, t.zone) }),
			spend)), plus)
		byZone.count()
		must(values(byZone).Sum(bg, here))
	}
}

func BenchmarkSort(b *testing.B) {
	sc, out := bench(b), filepath.Join(b.TempDir(), "sorted")
	for b.Loop() {
		records := mapped(input(b, sc, "records.txt"), func(l string) Pair[string, string] { return kv(l[:10], l[10:]) })
		sorted := typed[Pair[string, string]](records.SortByKey(here, 8))
		check(mapped(sorted, func(p Pair[string, string]) string { return p.Key + p.Value }).SaveAsTextFile(bg, here, out))
		b.StopTimer()
		check(os.RemoveAll(out))
		b.StartTimer()
	}
}

func BenchmarkPageRank(b *testing.B) {
	sc := bench(b)
	shares := plain(flatMapLoop(func(p Pair[[]int, float64]) []Pair[int, float64] {
		shares := make([]Pair[int, float64], len(p.Key))
		for i, to := range p.Key {
			shares[i] = kv(to, p.Value/float64(len(p.Key)))
		}
		return shares
	})).with(kernel.Reads)
	for b.Loop() {
		links := groupByKey(mapped(input(b, sc, "edges.txt"), func(line string) Pair[int, int] {
			from, to, _ := strings.Cut(line, " ")
			return kv(atoi(from), atoi(to))
		}), 4).cache()
		ranks := mapValues(links, func([]int) float64 { return 1 })
		for range 10 {
			received := typed[Pair[int, float64]](values(join(links, ranks)).FlatMap(here, shares,
				batch.For[Pair[int, float64]]()))
			ranks = mapValues(reduceByKey(received, plus, 4), func(sum float64) float64 { return 0.15 + 0.85*sum })
		}
		must(values(ranks).Max(bg, here))
		must(links.Unpersist())
	}
}

func BenchmarkLogisticRegression(b *testing.B) {
	type point struct {
		x []float64
		y float64
	}
	sc, w := bench(b), make([]float64, 10)
	add := plain(foldLoop(func(g []float64, p point) []float64 {
		dot := 0.0
		for j, x := range p.x {
			dot += w[j] * x
		}
		scale := (1/(1+math.Exp(-p.y*dot)) - 1) * p.y
		for j, x := range p.x {
			g[j] += scale * x
		}
		return g
	})).with(kernel.Writes, kernel.Reads)
	for b.Loop() {
		points := mapped(numbers(sc, 0, 2_000_000, 4), func(i int) point {
			p := point{make([]float64, 10), float64(i%2*2 - 1)}
			for j := range p.x {
				p.x[j] = float64((i+1)*(j*7919+104729)%2003)/1001 - 1
			}
			return p
		}).cache()
		for range 20 {
			for j, g := range value[[]float64](points.Aggregate(bg, here, one(make([]float64, 10)),
				add, plain(foldLoop(addInto[float64])), batch.TypeOf(reflect.TypeOf(w)))) {
				w[j] -= g / 2_000_000
			}
		}
		must(points.Unpersist())
	}
}

func addInto[T int | float64](a, b []T) []T {
	for i := range a {
		a[i] += b[i]
	}
	return a
}

func BenchmarkDistinct(b *testing.B) {
	const keys = 100_000_000
	sc := bench(b)
	for b.Loop() {
		spread := mapped(numbers(sc, 0, keys, 4), func(x int) int { return x * 0x1e3779b97f4a7c15 })
		equal(b, typed[int](spread.Distinct(here)).count(), keys)
	}
}

func BenchmarkTinyTasks(b *testing.B) {
	sc := bench(b)
	for b.Loop() {
		mapped(numbers(sc, 0, 10_000, 10_000), func(x int) int { return x + 1 }).count()
	}
}

func BenchmarkTinyJobs(b *testing.B) {
	sc := bench(b)
	for b.Loop() {
		for i := range 200 {
			reduceByKey(mapped(numbers(sc, 0, 100, 4), func(x int) Pair[int, int] { return kv(x%10, i) }), plus).count()
		}
	}
}
