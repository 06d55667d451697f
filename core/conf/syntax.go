package conf

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Units of size, in bytes.
const (
	KiB int64 = 1 << (10 * (iota + 1))
	MiB
	GiB
	TiB
	PiB
)

// syntax is the values that a setting accepts: in words, and as a parser.
type syntax[T any] struct {
	form  string
	parse func(string) (T, bool)
}

func text(form string) syntax[string] {
	return syntax[string]{form, func(s string) (string, bool) { return s, true }}
}

func list(of string) syntax[[]string] {
	return syntax[[]string]{of + " separated by commas", func(s string) ([]string, bool) {
		var items []string
		for item := range strings.SplitSeq(s, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, item)
			}
		}
		return items, true
	}}
}

// oneOf ignores case, and gives the choice as it is spelt here.
func oneOf(choices ...string) syntax[string] {
	last := len(choices) - 1
	return syntax[string]{strings.Join(choices[:last], ", ") + " or " + choices[last], func(s string) (string, bool) {
		for _, choice := range choices {
			if strings.EqualFold(s, choice) {
				return choice, true
			}
		}
		return "", false
	}}
}

func boolean() syntax[bool] {
	words := oneOf("true", "false")
	return syntax[bool]{words.form, func(s string) (bool, bool) {
		word, ok := words.parse(s)
		return word == "true", ok
	}}
}

func integer(least int) syntax[int] {
	return syntax[int]{fmt.Sprintf("a whole number from %d", least), func(s string) (int, bool) {
		n, err := strconv.ParseInt(s, 10, 32)
		return int(n), err == nil && int(n) >= least
	}}
}

func number(least, most float64) syntax[float64] {
	form := fmt.Sprintf("a number from %v to %v", least, most)
	if math.IsInf(most, 1) {
		form = fmt.Sprintf("a number from %v", least)
	}
	return syntax[float64]{form, func(s string) (float64, bool) {
		x, err := strconv.ParseFloat(s, 64)
		return x, err == nil && x >= least && x <= most
	}}
}

// size gives bytes. A bare number is in the given unit.
func size(bare int64) syntax[int64] {
	name := map[int64]string{1: "bytes", KiB: "KiB", MiB: "MiB"}[bare]
	return syntax[int64]{"a size such as 512m or 4g (a whole number; " + name + " if bare)", func(s string) (int64, bool) {
		return scaled(s, bare, sizeUnits)
	}}
}

// duration takes a bare number to be in the given unit.
func duration(bare time.Duration) syntax[time.Duration] {
	name := map[time.Duration]string{time.Millisecond: "ms", time.Second: "seconds"}[bare]
	return syntax[time.Duration]{"a time such as 100ms, 3s or 10min (a whole number; " + name + " if bare)",
		func(s string) (time.Duration, bool) {
			return scaled(s, bare, timeUnits)
		}}
}

func positive[T ~int64](values syntax[T]) syntax[T] {
	return syntax[T]{values.form + ", above 0", func(s string) (T, bool) {
		value, ok := values.parse(s)
		return value, ok && value > 0
	}}
}

var sizeUnits = map[string]int64{
	"b": 1, "k": KiB, "kb": KiB, "m": MiB, "mb": MiB, "g": GiB, "gb": GiB, "t": TiB, "tb": TiB, "p": PiB, "pb": PiB,
}

var timeUnits = map[string]time.Duration{
	"us": time.Microsecond, "ms": time.Millisecond, "s": time.Second,
	"m": time.Minute, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
}

// scaled reads digits and an optional unit.
func scaled[T ~int64](s string, unit T, units map[string]T) (T, bool) {
	suffix := strings.TrimLeft(s, "0123456789")
	if suffix != "" {
		unit = units[strings.ToLower(suffix)]
	}
	n, err := strconv.ParseInt(strings.TrimSuffix(s, suffix), 10, 64)
	if err != nil || unit == 0 || n > math.MaxInt64/int64(unit) {
		return 0, false
	}
	return T(n) * unit, true
}

// ParseSize reads a size in Spark's syntax, such as 4g, as bytes. A bare number is in the given unit: 1, KiB or MiB.
func ParseSize(s string, bare int64) (int64, error) {
	values := size(bare)
	bytes, ok := values.parse(s)
	if !ok {
		return 0, fmt.Errorf("%q is not %s", s, values.form)
	}
	return bytes, nil
}

// FormatSize prints bytes as Spark does: with one decimal, in the largest unit of which there are at least two.
func FormatSize(bytes int64) string {
	value, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	for value >= 2048 {
		value, units = value/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %s", value, units[0])
}
