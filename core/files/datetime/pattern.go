package datetime

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Pattern is a format for times: a Spark pattern such as dd.MM.yyyy, or a Go layout such as 02.01.2006.
// A Spark pattern is not translated to a layout, because layouts cannot spell them all.
type Pattern struct {
	text     string
	elements []element // nil for a Go layout
}

// element is a run of one letter, literal text, or an optional section.
type element struct {
	letter  byte // 0 for a literal, and [ for a section
	count   int
	literal string
	section []element

	// Another number follows with nothing between, so this one takes exactly count digits.
	fixedWidth bool
	// This is the seconds, and the pattern spells no fraction. One is accepted all the same.
	anyFraction bool
}

// longestRun has the letters that a pattern may use, and how many times each may repeat.
var longestRun = map[byte]int{
	'y': 4, 'u': 4, 'M': 4, 'L': 4, 'd': 2, 'D': 3, 'E': 4, 'a': 1, 'H': 2, 'h': 2, 'K': 2, 'k': 2, 'm': 2, 's': 2, 'S': 9,
	'X': 3, 'x': 3, 'Z': 5, 'z': 3, 'V': 2,
}

// NewPattern takes text for a Go layout if it has digits outside quotes.
func NewPattern(text string) (*Pattern, error) {
	if text == "" || strings.Contains(text, "%") {
		return nil, errors.New("want a Spark pattern such as dd.MM.yyyy, or a Go layout such as 02.01.2006")
	}
	var unquoted string
	for i, part := range strings.Split(text, "'") {
		if i%2 == 0 {
			unquoted += part
		}
	}
	has := func(letters string) bool { return strings.ContainsAny(unquoted, letters) }
	if has("0123456789") {
		back, err := time.Parse(text, sampleTime.Format(text))
		if err != nil || back.Year() != sampleTime.Year() && back.Minute() != sampleTime.Minute() {
			return nil, errors.New("a Go layout spells the time 2006-01-02 15:04:05")
		}
		return &Pattern{text: text}, nil
	}
	elements, rest, err := compile(text, !has("S"))
	switch {
	case err != nil:
		return nil, err
	case rest != "":
		return nil, errors.New("a ] has no [ before it")
	case has("m") && !has("HhKk"):
		return nil, errors.New("mm is the minute; the month is MM")
	case has("hK") && !has("a"):
		return nil, errors.New("hh counts to 12 and needs a for AM or PM; the hour of the day is HH")
	}
	return &Pattern{text, elements}, nil
}

// sampleTime has a different number for each of its parts.
var sampleTime = time.Date(2031, 11, 28, 21, 47, 39, 0, time.UTC)

// compile reads elements up to the end of text or of a section, and returns the rest from its ].
func compile(text string, anyFraction bool) (elements []element, rest string, err error) {
	for text != "" && text[0] != ']' {
		var e element
		switch first := text[0]; {
		case first == '\'':
			e.literal, text, err = cutQuoted(text)
		case first == '[':
			e.letter = '['
			e.section, text, err = compile(text[1:], anyFraction)
			text = strings.TrimPrefix(text, "]")
		case isLetter(first):
			after := strings.TrimLeft(text, text[:1])
			e = element{letter: first, count: len(text) - len(after), anyFraction: first == 's' && anyFraction}
			if e.count > longestRun[first] {
				err = fmt.Errorf("%s is not a known part of a pattern such as yyyy-MM-dd HH:mm:ss", text[:e.count])
			}
			text = after
		default:
			e.literal, text = text[:1], text[1:]
		}
		if err != nil {
			return nil, "", err
		}
		switch last := len(elements) - 1; {
		case last >= 0 && e.letter == 0 && elements[last].letter == 0:
			elements[last].literal += e.literal
			continue
		case last >= 0 && e.isNumber():
			elements[last].fixedWidth = true
		}
		elements = append(elements, e)
	}
	return elements, text, nil
}

