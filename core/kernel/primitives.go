package kernel

import (
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/scalar"
)

// Primitive is the type of what a Step gives.
type Primitive uint8

// Arithmetic and comparisons take only the first two. Calls convert the narrow numbers to those and back.
const (
	Int Primitive = iota // an int64, or an int
	Float
	Bool
	Text
	Time
	Date
	Decimal
	Int8
	Int16
	Int32
	Uint8
	Uint16
	Uint32
	Float32
	Texts // a []string
	Slice // of anything; only its length is of use
)

var primitiveTypes = [...]func() *batch.Type{
	Int: batch.For[int64], Float: batch.For[float64], Bool: batch.For[bool], Text: batch.For[string],
	Time: batch.For[time.Time], Date: batch.For[scalar.Date], Decimal: batch.For[scalar.Decimal],
	Int8: batch.For[int8], Int16: batch.For[int16], Int32: batch.For[int32], Float32: batch.For[float32],
	Uint8: batch.For[uint8], Uint16: batch.For[uint16], Uint32: batch.For[uint32],
	Texts: batch.For[[]string], Slice: batch.For[[]struct{}],
}

// IsNarrowInteger reports whether p is an integer of less than 64 bits.
func (p Primitive) IsNarrowInteger() bool { return p >= Int8 && p <= Uint32 }

// Type returns a type for columns of p.
func (p Primitive) Type() *batch.Type { return primitiveTypes[p]() }

// Matches reports whether t is p, whatever it is called.
func (p Primitive) Matches(t *batch.Type) bool {
	switch p {
	case Int:
		return t.IsInt64()
	case Time:
		return t == p.Type()
	case Date:
		return t.IsTemporal() && t.Size == p.Type().Size
	case Decimal:
		return t.IsDecimal()
	case Texts:
		return Slice.Matches(t) && t.Elem().IsString()
	}
	return t.HasKindOf(p.Type())
}

// PrimitiveOf reports false if t matches none.
func PrimitiveOf(t *batch.Type) (_ Primitive, ok bool) {
	for p := range Primitive(len(primitiveTypes)) {
		if p.Matches(t) {
			return p, true
		}
	}
	return 0, false
}

// List is the keys or the entries of a map or a slice that a function has captured. It is immutable.
// One of its slices is in use. Ints also holds bools and narrow integers.
type List struct {
	Ints   []int64
	Floats []float64
	Texts  []string
}
