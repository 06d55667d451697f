// Package datetime reads and writes the dates and times of text files.
//
// A Pattern is a format that the user gave, in Java's letters or as a Go layout. A Reader tries those, or without any
// it knows the spellings that have one meaning. A date such as 04/03/2026 has several, so a Reader accepts it only
// when the column's other dates have left one order of day, month and year (see Orders).
//
// Wherever Go and Java differ, the package does as Java does, because that is what Spark does with the same file.
package datetime

import (
	"errors"
	"fmt"
	"time"
)

// InZone returns the instant at which the clocks of zone show wall, which is given in UTC. A time that the clocks skip
// moves forwards by the length of the gap, and one that they repeat is the earlier of the two.
func InZone(wall time.Time, zone *time.Location) time.Time {
	if zone == time.UTC {
		return wall
	}
	at := func(offset int) (instant time.Time, actual int) {
		instant = wall.Add(-time.Duration(offset) * time.Second).In(zone)
		_, actual = instant.Zone()
		return instant, actual
	}
	_, before := at(24 * 60 * 60)
	instant, after := at(before)
	if after == before {
		return instant
	}
	if later, actual := at(after); actual == after {
		return later
	}
	return instant
}

// errMismatch means that text is not spelled the way that was tried, so another way may still read it.
var errMismatch = errors.New("does not match")

// parts is what text has said about a time.
type parts struct {
	year, month, day           int
	dayOfYear                  int // 0 if the text has none
	hour, minute, second, nano int
	meridiem                   byte // 'a', 'p' or 0

	hasOffset bool
	offset    int    // seconds east of UTC
	zoneName  string // an abbreviation or an IANA name
}

// unsaid holds what Spark assumes for the parts that a pattern leaves out.
var unsaid = parts{year: 1970, month: 1, day: 1}

func validDate(year, month, day int) bool {
	if month < 1 || month > 12 || day < 1 {
		return false
	}
	return day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
}

// instant checks the parts and joins them. A time that names no zone of its own is in zone.
func (p *parts) instant(zone *time.Location) (time.Time, error) {
	hour, day := p.hour, p.day
	if !validDate(p.year, p.month, day) || hour > 23 || p.minute > 59 || p.second > 59 || p.meridiem == 'a' && hour > 12 {
		return time.Time{}, errMismatch
	}
	switch {
	case p.meridiem == 'a' && hour == 12:
		hour = 0
	case p.meridiem == 'p' && hour < 12:
		hour += 12
	}
	if p.dayOfYear > 0 && p.month == 1 {
		day = p.dayOfYear
	}
	wall := time.Date(p.year, time.Month(p.month), day, hour, p.minute, p.second, p.nano, time.UTC)
	switch {
	case p.dayOfYear > 0 && wall.YearDay() != p.dayOfYear:
		return time.Time{}, errMismatch
	case p.hasOffset:
		return atOffset(wall, p.offset, zone), nil
	case p.zoneName != "":
		return inNamedZone(wall, p.zoneName, zone)
	}
	return InZone(wall, zone), nil
}

// atOffset keeps zone as the result's location if it has that offset then, as time.ParseInLocation does.
func atOffset(wall time.Time, offset int, zone *time.Location) time.Time {
	instant := wall.Add(-time.Duration(offset) * time.Second).In(zone)
	if _, actual := instant.Zone(); actual == offset {
		return instant
	}
	return instant.In(time.FixedZone("", offset))
}

// inNamedZone accepts an abbreviation only if zone uses it, since CST and IST each stand for several zones.
func inNamedZone(wall time.Time, name string, zone *time.Location) (time.Time, error) {
	switch name {
	case "Z", "UTC", "GMT":
		return wall, nil
	}
	if !isAbbreviation(name) {
		named, err := loadZone(name)
		if err != nil {
			return time.Time{}, errMismatch
		}
		return InZone(wall, named), nil
	}
	const layout = "2006-01-02 15:04:05.999999999 "
	instant, err := time.ParseInLocation(layout+"MST", wall.Format(layout)+name, zone)
	if err != nil || instant.Location() != zone {
		return time.Time{}, unknownZone(name, zone)
	}
	return instant, nil
}

func unknownZone(name string, zone *time.Location) error {
	return ambiguous(fmt.Sprintf(`is in %s, an abbreviation that %s does not use; give "timeZone=" and a zone that does, `+
		"such as America/New_York for EST", name, zone))
}

// ErrAmbiguous matches the errors of text that has several meanings, or one that the rest of its column contradicts.
// The fault is not one record's, so DROPMALFORMED does not drop it: that would lose twelve days of every month.
var ErrAmbiguous = errors.New("is ambiguous")

type ambiguous string

func (a ambiguous) Error() string { return string(a) }
func (ambiguous) Unwrap() error   { return ErrAmbiguous }
