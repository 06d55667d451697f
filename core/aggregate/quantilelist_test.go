package aggregate

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAQuantileListGivesWhatASortGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 3, 50, chunkSize, chunkSize + 1, 3*chunkSize + 7} {
		for _, kinds := range []int{1, 3, 1 << 30} {
			values := make([]float64, count)
			for i := range values {
				values[i] = float64(random.IntN(kinds))
				if kinds > 1 && random.IntN(20) == 0 {
					values[i] = []float64{math.NaN(), math.Inf(-1)}[random.IntN(2)]
				}
			}
			var list quantileList
			cut := random.IntN(count)
			for _, value := range values[:cut] {
				list.add(value)
			}
			list.addAll(values[cut:])
			order := sortOrder(values)
			for _, q := range []float64{0.5, 0, 1, 0.97, random.Float64()} {
				want := Interpolate(q, count, func(rank int) float64 { return values[order[rank]] })
				if got := list.quantile(q); got != want && (!math.IsNaN(got) || !math.IsNaN(want)) {
					t.Errorf("quantile %v of %d values of %d kinds is %v, want %v", q, count, kinds, got, want)
				}
			}
		}
	}
}
