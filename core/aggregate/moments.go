package aggregate

import (
	"math"
	"reflect"

	"github.com/ferro/ferro/core/batch"
)

// Moments summarises numbers. It keeps deviations from the mean, since sums of squares cancel out for large, close
// values. Its products are converted before they are added, so that no machine fuses the two.
type Moments struct {
	Count                        int
	Sum, Mean, Squares, Min, Max float64
}

// NoMoments is the summary of nothing.
func NoMoments() Moments { return Moments{Min: math.Inf(1), Max: math.Inf(-1)} }

// Add adds one number. Min and Max are right only if m started as NoMoments.
func (m *Moments) Add(x float64) {
	m.Count++
	delta := x - m.Mean
	m.Mean += delta / float64(m.Count)
	m.Squares += float64(delta * (x - m.Mean))
	m.Sum, m.Min, m.Max = m.Sum+x, min(m.Min, x), max(m.Max, x)
}

// Block is numbers that Moments takes at once. The last bits of its results depend on this length.
type Block [256]float64

// AddBlock is Add for many numbers. It divides once, and not for each. The sum is still taken in their order.
func (m *Moments) AddBlock(block *Block) {
	// Offsets from the first number stay small where the numbers are large and close.
	first, offsets, sum := block[0], 0.0, m.Sum
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for _, x := range block {
		offsets, sum = offsets+(x-first), sum+x
		rank := flipIfNegative(int64(math.Float64bits(x)))
		low, high = min(low, rank), max(high, rank)
	}
	if math.IsNaN(offsets) || math.IsInf(offsets, 0) {
		for _, x := range block {
			m.Add(x)
		}
		return
	}
	mean, even, odd := first+offsets/float64(len(block)), 0.0, 0.0
	for i := 0; i < len(block); i += 2 { // Two sums do not wait for each other.
		x, y := block[i]-mean, block[i+1]-mean
		even, odd = even+float64(x*x), odd+float64(y*y)
	}
	m.Merge(Moments{
		Count: len(block), Mean: mean, Squares: even + odd,
		Min: math.Float64frombits(uint64(flipIfNegative(low))), Max: math.Float64frombits(uint64(flipIfNegative(high))),
	})
	m.Sum = sum
}

// flipIfNegative turns the bits of a float into an integer that has the same order, and back. Integers have a much
// quicker min and max.
func flipIfNegative(bits int64) int64 { return bits ^ bits>>63&math.MaxInt64 }

// Merge adds what other summarises.
func (m *Moments) Merge(other Moments) {
	if m.Count == 0 {
		*m = other
		return
	}
	if other.Count == 0 {
		return
	}
	share, delta := float64(other.Count)/float64(m.Count+other.Count), other.Mean-m.Mean
	m.Mean += float64(delta * share)
	m.Squares += other.Squares + float64(delta*delta*share*float64(m.Count))
	m.Count, m.Sum, m.Min, m.Max = m.Count+other.Count, m.Sum+other.Sum, min(m.Min, other.Min), max(m.Max, other.Max)
}

type momentsAdder struct{ floatReader }

func (*momentsAdder) state() reflect.Type { return reflect.TypeFor[Moments]() }

func (a *momentsAdder) add(states batch.Column, slots []int32, x, _ batch.Column) error {
	for i, value := range a.read(x) {
		at[Moments](states, slots[i]).Add(value)
	}
	return nil
}

func (*momentsAdder) merge(states batch.Column, slots []int32, others batch.Column) error {
	for i, slot := range slots {
		at[Moments](states, slot).Merge(*at[Moments](others, i))
	}
	return nil
}
