package aggregate

import (
	"math"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/batch"
)

// Ranks returns the positions, among count sorted values, of the two that quantile q lies between.
func Ranks(q float64, count int) (below, above int) {
	position := q * float64(count-1)
	return int(position), int(math.Ceil(position))
}

// Interpolate returns quantile q of count sorted values, of which valueAt need give only the two at Ranks,
// the lower first. It is NaN if there are none.
func Interpolate(q float64, count int, valueAt func(rank int) float64) float64 {
	if count == 0 {
		return math.NaN()
	}
	below, above := Ranks(q, count)
	low, high := valueAt(below), valueAt(above)
	if below == above || low == high {
		return low
	}
	fraction := float64(q*float64(count-1)) - float64(below)
	if span := high - low; !math.IsInf(span, 0) {
		return low + float64(fraction*span)
	}
	return float64((1-fraction)*low) + float64(fraction*high)
}

// sortOrder returns the rows of values in the order of keys, which puts NaN last.
func sortOrder(values []float64) []int32 {
	t := batch.For[float64]()
	return t.Order(t.Column(batch.Of(values)), false)
}

type quantileLister struct{ floatReader }

func (*quantileLister) state() reflect.Type { return reflect.TypeFor[quantileList]() }

func (l *quantileLister) add(states batch.Column, slots []int32, x, _ batch.Column) error {
	for i, value := range l.read(x) {
		at[quantileList](states, slots[i]).add(value)
	}
	return nil
}

func (*quantileLister) merge(states batch.Column, slots []int32, others batch.Column) error {
	for i, slot := range slots {
		list, other := at[quantileList](states, slot), at[quantileList](others, i)
		for _, chunk := range other.Full {
			list.addAll(chunk)
		}
		list.addAll(other.Last)
	}
	return nil
}

// MaxExactQuantile is the number of values up to which ApproxQuantile is exact.
const MaxExactQuantile = 4096

// quantileSketch is the sketch of Manku, Rajagopalan and Lindsay. A value on level h stands for 2^h rows. When a level
// passes MaxExactQuantile values, it is sorted and every second one moves up, which shifts any rank by at most 2^h.
// So each level adds at most 1/MaxExactQuantile of the rows to the error in rank, and 40 levels stay below 1%.
type quantileSketch struct{ Levels []sketchLevel }

type sketchLevel struct {
	Values []float64
	// Start is 0 or 1, the first value that the next compaction keeps. It alternates, so that errors tend to cancel.
	Start int
}

func (s *quantileSketch) add(height int, values ...float64) {
	for len(s.Levels) <= height {
		s.Levels = append(s.Levels, sketchLevel{})
	}
	level := &s.Levels[height]
	level.Values = append(level.Values, values...)
	if len(level.Values) > MaxExactQuantile {
		s.add(height+1, level.compact()...)
	}
}

// compact empties the level, but for an odd value out, and returns the half that stands for what it held.
func (l *sketchLevel) compact() []float64 {
	even := len(l.Values) &^ 1
	order, half := sortOrder(l.Values[:even]), make([]float64, even/2)
	for i := range half {
		half[i] = l.Values[order[2*i+l.Start]]
	}
	l.Values, l.Start = append(l.Values[:0], l.Values[even:]...), 1-l.Start
	return half
}

func (s *quantileSketch) quantile(q float64) float64 {
	var values []float64
	var weights []int
	count := 0
	for height, level := range s.Levels {
		values = append(values, level.Values...)
		weights = append(weights, slices.Repeat([]int{1 << height}, len(level.Values))...)
		count += len(level.Values) << height
	}
	order := sortOrder(values)
	return Interpolate(q, count, func(rank int) float64 {
		i := 0
		for ; rank >= weights[order[i]]; i++ {
			rank -= weights[order[i]]
		}
		return values[order[i]]
	})
}

type quantileSketcher struct{ floatReader }

func (*quantileSketcher) state() reflect.Type { return reflect.TypeFor[quantileSketch]() }

func (s *quantileSketcher) add(states batch.Column, slots []int32, x, _ batch.Column) error {
	values := s.read(x)
	for start := 0; start < len(slots); {
		end := start + 1
		for end < len(slots) && slots[end] == slots[start] {
			end++
		}
		at[quantileSketch](states, slots[start]).add(0, values[start:end]...)
		start = end
	}
	return nil
}

func (*quantileSketcher) merge(states batch.Column, slots []int32, others batch.Column) error {
	for i, slot := range slots {
		for height, level := range at[quantileSketch](others, i).Levels {
			at[quantileSketch](states, slot).add(height, level.Values...)
		}
	}
	return nil
}
