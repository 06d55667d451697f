package scalar

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

func columnOf(values []Decimal) Column {
	return Column{unsafe.Pointer(&values[0]), unsafe.Sizeof(values[0]), len(values)}
}

// randomColumn mostly has one scale. Its numbers are near the limits of Fixed, and often end in zeros.
func randomColumn(t *testing.T, random *rand.Rand, n int) []Decimal {
	values, scale, width := make([]Decimal, n), []int{0, 2, 2, 6, 11, 18, 20}[random.IntN(7)], 1+random.IntN(64)
	for i := range values {
		power := powersOfTen[random.IntN(min(scale, maxFixedPlaces)+1)]
		values[i] = FromInt64(int64(random.Uint64())>>(64-width)/power*power, scale)
	}
	if random.IntN(8) == 0 {
		values[random.IntN(n)], _ = randomDecimal(t, random)
	}
	return values
}

func TestFixedPointGivesWhatDecimalsWouldOrNothing(t *testing.T) {
	random, suited := rand.New(rand.NewPCG(3, 4)), map[string]int{}
	var x, y, f Fixed
	const n = 6
	for range 20_000 {
		a, b := randomColumn(t, random, n), randomColumn(t, random, n)
		if !x.Load(columnOf(a)) || !y.Load(columnOf(b)) {
			continue
		}
		check := func(operation string, ok bool, want func(i int) (Decimal, error)) {
			if !ok {
				return
			}
			suited[operation]++
			got := make([]Decimal, f.Len())
			f.Store(columnOf(got))
			for i := range got {
				wanted, err := want(i)
				if err != nil || got[i] != wanted || got[i].Scale() != wanted.Scale() {
					t.Fatalf("%s of %v and %v gives %v, want %v (%v) at %d", operation, a, b, got, wanted, err, i)
				}
			}
		}
		scale := random.IntN(9)
		check("Add", f.Add(&x, &y), func(i int) (Decimal, error) { return a[i].Add(b[i]) })
		check("Sub", f.Sub(&x, &y), func(i int) (Decimal, error) { return a[i].Sub(b[i]) })
		check("Mul", f.Mul(&x, &y), func(i int) (Decimal, error) { return a[i].Mul(b[i]) })
		check("Round", f.Round(&x, scale), func(i int) (Decimal, error) { return a[i].Div(FromInt64(1, 0), scale) })
		check("Repeat", f.Repeat(a[1], n), func(int) (Decimal, error) { return a[1], nil })
	}
	for _, operation := range []string{"Add", "Sub", "Mul", "Round", "Repeat"} {
		if suited[operation] < 500 {
			t.Errorf("only %d columns suited %s", suited[operation], operation)
		}
	}
}

func TestGroupSumsGiveWhatAddingEachNumberWouldOrNothing(t *testing.T) {
	random, suited := rand.New(rand.NewPCG(5, 6)), 0
	var x Fixed
	var g GroupSums
	for range 10_000 {
		values, slots, sums := randomColumn(t, random, 5), make([]int32, 5), make([]Decimal, 3)
		for i := range sums {
			sums[i], _ = randomDecimal(t, random)
		}
		for i := range slots {
			slots[i] = random.Int32N(4) - 1
		}
		if !x.Load(columnOf(values)) || !g.Total(columnOf(sums), slots, &x) {
			continue
		}
		suited++
		want := slices.Clone(sums)
		for i, slot := range slots {
			if slot < 0 {
				continue
			}
			sum, err := want[slot].Add(values[i])
			if err != nil {
				t.Fatalf("adding %v to %v overflows, which Total did not see", values, sums)
			}
			want[slot] = sum
		}
		if g.AddTo(columnOf(sums)); fmt.Sprint(sums) != fmt.Sprint(want) || !slices.Equal(sums, want) {
			t.Fatalf("got %v, want %v", sums, want)
		}
	}
	if suited < 500 {
		t.Errorf("only %d batches suited fixed point", suited)
	}
}
