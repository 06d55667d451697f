package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/datetime"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
	"github.com/ferro/ferro/core/scalar"
)

const (
	secondsPerDay = 24 * 60 * 60
	// julianEpoch is the Julian day number of 1970-01-01.
	julianEpoch = 2440588
)

// timeConverter reads a Date or a Time as a time.Time. Those that name no instant are taken to be in zone.
func timeConverter(shape *Shape, zone *time.Location) converter {
	read := converter{convert: timesInUTC(shape), ordered: shape.column.Physical != meta.Int96, accepts: allValues}
	if shape.calendar != nil {
		read = adjusted(read, func(t time.Time) time.Time { return shape.calendar.rebase(t, shape.Kind, zone) })
	}
	if zone != time.UTC && (shape.Kind == Date || shape.Local()) {
		ordered := read.ordered && shape.Kind == Date // a time that the clocks skip moves past later ones
		read = adjusted(read, func(t time.Time) time.Time { return datetime.InZone(t, zone) })
		read.ordered = ordered
	}
	return read
}

func adjusted(read converter, adjust func(time.Time) time.Time) converter {
	return converter{accepts: read.accepts, convert: func(dst batch.Column, src page.Values, reject rejectFunc) {
		read.convert(dst, src, reject)
		for i := range dst.Len {
			t := (*time.Time)(dst.At(i))
			*t = adjust(*t)
		}
	}}
}

// timesInUTC has a loop for each unit, in which the division is by a constant.
func timesInUTC(shape *Shape) convertFunc {
	switch {
	case shape.Kind == Date:
		return func(dst batch.Column, src page.Values, _ rejectFunc) {
			for i, days := range page.As[int32](src) {
				*(*time.Time)(dst.At(i)) = time.Unix(int64(days)*secondsPerDay, 0).UTC()
			}
		}
	case shape.column.Physical == meta.Int96:
		return eachValue(func(value []byte) (time.Time, error) { return int96Time(value), nil })
	case shape.unit == time.Millisecond:
		return func(dst batch.Column, src page.Values, _ rejectFunc) {
			for i, count := range page.As[int64](src) {
				*(*time.Time)(dst.At(i)) = time.UnixMilli(count).UTC()
			}
		}
	case shape.unit == time.Microsecond:
		return func(dst batch.Column, src page.Values, _ rejectFunc) {
			for i, count := range page.As[int64](src) {
				*(*time.Time)(dst.At(i)) = time.UnixMicro(count).UTC()
			}
		}
	}
	return func(dst batch.Column, src page.Values, _ rejectFunc) {
		for i, count := range page.As[int64](src) {
			*(*time.Time)(dst.At(i)) = time.Unix(0, count).UTC()
		}
	}
}

// int96Time reads the nanoseconds of a day, and then its Julian day number.
func int96Time(value []byte) time.Time {
	nanos := int64(binary.LittleEndian.Uint64(value))
	days := int64(int32(binary.LittleEndian.Uint32(value[8:]))) - julianEpoch
	if days < -julianEpoch {
		// Spark's count of microseconds overflows for far years. The same overflow here gives them back.
		return time.UnixMicro(days*secondsPerDay*1e6 + nanos/1e3).Add(time.Duration(nanos % 1e3)).UTC()
	}
	return time.Unix(days*secondsPerDay, nanos).UTC()
}

// dateConverter reads a Date as a Date, and a Time as one if it is the start of a day in zone.
func dateConverter(shape *Shape, zone *time.Location) converter {
	if shape.Kind == Date && shape.calendar == nil {
		return converter{convert: cast[int32, int32], ordered: true, accepts: allValues}
	}
	return through(timeConverter(shape, zone), func(t time.Time) (scalar.Date, error) {
		date := scalar.DateOf(t.In(zone))
		if !datetime.InZone(date.Time(), zone).Equal(t) {
			return date, fmt.Errorf("%s has a time of day; make the field a time.Time", t.Format(time.RFC3339Nano))
		}
		return date, nil
	})
}

