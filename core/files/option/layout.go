package option

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// sparkLetters maps the runs of letters in a Spark pattern to the parts of a Go layout.
var sparkLetters = map[string]string{
	"y": "2006", "yy": "06", "yyyy": "2006", "uuuu": "2006",
	"M": "1", "MM": "01", "MMM": "Jan", "MMMM": "January",
	"d": "2", "dd": "02", "DDD": "002",
	"E": "Mon", "EE": "Mon", "EEE": "Mon", "EEEE": "Monday",
	"H": "15", "HH": "15", "h": "3", "hh": "03", "a": "PM",
	"m": "4", "mm": "04", "s": "5", "ss": "05",
	"X": "Z07", "XX": "Z0700", "XXX": "Z07:00", "x": "-07", "xx": "-0700", "xxx": "-07:00",
	"Z": "-0700", "ZZ": "-0700", "ZZZ": "-0700", "ZZZZZ": "Z07:00", "z": "MST", "zz": "MST", "zzz": "MST",
}

// timeLayout turns a Spark pattern into a Go layout. Only a Go layout has digits.
func timeLayout(pattern string) (string, error) {
	if strings.Contains(pattern, "%") || pattern == "" {
		return "", errors.New("want a Spark pattern such as dd.MM.yyyy, or a Go layout such as 02.01.2006")
	}
	if strings.ContainsAny(pattern, "0123456789") {
		sample := time.Date(2031, 11, 28, 21, 47, 39, 0, time.UTC)
		back, err := time.Parse(pattern, sample.Format(pattern))
		if err != nil || back.Year() != sample.Year() && back.Minute() != sample.Minute() {
			return "", errors.New("a Go layout spells the time 2006-01-02 15:04:05")
		}
		return pattern, nil
	}
	var layout strings.Builder
	for rest := pattern; rest != ""; {
		part, used, err := translate(rest)
		if err != nil {
			return "", err
		}
		layout.WriteString(part)
		rest = rest[used:]
	}
	has := func(letters string) bool { return strings.ContainsAny(pattern, letters) }
	switch {
	case has("m") && !has("Hh"):
		return "", errors.New("mm is the minute; the month is MM")
	case has("h") && !has("a"):
		return "", errors.New("hh counts to 12 and needs a for AM or PM; the hour of the day is HH")
	}
	return layout.String(), nil
}

// translate converts the first element of a pattern.
func translate(pattern string) (part string, used int, err error) {
	first := pattern[0]
	switch {
	case first == '\'':
		literal, _, closed := strings.Cut(pattern[1:], "'")
		if !closed {
			return "", 0, errors.New("a quote is not closed")
		}
		if literal == "" {
			return "'", 2, nil
		}
		return literal, len(literal) + 2, nil
	case first == '[':
		return "", 0, errors.New("optional sections are not supported; fractions of a second are always accepted")
	case first > unicode.MaxASCII || !unicode.IsLetter(rune(first)):
		return pattern[:1], 1, nil
	}
	run := pattern[:len(pattern)-len(strings.TrimLeft(pattern, pattern[:1]))]
	if first == 'S' {
		return strings.Repeat("0", len(run)), len(run), nil
	}
	part, ok := sparkLetters[run]
	if !ok {
		return "", 0, fmt.Errorf("%s is not a known part of a pattern such as yyyy-MM-dd HH:mm:ss", run)
	}
	return part, len(run), nil
}
