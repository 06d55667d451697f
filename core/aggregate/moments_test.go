package aggregate

import (
	"math"
	"math/rand/v2"
	"testing"
)

func isSame(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func isClose(a, b float64) bool { return isSame(a, b) || math.Abs(a-b) <= 1e-6*math.Abs(b) }

func TestABlockGivesTheMomentsOfItsNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, next := range map[string]func() float64{
		"around zero":     random.NormFloat64,
		"large and close": func() float64 { return 1e9 + random.Float64() },
		"both zeros":      func() float64 { return math.Copysign(0, random.NormFloat64()) },
		"near overflow":   func() float64 { return 1e308 * random.Float64() },
		"a rare NaN":      func() float64 { return math.Sqrt(random.Float64() - 0.005) },
		"a rare infinity": func() float64 { return 1 / float64(random.IntN(200)) },
	} {
		got, want := NoMoments(), NoMoments()
		for range 5 {
			var block Block
			for i := range block {
				block[i] = next()
				want.Add(block[i])
			}
			got.AddBlock(&block)
		}
		if got.Count != want.Count || !isSame(got.Sum, want.Sum) || !isSame(got.Min, want.Min) ||
			!isSame(got.Max, want.Max) || !isClose(got.Mean, want.Mean) || !isClose(got.Squares, want.Squares) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
