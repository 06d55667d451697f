package parquet

import (
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
	"github.com/ferro/ferro/core/scalar"
)

// textConverter spells each value and parses that as a t, so that the rules for range, fractions and dates are those
// of a CSV cell. It is for the pairs of types that have no direct conversion.
func textConverter(shape *Shape, t reflect.Type, options *option.Set) converter {
	parse, isText := column.NewParser(t, options), column.Reading.IsText(t)
	textual := shape.Kind == String || shape.Kind == Bytes
	if basic := column.BasicParser(t.Kind(), '.'); basic != nil && !textual {
		parse, isText = basic, false // a number in the file is the value itself
	}
	isNumber := column.IsSigned(t) || column.IsUnsigned(t) || column.IsFloat(t) || scalar.IsDecimal(t)
	fits := textual || t.Kind() == reflect.String
	switch shape.Kind {
	case Int, Uint, Float, Decimal, Duration:
		fits = fits || isNumber || isText && !scalar.IsDate(t)
	case Date, Time:
		fits = fits || isText && !isNumber
	}
	spell := speller(shape, options.TimeZone)
	if parse == nil || spell.convert == nil || !fits {
		return converter{}
	}
	accepts := someValues
	if t.Kind() == reflect.String && !isText {
		accepts = spell.accepts
	}
	var texts []string
	typ := batch.TypeOf(t)
	return converter{accepts: accepts, convert: func(dst batch.Column, src page.Values, reject rejectFunc) {
		texts = page.Resize(texts, src.Len)
		spell.convert(columnOf(texts), src, reject)
		typ.Clear(dst)
		for i, text := range texts {
			if err := parse(text, dst.At(i)); err != nil {
				reject(i, fmt.Errorf("%q %w", column.Excerpt(text), err))
			}
		}
	}}
}

// speller converts a column's values to their text.
func speller(shape *Shape, zone *time.Location) converter {
	switch c := shape.column; shape.Kind {
	case Int, Duration:
		return spelled(numberConverter(shape, reflect.Int64), func(n int64) string { return strconv.FormatInt(n, 10) })
	case Uint:
		return spelled(numberConverter(shape, reflect.Uint64), func(n uint64) string { return strconv.FormatUint(n, 10) })
	case Float:
		bits := max(32, 8*c.Width())
		return spelled(numberConverter(shape, reflect.Float64), func(f float64) string {
			return strconv.FormatFloat(f, 'f', -1, bits)
		})
	case Date, Time:
		return spelled(timeConverter(shape, zone), func(t time.Time) string { return t.Format(time.RFC3339Nano) })
	case Interval:
		return spelled(intervalConverter, interval.String)
	case Bool:
		return spelledBytes(func(value []byte) string { return strconv.FormatBool(value[0] != 0) })
	case Decimal:
		return spelledBytes(func(value []byte) string { return decimalText(c, value) })
	case String, Bytes:
		if c.Logical.Kind == meta.UUID {
			return spelledBytes(func(id []byte) string {
				return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
			})
		}
		return spelledBytes(func(value []byte) string { return string(value) })
	}
	return converter{}
}

func spelled[T any](first converter, spell func(T) string) converter {
	read := through(first, func(value T) (string, error) { return spell(value), nil })
	return converter{convert: read.convert, accepts: first.accepts}
}

func spelledBytes(spell func(value []byte) string) converter {
	convert := eachValue(func(value []byte) (string, error) { return spell(value), nil })
	return converter{convert: convert, accepts: allValues}
}
