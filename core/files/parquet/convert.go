package parquet

import (
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ferro/ferro/core/files/column"
)

// storeFunc stores a value that is not null in the zero value at p.
type storeFunc func(v *pq.Value, p unsafe.Pointer) error

// converter returns nil if a t cannot hold the column's values. What is not stored directly goes through
// its text, so that the rules for range, fractions and dates are those of a CSV cell.
func (r *Reader) converter(shape *Shape, t reflect.Type) storeFunc {
	parse, isText := column.NewParser(t, r.options), column.Reading.IsText(t)
	if basic := column.BasicParser(t.Kind(), 0); isText && basic != nil && shape.Kind != String && shape.Kind != Bytes {
		parse, isText = basic, false // a number in the file is the value itself
	}
	if store := r.direct(shape, t); store != nil && !isText {
		return store
	}
	text := r.textOf(shape)
	numeric := column.IsSigned(t) || column.IsUnsigned(t) || column.IsFloat(t) || isText
	fits := t.Kind() == reflect.String || isText && shape.Kind == Time || shape.Kind == String ||
		shape.Kind == Bytes || numeric && shape.Kind >= Int && shape.Kind <= Decimal
	if parse == nil || text == nil || !fits {
		return nil
	}
	return func(v *pq.Value, p unsafe.Pointer) error {
		spelled := text(v)
		r.inMethod = isText
		err := parse(spelled, p)
		if r.inMethod = false; err != nil {
			return fmt.Errorf("%q %w", column.Excerpt(spelled), err)
		}
		return nil
	}
}

func stores[T any](value func(v *pq.Value) T) storeFunc {
	return func(v *pq.Value, p unsafe.Pointer) error {
		*(*T)(p) = value(v)
		return nil
	}
}

func (r *Reader) direct(shape *Shape, t reflect.Type) storeFunc {
	physical, kind := shape.column.Type().Kind(), t.Kind()
	switch {
	case shape.Kind == Int && physical == pq.Int64 && column.IsSigned(t) && t.Size() == 8:
		return func(v *pq.Value, p unsafe.Pointer) error { *(*int64)(p) = v.Int64(); return nil }
	case shape.Kind == Int && physical == pq.Int32 && column.IsSigned(t) && t.Size() == 8:
		return func(v *pq.Value, p unsafe.Pointer) error { *(*int64)(p) = int64(v.Int32()); return nil }
	case shape.Kind == Int && physical == pq.Int32 && kind == reflect.Int32:
		return stores((*pq.Value).Int32)
	case shape.Kind == Int && kind == reflect.Float64:
		return stores(func(v *pq.Value) float64 { return float64(signed(v)) })
	case shape.Kind == Uint && column.IsUnsigned(t) && t.Size() == 8:
		return stores(unsigned)
	case physical == pq.Double && kind == reflect.Float64:
		return func(v *pq.Value, p unsafe.Pointer) error { *(*float64)(p) = v.Double(); return nil }
	case physical == pq.Float && kind == reflect.Float64:
		return stores(func(v *pq.Value) float64 { return float64(v.Float()) })
	case physical == pq.Float && kind == reflect.Float32:
		return stores((*pq.Value).Float)
	case shape.Kind == Bool && kind == reflect.Bool:
		return stores((*pq.Value).Boolean)
	case shape.Kind == Time && column.IsTime(t):
		return stores(r.timeOf(shape.column.Type()))
	case shape.Kind == Duration && kind == reflect.Int64:
		return stores(durationOf(shape.column.Type()))
	case shape.Kind != String && shape.Kind != Bytes:
		return nil
	case kind == reflect.String && physical == pq.ByteArray:
		return func(v *pq.Value, p unsafe.Pointer) error { *(*string)(p) = r.keep(v.ByteArray()); return nil }
	case column.Reading.IsBytes(t):
		return stores(func(v *pq.Value) []byte {
			r.bytes += int64(len(v.ByteArray()))
			return append([]byte{}, v.ByteArray()...)
		})
	}
	return nil
}

