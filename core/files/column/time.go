package column

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/option"
)

// ErrAmbiguousDate is no fault of one record, so DROPMALFORMED does not drop it: that would lose
// the first twelve days of every month.
var ErrAmbiguousDate = errors.New(`could be day first or month first; give "dateFormat=" and a pattern such as dd/MM/yyyy or MM/dd/yyyy`)

var errNotTime = errors.New(`is not a date or time in a known spelling; give "dateFormat=" and a pattern such as dd.MM.yyyy HH:mm`)

// A spelling is a date's layout, followed by one of the clocks.
var (
	dates = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2006年1月2日",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2/Jan/2006", "2. January 2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
		"Mon, 2 Jan 2006", "Monday, January 2, 2006", "Monday, 2 January 2006",
	}
	clocks = []string{
		"", "T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", ", 3:04:05 PM",
		", 15:04:05", ":15:04:05", "T150405",
	}
	zones = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " MST", " Z0700 MST"}
)

// timeReader remembers the spelling that worked last, since a column seldom has two. It is for one goroutine.
type timeReader struct {
	given []string
	zone  *time.Location
	last  string
}

func timeParser(options *option.Set) Parser {
	r := &timeReader{given: options.TimeLayouts, zone: options.TimeZone}
	return func(text string, p unsafe.Pointer) (err error) {
		*(*time.Time)(p), err = r.parse(strings.TrimSpace(text))
		return err
	}
}

func (r *timeReader) parse(text string) (time.Time, error) {
	for _, layout := range r.given {
		if t, ok := r.parseAs(layout, text); ok {
			return t, nil
		}
	}
	// A dateFormat for one column must not stop another from being ISO 8601, unless it could mean it otherwise.
	iso := len(text) >= 10 && text[4] == '-' && text[7] == '-'
	if r.given != nil && (!iso || strings.HasPrefix(r.given[0], "2006-02")) {
		return time.Time{}, fmt.Errorf("does not match the format given, which spells times as %q", r.given[0])
	}
	if iso && len(text) == 10 {
		if t, ok := r.isoDate(text); ok {
			return t, nil
		}
	}
	if iso && len(text) > 19 && text[10] == 'T' {
		if t, err := time.ParseInLocation(time.RFC3339, text, r.zone); err == nil {
			return t, nil
		}
	}
	if len(text) < 6 || len(text) > 64 || !strings.ContainsAny(text, "0123456789") {
		return time.Time{}, errNotTime
	}
	text, err := yearFirst(text)
	if err != nil {
		return time.Time{}, err
	}
	if t, ok := r.parseAs(r.last, text); ok {
		return t, nil
	}
	return r.search(text)
}

func (r *timeReader) isoDate(text string) (time.Time, bool) {
	year, okYear := shortDigits(text[:4])
	month, okMonth := shortDigits(text[5:7])
	day, okDay := shortDigits(text[8:])
	t := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, r.zone)
	return t, okYear && okMonth && okDay && month >= 1 && month <= 12 && day >= 1 && (day <= 28 || t.Day() == int(day))
}

func (r *timeReader) search(text string) (time.Time, error) {
	for _, date := range dates {
		var failure *time.ParseError
		if _, err := time.Parse(date, text); errors.As(err, &failure) && !strings.Contains(failure.Message, "extra text") {
			continue
		}
		for _, clock := range clocks {
			for _, zone := range zones {
				if t, ok := r.parseAs(date+clock+zone, text); ok {
					r.last = date + clock + zone
					return t, nil
				}
				if clock == "" {
					break
				}
			}
		}
	}
	return time.Time{}, errNotTime
}

// parseAs refuses an abbreviation that the zone does not know, which package time would take for UTC.
func (r *timeReader) parseAs(layout, text string) (time.Time, bool) {
	t, err := time.ParseInLocation(layout, text, r.zone)
	if err != nil || layout == "" {
		return t, false
	}
	if strings.Contains(layout, "MST") && !strings.Contains(layout, "07") && t.Location() != r.zone {
		name, _ := t.Zone()
		return t, name == "UTC" || name == "GMT"
	}
	return t, true
}

// yearFirst reorders a date such as 25/03/2026, if it has only one meaning. It leaves other text alone.
func yearFirst(text string) (string, error) {
	i := strings.IndexAny(text, "/.-")
	if i < 1 || i > 2 {
		return text, nil
	}
	middle, rest, found := strings.Cut(text[i+1:], text[i:i+1])
	day, okDay := shortDigits(text[:i])
	month, okMonth := shortDigits(middle)
	if !found || !okDay || !okMonth {
		return text, nil
	}
	clock := strings.TrimLeft(rest, "0123456789")
	year := rest[:len(rest)-len(clock)]
	switch {
	case len(year) == 2:
		return "", fmt.Errorf("has a short year and %w", ErrAmbiguousDate)
	case len(year) != 4 || day == 0 || month == 0:
		return "", errNotTime
	case day <= 12 && month <= 12 && day != month:
		return "", ErrAmbiguousDate
	case month > 12:
		day, month = month, day
	}
	return fmt.Sprintf("%s-%d-%d%s", year, month, day, clock), nil
}
