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

// Sieve tests a column of values against a bound, with no branch for each value. Its zero value is ready to use.
type Sieve struct {
	orders []int64
}

// Apply sets passes[i] to 0 for each value, of type t, that fails b.
func (s *Sieve) Apply(b Bound, t reflect.Type, values batch.Column, passes []uint8) {
	constant := b.Values[0]
	switch kind := t.Kind(); {
	case len(b.Values) > 1:
		applyEach(b, t, values, passes)
	case kind == reflect.Int || kind == reflect.Int64:
		compare(b.Op, values, constant.Int, passes)
	case (kind == reflect.Int32 || scalar.IsDate(t)) && constant.Int == int64(int32(constant.Int)):
		compare(b.Op, values, int32(constant.Int), passes)
	case kind == reflect.Float64:
		compare(b.Op, values, constant.Float, passes)
	case kind == reflect.String:
		compare(b.Op, values, constant.Text, passes)
	case t == timeType:
		compare(b.Op, s.orderTimes(values, constant.Time), int64(0), passes)
	case scalar.IsDecimal(t):
		compare(b.Op, s.orderDecimals(values, constant.Decimal), int64(0), passes)
	default:
		applyEach(b, t, values, passes)
	}
}

func applyEach(b Bound, t reflect.Type, values batch.Column, passes []uint8) {
	for i := range passes {
		passes[i] &= bit(b.Holds(ValueAt(t, values.At(i))))
	}
}

// orderTimes returns a number for each time, whose sign says whether it is before or after the constant.
func (s *Sieve) orderTimes(values batch.Column, constant time.Time) batch.Column {
	seconds, nanoseconds := constant.Unix(), constant.Nanosecond()
	orders := s.resize(values.Len)
	for i := range s.orders {
		t := (*time.Time)(values.At(i))
		own := t.Unix()
		order := int64(bit(own > seconds)) - int64(bit(own < seconds))
		s.orders[i] = order<<32 + int64(t.Nanosecond()-nanoseconds)
	}
	return orders
}

func (s *Sieve) orderDecimals(values batch.Column, constant scalar.Decimal) batch.Column {
	orders := s.resize(values.Len)
	for i := range s.orders {
		s.orders[i] = int64((*scalar.Decimal)(values.At(i)).Cmp(constant))
	}
	return orders
}

func (s *Sieve) resize(n int) batch.Column {
	s.orders = slices.Grow(s.orders[:0], n)[:n]
	return batch.Column{Data: unsafe.Pointer(unsafe.SliceData(s.orders)), Stride: 8, Len: n}
}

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
