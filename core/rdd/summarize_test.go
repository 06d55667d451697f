package rdd_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/scalar"
)

// sample has the arguments of every aggregate function. Each is tried with an Option, and most also without.
type sample struct {
	X     Option[float64] // It is sometimes NaN.
	N     int
	Name  string
	Flag  Option[bool]
	Price scalar.Decimal
}

// These are the indexes of sample's fields.
const (
	fieldX = iota
	fieldN
	fieldName
	fieldFlag
	fieldPrice
)

// summary has a field for each of summaryRequests.
type summary struct {
	Count, CountIf, CountDistinct, ApproxCountDistinct, Names int
	Sum, Min, Max, First, Mean, Stdev, SampleStdev            Option[float64]
	Median, Quantile, ApproxQuantile, Corr, CheapestX         Option[float64]
	MinBy, MaxBy                                              Option[string]
	List                                                      []float64
	SumN, MinN                                                int
	MeanN, MedianN, SampleStdevN, MeanPrice                   float64
	MaxName, FirstName                                        string
	AllNames                                                  []string
	SumPrice, MaxPrice                                        scalar.Decimal
}

func summaryRequests() (requests []aggregate.Request) {
	add := func(functions string, arguments ...int) {
		for name := range strings.FieldsSeq(functions) {
			requests = append(requests, aggregate.Request{Func: aggregate.Func(name), Arguments: arguments})
		}
	}
	add("Count")
	add("CountIf", fieldFlag)
	add("CountDistinct ApproxCountDistinct", fieldX)
	add("CountDistinct", fieldName)
	add("Sum Min Max First Mean Stdev SampleStdev Median Quantile ApproxQuantile", fieldX)
	add("Corr", fieldX, fieldN)
	add("MinBy", fieldX, fieldPrice)
	add("MinBy MaxBy", fieldName, fieldX)
	add("List", fieldX)
	add("Sum Min Mean Median SampleStdev", fieldN)
	add("Mean", fieldPrice)
	add("Max First List", fieldName)
	add("Sum Max", fieldPrice)
	return requests
}

func some[T any](value T) Option[T] { return Option[T]{value, true} }

// naturally orders numbers as keys are, with NaN last.
func naturally(a, b float64) int { return cmp.Compare(-b, -a) }

func modelQuantile(values []float64, q float64) float64 {
	sorted := slices.SortedFunc(slices.Values(values), naturally)
	whole, fraction := math.Modf(q * float64(len(sorted)-1))
	if fraction == 0 {
		return sorted[int(whole)]
	}
	return sorted[int(whole)]*(1-fraction) + sorted[int(whole)+1]*fraction
}

func modelMoments(values []float64) (sum, mean, squares float64) {
	for _, x := range values {
		sum += x
	}
	mean = sum / float64(len(values))
	for _, x := range values {
		squares += (x - mean) * (x - mean)
	}
	return sum, mean, squares
}

func modelCorrelation(rows []sample) float64 {
	var xs, ns []float64
	for _, row := range rows {
		xs, ns = append(xs, row.X.Value), append(ns, float64(row.N))
	}
	_, meanX, squaresX := modelMoments(xs)
	_, meanN, squaresN := modelMoments(ns)
	products := 0.0
	for i := range xs {
		products += (xs[i] - meanX) * (ns[i] - meanN)
	}
	return products / math.Sqrt(squaresX*squaresN)
}

func modelSummary(rows []sample, q float64) summary {
	s := summary{Count: len(rows), FirstName: rows[0].Name, MinN: rows[0].N, MaxPrice: rows[0].Price}
	var ns []float64
	for _, row := range rows {
		if row.Flag == some(true) {
			s.CountIf++
		}
		if row.Price.Cmp(s.MaxPrice) > 0 {
			s.MaxPrice = row.Price
		}
		s.SumN, s.MinN, s.MaxName = s.SumN+row.N, min(s.MinN, row.N), max(s.MaxName, row.Name)
		s.SumPrice, s.AllNames, ns = must(s.SumPrice.Add(row.Price)), append(s.AllNames, row.Name), append(ns, float64(row.N))
	}
	_, mean, squares := modelMoments(ns)
	s.MeanN, s.SampleStdevN, s.MedianN = mean, math.Sqrt(squares/float64(len(ns)-1)), modelQuantile(ns, 0.5)
	s.MeanPrice = s.SumPrice.Float64() / float64(len(rows))
	s.Names = len(slices.Compact(slices.Sorted(slices.Values(s.AllNames))))
	if present := slices.DeleteFunc(slices.Clone(rows), func(row sample) bool { return !row.X.OK }); len(present) > 0 {
		s.modelPresent(present, q)
	}
	return s
}

