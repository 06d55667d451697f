package column

import (
	"encoding/base64"
	"errors"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/scalar"
)

// Parser stores the value that text spells at p, which holds a zero value. Its error completes
// a sentence that starts with the text: "is not a number".
type Parser func(text string, p unsafe.Pointer) error

// NewParser returns nil if t is not a single value that text can spell. It knows nothing of the column's other values.
func NewParser(t reflect.Type, options *option.Set) Parser { return Convention{}.Parser(t, options) }

// Parser is NewParser for a column with this convention. The result is for one goroutine.
func (c Convention) Parser(t reflect.Type, options *option.Set) Parser {
	switch {
	case c.Currency != 0 && IsNumeric(t):
		return c.amountParser(t, options)
	case IsTime(t):
		return timeParser(options, c.Orders)
	case scalar.IsDate(t):
		return dateParser(options, c.Orders)
	case scalar.IsDecimal(t):
		return decimalParser(c.notation(options))
	case Reading.IsText(t):
		return textParser(t)
	case Reading.IsBytes(t):
		return parseBytes
	case t == reflect.TypeFor[time.Duration]():
		return durationParser(signedParser[int64](c.notation(options)))
	}
	return basicParser(t.Kind(), c.notation(options))
}

// BasicParser reads a string, bool or number, whatever methods its type has. It is nil for another kind.
func BasicParser(kind reflect.Kind, decimal byte) Parser {
	return basicParser(kind, notation{mark: decimal})
}

func basicParser(kind reflect.Kind, marks notation) Parser {
	switch kind {
	case reflect.String:
		return func(text string, p unsafe.Pointer) error { *(*string)(p) = text; return nil }
	case reflect.Bool:
		return parseBool
	case reflect.Int:
		return signedParser[int](marks)
	case reflect.Int8:
		return signedParser[int8](marks)
	case reflect.Int16:
		return signedParser[int16](marks)
	case reflect.Int32:
		return signedParser[int32](marks)
	case reflect.Int64:
		return signedParser[int64](marks)
	case reflect.Uint:
		return unsignedParser[uint](marks)
	case reflect.Uint8:
		return unsignedParser[uint8](marks)
	case reflect.Uint16:
		return unsignedParser[uint16](marks)
	case reflect.Uint32:
		return unsignedParser[uint32](marks)
	case reflect.Uint64:
		return unsignedParser[uint64](marks)
	case reflect.Float32:
		return floatParser[float32](marks)
	case reflect.Float64:
		return floatParser[float64](marks)
	}
	return nil
}

var (
	errNotBool   = errors.New("is not true or false")
	errNotBase64 = errors.New("is not base64")
)

func parseBool(text string, p unsafe.Pointer) error {
	if text != "true" && text != "false" {
		text = strings.ToLower(strings.TrimSpace(text))
	}
	switch text {
	case "true", "t", "yes", "y", "1":
		*(*bool)(p) = true
	case "false", "f", "no", "n", "0":
	default:
		return errNotBool
	}
	return nil
}

func parseBytes(text string, p unsafe.Pointer) (err error) {
	*(*[]byte)(p), err = base64.StdEncoding.DecodeString(text)
	if err != nil {
		return errNotBase64
	}
	return nil
}

func durationParser(nanoseconds Parser) Parser {
	return func(text string, p unsafe.Pointer) (err error) {
		*(*time.Duration)(p), err = time.ParseDuration(strings.TrimSpace(text))
		if err == nil {
			return nil
		}
		if nanoseconds(text, p) != nil {
			return errors.New("is not a duration such as 1h30m, or a number of nanoseconds")
		}
		return nil
	}
}