// cutQuoted reads 'text'. Two quotes stand for one, inside quotes or outside.
func cutQuoted(text string) (literal, rest string, err error) {
	if rest, ok := strings.CutPrefix(text, "''"); ok {
		return "'", rest, nil
	}
	for rest = text; ; literal += "'" {
		part, after, closed := strings.Cut(rest[1:], "'")
		if !closed {
			return "", "", errors.New("a quote is not closed")
		}
		literal, rest = literal+part, after
		if !strings.HasPrefix(rest, "'") {
			return literal, rest, nil
		}
	}
}

func (e element) isNumber() bool {
	return strings.IndexByte("yudDHhKkmsS", e.letter) >= 0 || (e.letter == 'M' || e.letter == 'L') && e.count <= 2
}

// String returns the pattern as it was given.
func (p *Pattern) String() string { return p.text }

// swapsISO reports whether the pattern spells dates as ISO 8601 does, but with the day before the month.
func (p *Pattern) swapsISO() bool {
	return strings.HasPrefix(string(p.Append(nil, sampleTime)), "2031-28")
}

// parse returns errMismatch if text does not follow the pattern.
func (p *Pattern) parse(text string, zone *time.Location) (time.Time, error) {
	if p.elements == nil {
		return parseLayout(p.text, text, zone)
	}
	c := cursor{unsaid, text}
	if !c.match(p.elements) || c.rest != "" {
		return time.Time{}, errMismatch
	}
	return c.instant(zone)
}

func parseLayout(layout, text string, zone *time.Location) (time.Time, error) {
	hasOffset, hasName := strings.Contains(layout, "07"), strings.Contains(layout, "MST")
	location := zone
	if !hasOffset && !hasName {
		location = time.UTC
	}
	t, err := time.ParseInLocation(layout, text, location)
	switch name, _ := t.Zone(); {
	case err != nil:
		return t, errMismatch
	case !hasOffset && !hasName:
		return InZone(t, zone), nil
	case !hasOffset && t.Location() != zone && name != "UTC" && name != "GMT":
		return t, unknownZone(name, zone) // package time has taken it for UTC
	}
	return t, nil
}

func (c *cursor) match(elements []element) bool {
	return !slices.ContainsFunc(elements, func(e element) bool { return !c.matchOne(&e) })
}

func (c *cursor) matchOne(e *element) bool {
	least, most := 1, 2
	if e.fixedWidth {
		least = e.count
	}
	switch e.letter {
	case 0:
		return c.take(e.literal)
	case '[':
		if tried := *c; tried.match(e.section) {
			*c = tried
		}
		return true
	case 'y', 'u':
		if e.count != 2 {
			return c.number(&c.year, 4, 4)
		}
		ok := c.number(&c.year, 2, 2)
		c.year += 2000
		return ok
	case 'M', 'L':
		if e.count > 2 {
			return c.monthName()
		}
		return c.number(&c.month, least, most)
	case 'd':
		return c.number(&c.day, least, most)
	case 'D':
		return c.number(&c.dayOfYear, least, 3) && c.dayOfYear > 0
	case 'E':
		return c.weekdayName()
	case 'a':
		return c.amOrPM()
	case 'H':
		return c.number(&c.hour, least, most)
	case 'h', 'K':
		return c.number(&c.hour, least, most) && c.hour <= 12
	case 'k':
		ok := c.number(&c.hour, least, most) && c.hour >= 1 && c.hour <= 24
		c.hour %= 24
		return ok
	case 'm':
		return c.number(&c.minute, least, most)
	case 's':
		ok := c.number(&c.second, least, most)
		if e.anyFraction {
			c.optionalFraction()
		}
		return ok
	case 'S':
		if e.fixedWidth {
			return c.fraction(e.count)
		}
		return c.fraction(9)
	case 'z', 'V':
		return c.zone()
	}
	return c.zoneOffset()
}
