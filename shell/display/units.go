package display

import (
	"fmt"
	"strconv"
	"time"

	"github.com/ferro/ferro/core/units"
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

func scaled(n, step float64, suffixes ...string) string {
	for n /= step; n >= step-0.05 && len(suffixes) > 1; n /= step {
		suffixes = suffixes[1:]
	}
	return fmt.Sprintf("%.1f%s", n, suffixes[0])
}

// Duration spells a time as the web pages do.
func Duration(d time.Duration) string { return units.Duration(d) }

// Plural is n and a regular noun, such as "2 cells".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
