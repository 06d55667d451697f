package compute

import (
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/scalar"
)

// Total is a running sum that is wider than the numbers in it. Whether a sum overflows therefore depends on its true
// value alone, and not on the order of the rows or on their partitions. Each kind of number uses its own fields.
type Total struct {
	Low     uint64 // With High, a 128-bit two's complement integer.
	High    int64
	Float   float64
	Decimal scalar.Decimal
}

// Merge adds another total to t.
func (t *Total) Merge(other Total) (err error) {
	low, carry := bits.Add64(t.Low, other.Low, 0)
	t.Low, t.High = low, t.High+other.High+int64(carry)
	t.Float += other.Float
	t.Decimal, err = t.Decimal.Add(other.Decimal)
	return err
}

func (o *operator) sum() error {
	var total Total
	arithmetic := NumberOf(o.in())
	err := o.each(func(rows batch.Slice) error {
		if err := arithmetic.addTo(&total, rows); err != nil {
			return executor.Fatal(err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return o.yield(batch.Of([]Total{total}))
}

func (integers[T]) addTo(total *Total, rows batch.Slice) error {
	low, high := total.Low, uint64(total.High)
	for _, x := range batch.As[T](rows) {
		var extension, carry uint64
		if isSigned[T]() {
			extension = uint64(int64(x) >> 63)
		}
		low, carry = bits.Add64(low, uint64(x), 0)
		high, _ = bits.Add64(high, extension, carry)
	}
	total.Low, total.High = low, int64(high)
	return nil
}

func isSigned[T integer]() bool { return ^T(0) < 0 }

func (integers[T]) Store(result unsafe.Pointer, total Total) error {
	sum := T(total.Low)
	var extension int64
	if sum < 0 {
		extension = -1
	}
	if uint64(sum) != total.Low || total.High != extension {
		exact, _ := scalar.FromInt128(total.High, total.Low, 0) // No RDD has enough rows to pass 38 digits.
		return fmt.Errorf("integer overflow: the sum is %v, which does not fit in %T; "+
			"first Map the numbers to a wider type, such as int, float64 or Decimal", exact, sum)
	}
	*(*T)(result) = sum
	return nil
}

func (floats[T]) addTo(total *Total, rows batch.Slice) error {
	sum := total.Float
	for _, x := range batch.As[T](rows) {
		sum += float64(x)
	}
	total.Float = sum
	return nil
}

func (floats[T]) Store(result unsafe.Pointer, total Total) error {
	*(*T)(result) = T(total.Float)
	return nil
}

func (decimals) addTo(total *Total, rows batch.Slice) (err error) {
	for _, x := range batch.As[scalar.Decimal](rows) {
		if total.Decimal, err = total.Decimal.Add(x); err != nil {
			return err
		}
	}
	return nil
}

func (decimals) Store(result unsafe.Pointer, total Total) error {
	*(*scalar.Decimal)(result) = total.Decimal
	return nil
}
