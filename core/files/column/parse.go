package column

import (
	"encoding/base64"
	"errors"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/option"
)

// Parser stores the value that text spells at p, which holds a zero value. Its error completes
// a sentence that starts with the text: "is not a number".
type Parser func(text string, p unsafe.Pointer) error

// NewParser returns nil if t is not a single value that text can spell.
func NewParser(t reflect.Type, options *option.Set) Parser {
	switch {
	case IsTime(t):
		return timeParser(options, 0)
	case Reading.IsText(t):
		return textParser(t)
	case Reading.IsBytes(t):
		return parseBytes
	case t == reflect.TypeFor[time.Duration]():
		return durationParser(signedParser[int64](options.Decimal))
	}
	return BasicParser(t.Kind(), options.Decimal)
}

// BasicParser reads a string, bool or number, whatever methods its type has. It is nil for another kind.
func BasicParser(kind reflect.Kind, decimal byte) Parser {
	switch kind {
	case reflect.String:
		return func(text string, p unsafe.Pointer) error { *(*string)(p) = text; return nil }
	case reflect.Bool:
		return parseBool
	case reflect.Int:
		return signedParser[int](decimal)
	case reflect.Int8:
		return signedParser[int8](decimal)
	case reflect.Int16:
		return signedParser[int16](decimal)
	case reflect.Int32:
		return signedParser[int32](decimal)
	case reflect.Int64:
		return signedParser[int64](decimal)
	case reflect.Uint:
		return unsignedParser[uint](decimal)
	case reflect.Uint8:
		return unsignedParser[uint8](decimal)
	case reflect.Uint16:
		return unsignedParser[uint16](decimal)
	case reflect.Uint32:
		return unsignedParser[uint32](decimal)
	case reflect.Uint64:
		return unsignedParser[uint64](decimal)
	case reflect.Float32:
		return floatParser[float32](decimal)
	case reflect.Float64:
		return floatParser[float64](decimal)
	}
	return nil
}

var (
	errNotBool   = errors.New("is not true or false")
	errNotBase64 = errors.New("is not base64")
)

func parseBool(text string, p unsafe.Pointer) error {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "1":
		*(*bool)(p) = true
	case "false", "f", "no", "n", "0":
	default:
		return errNotBool
	}
	return nil
}

func parseBytes(text string, p unsafe.Pointer) (err error) {
	if *(*[]byte)(p), err = base64.StdEncoding.DecodeString(text); err != nil {
		return errNotBase64
	}
	return nil
}

func durationParser(nanoseconds Parser) Parser {
	return func(text string, p unsafe.Pointer) (err error) {
		if *(*time.Duration)(p), err = time.ParseDuration(strings.TrimSpace(text)); err == nil {
			return nil
		}
		if nanoseconds(text, p) != nil {
			return errors.New("is not a duration such as 1h30m, or a number of nanoseconds")
		}
		return nil
	}
}
