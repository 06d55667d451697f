package display

import (
	"fmt"
	"strconv"
	"time"
)

// Bytes spells a size, such as "1.5 MiB".
func Bytes(n int64) string {
	if n < 1024 {
		return fmt.Sprintf("%d B", n)
	}
	return scaled(float64(n), 1024, " KiB", " MiB", " GiB", " TiB", " PiB")
}

// Count spells a number roughly, such as "12.3M".
func Count(n int64) string {
	if n < 10000 {
		return strconv.FormatInt(n, 10)
	}
	return scaled(float64(n), 1000, "k", "M", "G", "T")
}

func scaled(n, step float64, units ...string) string {
	for n /= step; n >= step-0.05 && len(units) > 1; n /= step {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f%s", n, units[0])
}

// Duration spells a time with about as many digits as anyone reads.
func Duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

// Plural is n and a regular noun, such as "2 cells".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
