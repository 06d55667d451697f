package scan

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/scalar"
)

// Bound is a test of one field, mostly a comparison with a constant. It means what Go means by it, on the field as it
// is decoded: a null is the zero value in a string or in an Option's Value, and NaN fails every comparison but
// NotEqual. Times compare as instants, as by Before and Equal.
type Bound struct {
	Field Path // to a type that Comparable accepts
	Op    Op
	// Values has one element, except that Equal may have several, of which the field equals any.
	Values    []Value
	Keys      batch.KeySet // for In, which has no Values
	Condition Condition    // for Meets, which has none either
}

// Condition is a test of a value that is no comparison. It has no effects, so it may be tried on any value.
// Unlike a comparison, it may tell apart values that are equal, such as one time in two zones.
type Condition interface {
	CanTest(t *batch.Type) bool
	Sieve(t *batch.Type) Sieve
	Equal(Condition) bool
}

// Equal reports whether two bounds are the same test.
func (b Bound) Equal(other Bound) bool {
	return b.Op == other.Op && b.Op != In && slices.Equal(b.Field, other.Field) && slices.Equal(b.Values, other.Values) &&
		(b.Op != Meets || b.Condition.Equal(other.Condition))
}

// Op is a comparison, with the field on its left.
type Op uint8

// The comparisons.
const (
	Equal Op = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	// In is met by the keys of a join's other side. It may be met by other values too.
	In
	// Meets is met by the values that pass a Condition.
	Meets
)

func (op Op) String() string { return [...]string{"==", "!=", "<", "<=", ">", ">=", "in", "meets"}[op] }

// Mirrored is the comparison with its operands swapped. It must be one with a constant.
func (op Op) Mirrored() Op {
	return [...]Op{
		Equal: Equal, NotEqual: NotEqual,
		Less: Greater, Greater: Less, LessOrEqual: GreaterOrEqual, GreaterOrEqual: LessOrEqual,
	}[op]
}

// Negated is the comparison that is true where op is false, unless an operand is NaN. It must be one with a constant.
func (op Op) Negated() Op {
	return [...]Op{
		Equal: NotEqual, NotEqual: Equal,
		Less: GreaterOrEqual, GreaterOrEqual: Less, Greater: LessOrEqual, LessOrEqual: Greater,
	}[op]
}

// Value is a constant of a field's type, in the one member that suits that type.
type Value struct {
	Int     int64 // also a bool, as 0 or 1, and a Date, as its number of days
	Uint    uint64
	Float   float64
	Text    string
	Time    time.Time
	Decimal scalar.Decimal
}

var timeType = reflect.TypeFor[time.Time]()

// Comparable reports whether a field of type t can have bounds: a bool, number, string, time.Time, Date or Decimal.
func Comparable(t reflect.Type) bool {
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Float64 || t.Kind() == reflect.String ||
		t == timeType || scalar.IsDate(t) || scalar.IsDecimal(t)
}

// CanBound is Comparable for a type of the engine's.
func CanBound(t *batch.Type) bool { return Comparable(t.Reflect) }

// AppliesTo reports whether the bound's field is Comparable in rows of this type, and suits its Condition.
func (b Bound) AppliesTo(row *batch.Type) bool {
	t, _ := b.Field.Locate(row.Reflect)
	return Comparable(t) && (b.Op != Meets || b.Condition.CanTest(batch.TypeOf(t)))
}

// ValueOf converts a value whose type is Comparable.
func ValueOf(v reflect.Value) Value {
	switch {
	case v.CanInt():
		return Value{Int: v.Int()}
	case v.CanUint():
		return Value{Uint: v.Uint()}
	case v.CanFloat():
		return Value{Float: v.Float()}
	case v.Kind() == reflect.String:
		return Value{Text: v.String()}
	case scalar.IsDate(v.Type()):
		return Value{Int: v.Field(0).Int()}
	case scalar.IsDecimal(v.Type()):
		copied := reflect.New(v.Type())
		copied.Elem().Set(v)
		return Value{Decimal: *(*scalar.Decimal)(copied.UnsafePointer())}
	case v.Kind() != reflect.Bool:
		return Value{Time: v.Interface().(time.Time)}
	case v.Bool():
		return Value{Int: 1}
	}
	return Value{}
}

// Constant is ValueOf for a value of the engine's. It reports false for NaN, which can bound nothing.
func Constant(v batch.Value) (_ Value, ok bool) {
	constant := ValueOf(v.Reflect())
	return constant, !math.IsNaN(constant.Float)
}

// ValueAt is ValueOf for the variable of type t at p.
func ValueAt(t reflect.Type, p unsafe.Pointer) Value { return ValueOf(reflect.NewAt(t, p).Elem()) }

// Compare orders two values of one type, neither of which is NaN.
func (v Value) Compare(other Value) int {
	return cmp.Or(cmp.Compare(v.Int, other.Int), cmp.Compare(v.Uint, other.Uint), cmp.Compare(v.Float, other.Float),
		cmp.Compare(v.Text, other.Text), v.Time.Compare(other.Time), v.Decimal.Cmp(other.Decimal))
}

// Holds reports whether a field with the value v passes. For In and Meets it may say so wrongly.
func (b Bound) Holds(v Value) bool { return b.MayHold(v, v) }

// MayHold reports whether a field with some value from low to high could pass.
func (b Bound) MayHold(low, high Value) bool {
	if b.Op == Meets {
		return true
	}
	if b.Op == In {
		return !b.Keys.HasRange || high.Int >= int64(b.Keys.Low) && low.Int <= int64(b.Keys.High)
	}
	return slices.ContainsFunc(b.Values, func(constant Value) bool {
		if math.IsNaN(low.Float) || math.IsNaN(constant.Float) {
			return b.Op == NotEqual
		}
		fromLow, fromHigh := low.Compare(constant), high.Compare(constant)
		switch b.Op {
		case Equal:
			return fromLow <= 0 && fromHigh >= 0
		case NotEqual:
			return fromLow != 0 || fromHigh != 0
		case Less:
			return fromLow < 0
		case LessOrEqual:
			return fromLow <= 0
		case Greater:
			return fromHigh > 0
		}
		return fromHigh >= 0
	})
}

// Rejects reports whether a row fails a bound within its field of type t at an offset. No other field need be filled,
// so a reader can ask this of a value that all of a file's rows share, such as that of a column=value folder.
func (s Spec) Rejects(rowType reflect.Type, row unsafe.Pointer, offset uintptr, t reflect.Type) bool {
	return slices.ContainsFunc(s.Bounds, func(b Bound) bool {
		field, at := b.Field.Locate(rowType)
		if at < offset || at+field.Size() > offset+t.Size() {
			return false
		}
		if b.Op != Meets {
			return !b.Holds(ValueAt(field, unsafe.Add(row, at)))
		}
		passes := []uint8{1}
		b.Sieve(field)(batch.Repeat(unsafe.Add(row, at), 1), passes)
		return passes[0] == 0
	})
}
