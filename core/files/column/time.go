package column

import (
	"errors"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/datetime"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/scalar"
)

func timeParser(options *option.Set, orders datetime.Orders) Parser {
	reader := &datetime.Reader{Patterns: options.TimePatterns, Zone: options.TimeZone, Orders: orders}
	return func(text string, p unsafe.Pointer) (err error) {
		*(*time.Time)(p), err = reader.Read(strings.TrimSpace(text))
		return err
	}
}

// LocalTimeFormatter spells a time.Time as a clock in the options' zone shows it, unless they have a pattern.
func LocalTimeFormatter(options *option.Set) Formatter {
	return timeFormatter(options, time.DateTime+".999999999")
}

func timeFormatter(options *option.Set, defaultLayout string) Formatter {
	if len(options.TimePatterns) == 0 {
		return func(dst []byte, p unsafe.Pointer) []byte {
			return (*time.Time)(p).In(options.TimeZone).AppendFormat(dst, defaultLayout)
		}
	}
	return func(dst []byte, p unsafe.Pointer) []byte {
		return options.TimePatterns[0].Append(dst, (*time.Time)(p).In(options.TimeZone))
	}
}

var errHasClock = errors.New("has a time of day; make the field a time.Time")

// dateParser also takes a time at midnight, which is how many programs write a date. No time zone moves the day.
func dateParser(options *option.Set, orders datetime.Orders) Parser {
	reader := &datetime.Reader{Patterns: options.TimePatterns, Zone: time.UTC, Orders: orders}
	return func(text string, p unsafe.Pointer) error {
		t, err := reader.Read(strings.TrimSpace(text))
		if err != nil {
			return err
		}
		const secondsPerDay = 24 * 60 * 60
		_, offset := t.Zone()
		wall := t.Unix() + int64(offset)
		if wall%secondsPerDay != 0 || t.Nanosecond() != 0 {
			return errHasClock
		}
		*(*scalar.Date)(p) = scalar.Date{Days: int32(wall / secondsPerDay)}
		return nil
	}
}

func dateFormatter(options *option.Set) Formatter {
	if options.DatePattern == nil {
		return func(dst []byte, p unsafe.Pointer) []byte { return (*scalar.Date)(p).Append(dst) }
	}
	return func(dst []byte, p unsafe.Pointer) []byte {
		return options.DatePattern.Append(dst, (*scalar.Date)(p).Time())
	}
}