// modelPresent fills in what comes from the rows that have an X.
func (s *summary) modelPresent(rows []sample, q float64) {
	for _, row := range rows {
		s.List = append(s.List, row.X.Value)
	}
	count := float64(len(rows))
	sum, mean, squares := modelMoments(s.List)
	s.Sum, s.Mean, s.Stdev, s.First = some(sum), some(mean), some(math.Sqrt(squares/count)), rows[0].X
	if count > 1 {
		s.SampleStdev = some(math.Sqrt(squares / (count - 1)))
	}
	s.Corr = some(modelCorrelation(rows))
	byX := func(a, b sample) int { return naturally(a.X.Value, b.X.Value) }
	least, most := slices.MinFunc(rows, byX), slices.MaxFunc(rows, byX)
	s.Min, s.Max, s.MinBy, s.MaxBy = least.X, most.X, some(least.Name), some(most.Name)
	s.CheapestX = slices.MinFunc(rows, func(a, b sample) int { return a.Price.Cmp(b.Price) }).X
	s.Median, s.Quantile = some(modelQuantile(s.List, 0.5)), some(modelQuantile(s.List, q))
	sorted := slices.SortedFunc(slices.Values(s.List), naturally)
	s.CountDistinct = len(slices.CompactFunc(sorted, func(a, b float64) bool { return naturally(a, b) == 0 }))
	s.ApproxQuantile, s.ApproxCountDistinct = s.Quantile, s.CountDistinct // The groups are too small for estimates.
}

func randomSamples(random *rand.Rand, count, keys int) (rows []Pair[int, sample]) {
	for range count {
		key := random.IntN(keys)
		row := sample{
			N: random.IntN(2000) - 1000, Name: fmt.Sprint("name", random.IntN(50)),
			Flag:  []Option[bool]{{}, some(false), some(true)}[random.IntN(3)],
			Price: scalar.FromInt64(random.Int64N(1000)-200, random.IntN(3)),
		}
		switch draw := random.IntN(10); {
		case key%4 == 1 || draw < 2: // Some groups have no X at all.
		case key%4 == 2 && draw == 2:
			row.X = some(math.NaN())
		default:
			row.X = some(float64(random.IntN(400)-200) / 8)
		}
		rows = append(rows, kv(key, row))
	}
	return rows
}

func summarize[A, R any](
	rows data[Pair[int, A]], requests []aggregate.Request, quantiles []float64, n ...int,
) data[Pair[int, R]] {
	return typed[Pair[int, R]](rows.Summarize(here, rdd.Summarization{
		Split: plain(mapLoop(func(row Pair[int, A]) Pair[int, A] { return row })), Arguments: rows.Elem(),
		Requests: requests, Quantiles: quantiles,
		Assemble: plain(mapLoop(func(group Pair[int, R]) Pair[int, R] { return group })),
		Results:  batch.For[Pair[int, R]](), Summary: batch.For[Pair[int, R]](),
	}, n...))
}

func byKey[V any](rows []Pair[int, V]) map[int][]V {
	groups := map[int][]V{}
	for _, row := range rows {
		groups[row.Key] = append(groups[row.Key], row.Value)
	}
	return groups
}

// tightMemory leaves operators so little that a few thousand groups spill.
var tightMemory = []string{"spark.driver.memory", "2m"}

func spilled(sc *rdd.Context) (bytes int64) {
	for _, stage := range sc.Status().Stages() {
		bytes += stage.Metrics.DiskBytesSpilled
	}
	return bytes
}

