package rdd_test

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/rdd"
)

// weight is a value that the tests can add up in place, to catch an engine that shares what it should copy.
type weight interface {
	number() int
}

type (
	light int
	// listed is stored encoded, and read where it lies.
	listed struct {
		n    []int
		note string
	}
	// tangled is cached as it is, and shuffled value by value.
	tangled struct {
		n     *int
		parts map[string][]int
		at    time.Time
	}
)

func (w light) number() int  { return int(w) }
func (w listed) number() int { return w.n[0] + len(w.note) }
func (w tangled) number() int {
	return *w.n + w.parts["\xff"][0] + w.at.Second()
}

// domain is the element type of one property test.
type domain[K any, V weight] struct {
	key   func(i int) K
	name  func(K) string // the same for equal keys, and ordered as they are
	value func(n int) V
	add   func(v V, n int) V // writes through v
}

type modelRow struct {
	key string
	n   int
}

// stage is an RDD and the rows that it should have, in any order.
type stage[K, V any] struct {
	data[Pair[K, V]]
	rows []modelRow
}

func group(rows []modelRow) map[string][]int {
	groups := map[string][]int{}
	for _, row := range rows {
		groups[row.key] = append(groups[row.key], row.n)
	}
	return groups
}

func sum(ns []int) (total int) {
	for _, n := range ns {
		total += n
	}
	return total
}

func sums(rows []modelRow) (out []modelRow) {
	for key, ns := range group(rows) {
		out = append(out, modelRow{key, sum(ns)})
	}
	return out
}

func (d domain[K, V]) source(t *rapid.T, sc *rdd.Context) stage[K, V] {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	size := rapid.SampledFrom([]int{0, 1, 7, 300, 2500}).Draw(t, "rows")
	keys := rapid.SampledFrom([]int{1, 5, 200, 3000}).Draw(t, "keys")
	var s stage[K, V]
	var items []Pair[K, V]
	for range size {
		key, n := d.key(random.IntN(keys)), random.IntN(100)
		items, s.rows = append(items, kv(key, d.value(n))), append(s.rows, modelRow{d.name(key), n})
	}
	s.data = parallelize(sc, items, rapid.IntRange(1, 5).Draw(t, "partitions"))
	return s
}

func (d domain[K, V]) total(vs []V) (n int) {
	for _, v := range vs {
		n += v.number()
	}
	return n
}

// step applies one random operation to s, and perhaps other.
func (d domain[K, V]) step(t *rapid.T, s, other stage[K, V]) stage[K, V] {
	type row = Pair[K, V]
	count := rapid.IntRange(1, 5).Draw(t, "n")
	n := []int{count}[:rapid.IntRange(0, 1).Draw(t, "given")]
	merge := func(a, b V) V { return d.add(a, b.number()) }
	var rows []modelRow
	switch rapid.SampledFrom(strings.Fields(`map filter flatMapValues flaky reduce aggregate combine group cogroup join
		subtractByKey sets union sort repartition coalesce partitionBy persist checkpoint`)).Draw(t, "operation") {
	case "map":
		for _, r := range s.rows {
			rows = append(rows, modelRow{r.key, r.n + 1})
		}
		return stage[K, V]{mapped(s.data, func(r row) row { return kv(r.Key, d.add(r.Value, 1)) }), rows}
	case "filter":
		rows = slices.DeleteFunc(slices.Clone(s.rows), func(r modelRow) bool { return r.n%3 == 0 })
		return stage[K, V]{s.filter(func(r row) bool { return r.Value.number()%3 != 0 }), rows}
	case "flatMapValues":
		for _, r := range s.rows {
			rows = append(rows, slices.Repeat([]modelRow{r}, r.n%3)...)
		}
		copies := func(v V) (out []V) {
			for range v.number() % 3 {
				out = append(out, d.value(v.number()))
			}
			return out
		}
		return stage[K, V]{typed[row](s.FlatMapValues(here, plain(flatMapLoop(copies)), s.Elem())), rows}
	case "flaky":
		return stage[K, V]{flaky(s.data), s.rows}
	case "reduce":
		return stage[K, V]{reduceByKey(s.data, merge, n...), sums(s.rows)}
	case "aggregate":
		return stage[K, V]{aggregateByKey(s.data, d.value(0), merge, merge, n...), sums(s.rows)}
	case "combine":
		create := plain(mapLoop(func(v V) V { return d.add(d.add(v, 1), -1) }))
		return stage[K, V]{
			typed[row](s.CombineByKey(here, create, plain(foldLoop(merge)), plain(foldLoop(merge)), s.Elem(), n...)),
			sums(s.rows),
		}
	case "group":
		return stage[K, V]{
			mapValues(groupByKey(s.data, n...), func(vs []V) V { return d.add(vs[0], d.total(vs[1:])) }), sums(s.rows),
		}
	case "cogroup":
		rows = slices.Concat(s.rows, other.rows, other.rows)
		both := typed[Pair[K, Pair[[]V, []V]]](s.Cogroup(here, other.RDD, batch.For[Pair[K, Pair[[]V, []V]]](), n...))
		return stage[K, V]{
			mapValues(both, func(p Pair[[]V, []V]) V { return d.value(d.total(p.Key) + 2*d.total(p.Value)) }), sums(rows),
		}
	case "join":
		return d.join(t, s, other, n)
	case "subtractByKey":
		taken := group(other.rows)
		rows = slices.DeleteFunc(slices.Clone(s.rows), func(r modelRow) bool { return taken[r.key] != nil })
		return stage[K, V]{typed[row](s.SubtractByKey(here, other.RDD, n...)), rows}
	case "sets":
		return d.sets(t, s, other, n)
	case "union":
		return stage[K, V]{typed[row](s.Union(here, other.RDD)), slices.Concat(s.rows, other.rows)}
	case "sort":
		sorter, sign := s.SortByKey, 1
		if rapid.Bool().Draw(t, "descending") {
			sorter, sign = s.SortByKeyDesc, -1
		}
		sorted := typed[row](sorter(here, n...))
		if !slices.IsSortedFunc(sorted.collect(),
			func(a, b row) int { return sign * strings.Compare(d.name(a.Key), d.name(b.Key)) }) {
			t.Fatalf("not in order")
		}
		return stage[K, V]{sorted, s.rows}
	case "repartition":
		return stage[K, V]{typed[row](s.Repartition(here, count)), s.rows}
	case "coalesce":
		return stage[K, V]{typed[row](s.Coalesce(here, count)), s.rows}
	case "partitionBy":
		return stage[K, V]{typed[row](s.PartitionBy(here, count)), s.rows}
	case "persist":
		must(s.Unpersist())
		must(s.Persist(rdd.StorageLevel(rapid.IntRange(0, 2).Draw(t, "level"))))
	default:
		must(s.Checkpoint())
	}
	return s
}

