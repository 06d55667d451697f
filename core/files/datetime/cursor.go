package datetime

import (
	"strings"
	"sync"
	"time"
)

// cursor takes the parts of a time from the front of text. A method that reports false may have taken some of it.
type cursor struct {
	parts
	rest string
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }

// take passes a prefix, in any letter case. It takes nothing if the prefix is not there.
func (c *cursor) take(prefix string) bool {
	if len(c.rest) < len(prefix) || !strings.EqualFold(c.rest[:len(prefix)], prefix) {
		return false
	}
	c.rest = c.rest[len(prefix):]
	return true
}

func (c *cursor) takeByte(b byte) bool {
	if c.rest == "" || c.rest[0] != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

// number reads as many digits as there are, up to most.
func (c *cursor) number(into *int, least, most int) bool {
	n, i := 0, 0
	for ; i < most && i < len(c.rest) && isDigit(c.rest[i]); i++ {
		n = n*10 + int(c.rest[i]-'0')
	}
	if i < least {
		return false
	}
	*into, c.rest = n, c.rest[i:]
	return true
}

// fraction reads up to most digits as a fraction of a second.
func (c *cursor) fraction(most int) bool {
	before := len(c.rest)
	if !c.number(&c.nano, 1, most) {
		return false
	}
	for range 9 - (before - len(c.rest)) {
		c.nano *= 10
	}
	return true
}

// optionalFraction reads the fraction that may follow the seconds. Digits beyond nanoseconds are dropped.
func (c *cursor) optionalFraction() {
	if len(c.rest) > 1 && (c.rest[0] == '.' || c.rest[0] == ',') && isDigit(c.rest[1]) {
		c.rest = c.rest[1:]
		c.fraction(9)
		for c.rest != "" && isDigit(c.rest[0]) {
			c.rest = c.rest[1:]
		}
	}
}

func (c *cursor) monthName() bool {
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); c.take(name) || month == time.September && c.take("Sept") || c.take(name[:3]) {
			c.month = int(month)
			return true
		}
	}
	return false
}

func (c *cursor) weekdayName() bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if c.take(day.String()) || c.take(day.String()[:3]) {
			return true
		}
	}
	return false
}

// amOrPM takes nothing if neither is there.
func (c *cursor) amOrPM() bool {
	switch {
	case c.take("AM") || c.take("a.m."):
		c.meridiem = 'a'
	case c.take("PM") || c.take("p.m."):
		c.meridiem = 'p'
	default:
		return false
	}
	return true
}

// zoneOffset reads Z, +05, +0530, +05:30 or +05:30:15.
func (c *cursor) zoneOffset() bool {
	sign := 1
	switch {
	case c.takeByte('Z') || c.takeByte('z'):
		c.zoneName = "Z"
		return true
	case c.takeByte('-'):
		sign = -1
	case !c.takeByte('+'):
		return false
	}
	var hours, minutes, seconds int
	if !c.number(&hours, 1, 2) {
		return false
	}
	if !c.takeByte(':') {
		c.number(&minutes, 2, 2)
	} else if !c.number(&minutes, 2, 2) || c.takeByte(':') && !c.number(&seconds, 2, 2) {
		return false
	}
	c.hasOffset, c.offset = true, sign*(hours*3600+minutes*60+seconds)
	return hours <= 18 && minutes <= 59 && seconds <= 59
}

// zone reads an offset, an abbreviation, UTC or GMT with an offset, or a name such as Europe/Oslo.
func (c *cursor) zone() bool {
	n := 0
	for n < len(c.rest) && (isLetter(c.rest[n]) || c.rest[n] == '/' || c.rest[n] == '_') {
		n++
	}
	if n < 2 {
		return c.zoneOffset()
	}
	c.zoneName, c.rest = c.rest[:n], c.rest[n:]
	if (c.zoneName == "UTC" || c.zoneName == "GMT") && c.rest != "" && (c.rest[0] == '+' || c.rest[0] == '-') {
		return c.zoneOffset()
	}
	return isAbbreviation(c.zoneName) || strings.Contains(c.zoneName, "/")
}

func isAbbreviation(name string) bool {
	return len(name) >= 3 && len(name) <= 5 && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// zones holds the zones that cells have named, since loading one reads a file.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	name = strings.Clone(name)
	zone, err := time.LoadLocation(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}
