package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
	"github.com/ferro/ferro/core/scalar"
)

// outputColumn writes Go values of one type as a column.
type outputColumn struct {
	page.Column
	encode     encodeFunc
	pages      *page.Writer
	rows       int64 // written so far
	shownScale int   // the most digits after the point that a decimal has printed with
}

// encodeFunc returns the physical values of src, which last until its next call. If one cannot be saved without loss,
// it returns that one's position and the reason.
type encodeFunc func(src batch.Column) (_ batch.Column, failed int, _ error)

func (c *outputColumn) write(e entries) error {
	values, failed, err := c.encode(e.values)
	if err == nil {
		failed = c.pages.Write(e.rows, e.repetitions, e.definitions, values)
		if failed >= 0 {
			err = fmt.Errorf("%.100q is not UTF-8; make the field a []byte, or mend it with strings.ToValidUTF8",
				*(*string)(values.At(failed)))
		}
	}
	if err != nil {
		return fmt.Errorf("row %d of a file: column %s: %w", c.rowOf(e, failed), strings.Join(c.Path, "."), err)
	}
	c.rows += int64(e.rows)
	return nil
}

// rowOf returns the number in the file, from 1, of the row that has one of e's values.
func (c *outputColumn) rowOf(e entries, value int) int64 {
	row := c.rows
	for i := 0; value >= 0; i++ {
		row += int64(bit(level(e.repetitions, i) == 0))
		value -= bit(level(e.definitions, i) == c.MaxDefinition)
	}
	return row
}

// newColumn returns nil if t is not a single value.
func (b *schemaBuilder) newColumn(at site, t reflect.Type) (*outputColumn, error) {
	c := &outputColumn{Column: at.Column, encode: unchanged}
	tag, err := parseFlags(at.flags, t)
	switch kind := t.Kind(); {
	case tag.saveType != "":
		c.holdSaveType(tag.saveType)
	case column.IsTime(t):
		c.holdTimes(tag, b.options)
	case scalar.IsDate(t):
		c.Physical, c.Logical.Kind = meta.Int32, meta.Date
	case isDecimal(t):
		c.holdDecimals(tag, t)
	case b.use.IsBytes(t):
		c.Physical = meta.ByteArray // a slice starts as a string does
	case b.use.IsText(t):
		c.Physical, c.Logical.Kind, c.encode = meta.ByteArray, meta.String, marshalled(t)
	case kind == reflect.String:
		c.Physical, c.Logical.Kind = meta.ByteArray, meta.String
	case kind == reflect.Bool:
		c.Physical = meta.Boolean
	case kind == reflect.Float32:
		c.Physical = meta.Float
	case kind == reflect.Float64:
		c.Physical = meta.Double
	case column.IsSigned(t) || column.IsUnsigned(t):
		c.holdIntegers(t)
	default:
		return nil, nil
	}
	return c, err
}

func unchanged(src batch.Column) (batch.Column, int, error) { return src, 0, nil }

// encodeEach encodes values one at a time.
func encodeEach[From, To any](encode func(*From) (To, error)) encodeFunc {
	var encoded []To
	return func(src batch.Column) (_ batch.Column, failed int, err error) {
		encoded = page.Resize(encoded, src.Len)
		for i := range encoded {
			encoded[i], err = encode((*From)(src.At(i)))
			if err != nil {
				return batch.Column{}, i, err
			}
		}
		return columnOf(encoded), 0, nil
	}
}

func (c *outputColumn) holdIntegers(t reflect.Type) {
	c.Physical, c.Logical = meta.Int32, meta.Logical{Kind: meta.Integer, Bits: t.Bits(), Unsigned: column.IsUnsigned(t)}
	switch t.Kind() {
	case reflect.Int8:
		c.encode = encodeEach(widen[int8])
	case reflect.Int16:
		c.encode = encodeEach(widen[int16])
	case reflect.Uint8:
		c.encode = encodeEach(widen[uint8])
	case reflect.Uint16:
		c.encode = encodeEach(widen[uint16])
	case reflect.Int, reflect.Int64, reflect.Uint, reflect.Uint64:
		c.Physical = meta.Int64
	}
}

func widen[T integer](n *T) (int32, error) { return int32(*n), nil }

func marshalled(t reflect.Type) encodeFunc {
	format := column.NewFormatter(t, &option.Set{})
	var texts []string
	var buffer []byte
	return func(src batch.Column) (batch.Column, int, error) {
		texts, buffer = page.Resize(texts, src.Len), buffer[:0]
		for i := range texts {
			start := len(buffer)
			buffer = format(buffer, src.At(i))
			texts[i] = unsafe.String(unsafe.SliceData(buffer[start:]), len(buffer)-start)
		}
		return columnOf(texts), 0, nil
	}
}

