package datetime

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// Reader reads the times of one column. It is for one goroutine.
type Reader struct {
	Patterns []*Pattern     // if there are any, the only other spelling is ISO 8601
	Zone     *time.Location // of times that name none
	Orders   Orders         // what the column's dates have shown

	last int // the one of dateSpellings that matched last, since a column seldom has two
}

var (
	errNotTime = errors.New("is not a date or time in a known spelling; " + giveFormat + "dd.MM.yyyy HH:mm")
	errNumber  = errors.New("is a number, not a date; if it is a Unix time or a spreadsheet's serial number, " +
		"read it as a number and convert it")
	errNoSuchTime = errors.New("is not a date or time that exists")
)

// Read parses text. Its error completes a sentence that starts with the text.
func (r *Reader) Read(text string) (time.Time, error) {
	for _, pattern := range r.Patterns {
		if t, err := pattern.parse(text, r.Zone); !errors.Is(err, errMismatch) {
			return t, err
		}
	}
	c := cursor{rest: text}
	isISO := c.isoDate()
	// A dateFormat for one column must not stop another from being ISO 8601, unless it could mean it otherwise.
	if r.Patterns != nil && (!isISO || slices.ContainsFunc(r.Patterns, (*Pattern).swapsISO)) {
		return time.Time{}, fmt.Errorf("does not match the format given, %s", r.Patterns[0])
	}
	if !isISO || !c.clockAndZone() {
		if err := r.otherSpelling(&c, text); err != nil {
			return time.Time{}, err
		}
	}
	t, err := c.instant(r.Zone)
	if err != nil && errors.Is(err, errMismatch) {
		err = errNoSuchTime
	}
	return t, err
}

// noZone is a zone that no text names, since it is one second ahead of UTC.
var noZone = time.FixedZone("", 1)

// NamesZone reports whether text, which r accepts, gives its own zone or offset.
func (r *Reader) NamesZone(text string) bool {
	t, err := (&Reader{Patterns: r.Patterns, Zone: noZone, Orders: r.Orders}).Read(text)
	return err != nil || t.Location() != noZone
}

// HasClock reports whether text, which a Reader accepts, gives a time of day as well as a date.
func HasClock(text string) bool {
	for i := 1; i < len(text); i++ {
		if text[i] == ':' || text[i] == 'T' && isDigit(text[i-1]) {
			return true
		}
	}
	return false
}

// isoDate reads yyyy-MM-dd. Most dates are these, so it is written for speed.
func (c *cursor) isoDate() bool {
	s := c.rest
	if len(s) < len(time.DateOnly) || s[4] != '-' || s[7] != '-' {
		return false
	}
	century, year := twoDigits(s[0], s[1]), twoDigits(s[2], s[3])
	c.year, c.month, c.day, c.rest = century*100+year, twoDigits(s[5], s[6]), twoDigits(s[8], s[9]), s[10:]
	return century|year|c.month|c.day >= 0
}

// twoDigits is negative unless both are digits.
func twoDigits(tens, ones byte) int {
	if !isDigit(tens) || !isDigit(ones) {
		return -1
	}
	return int(tens-'0')*10 + int(ones-'0')
}

// clockAndZone reads what may follow a date, and reports whether that was all of the text.
func (c *cursor) clockAndZone() bool {
	switch {
	case c.rest == "":
		return true
	case c.takeByte('T') || c.takeByte('t'):
		if basic := *c; basic.number(&basic.hour, 2, 2) && basic.number(&basic.minute, 2, 2) {
			*c = basic
			c.number(&c.second, 2, 2)
			c.optionalFraction()
			return c.rest == "" || c.zoneOffset() && c.rest == ""
		}
	case c.takeByte(' '):
		c.take("at ")
	case !c.take(", ") && !c.takeByte(':'):
		return false
	}
	return c.clock() && (c.rest == "" || c.zones())
}

func (c *cursor) clock() bool {
	if !c.number(&c.hour, 1, 2) || !c.takeByte(':') || !c.number(&c.minute, 2, 2) {
		return false
	}
	if c.takeByte(':') {
		if !c.number(&c.second, 2, 2) {
			return false
		}
		c.optionalFraction()
	}
	if len(c.rest) < len("AM") || c.rest[0] == '+' || c.rest[0] == '-' {
		return true
	}
	tried := *c
	_ = tried.takeByte(' ') || tried.take("\u202f") // newer locales put a narrow space before PM
	if tried.amOrPM() && (tried.rest == "" || !isLetter(tried.rest[0])) {
		*c = tried
	}
	return true
}

// zones reads the rest of the text as a zone. An offset may be followed by the zone's name, as Go and Java print it.
func (c *cursor) zones() bool {
	c.takeByte(' ')
	if !c.zone() {
		return false
	}
	if c.rest == "" || !c.hasOffset {
		return c.rest == ""
	}
	name := cursor{rest: strings.Trim(c.rest, " []")}
	return name.zone() && name.rest == ""
}

// dateSpellings are the dates with one meaning. A weekday may come before each, and a time of day after.
var dateSpellings = sync.OnceValue(func() (spellings [][]element) {
	for _, pattern := range []string{
		"yyyy-M-d", "yyyy/M/d", "yyyy.M.d", "yyyyMMdd", "yyyy年M月d日", "yyyy-MMM-d", "yyyy MMM d",
		"d[.] MMM[.][,] yyyy", "d-MMM-yyyy", "d/MMM/yyyy", "dMMMyyyy", "MMM[.] [ ]d[,] yyyy", "MMM-d-yyyy",
		"d-MMM-yy", "d MMM yy", "d/MMM/yy",
		"MMM [ ]d HH:mm:ss [z ]yyyy", // as date(1) prints it
	} {
		elements, _, _ := compile(pattern, true)
		spellings = append(spellings, elements)
	}
	return spellings
})

// otherSpelling fills c from text that is not ISO 8601.
func (r *Reader) otherSpelling(c *cursor, text string) error {
	const longest = 80
	if len(text) > longest || !strings.ContainsAny(text, "0123456789") {
		return errNotTime
	}
	*c = cursor{rest: text}
	if date, ok := c.numericDate(); ok && c.clockAndZone() {
		if err := date.resolve(r.Orders, &c.parts); !errors.Is(err, errMismatch) {
			return err
		}
		return errNoSuchTime
	}
	start := cursor{rest: text}
	if start.weekdayName() {
		start.rest = strings.TrimLeft(start.rest, "., ")
	}
	spellings := dateSpellings()
	for i := range spellings {
		i = (r.last + i) % len(spellings)
		*c = start
		if !c.match(spellings[i]) || !c.clockAndZone() {
			continue
		}
		r.last = i
		if last := spellings[i][len(spellings[i])-1]; last.letter == 'y' && last.count == 2 {
			c.year %= 100
			return c.addCentury()
		}
		return nil
	}
	if strings.Trim(text, "0123456789.") == "" && strings.Count(text, ".") <= 1 {
		return errNumber
	}
	return errNotTime
}
