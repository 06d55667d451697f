package parquet

import (
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
	"github.com/ferro/ferro/core/scalar"
)

// converter turns a column's physical values into Go values of one type. The zero value says that none can.
type converter struct {
	convert convertFunc
	// ordered says that a greater value never converts to a lesser one, so statistics still bound the results.
	ordered bool
	accepts domain
	// isCopy says that a value has the same bytes in the file as in its field.
	isCopy bool
}

// domain says which of a column's values a converter never rejects.
type domain int

const (
	someValues domain = iota // nothing is promised
	oneRange                 // every value that lies between two that it accepts
	allValues
)

// convertFunc overwrites dst with the values of src, and keeps no hold on src.
type convertFunc func(dst batch.Column, src page.Values, reject rejectFunc)

// rejectFunc is told of each value that does not fit its field.
type rejectFunc func(i int, err error)

// newConverter reads a column as a t, which is no Option or pointer.
func newConverter(shape *Shape, t reflect.Type, options *option.Set) converter {
	kind, physical := shape.Kind, shape.column.Physical
	timed := kind == Date || kind == Time
	isText := column.Reading.IsText(t)
	switch {
	case kind == Null:
		zero := func(dst batch.Column, _ page.Values, _ rejectFunc) { batch.TypeOf(t).Clear(dst) }
		return converter{convert: zero, accepts: allValues}
	case timed && column.IsTime(t):
		return timeConverter(shape, options.TimeZone)
	case timed && scalar.IsDate(t):
		return dateConverter(shape, options.TimeZone)
	case kind == Decimal && scalar.IsDecimal(t):
		return decimalConverter(shape)
	case kind == Decimal && t.Kind() == reflect.Float64:
		return decimalFloatConverter(shape)
	case kind == TimeOfDay && t.Kind() == reflect.Int64,
		(kind == Duration || kind == Interval) && t == reflect.TypeFor[time.Duration]():
		return durationConverter(shape)
	case kind == Bool && t.Kind() == reflect.Bool:
		return converter{convert: cast[uint8, uint8], ordered: true, accepts: allValues}
	case (kind == String || kind == Bytes) && physical == meta.ByteArray && t.Kind() == reflect.String && !isText:
		return converter{convert: toStrings, ordered: true, accepts: allValues}
	case (kind == String || kind == Bytes || kind == Interval) && column.Reading.IsBytes(t):
		return converter{convert: toByteSlices, accepts: allValues}
	}
	// A number in the file is the value itself, whatever methods the field's type has.
	if numbers := numberConverter(shape, t.Kind()); numbers.convert != nil {
		return numbers
	}
	return textConverter(shape, t, options)
}

// nullable makes a converter fill Options or pointers, if t is one.
func (c converter) nullable(t reflect.Type) converter {
	if !column.IsNullable(t) {
		return c
	}
	present := presenter(t)
	return converter{
		convert: func(dst batch.Column, src page.Values, reject rejectFunc) { c.convert(present(dst), src, reject) },
		ordered: c.ordered && t.Kind() != reflect.Pointer,
		accepts: c.accepts,
	}
}

// presenter returns what marks Options or pointers of type t as present, and returns the column of their values.
func presenter(t reflect.Type) func(dst batch.Column) batch.Column {
	if t.Kind() != reflect.Pointer {
		ok := t.Field(1).Offset
		return func(dst batch.Column) batch.Column {
			for i := range dst.Len {
				*(*bool)(unsafe.Add(dst.At(i), ok)) = true
			}
			return dst
		}
	}
	inner := batch.TypeOf(t.Elem())
	return func(dst batch.Column) batch.Column {
		values := inner.Column(inner.Make(dst.Len))
		for i := range dst.Len {
			*(*unsafe.Pointer)(dst.At(i)) = values.At(i)
		}
		return values
	}
}

// eachValue converts values one at a time.
func eachValue[T any](convert func(value []byte) (T, error)) convertFunc {
	return func(dst batch.Column, src page.Values, reject rejectFunc) {
		for i := range src.Len {
			var err error
			*(*T)(dst.At(i)), err = convert(src.At(i))
			if err != nil {
				reject(i, err)
			}
		}
	}
}

// through converts the results of first, which are of type From. then must keep their order, where it does not fail.
func through[From, To any](first converter, then func(From) (To, error)) converter {
	var between []From
	return converter{ordered: first.ordered, convert: func(dst batch.Column, src page.Values, reject rejectFunc) {
		between = page.Resize(between, src.Len)
		first.convert(columnOf(between), src, reject)
		for i, value := range between {
			var err error
			*(*To)(dst.At(i)), err = then(value)
			if err != nil {
				reject(i, err)
			}
		}
	}}
}

func columnOf[T any](values []T) batch.Column {
	var zero T
	return batch.Column{Data: unsafe.Pointer(unsafe.SliceData(values)), Stride: unsafe.Sizeof(zero), Len: len(values)}
}

