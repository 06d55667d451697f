package web

import (
	"fmt"
	"html/template"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/core/units"
)

// functions returns the templates' functions. Some take integers of several types, which templates do not convert.
func functions() template.FuncMap {
	return template.FuncMap{
		"bytes":    units.Bytes,
		"duration": Duration,
		"clock":    clock,
		"lower":    func(text any) string { return strings.ToLower(fmt.Sprint(text)) },
		"count":    func(n any) string { return units.Count(integer(n)) },
		"plural":   func(n any, noun string) string { return units.Plural(integer(n), noun) },
		"percent":  func(part, whole any) float64 { return Percent(integer(part), integer(whole)) },
		"clip":     Clip,
		"base":     path.Base,
	}
}

func integer(n any) int64 {
	switch n := n.(type) {
	case int:
		return int64(n)
	case int32:
		return int64(n)
	case time.Duration:
		return int64(n)
	}
	return n.(int64)
}

// Percent is between 0 and 100, to two places.
func Percent(part, whole int64) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(int64(1e4*float64(min(max(part, 0), whole))/float64(whole))) / 100
}

// Duration is units.Duration, but finer below a millisecond, where many tasks are.
func Duration(d time.Duration) string {
	switch {
	case d <= 0:
		return "0"
	case d < time.Millisecond:
		return strconv.FormatInt(max(d.Microseconds(), 1), 10) + " µs"
	}
	return units.Duration(d)
}

// Clip keeps the first limit characters of a text, and marks the cut.
func Clip(limit int, text string) string {
	for i := range text {
		limit--
		if limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// clock leaves out today's date.
func clock(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	t = t.Local()
	if t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}