func signed(v *pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsigned(v *pq.Value) uint64 {
	if v.Kind() == pq.Int32 {
		return uint64(v.Uint32())
	}
	return v.Uint64()
}

func (r *Reader) textOf(shape *Shape) func(v *pq.Value) string {
	t := shape.column.Type()
	switch l := logical(t).(type) {
	case *format.DecimalType:
		return func(v *pq.Value) string { return decimalText(v, int(l.Scale)) }
	case *format.UUIDType:
		return func(v *pq.Value) string {
			id := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}
	}
	switch shape.Kind {
	case Int:
		return func(v *pq.Value) string { return strconv.FormatInt(signed(v), 10) }
	case Uint:
		return func(v *pq.Value) string { return strconv.FormatUint(unsigned(v), 10) }
	case Float:
		if shape.Single() {
			return func(v *pq.Value) string { return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32) }
		}
		return func(v *pq.Value) string { return strconv.FormatFloat(v.Double(), 'f', -1, 64) }
	case Bool:
		return func(v *pq.Value) string { return strconv.FormatBool(v.Boolean()) }
	case Time:
		value := r.timeOf(t)
		return func(v *pq.Value) string { return value(v).Format(time.RFC3339Nano) }
	case String, Bytes:
		return func(v *pq.Value) string { return r.keep(v.ByteArray()) }
	}
	return nil
}

// decimalText spells a decimal exactly. Its bytes are a big-endian two's complement.
func decimalText(v *pq.Value, scale int) string {
	var digits string
	if v.Kind() == pq.Int32 || v.Kind() == pq.Int64 {
		digits = strconv.FormatInt(signed(v), 10)
	} else {
		raw := v.ByteArray()
		n := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		digits = n.String()
	}
	if scale <= 0 || scale > 1000 {
		return digits + exponent(-scale)
	}
	magnitude := strings.TrimPrefix(digits, "-")
	sign := digits[:len(digits)-len(magnitude)]
	magnitude = strings.Repeat("0", max(0, scale+1-len(magnitude))) + magnitude
	return sign + magnitude[:len(magnitude)-scale] + "." + magnitude[len(magnitude)-scale:]
}

func exponent(n int) string {
	if n == 0 {
		return ""
	}
	return "e" + strconv.Itoa(n)
}

func unitOf(unit format.TimeUnit) time.Duration {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.Millisecond
	case *format.MicroSeconds:
		return time.Microsecond
	}
	return time.Nanosecond
}

func durationOf(t pq.Type) func(v *pq.Value) time.Duration {
	unit := unitOf(logical(t).(*format.TimeType).Unit)
	return func(v *pq.Value) time.Duration { return time.Duration(signed(v)) * unit }
}

// timeOf puts dates, and timestamps that name no instant, in the zone of the options.
func (r *Reader) timeOf(t pq.Type) func(v *pq.Value) time.Time {
	zone := r.options.TimeZone
	switch l := logical(t).(type) {
	case *format.DateType:
		return func(v *pq.Value) time.Time { return time.Date(1970, 1, 1+int(v.Int32()), 0, 0, 0, 0, zone) }
	case *format.TimestampType:
		unit := unitOf(l.Unit)
		perSecond := int64(time.Second / unit)
		return func(v *pq.Value) time.Time {
			t := time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(unit)).UTC()
			if l.IsAdjustedToUTC || zone == time.UTC {
				return t
			}
			return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
		}
	}
	return func(v *pq.Value) time.Time { // INT96: nanoseconds of the day, then the Julian day
		const julianEpoch, secondsPerDay = 2440588, 24 * 60 * 60
		words := v.Int96()
		return time.Unix((int64(int32(words[2]))-julianEpoch)*secondsPerDay, int64(words[1])<<32|int64(words[0])).UTC()
	}
}