// toStrings copies many strings to one allocation: with one copy if they lie close together, and else one by one.
func toStrings(dst batch.Column, src page.Values, _ rejectFunc) {
	total := 0
	for _, span := range src.Spans {
		total += int(span.End - span.Start)
	}
	if len(src.Data) <= total+total/4+4*src.Len {
		block := string(src.Data)
		for i, span := range src.Spans {
			*(*string)(dst.At(i)) = block[span.Start:span.End]
		}
		return
	}
	block := make([]byte, 0, total)
	for i, span := range src.Spans {
		start := len(block)
		block = append(block, src.Data[span.Start:span.End]...)
		*(*string)(dst.At(i)) = unsafe.String(unsafe.SliceData(block[start:]), len(block)-start)
	}
}

func toByteSlices(dst batch.Column, src page.Values, _ rejectFunc) {
	total := 0
	for i := range src.Len {
		total += len(src.At(i))
	}
	block := make([]byte, 0, total)
	for i := range src.Len {
		start := len(block)
		block = append(block, src.At(i)...)
		*(*[]byte)(dst.At(i)) = block[start:len(block):len(block)]
	}
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type number interface{ integer | float32 | float64 }

// numberConverter reads integers as any number, and floats as floats that are no narrower.
func numberConverter(shape *Shape, to reflect.Kind) converter {
	var convert convertFunc
	signed := shape.Kind == Int || shape.Kind == Duration || shape.Kind == TimeOfDay && to == reflect.Int64
	switch physical := shape.column.Physical; {
	case signed && physical == meta.Int32:
		convert = fromInteger[int32](to)
	case signed:
		convert = fromInteger[int64](to)
	case shape.Kind == Uint && physical == meta.Int32:
		convert = fromInteger[uint32](to)
	case shape.Kind == Uint:
		convert = fromInteger[uint64](to)
	case shape.Kind != Float:
	case physical == meta.Double && to == reflect.Float64:
		convert = cast[float64, float64]
	case physical == meta.Float && to == reflect.Float64:
		convert = cast[float32, float64]
	case physical == meta.Float && to == reflect.Float32:
		convert = cast[float32, float32]
	case physical == meta.FixedLenByteArray && to == reflect.Float64:
		convert = fromFloat16[float64]
	case physical == meta.FixedLenByteArray && to == reflect.Float32:
		convert = fromFloat16[float32]
	}
	if mayOverflow(signed, shape.column.Physical, to) {
		return converter{convert: convert, ordered: true, accepts: oneRange}
	}
	physical := shape.column.Physical
	isCopy := shape.Kind == Float && physical == meta.Double && to == reflect.Float64 ||
		signed && physical == meta.Int64 && (to == reflect.Int || to == reflect.Int64)
	return converter{convert: convert, ordered: true, accepts: allValues, isCopy: isCopy}
}

// mayOverflow reports whether a column can hold an integer that a field of some kind cannot.
func mayOverflow(signed bool, from meta.Physical, to reflect.Kind) bool {
	switch to {
	case reflect.Float32, reflect.Float64:
		return false
	case reflect.Int, reflect.Int64:
		return !signed && from == meta.Int64
	case reflect.Int32:
		return !signed || from == meta.Int64
	case reflect.Uint, reflect.Uint64:
		return signed
	case reflect.Uint32:
		return signed || from == meta.Int64
	}
	return true
}

func fromInteger[From integer](to reflect.Kind) convertFunc {
	switch to {
	case reflect.Int, reflect.Int64:
		return castExactly[From, int64]
	case reflect.Int32:
		return castExactly[From, int32]
	case reflect.Int16:
		return castExactly[From, int16]
	case reflect.Int8:
		return castExactly[From, int8]
	case reflect.Uint, reflect.Uint64:
		return castExactly[From, uint64]
	case reflect.Uint32:
		return castExactly[From, uint32]
	case reflect.Uint16:
		return castExactly[From, uint16]
	case reflect.Uint8:
		return castExactly[From, uint8]
	case reflect.Float64:
		return cast[From, float64]
	case reflect.Float32:
		return cast[From, float32]
	}
	return nil
}

func cast[From, To number](dst batch.Column, src page.Values, _ rejectFunc) {
	for i, value := range page.As[From](src) {
		*(*To)(dst.At(i)) = To(value)
	}
}

// castExactly rejects what is out of range. The compiler drops the test where To is wide enough.
func castExactly[From, To integer](dst batch.Column, src page.Values, reject rejectFunc) {
	for i, value := range page.As[From](src) {
		converted := To(value)
		*(*To)(dst.At(i)) = converted
		if From(converted) != value || (converted < 0) != (value < 0) {
			reject(i, fmt.Errorf("%d is out of range for %T", value, converted))
		}
	}
}

// fromFloat16 reads IEEE half precision: a sign, 5 bits of exponent and 10 of fraction.
func fromFloat16[To float32 | float64](dst batch.Column, src page.Values, _ rejectFunc) {
	for i, bits := range page.As[uint16](src) {
		exponent, fraction := int(bits>>10&31), float64(bits&1023)
		value := math.Ldexp(1024+fraction, exponent-25)
		switch {
		case exponent == 0:
			value = math.Ldexp(fraction, -24)
		case exponent == 31 && fraction == 0:
			value = math.Inf(1)
		case exponent == 31:
			value = math.NaN()
		}
		*(*To)(dst.At(i)) = To(math.Copysign(value, float64(int16(bits))))
	}
}
