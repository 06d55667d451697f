package aggregate

import (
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

type counter struct{}

func (counter) state() reflect.Type { return reflect.TypeFor[int]() }

func (counter) add(states batch.Column, slots []int32, _, _ batch.Column) error {
	CountRows(states, slots)
	return nil
}

// CountRows adds one to the int at each of the slots.
func CountRows(counts batch.Column, slots []int32) {
	if batch.IsOneSlot(slots) {
		*at[int](counts, slots[0]) += len(slots)
		return
	}
	for _, slot := range slots {
		*at[int](counts, slot)++
	}
}

func (counter) merge(states batch.Column, slots []int32, others batch.Column) error {
	for i, slot := range slots {
		*at[int](states, slot) += *at[int](others, i)
	}
	return nil
}
