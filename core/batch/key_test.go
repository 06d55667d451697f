package batch_test

import (
	"cmp"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ferro/ferro/core/batch"
)

// checkKeys holds sorting, hashing and tables to a plain comparison.
func checkKeys[K any](t *testing.T, keys *rapid.Generator[K], compare func(a, b K) int) {
	typ := batch.For[K]()
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(keys, rapid.SampledFrom([]int{0, 40, 200}).Draw(t, "least"), 300).Draw(t, "keys")
		column := typ.Column(batch.Of(items))
		for sign, descending := range map[int]bool{1: false, -1: true} {
			want := make([]int32, len(items))
			for i := range want {
				want[i] = int32(i)
			}
			slices.SortStableFunc(want, func(a, b int32) int { return sign * compare(items[a], items[b]) })
			if got := typ.Order(column, descending); !slices.Equal(got, want) {
				t.Fatalf("the order is %v, want %v", got, want)
			}
		}
		table, slots, found := batch.NewTable(typ), make([]int32, len(items)), make([]int32, len(items))
		for start := 0; start < len(items); start += 16 {
			table.Insert(column.Sub(start, min(start+16, len(items))), slots[start:])
		}
		if table.Find(column, found); !slices.Equal(found, slots) {
			t.Fatalf("found the slots %v, want %v", found, slots)
		}
		hashes, parts := make([]uint64, len(items)), make([]int32, len(items))
		typ.Partition(column, 7, hashes, parts)
		for i := range items {
			for j := range i {
				order := compare(items[i], items[j])
				if typ.Compare(column.Ref(i), column.Ref(j)) != order || (slots[i] == slots[j]) != (order == 0) ||
					order == 0 && parts[i] != parts[j] {
					t.Fatalf("%v and %v are not treated as comparing %d", items[i], items[j], order)
				}
			}
		}
	})
}

var (
	texts = rapid.Custom(func(t *rapid.T) string {
		tail := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 'a', 0xff}), 0, 4).Draw(t, "tail")
		return strings.Repeat("a", rapid.IntRange(0, 20).Draw(t, "head")) + string(tail)
	})
	reals = rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{
		0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1),
	}))
)

func nanLast(a, b float64) int { return cmp.Compare(-b, -a) }

func TestIntegerKeys(t *testing.T) {
	checkKeys(t, rapid.Int(), cmp.Compare)
	checkKeys(t, rapid.Int8(), cmp.Compare)
	checkKeys(t, rapid.Uint64(), cmp.Compare)
}

func TestATableChangesItsIndexAsNumbersSpread(t *testing.T) {
	typ := batch.For[int]()
	rapid.Check(t, func(t *rapid.T) {
		table, model := batch.NewTable(typ), map[int]int32{}
		defer table.Reset() // so that the next table gets used memory
		start := rapid.SampledFrom([]int{0, math.MinInt, math.MaxInt - 3000}).Draw(t, "start")
		for range 12 {
			start += rapid.IntRange(-3000, 3000).Draw(t, "jump")
			stride := rapid.SampledFrom([]int{0, 1, 1, -1, 3, 40, 5000}).Draw(t, "stride")
			keys, found, slots := make([]int, 500), make([]int32, 500), make([]int32, 500)
			for i := range keys {
				keys[i] = start + i*stride
			}
			table.Find(typ.Column(batch.Of(keys)), found)
			for i, key := range keys {
				if found[i] != model[key]-1 {
					t.Fatalf("found %d in slot %d, want %d", key, found[i], model[key]-1)
				}
			}
			table.Insert(typ.Column(batch.Of(keys)), slots)
			for i, key := range keys {
				if model[key] == 0 {
					model[key] = int32(len(model) + 1)
				}
				if slots[i] != model[key]-1 {
					t.Fatalf("put %d in slot %d, want %d", key, slots[i], model[key]-1)
				}
			}
		}
	})
}

func TestFloatKeys(t *testing.T) { checkKeys(t, reals, nanLast) }

func TestStringKeys(t *testing.T) { checkKeys(t, texts, strings.Compare) }

func TestStructKeys(t *testing.T) {
	type key struct {
		name  [1]string
		at    time.Time
		addr  netip.Addr
		ratio float32
	}
	checkKeys(t, rapid.Custom(func(t *rapid.T) key {
		small := rapid.IntRange(-1, 1)
		zone := time.FixedZone("", 3600*small.Draw(t, "zone"))
		return key{
			[1]string{strings.Repeat("name ", 2+small.Draw(t, "name"))},
			time.Unix(int64(small.Draw(t, "second")), int64(small.Draw(t, "nano"))).In(zone),
			netip.AddrFrom4([4]byte{byte(small.Draw(t, "addr"))}), float32(reals.Draw(t, "ratio")),
		}
	}), func(a, b key) int {
		return cmp.Or(strings.Compare(a.name[0], b.name[0]), a.at.Compare(b.at), a.addr.Compare(b.addr),
			nanLast(float64(a.ratio), float64(b.ratio)))
	})
}

func TestIntegersGoWhereSparkPutsThem(t *testing.T) {
	typ, parts := batch.For[int](), make([]int32, 3)
	for n, want := range map[int][]int32{3: {2, 0, 1}, 4: {1, 0, 2}} {
		if typ.Partition(typ.Column(batch.Of([]int{-7, 0, 10})), n, make([]uint64, 3), parts); !slices.Equal(parts, want) {
			t.Errorf("of %d partitions they went to %v, want %v", n, parts, want)
		}
	}
}

func TestOnlyLayoutCounts(t *testing.T) {
	type named struct {
		Key   string `ferro:"pair"`
		Value int
	}
	made := batch.PairOf(batch.For[string](), batch.For[int]())
	var hashes [2]uint64
	for i, typ := range []*batch.Type{made, batch.For[named]()} {
		typ.Hash(typ.Column(batch.Of([]named{{"k", 1}})), hashes[i:])
	}
	if hashes[0] != hashes[1] || made.Layout() != batch.For[named]().Layout() || !made.IsPair() {
		t.Errorf("two descriptions of one type differ: %x, %s", hashes, made.Layout())
	}
}

func TestPointersAreNoKeys(t *testing.T) {
	if err := batch.TypeOf(reflect.TypeFor[struct{ p *int }]()).CheckKey(); err == nil {
		t.Error("a struct with a pointer was accepted")
	}
}
