package aggregate

import (
	"fmt"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/scalar"
)

// Total is a running sum that is wider than the numbers in it. Whether a sum overflows therefore depends on its true
// value alone, and not on the order of the rows or on their partitions. Each kind of number uses its own field.
type Total struct {
	Integer Int128
	Float   float64
	Decimal scalar.Decimal
}

// Merge adds another total to t.
func (t *Total) Merge(other Total) (err error) {
	t.Integer = t.Integer.plus(other.Integer)
	t.Float += other.Float
	t.Decimal, err = t.Decimal.Add(other.Decimal)
	return err
}

func (t Total) float() float64 {
	return t.Integer.decimal().Float64() + t.Float + t.Decimal.Float64()
}

// Int128 is an integer in two's complement.
type Int128 struct {
	Low  uint64
	High int64
}

// widen extends an integer of any type to 128 bits.
func widen[T integer](x T) Int128 {
	if isSigned := ^T(0) < 0; isSigned {
		return Int128{uint64(x), int64(x) >> 63}
	}
	return Int128{Low: uint64(x)}
}

func (n Int128) plus(other Int128) Int128 {
	low, carry := bits.Add64(n.Low, other.Low, 0)
	high, _ := bits.Add64(uint64(n.High), uint64(other.High), carry)
	return Int128{low, int64(high)}
}

func (n Int128) decimal() scalar.Decimal {
	exact, _ := scalar.FromInt128(n.High, n.Low, 0) // No RDD has enough rows to pass 38 digits.
	return exact
}

// adder is the accumulator of a sum. Its state is the one field of a Total that its kind of number uses.
type adder interface {
	accumulator
	total(state unsafe.Pointer) Total
}

func (n integers[T]) adder() adder                 { return n }
func (integers[T]) state() reflect.Type            { return reflect.TypeFor[Int128]() }
func (integers[T]) total(sum unsafe.Pointer) Total { return Total{Integer: *(*Int128)(sum)} }

func (integers[T]) AddTo(total *Total, values batch.Slice) error {
	sum := total.Integer
	for _, x := range batch.As[T](values) {
		sum = sum.plus(widen(x))
	}
	total.Integer = sum
	return nil
}

func (integers[T]) add(states batch.Column, slots []int32, x, _ batch.Column) error {
	for i, slot := range slots {
		sum := at[Int128](states, slot)
		*sum = sum.plus(widen(*(*T)(x.At(i))))
	}
	return nil
}

func (integers[T]) merge(states batch.Column, slots []int32, others batch.Column) error {
	for i, slot := range slots {
		sum := at[Int128](states, slot)
		*sum = sum.plus(*at[Int128](others, i))
	}
	return nil
}

func (integers[T]) Store(result batch.Ref, total Total) error {
	sum := T(total.Integer.Low)
	if widen(sum) != total.Integer {
		return fmt.Errorf("integer overflow: the sum is %v, which does not fit in %T; "+
			"first convert the numbers to a wider type, such as int, float64 or Decimal", total.Integer.decimal(), sum)
	}
	*batch.Deref[T](result) = sum
	return nil
}

func (n floats[T]) adder() adder                 { return n }
func (floats[T]) state() reflect.Type            { return reflect.TypeFor[float64]() }
func (floats[T]) total(sum unsafe.Pointer) Total { return Total{Float: *(*float64)(sum)} }

func (floats[T]) AddTo(total *Total, values batch.Slice) error {
	sum := total.Float
	for _, x := range batch.As[T](values) {
		sum += float64(x)
	}
	total.Float = sum
	return nil
}

func (floats[T]) add(states batch.Column, slots []int32, x, _ batch.Column) error {
	if batch.IsOneSlot(slots) {
		sum := *at[float64](states, slots[0])
		for i := range slots {
			sum += float64(*(*T)(x.At(i)))
		}
		*at[float64](states, slots[0]) = sum
		return nil
	}
	for i, slot := range slots {
		*at[float64](states, slot) += float64(*(*T)(x.At(i)))
	}
	return nil
}

func (floats[T]) merge(states batch.Column, slots []int32, others batch.Column) error {
	return floats[float64]{}.add(states, slots, others, batch.Column{})
}

func (floats[T]) Store(result batch.Ref, total Total) error {
	*batch.Deref[T](result) = T(total.Float)
	return nil
}

func (decimals) adder() adder                   { return new(decimalAdder) }
func (decimals) state() reflect.Type            { return reflect.TypeFor[scalar.Decimal]() }
func (decimals) total(sum unsafe.Pointer) Total { return Total{Decimal: *(*scalar.Decimal)(sum)} }

func (decimals) AddTo(total *Total, values batch.Slice) (err error) {
	total.Decimal, err = scalar.Sum(total.Decimal, batch.As[scalar.Decimal](values))
	return err
}

// decimalAdder has the memory for adding a batch in fixed point.
type decimalAdder struct {
	decimals
	values scalar.Fixed
	sums   scalar.GroupSums
}

func (d *decimalAdder) add(states batch.Column, slots []int32, x, _ batch.Column) error {
	sums := scalar.Column(states)
	if sums.Len > scalar.MaxSummedGroups || !d.values.Load(scalar.Column(x)) || !d.sums.Total(sums, slots, &d.values) {
		return d.merge(states, slots, x)
	}
	d.sums.AddTo(sums)
	return nil
}

func (decimals) merge(states batch.Column, slots []int32, others batch.Column) (err error) {
	for i, slot := range slots {
		sum := at[scalar.Decimal](states, slot)
		*sum, err = sum.Add(*at[scalar.Decimal](others, i))
		if err != nil {
			return err
		}
	}
	return nil
}

func (decimals) Store(result batch.Ref, total Total) error {
	*batch.Deref[scalar.Decimal](result) = total.Decimal
	return nil
}