type taskInfo struct {
	Partition, Attempt, StageID int
	ExecutorID, Host            string
}

// flaky fails the first attempt of every other task that computes it.
func flaky[T any](d data[T]) data[T] {
	return typed[T](d.MapPartitionsWithTask(here, plain(zipLoop(func(task taskInfo, all []T) []T {
		if task.Attempt == 0 && task.Partition%2 == 0 {
			panic("first attempt")
		}
		return all
	})), d.Elem()))
}

func (d domain[K, V]) join(t *rapid.T, s, other stage[K, V], n []int) stage[K, V] {
	keepLeft, keepRight := rapid.Bool().Draw(t, "left"), rapid.Bool().Draw(t, "right")
	lefts, rights := group(s.rows), group(other.rows)
	var rows []modelRow
	for key := range group(slices.Concat(s.rows, other.rows)) {
		ls, rs := lefts[key], rights[key]
		if rs == nil && keepLeft {
			rs = []int{500}
		} else if ls == nil && keepRight {
			ls = []int{700}
		}
		if len(rows)+len(ls)*len(rs) > 20_000 {
			return s
		}
		for _, l := range ls {
			for _, r := range rs {
				rows = append(rows, modelRow{key, l + 2*r})
			}
		}
	}
	or := func(o Option[V], n int) V {
		if !o.OK {
			return d.value(n)
		}
		return o.Value
	}
	both := func(l, r V) V { return d.add(l, 2*r.number()) }
	switch {
	case keepLeft && keepRight:
		return stage[K, V]{
			joined[K](s.FullOuterJoin, other.RDD, n, func(l, r Option[V]) V { return both(or(l, 700), or(r, 500)) }), rows,
		}
	case keepLeft:
		return stage[K, V]{
			joined[K](s.LeftOuterJoin, other.RDD, n, func(l V, r Option[V]) V { return both(l, or(r, 500)) }), rows,
		}
	case keepRight:
		return stage[K, V]{
			joined[K](s.RightOuterJoin, other.RDD, n, func(l Option[V], r V) V { return both(or(l, 700), r) }), rows,
		}
	}
	return stage[K, V]{joined[K](s.Join, other.RDD, n, both), rows}
}

type joiner = func(rdd.CallSite, *rdd.RDD, *batch.Type, ...int) (*rdd.RDD, error)

func joined[K, L, R, V any](join joiner, other *rdd.RDD, n []int, f func(L, R) V) data[Pair[K, V]] {
	all := typed[Pair[K, Pair[L, R]]](join(here, other, batch.For[Pair[K, Pair[L, R]]](), n...))
	return mapValues(all, func(p Pair[L, R]) V { return f(p.Key, p.Value) })
}

func (d domain[K, V]) sets(t *rapid.T, s, other stage[K, V], n []int) stage[K, V] {
	keys, others := must(s.Keys(here)), must(other.Keys(here))
	mine, theirs := group(s.rows), group(other.rows)
	var result data[K]
	var copies func(key string) int
	switch rapid.IntRange(0, 2).Draw(t, "set operation") {
	case 0:
		result, copies = typed[K](keys.Distinct(here, n...)), func(string) int { return 1 }
	case 1:
		result, copies = typed[K](keys.Intersection(here, others, n...)),
			func(key string) int { return min(len(theirs[key]), 1) }
	default:
		result, copies = typed[K](keys.Subtract(here, others, n...)), func(key string) int {
			return len(mine[key]) * (1 - min(len(theirs[key]), 1))
		}
	}
	var rows []modelRow
	for key := range maps.Keys(mine) {
		rows = append(rows, slices.Repeat([]modelRow{{key, 1}}, copies(key))...)
	}
	return stage[K, V]{mapped(result, func(k K) Pair[K, V] { return kv(k, d.value(1)) }), rows}
}