// holdTimes saves microseconds unless it is told otherwise, since Spark cannot read nanoseconds.
func (c *outputColumn) holdTimes(tag flags, options *option.Set) {
	unit := cmp.Or(tag.unit, options.TimeUnit, time.Microsecond)
	c.Physical, c.Logical = meta.Int64, meta.Logical{Kind: meta.Timestamp, Unit: unit, Instant: !tag.local}
	perSecond := int64(time.Second / unit)
	mostSeconds := math.MaxInt64/perSecond - 1
	c.encode = encodeEach(func(t *time.Time) (int64, error) {
		seconds, fraction := t.Unix(), uint32(t.Nanosecond())
		if tag.local {
			_, offset := t.In(options.TimeZone).Zone()
			seconds += int64(offset)
		}
		switch {
		case seconds > mostSeconds || seconds < -mostSeconds:
			return 0, fmt.Errorf("%v is too far from 1970 to count in %s", t.UTC(), unitNames[unit])
		case fraction%uint32(unit) != 0 && options.TimeUnit == 0:
			return 0, fmt.Errorf(`%s is finer than the column's %s; give "timeUnit=ns" to keep every digit, `+
				`though Spark cannot read such a file, or "timeUnit=us" to drop the rest`,
				t.Format(time.RFC3339Nano), unitNames[unit])
		}
		return seconds*perSecond + int64(fraction/uint32(unit)), nil
	})
}

var unitNames = map[time.Duration]string{
	time.Millisecond: "milliseconds", time.Microsecond: "microseconds", time.Nanosecond: "nanoseconds",
}

// holdDecimals uses the narrowest physical type for the precision, as Spark does.
func (c *outputColumn) holdDecimals(tag flags, t reflect.Type) {
	c.Logical = meta.Logical{Kind: meta.Decimal, Precision: tag.precision, Scale: tag.scale}
	limit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(tag.precision)), nil)
	limitHigh, limitLow := new(big.Int).Rsh(limit, 64).Uint64(), limit.And(limit, maxWord).Uint64()
	digits := func(d *scalar.Decimal) (high int64, low uint64, err error) {
		c.shownScale = max(c.shownScale, d.Scale())
		high, low, fits := d.Int128(tag.scale)
		sizeHigh, sizeLow := scalar.Magnitude(high, low)
		if !fits || cmp.Or(cmp.Compare(sizeHigh, limitHigh), cmp.Compare(sizeLow, limitLow)) >= 0 {
			err = fmt.Errorf(`%v does not fit in %d digits with %d after the point; give others in the field's tag, `+
				`as in parquet:",precision=38,scale=%d"`, d, tag.precision, tag.scale, d.Places())
		}
		return high, low, err
	}
	switch {
	case tag.precision <= 9:
		c.Physical, c.encode = meta.Int32, encodeEach(func(d *scalar.Decimal) (int32, error) {
			_, low, err := digits(d)
			return int32(low), err
		})
	case tag.precision <= 18:
		c.Physical, c.encode = meta.Int64, encodeEach(func(d *scalar.Decimal) (int64, error) {
			_, low, err := digits(d)
			return int64(low), err
		})
	default:
		c.Physical, c.Length = meta.FixedLenByteArray, 16
		c.encode = encodeEach(func(d *scalar.Decimal) (encoded [16]byte, _ error) {
			high, low, err := digits(d)
			binary.BigEndian.PutUint64(encoded[:], uint64(high))
			binary.BigEndian.PutUint64(encoded[8:], low)
			return encoded, err
		})
	}
	if !scalar.IsDecimal(t) {
		c.encode = encodeBoth(encodeEach(exactDecimal), c.encode)
	}
}

var maxWord = new(big.Int).SetUint64(math.MaxUint64)

func exactDecimal(r *big.Rat) (scalar.Decimal, error) {
	places, exact := r.FloatPrec()
	if !exact {
		return scalar.Decimal{}, fmt.Errorf("%.100s is no decimal; round it, or save its text in a string", r)
	}
	return scalar.ParseDecimal(r.FloatString(places))
}

func encodeBoth(first, second encodeFunc) encodeFunc {
	return func(src batch.Column) (batch.Column, int, error) {
		between, failed, err := first(src)
		if err != nil {
			return between, failed, err
		}
		return second(between)
	}
}