func TestAggregatesMatchAPlainModel(t *testing.T) {
	sc, requests := start(t, tightMemory...), summaryRequests()
	sizes := []struct{ rows, keys int }{{0, 1}, {1, 1}, {7, 3}, {40, 30}, {300, 5}, {3000, 4}, {3000, 200}, {9000, 6000}}
	for seed := range 2 * len(sizes) {
		random, size := rand.New(rand.NewPCG(uint64(seed), 0)), sizes[seed%len(sizes)]
		rows, q := randomSamples(random, size.rows, size.keys), []float64{0, 1, 0.95, random.Float64()}[random.IntN(4)]
		quantiles := slices.Repeat([]float64{q}, len(requests))
		got := summarize[sample, summary](parallelize(sc, rows, 1+random.IntN(9)), requests, quantiles, 1+seed%2).collect()
		groups := byKey(rows)
		equal(t, len(byKey(got)), len(groups))
		equal(t, len(got), len(groups))
		for _, group := range got {
			want := modelSummary(groups[group.Key], q)
			if fmt.Sprintf("%.9v", want) == fmt.Sprintf("%.9v", group.Value) && want.SumPrice == group.Value.SumPrice {
				continue // This is much quicker than Diff.
			}
			if diff := gocmp.Diff(want, group.Value, cmpopts.EquateEmpty(), cmpopts.EquateNaNs(),
				cmpopts.EquateApprox(1e-9, 1e-9), cmpopts.EquateComparable(scalar.Decimal{})); diff != "" {
				t.Fatalf("seed %d, key %d (-want +got)\n%s", seed, group.Key, diff)
			}
		}
	}
	if spilled(sc) == 0 {
		t.Error("nothing was spilled")
	}
}

func TestQuantilesOfAGroupLargerThanMemoryAreExact(t *testing.T) {
	type results struct {
		Least, Low, Median, High, Most float64
	}
	type row = Pair[int, struct{ X float64 }]
	sc, qs := start(t, tightMemory...), []float64{0, 0.123, 0.5, 0.9, 1}
	requests := slices.Repeat([]aggregate.Request{{Func: aggregate.Quantile, Arguments: []int{0}}}, len(qs))
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]row, 500_000)
	for i := range rows {
		rows[i].Value.X = []float64{random.NormFloat64(), float64(random.IntN(5) - 2)}[i%2]
		if i > len(rows)/2 { // Other groups come once the first has spilled.
			rows[i].Key = []int{0, 1, 1, 2 + random.IntN(50)}[random.IntN(4)]
		}
	}
	rows[7].Value.X = math.NaN()
	groups := map[int][]float64{}
	for _, r := range rows {
		groups[r.Key] = append(groups[r.Key], r.Value.X)
	}
	got := summarize[struct{ X float64 }, results](parallelize(sc, rows, 3), requests, qs, 1).collect()
	equal(t, len(got), len(groups))
	for _, group := range got {
		values := slices.SortedFunc(slices.Values(groups[group.Key]), naturally)
		want := results{
			values[0], modelQuantile(values, qs[1]), modelQuantile(values, qs[2]), modelQuantile(values, qs[3]),
			values[len(values)-1],
		}
		if diff := gocmp.Diff(want, group.Value, cmpopts.EquateNaNs(), cmpopts.EquateApprox(0, 1e-12)); diff != "" {
			t.Errorf("key %d (-want +got)\n%s", group.Key, diff)
		}
	}
	if spilled(sc) == 0 {
		t.Error("nothing was spilled")
	}
}

