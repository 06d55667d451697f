package scan

import (
	"cmp"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/scalar"
)

// A Sieve sets passes[i] to 0 for values of a column that fail a bound. It is for one goroutine.
type Sieve func(values batch.Column, passes []uint8)

// AllPass returns n ones, in the memory of buffer if that is large enough.
func AllPass(buffer []uint8, n int) []uint8 {
	passes := slices.Grow(buffer[:0], n+1)[:n+1]
	passes[0] = 1
	batch.Spread(passes)
	return passes[:n]
}

// Passed lists the rows that have a 1, in the memory of buffer if that is large enough. It has no branch for each row.
func Passed(buffer []int32, passes []uint8) []int32 {
	rows, count := slices.Grow(buffer[:0], len(passes))[:len(passes)], 0
	for row, passed := range passes {
		rows[count] = int32(row)
		count += int(passed)
	}
	return rows[:count]
}

// Sieve returns what tests values of type t. It is nil for the rare bound that has no test faster than the filter which
// implied it.
func (b Bound) Sieve(t reflect.Type) Sieve {
	switch kind := t.Kind(); {
	case b.Op == In:
		return b.Keys.Sieve(batch.TypeOf(t))
	case b.Op == Meets:
		return b.Condition.Sieve(batch.TypeOf(t))
	case kind == reflect.Int || kind == reflect.Int64:
		return numberSieve[int64](b)
	case kind == reflect.Int32 || scalar.IsDate(t):
		return numberSieve[int32](b)
	case kind == reflect.Int16:
		return numberSieve[int16](b)
	case kind == reflect.Int8 || kind == reflect.Bool:
		return numberSieve[int8](b)
	case kind == reflect.Uint || kind == reflect.Uint64:
		return numberSieve[uint64](b)
	case kind == reflect.Uint32:
		return numberSieve[uint32](b)
	case kind == reflect.Float64:
		return numberSieve[float64](b)
	case kind == reflect.Float32:
		return numberSieve[float32](b)
	case kind == reflect.String:
		texts := make([]string, len(b.Values))
		for i, constant := range b.Values {
			texts[i] = constant.Text
		}
		return sieveOf(b.Op, texts)
	case len(b.Values) != 1:
	case t == timeType:
		return orderSieve(b.Op, timeOrders(b.Values[0].Time))
	case scalar.IsDecimal(t):
		return orderSieve(b.Op, decimalOrders(b.Values[0].Decimal))
	}
	return nil
}

// RowSieve is Sieve for whole rows.
func (b Bound) RowSieve(row *batch.Type) Sieve {
	field := row.FieldAt(b.Field)
	if field == nil {
		return nil
	}
	sieve := b.Sieve(field.Reflect)
	if sieve == nil {
		return nil
	}
	return func(rows batch.Column, passes []uint8) { sieve(rows.Field(field), passes) }
}

// numberSieve returns nil if a T cannot hold one of the constants exactly.
func numberSieve[T int8 | int16 | int32 | int64 | uint32 | uint64 | float32 | float64](b Bound) Sieve {
	numbers := make([]T, len(b.Values))
	for i, constant := range b.Values {
		numbers[i] = cmp.Or(T(constant.Int), T(constant.Uint), T(constant.Float))
		if ValueOf(reflect.ValueOf(numbers[i])) != constant {
			return nil
		}
	}
	return sieveOf(b.Op, numbers)
}

func sieveOf[T cmp.Ordered](op Op, constants []T) Sieve {
	if len(constants) == 1 {
		return func(values batch.Column, passes []uint8) { compare(op, values, constants[0], passes) }
	}
	set := make(map[T]uint8, len(constants))
	for _, constant := range constants {
		set[constant] = 1
	}
	return func(values batch.Column, passes []uint8) {
		for i := range passes {
			passes[i] &= set[*(*T)(values.At(i))]
		}
	}
}

// An orderFunc finds a number for each value, whose sign says whether the value is below or above a constant.
type orderFunc func(values batch.Column, orders []int64)

func orderSieve(op Op, order orderFunc) Sieve {
	var orders []int64
	return func(values batch.Column, passes []uint8) {
		orders = slices.Grow(orders[:0], values.Len)[:values.Len]
		order(values, orders)
		column := batch.Column{Data: unsafe.Pointer(unsafe.SliceData(orders)), Stride: 8, Len: len(orders)}
		compare(op, column, int64(0), passes)
	}
}

func timeOrders(constant time.Time) orderFunc {
	seconds, nanoseconds := constant.Unix(), constant.Nanosecond()
	return func(values batch.Column, orders []int64) {
		for i := range orders {
			t := (*time.Time)(values.At(i))
			own := t.Unix()
			bySeconds := int64(bit(own > seconds)) - int64(bit(own < seconds))
			orders[i] = bySeconds<<32 + int64(t.Nanosecond()-nanoseconds)
		}
	}
}

func decimalOrders(constant scalar.Decimal) orderFunc {
	return func(values batch.Column, orders []int64) {
		for i := range orders {
			orders[i] = int64((*scalar.Decimal)(values.At(i)).Cmp(constant))
		}
	}
}

// compare has a loop for each comparison, with no branch for each value.
func compare[T cmp.Ordered](op Op, values batch.Column, constant T, passes []uint8) {
	switch op {
	case Equal:
		for i := range passes {
			passes[i] &= bit(*(*T)(values.At(i)) == constant)
		}
	case NotEqual:
		for i := range passes {
			passes[i] &= bit(*(*T)(values.At(i)) != constant)
		}
	case Less:
		for i := range passes {
			passes[i] &= bit(*(*T)(values.At(i)) < constant)
		}
	case LessOrEqual:
		for i := range passes {
			passes[i] &= bit(*(*T)(values.At(i)) <= constant)
		}
	case Greater:
		for i := range passes {
			passes[i] &= bit(*(*T)(values.At(i)) > constant)
		}
	case GreaterOrEqual:
		for i := range passes {
			passes[i] &= bit(*(*T)(values.At(i)) >= constant)
		}
	}
}

func bit(condition bool) uint8 {
	if condition {
		return 1
	}
	return 0
}
