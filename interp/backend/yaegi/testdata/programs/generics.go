// The bodies that stand in for the standard library's generic functions, against the real ones.
package main

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

type row struct{ key, id int }

func byKey(a, b row) int { return cmp.Compare(a.key, b.key) }

var digests = map[string]uint32{}

// record folds what f gives, or its panic, into a digest for the name.
func record(name string, f func() any) {
	defer func() {
		if r := recover(); r != nil {
			record(name, func() any { return r })
		}
	}()
	h := fnv.New32()
	fmt.Fprintf(h, "%d %#v", digests[name], f())
	digests[name] = h.Sum32()
}

func onSlices(random *rand.Rand) {
	base := make([]int, random.IntN(7), 8)
	rows := make([]row, random.IntN(60))
	for i := range base {
		base[i] = random.IntN(3)
	}
	for i := range rows {
		rows[i] = row{random.IntN(5), i}
	}
	i, j, other := random.IntN(8)-1, random.IntN(8), []int{1, 2, 0, 1}[:random.IntN(5)]
	odd := func(n int) bool { return n%2 == 1 }
	for name, f := range map[string]func(s []int) any{
		"Insert":     func(s []int) any { return slices.Insert(s, i, other...) },
		"InsertSelf": func(s []int) any { return slices.Insert(s, i, s[len(s)/2:]...) },
		"Replace":    func(s []int) any { return slices.Replace(s, i, j, other...) },
		"Delete":     func(s []int) any { return slices.Delete(s, i, j) },
		"DeleteFunc": func(s []int) any { return slices.DeleteFunc(s, odd) },
		"Compact":    func(s []int) any { return slices.Compact(s) },
		"CompactFunc": func(s []int) any {
			return slices.CompactFunc(s, func(a, b int) bool { return a == b+1 })
		},
		"Sort":    func(s []int) any { slices.Sort(s); return fmt.Sprint(slices.BinarySearch(s, i)) },
		"Reverse": func(s []int) any { slices.Reverse(s); return slices.IsSorted(s) },
		"Search": func(s []int) any {
			return []any{slices.Index(s, i), slices.Contains(s, j), slices.ContainsFunc(s, odd), slices.Equal(s, other), slices.Compare(s, other)}
		},
		"Extremes": func(s []int) any { return []int{slices.Min(s), slices.Max(s)} },
		"Copies":   func(s []int) any { return [][]int{slices.Clone(s), slices.Concat(s, other), slices.Repeat(s, i)} },
		"Capacity": func(s []int) any { return []int{cap(slices.Grow(s, i)), cap(slices.Clip(s))} },
		"Chunk":    func(s []int) any { return slices.Collect(slices.Chunk(s, i)) },
		"Sequences": func(s []int) any {
			return []any{maps.Collect(slices.All(s)), maps.Collect(slices.Backward(s)), slices.Sorted(slices.Values(s))}
		},
	} {
		s := append(make([]int, 0, 8), base...)
		record(name, func() any { return []any{f(s), s[:8]} })
	}
	record("SortFunc", func() any { return slices.SortedFunc(slices.Values(rows), byKey) })
	record("SortStableFunc", func() any { return slices.SortedStableFunc(slices.Values(rows), byKey) })
	record("MinFunc", func() any { return []row{slices.MinFunc(rows, byKey), slices.MaxFunc(rows, byKey)} })
}

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		onSlices(random)
	}
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		fmt.Println(name, digests[name])
	}

	floats := []float64{2, math.NaN(), math.Copysign(0, -1), 0, math.Inf(-1)}
	for _, a := range floats {
		for _, b := range floats {
			fmt.Print(cmp.Compare(a, b), cmp.Less(a, b), " ", min(a, b), slices.Max([]float64{a, b}), ";")
		}
	}
	slices.Sort(floats)
	fmt.Println(floats, cmp.Or("", "b", "c"), slices.Collect(strings.SplitSeq("a,b", ",")))

	m := map[string]int{"a": 1, "b": 2}
	clone := maps.Clone(m)
	maps.DeleteFunc(clone, func(_ string, n int) bool { return n == 1 })
	fmt.Println(clone, maps.Equal(m, clone), maps.Clone(map[int]int(nil)) == nil, slices.Sorted(maps.Values(m)))
	maps.Insert(clone, maps.All(m))
	fmt.Println(maps.Equal(m, clone))

	next, stop := iter.Pull2(slices.All([]string{"x", "y"}))
	fmt.Println(next())
	stop()
	fmt.Println(next())

	var pointer atomic.Pointer[row]
	once := sync.OnceValue(func() *row { fmt.Println("once"); return &row{1, 2} })
	fmt.Println(pointer.Swap(once()), pointer.CompareAndSwap(once(), new(row{3, 4})), pointer.Load(), rand.N(int8(1)))
	fmt.Printf("%T %T\n", &pointer, slices.Values(floats))
	fmt.Println(reflect.TypeAssert[row](reflect.ValueOf(row{5, 6})))
}