func TestSketchesKeepTheirStatedErrors(t *testing.T) {
	const count = 200_000
	type estimates struct {
		Distinct       int
		Low, Mid, High float64
	}
	requests := []aggregate.Request{{Func: aggregate.ApproxCountDistinct, Arguments: []int{0}}}
	requests = append(requests,
		slices.Repeat([]aggregate.Request{{Func: aggregate.ApproxQuantile, Arguments: []int{0}}}, 3)...)
	sc, qs := start(t), []float64{0, 0.01, 0.5, 0.99}
	for _, stride := range []int{1, 7919} { // The numbers come sorted, and then scattered.
		rows := mapped(numbers(sc, 0, count, 7), func(i int) Pair[int, struct{ X int }] {
			return kv(0, struct{ X int }{i * stride % count})
		})
		got := summarize[struct{ X int }, estimates](rows, requests, qs).collect()[0].Value
		if math.Abs(float64(got.Distinct)/count-1) > 3*0.008 {
			t.Errorf("estimated %d distinct values of %d", got.Distinct, count)
		}
		for i, estimate := range []float64{got.Low, got.Mid, got.High} {
			if math.Abs(estimate/count-qs[i+1]) > 0.01 {
				t.Errorf("quantile %v of the numbers below %d is %v", qs[i+1], count, estimate)
			}
		}
	}
}

func TestAGroupThatCannotFitIsRefused(t *testing.T) {
	rows := mapped(numbers(start(t, tightMemory...), 0, 1_000_000, 4), func(i int) Pair[int, struct{ X int }] {
		return kv(0, struct{ X int }{i})
	})
	distinct := []aggregate.Request{{Func: aggregate.CountDistinct, Arguments: []int{0}}}
	_, err := summarize[struct{ X int }, struct{ N int }](rows, distinct, []float64{0}).Collect(bg, here)
	if err == nil || !strings.Contains(err.Error(), "ApproxCountDistinct") {
		t.Errorf("got the error %v", err)
	}
}

func TestQuantilesOfMoreThanFitsInMemory(t *testing.T) {
	sc, random := start(t, tightMemory...), rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 100, 200_000} {
		values := make([]float64, count)
		for i := range values {
			values[i] = float64(random.IntN(count) - 50)
		}
		qs := []float64{1, 0.5, 0, 0.5, 0.125}
		got := must(parallelize(sc, values, 5).Quantiles(bg, here, qs))
		for i, q := range qs {
			equal(t, got[i], modelQuantile(values, q))
		}
	}
	equal(t, must(numbers(sc, 0, 0, 2).Quantiles(bg, here, []float64{0.5})), []float64{math.NaN()})
}

// With many keys that hardly repeat, the map side stops combining, and the reduce side spills.
func TestKeyedShortcutsMatchAPlainModel(t *testing.T) {
	sc := start(t, tightMemory...)
	for seed, size := range []struct{ rows, keys int }{{0, 1}, {50, 4}, {5000, 7}, {60_000, 40_000}} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		rows := make([]Pair[int, int], size.rows)
		for i := range rows {
			rows[i] = kv(random.IntN(size.keys)*1_000_003, random.IntN(1000))
		}
		sums, counts, firsts, tops := map[int][]int{}, map[int][]int{}, map[int][]int{}, map[int][][]int{}
		for key, values := range byKey(rows) {
			sum := 0
			for _, value := range values {
				sum += value
			}
			sums[key], counts[key], firsts[key] = []int{sum}, []int{len(values)}, []int{values[0]}
			slices.SortStableFunc(values, func(a, b int) int { return b/100 - a/100 })
			tops[key] = [][]int{values[:min(3, len(values))]}
		}
		pairs, intType := parallelize(sc, rows, 3), batch.For[int]()
		keyOf := plain(mapLoop(func(row Pair[int, int]) int { return row.Key }))
		equal(t, byKey(typed[Pair[int, int]](pairs.SumByKey(here)).collect()), sums)
		equal(t, byKey(typed[Pair[int, int]](must(pairs.PartitionBy(here, 2)).SumByKey(here)).collect()), sums)
		equal(t, byKey(typed[Pair[int, int]](pairs.CountBy(here, keyOf, pairs.Elem())).collect()), counts)
		equal(t, byKey(typed[Pair[int, int]](pairs.DistinctBy(here, keyOf, intType)).collect()), firsts)
		rank, result := plain(mapLoop(func(value int) int { return value / 100 })), batch.For[Pair[int, []int]]()
		equal(t, byKey(typed[Pair[int, []int]](pairs.TopByKey(here, 3, rank, intType, result)).collect()), tops)
	}
}
