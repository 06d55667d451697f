package column

import (
	"encoding/base64"
	"math"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/scalar"
)

// Formatter appends the text of the value at p, as a Parser reads it back. It may panic with a *FormatError.
type Formatter func(dst []byte, p unsafe.Pointer) []byte

// NewFormatter returns nil if t is not a single value that text can spell.
func NewFormatter(t reflect.Type, options *option.Set) Formatter {
	switch kind := t.Kind(); {
	case IsTime(t):
		return timeFormatter(options, time.RFC3339Nano)
	case scalar.IsDate(t):
		return dateFormatter(options)
	case scalar.IsDecimal(t):
		return func(dst []byte, p unsafe.Pointer) []byte {
			return withMark((*scalar.Decimal)(p).Append(dst), len(dst), options.Decimal)
		}
	case Saving.IsText(t):
		return textFormatter(t)
	case Saving.IsBytes(t):
		return func(dst []byte, p unsafe.Pointer) []byte { return base64.StdEncoding.AppendEncode(dst, *(*[]byte)(p)) }
	case kind == reflect.String:
		return func(dst []byte, p unsafe.Pointer) []byte { return append(dst, *(*string)(p)...) }
	case kind == reflect.Bool:
		return func(dst []byte, p unsafe.Pointer) []byte { return strconv.AppendBool(dst, *(*bool)(p)) }
	case IsSigned(t):
		size := t.Size()
		return func(dst []byte, p unsafe.Pointer) []byte { return strconv.AppendInt(dst, LoadInt(p, size), 10) }
	case IsUnsigned(t):
		size := t.Size()
		return func(dst []byte, p unsafe.Pointer) []byte { return strconv.AppendUint(dst, LoadUint(p, size), 10) }
	case kind == reflect.Float32:
		return func(dst []byte, p unsafe.Pointer) []byte {
			return appendFloat(dst, float64(*(*float32)(p)), 32, options)
		}
	case kind == reflect.Float64:
		return func(dst []byte, p unsafe.Pointer) []byte {
			return appendFloat(dst, *(*float64)(p), 64, options)
		}
	}
	return nil
}

// appendFloat keeps the point in 7.0, so that a reader that infers types sees a float.
func appendFloat(dst []byte, f float64, bits int, options *option.Set) []byte {
	start := len(dst)
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		dst = strconv.AppendFloat(dst, f, 'e', -1, bits)
	case f == math.Trunc(f) && !options.ShortFloats:
		dst = append(strconv.AppendFloat(dst, f, 'f', -1, bits), ".0"...)
	default:
		dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	}
	return withMark(dst, start, options.Decimal)
}

// withMark gives the number that starts at dst[start] a decimal comma, if that is the mark.
func withMark(dst []byte, start int, decimal byte) []byte {
	for i := start; decimal == ',' && i < len(dst); i++ {
		if dst[i] == '.' {
			dst[i] = ','
		}
	}
	return dst
}

// IsSigned reports whether t is a signed integer.
func IsSigned(t reflect.Type) bool { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Int64 }

// IsUnsigned reports whether t is an unsigned integer.
func IsUnsigned(t reflect.Type) bool { return t.Kind() >= reflect.Uint && t.Kind() <= reflect.Uint64 }

// IsFloat reports whether t is a floating-point number.
func IsFloat(t reflect.Type) bool { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }

// LoadUint reads an unsigned integer of the given size.
func LoadUint(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 8:
		return *(*uint64)(p)
	case 4:
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

// LoadInt reads a signed integer of the given size.
func LoadInt(p unsafe.Pointer, size uintptr) int64 {
	unused := 64 - 8*size
	return int64(LoadUint(p, size)<<unused) >> unused
}
