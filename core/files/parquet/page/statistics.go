package page

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/parquet/meta"
)

// maxStatistic bounds a minimum or a maximum, since readers refuse metadata that is large.
const maxStatistic = 64

// order is the order of a column's type, by which its statistics go.
type order struct {
	// extremes finds the least and the greatest of some values. There are none if a value is NaN.
	extremes func(values batch.Column) (least, greatest int, ok bool)
	compare  func(a, b []byte) int
}

func orderOf(c *Column) order {
	switch unsigned := c.Logical.Unsigned; {
	case c.Physical == meta.Boolean:
		return numberOrder[uint8]()
	case c.Physical == meta.Int32 && unsigned:
		return numberOrder[uint32]()
	case c.Physical == meta.Int32:
		return numberOrder[int32]()
	case c.Physical == meta.Int64 && unsigned:
		return numberOrder[uint64]()
	case c.Physical == meta.Int64:
		return numberOrder[int64]()
	case c.Physical == meta.Float:
		return numberOrder[float32]()
	case c.Physical == meta.Double:
		return numberOrder[float64]()
	case c.Physical == meta.ByteArray:
		return order{extremes[string], bytes.Compare}
	case c.Logical.Kind == meta.UUID:
		return fixedOrder(c.Length, bytes.Compare)
	}
	return fixedOrder(c.Length, compareDecimals)
}

func numberOrder[T cmp.Ordered]() order {
	return order{extremes[T], func(a, b []byte) int { return cmp.Compare(view[T](a)[0], view[T](b)[0]) }}
}

func extremes[T cmp.Ordered](values batch.Column) (least, greatest int, ok bool) {
	low := *(*T)(values.Data)
	high := low
	for i := range values.Len {
		switch value := *(*T)(values.At(i)); {
		case value >= low && value <= high:
		case value < low:
			low, least = value, i
		case value > high:
			high, greatest = value, i
		default:
			return 0, 0, false
		}
	}
	return least, greatest, true
}

// compareDecimals compares big-endian two's complements.
func compareDecimals(a, b []byte) int {
	return cmp.Or(cmp.Compare(int8(a[0]), int8(b[0])), bytes.Compare(a, b))
}

// fixedOrder is an order of values that are all of one width.
func fixedOrder(width int, compare func(a, b []byte) int) order {
	return order{compare: compare, extremes: func(values batch.Column) (least, greatest int, ok bool) {
		for i := range values.Len {
			if value := bytesAt(values, i, width); compare(value, bytesAt(values, least, width)) < 0 {
				least = i
			} else if compare(value, bytesAt(values, greatest, width)) > 0 {
				greatest = i
			}
		}
		return least, greatest, true
	}}
}

// bytesAt views value i of a column of that width, or of strings if the width is 0.
func bytesAt(values batch.Column, i, width int) []byte {
	if width > 0 {
		return unsafe.Slice((*byte)(values.At(i)), width)
	}
	text := *(*string)(values.At(i))
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// bounds are values that no value of a page or chunk is below or above.
type bounds struct {
	low, high []byte // nil until there is a value
	unknown   bool
}

// boundsOf returns the bounds of some values of the writer's column.
func (w *Writer) boundsOf(values batch.Column) bounds {
	if values.Len == 0 {
		return bounds{}
	}
	least, greatest, ok := w.order.extremes(values)
	if !ok {
		return bounds{unknown: true}
	}
	width, text := w.column.Width(), w.column.Logical.Kind == meta.String || w.column.Logical.Kind == meta.JSON
	low := append([]byte{}, shorten(bytesAt(values, least, width), text)...)
	high := roundUp(bytesAt(values, greatest, width), text)
	if w.column.Physical == meta.Float || w.column.Physical == meta.Double {
		signZero(low, 0x80)
		signZero(high, 0)
	}
	return bounds{low, high, high == nil}
}

// signZero gives a float that is zero a sign, since the format wants a minimum of -0 and a maximum of +0.
func signZero(float []byte, sign byte) {
	last := len(float) - 1
	if float[last]&0x7f == 0 && slices.Max(float[:last]) == 0 {
		float[last] = sign
	}
}

// shorten cuts a value to maxStatistic bytes, between characters if it is text.
func shorten(value []byte, text bool) []byte {
	if len(value) <= maxStatistic {
		return value
	}
	n := maxStatistic
	for text && n > 0 && !utf8.RuneStart(value[n]) {
		n--
	}
	return value[:n]
}

// roundUp returns a short value that is not below value, or nil if there is none.
func roundUp(value []byte, text bool) []byte {
	short := append([]byte{}, shorten(value, text)...)
	if len(short) == len(value) {
		return short
	}
	for len(short) > 0 {
		last, size := rune(short[len(short)-1]), 1
		if text {
			last, size = utf8.DecodeLastRune(short)
		}
		short = short[:len(short)-size]
		switch {
		case text && utf8.ValidRune(last+1):
			return utf8.AppendRune(short, last+1)
		case !text && last < math.MaxUint8:
			return append(short, byte(last+1))
		}
	}
	return nil
}

// widen makes b cover other too.
func (b *bounds) widen(other bounds, by order) {
	b.unknown = b.unknown || other.unknown
	if b.unknown || other.high == nil {
		return
	}
	if b.high == nil || by.compare(other.low, b.low) < 0 {
		b.low = other.low
	}
	if b.high == nil || by.compare(other.high, b.high) > 0 {
		b.high = other.high
	}
}

func (b *bounds) statistics(nulls int64) meta.Statistics {
	if b.unknown {
		return meta.Statistics{Nulls: nulls}
	}
	return meta.Statistics{Min: b.low, Max: b.high, Nulls: nulls}
}
