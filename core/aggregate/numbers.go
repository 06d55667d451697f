package aggregate

import (
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/scalar"
)

// Number does arithmetic on batches of one numeric type.
type Number interface {
	// AddTo adds values to a running sum.
	AddTo(total *Total, values batch.Slice) error
	// Store writes a finished sum as a number of this type. It fails if the sum does not fit.
	Store(result batch.Ref, total Total) error
	// Sum adds the rows to the number total, for an accumulator. An integer wraps around, as with Go's +=.
	Sum(total batch.Ref, rows batch.Slice)
	// Floats sets out[i] to the float64 that is nearest to values.At(i).
	Floats(values batch.Column, out []float64)

	adder() adder
}

// NumberOf returns nil if t is no number.
func NumberOf(t *batch.Type) Number {
	if scalar.IsDecimal(t.Reflect) {
		return decimals{}
	}
	return numbers[t.Reflect.Kind()]
}

var numbers = map[reflect.Kind]Number{
	reflect.Int: integers[int]{}, reflect.Int8: integers[int8]{}, reflect.Int16: integers[int16]{},
	reflect.Int32: integers[int32]{}, reflect.Int64: integers[int64]{},
	reflect.Uint: integers[uint]{}, reflect.Uint8: integers[uint8]{}, reflect.Uint16: integers[uint16]{},
	reflect.Uint32: integers[uint32]{}, reflect.Uint64: integers[uint64]{},
	reflect.Float32: floats[float32]{}, reflect.Float64: floats[float64]{},
}

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

type (
	integers[T integer]         struct{ builtin[T] }
	floats[T float32 | float64] struct{ builtin[T] }
	decimals                    struct{}

	// builtin has what is the same for all of Go's own numbers.
	builtin[T integer | float32 | float64] struct{}
)

func (builtin[T]) Sum(total batch.Ref, rows batch.Slice) {
	for _, x := range batch.As[T](rows) {
		*batch.Deref[T](total) += x
	}
}

func (builtin[T]) Floats(values batch.Column, out []float64) {
	for i := range out {
		out[i] = float64(*(*T)(values.At(i)))
	}
}

// Sum panics on overflow, as Decimal's own Add does.
func (d decimals) Sum(total batch.Ref, rows batch.Slice) {
	wide := Total{Decimal: *batch.Deref[scalar.Decimal](total)}
	if err := d.AddTo(&wide, rows); err != nil {
		panic(err)
	}
	*batch.Deref[scalar.Decimal](total) = wide.Decimal
}

func (decimals) Floats(values batch.Column, out []float64) {
	for i := range out {
		out[i] = at[scalar.Decimal](values, i).Float64()
	}
}

// floatReader reads a column as float64s. For Describe's quartiles it also takes dates, as days since 1970, and
// times, as microseconds.
type floatReader struct {
	typ    *batch.Type
	buffer []float64
}

// read's result is valid until the next call.
func (r *floatReader) read(values batch.Column) []float64 {
	out := slices.Grow(r.buffer[:0], values.Len)[:values.Len]
	r.buffer = out
	switch number := NumberOf(r.typ); {
	case number != nil:
		number.Floats(values, out)
	case scalar.IsDate(r.typ.Reflect):
		integers[int32]{}.Floats(values, out)
	default:
		for i := range out {
			out[i] = float64(at[time.Time](values, i).UnixMicro())
		}
	}
	return out
}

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

type counter struct{}

func (counter) state() reflect.Type { return reflect.TypeFor[int]() }

func (counter) add(states batch.Column, slots []int32, _, _ batch.Column) error {
	for _, slot := range slots {
		*at[int](states, slot)++
	}
	return nil
}

func (counter) merge(states batch.Column, slots []int32, others batch.Column) error {
	for i, slot := range slots {
		*at[int](states, slot) += *at[int](others, i)
	}
	return nil
}
