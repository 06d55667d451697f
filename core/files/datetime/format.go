package datetime

import (
	"strconv"
	"time"
)

// Append writes t, in its own location, as the pattern spells it.
func (p *Pattern) Append(dst []byte, t time.Time) []byte {
	if p.elements == nil {
		return t.AppendFormat(dst, p.text)
	}
	return appendElements(dst, p.elements, t)
}

func appendElements(dst []byte, elements []element, t time.Time) []byte {
	for _, e := range elements {
		switch {
		case e.letter == 0:
			dst = append(dst, e.literal...)
		case e.letter == '[':
			dst = appendElements(dst, e.section, t)
		case e.letter == 'V':
			dst = append(dst, t.Location().String()...)
		case e.isNumber():
			dst = appendPadded(dst, e.numberIn(t), e.count)
		default:
			dst = t.AppendFormat(dst, e.layoutFor(t))
		}
	}
	return dst
}

func (e element) numberIn(t time.Time) int {
	switch e.letter {
	case 'y', 'u':
		if e.count == 2 {
			return t.Year() % 100
		}
		return t.Year()
	case 'M', 'L':
		return int(t.Month())
	case 'd':
		return t.Day()
	case 'D':
		return t.YearDay()
	case 'H':
		return t.Hour()
	case 'h':
		return (t.Hour()+11)%12 + 1
	case 'K':
		return t.Hour() % 12
	case 'k':
		return (t.Hour()+23)%24 + 1
	case 'm':
		return t.Minute()
	case 's':
		return t.Second()
	}
	fraction := t.Nanosecond()
	for range 9 - e.count {
		fraction /= 10
	}
	return fraction
}

// layoutFor returns the Go layout of an element that is a name or an offset.
func (e element) layoutFor(t time.Time) string {
	switch {
	case e.letter == 'a':
		return "PM"
	case e.letter == 'z':
		return "MST"
	case e.letter == 'E' && e.count == 4:
		return "Monday"
	case e.letter == 'E':
		return "Mon"
	case e.letter == 'Z' && e.count == 5:
		return "Z07:00"
	case e.letter == 'Z':
		return "-0700"
	case e.letter == 'X':
		return "Z" + offsetLayout(e.count, t)
	case e.letter == 'x':
		return "-" + offsetLayout(e.count, t)
	case e.count == 4:
		return "January"
	}
	return "Jan"
}

// offsetLayout leaves out the minutes only for a single X, and only if they are zero.
func offsetLayout(count int, t time.Time) string {
	switch _, offset := t.Zone(); {
	case count == 3:
		return "07:00"
	case count == 1 && offset%3600 == 0:
		return "07"
	}
	return "0700"
}

func appendPadded(dst []byte, n, width int) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	for limit := 10; width > 1; width, limit = width-1, limit*10 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(n), 10)
}