func (d domain[K, V]) verify(t *rapid.T, s stage[K, V]) (got []modelRow) {
	for _, row := range s.collect() {
		got = append(got, modelRow{d.name(row.Key), row.Value.number()})
		d.add(row.Value, 1000) // what the driver does with its results changes nothing
	}
	tally := func(rows []modelRow) map[modelRow]int {
		counts := map[modelRow]int{}
		for _, row := range rows {
			counts[row]++
		}
		return counts
	}
	if !maps.Equal(tally(got), tally(s.rows)) {
		t.Fatalf("got %d rows that differ from the model's %d\n%s", len(got), len(s.rows), must(s.ToDebugString(bg)))
	}
	return got
}

// damageOne flips a byte in one of the files under dir.
func damageOne(dir string, choice int) {
	var names []string
	// Files of unreachable RDDs may vanish.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, path)
		}
		return nil
	})
	if len(names) == 0 {
		return
	}
	name := names[choice%len(names)]
	content, err := os.ReadFile(name)
	if err != nil || len(content) == 0 {
		return
	}
	content[len(content)/2] ^= 0x55
	check(os.WriteFile(name, content, 0o600))
}

func skipOversizedGroup(t *rapid.T) {
	if failure := recover(); failure != nil {
		if err, ok := failure.(error); ok && strings.Contains(err.Error(), "does not fit in memory") {
			t.Skip("one group is larger than the budget")
		}
		panic(failure)
	}
}

func (d domain[K, V]) check(t *testing.T) {
	t.Parallel()
	local, checkpoints := t.TempDir(), t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		sc := newContext(rdd.Options{Stderr: io.Discard}, "spark.local.dir", local,
			"spark.master", rapid.SampledFrom([]string{"local[1,4]", "local[3,4]"}).Draw(t, "master"),
			"spark.driver.memory", rapid.SampledFrom([]string{"200k", "1m", "1g"}).Draw(t, "memory"))
		defer func() { check(sc.Stop()) }()
		defer skipOversizedGroup(t)
		check(sc.SetCheckpointDir(checkpoints))
		stages := []stage[K, V]{d.source(t, sc), d.source(t, sc)}
		for range rapid.IntRange(1, 5).Draw(t, "steps") {
			other := stages[rapid.IntRange(0, len(stages)-1).Draw(t, "other")]
			stages = append(stages, d.step(t, stages[len(stages)-1], other))
		}
		last := stages[len(stages)-1]
		first := d.verify(t, last)
		damageOne(local, rapid.IntRange(0, 100).Draw(t, "file"))
		equal(t, d.verify(t, last), first)
		d.verify(t, stages[rapid.IntRange(0, len(stages)-1).Draw(t, "earlier")])
	})
}

func TestPipelinesOfIntegersMatchTheModel(t *testing.T) {
	domain[int, light]{
		key:   func(i int) int { return (i - 3) * 1_000_003 },
		name:  func(k int) string { return fmt.Sprintf("%020d", uint64(k)^1<<63) },
		value: func(n int) light { return light(n) },
		add:   func(v light, n int) light { return v + light(n) },
	}.check(t)
}

func newListed(n int) listed { return listed{[]int{n - 2, 9}, "ab"} }

func addListed(v listed, n int) listed {
	v.n[0] += n
	return v
}

func TestPipelinesOfStringsAndSlicesMatchTheModel(t *testing.T) {
	domain[string, listed]{
		key: func(i int) string {
			return []string{"", "\x00", "\xff\xfe", "a long prefix that keys share "}[i%4] +
				strings.Repeat(strconv.Itoa(i/4), i/4%5)
		},
		name:  func(k string) string { return k },
		value: newListed,
		add:   addListed,
	}.check(t)
}

func TestPipelinesOfStructsMapsAndPointersMatchTheModel(t *testing.T) {
	type key struct {
		small int8
		real  float64
		at    time.Time
	}
	reals := []float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), 1.5}
	zones := []*time.Location{time.UTC, time.FixedZone("east", 3600)}
	domain[key, tangled]{
		key: func(i int) key {
			return key{int8(i/600 - 2), reals[i%6], time.Unix(int64(i/12%50), 0).In(zones[i/6%2])}
		},
		name: func(k key) string {
			return fmt.Sprintf("%d %s %03d", k.small+2, strings.Replace(fmt.Sprint(math.Abs(k.real)), "+", "", 1), k.at.Unix())
		},
		value: func(n int) tangled { return tangled{&n, map[string][]int{"\xff": {-3}}, time.Unix(3, 0)} },
		add: func(v tangled, n int) tangled {
			*v.n += n - 1
			v.parts["\xff"][0]++
			return v
		},
	}.check(t)
}