// oldCalendar is how Java's old classes count: by the Julian calendar before October 1582, and before 1900 with a
// zone's present standard offset, where the new ones have its local mean time.
type oldCalendar struct {
	zone *time.Location // of the writer; nil if unknown
}

func newOldCalendar(zoneName string) *oldCalendar {
	if zone, err := time.LoadLocation(zoneName); err == nil && zoneName != "" {
		return &oldCalendar{zone}
	}
	for _, layout := range []string{"Z07:00", "GMTZ07:00"} {
		if t, err := time.Parse(layout, zoneName); err == nil {
			_, offset := t.Zone()
			return &oldCalendar{time.FixedZone(zoneName, offset)}
		}
	}
	return &oldCalendar{}
}

var (
	gregorianStart = time.Date(1582, 10, 15, 0, 0, 0, 0, time.UTC)
	zoneRulesStart = time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)
)

// rebase returns the date or the time that is spelled as the writer would have spelled t.
func (c *oldCalendar) rebase(t time.Time, kind Kind, readerZone *time.Location) time.Time {
	if !t.Before(zoneRulesStart) {
		return t
	}
	if kind == Date {
		return fromJulian(t)
	}
	zone := cmp.Or(c.zone, readerZone)
	const afterAllRules = 2100
	_, winter := time.Date(afterAllRules, 1, 1, 0, 0, 0, 0, zone).Zone()
	_, summer := time.Date(afterAllRules, 7, 1, 0, 0, 0, 0, zone).Zone()
	wall := t.Add(time.Duration(min(winter, summer)) * time.Second)
	return datetime.InZone(fromJulian(wall), zone).UTC()
}

// fromJulian returns the Gregorian time that has the date which t has in the Julian calendar, if that was in use.
func fromJulian(t time.Time) time.Time {
	if !t.Before(gregorianStart) {
		return t
	}
	// Count from March 1 of year 0, so that a leap day is the last of each four years.
	const marchOfYear0, daysIn4Years = 1721118, 4*365 + 1
	days := int(math.Floor(float64(t.Unix())/secondsPerDay)) + julianEpoch - marchOfYear0
	cycles := int(math.Floor(float64(days) / daysIn4Years))
	days -= cycles * daysIn4Years
	years := min(days/365, 3)
	hour, minute, second := t.Clock()
	return time.Date(4*cycles+years, time.March, 1+days-365*years, hour, minute, second, t.Nanosecond(), time.UTC)
}

// durationConverter reads a TimeOfDay, a Duration or an Interval as a time.Duration.
func durationConverter(shape *Shape) converter {
	if shape.Kind == Interval {
		return through(intervalConverter, interval.duration)
	}
	unit := shape.unit
	read := through(numberConverter(shape, reflect.Int64), func(count int64) (time.Duration, error) {
		if count > math.MaxInt64/int64(unit) || count < math.MinInt64/int64(unit) {
			return 0, fmt.Errorf("%d times %v is too long for a time.Duration", count, unit)
		}
		return time.Duration(count) * unit, nil
	})
	read.accepts = oneRange
	return read
}

// interval is the layout of the format's INTERVAL.
type interval struct{ months, days, milliseconds uint32 }

var intervalConverter = converter{accepts: allValues, convert: func(dst batch.Column, src page.Values, _ rejectFunc) {
	for i, value := range page.As[interval](src) {
		*(*interval)(dst.At(i)) = value
	}
}}

// duration takes a day to be 24 hours.
func (i interval) duration() (time.Duration, error) {
	milliseconds := int64(i.days)*secondsPerDay*1e3 + int64(i.milliseconds)
	if i.months != 0 || milliseconds > math.MaxInt64/int64(time.Millisecond) {
		return 0, fmt.Errorf("%v is no time.Duration; make the field a string", i)
	}
	return time.Duration(milliseconds) * time.Millisecond, nil
}

// String writes the interval as ISO 8601 does.
func (i interval) String() string {
	return fmt.Sprintf("P%dM%dDT%sS", i.months, i.days, strconv.FormatFloat(float64(i.milliseconds)/1e3, 'f', -1, 64))
}
