// Package scalar has the engine's side of the API's Date and Decimal.
//
// Users' code declares both types itself, with the layouts given here, because a unit imports nothing of ferro. The
// engine recognises them by the tag on their first field, and then reads and writes them as the types of this package.
package scalar

import (
	"reflect"
	"time"
)

// Date is a day of the proleptic Gregorian calendar, with no time or zone.
type Date struct {
	// Days counts from 1970-01-01, as Parquet's DATE does.
	Days int32 `ferro:"date"`
}

const secondsPerDay = 24 * 60 * 60

// IsDate reports whether t has the layout and the meaning of Date.
func IsDate(t reflect.Type) bool { return firstTag(t) == "date" }

// IsDecimal reports whether t has the layout and the meaning of Decimal.
func IsDecimal(t reflect.Type) bool { return firstTag(t) == "decimal" }

// IsTemporal reports whether t is a Date or has the layout of a time.Time.
func IsTemporal(t reflect.Type) bool {
	return IsDate(t) || t.ConvertibleTo(reflect.TypeFor[time.Time]())
}

func firstTag(t reflect.Type) string {
	if t.Kind() != reflect.Struct || t.NumField() == 0 {
		return ""
	}
	return t.Field(0).Tag.Get("ferro")
}

// DateOf returns the day that t falls on in its own zone.
func DateOf(t time.Time) Date {
	_, offset := t.Zone()
	seconds := t.Unix() + int64(offset)
	if seconds < 0 { // Division would round towards 1970.
		seconds -= secondsPerDay - 1
	}
	return Date{int32(seconds / secondsPerDay)}
}

// Time returns the start of the day in UTC.
func (d Date) Time() time.Time { return time.Unix(int64(d.Days)*secondsPerDay, 0).UTC() }

// Append appends the day in the ISO form, 2006-01-02.
func (d Date) Append(text []byte) []byte { return d.Time().AppendFormat(text, time.DateOnly) }

func (d Date) String() string { return string(d.Append(nil)) }
