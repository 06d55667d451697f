package host

import (
	"sync/atomic"
	"time"
)

// dayTexts remembers what formatDay has returned. It has a place for each day of ninety years.
var dayTexts [1 << 15]atomic.Pointer[dayText]

type dayText struct {
	day          int64
	layout, text string
}

// formatDay is t.Format for a layout that shows nothing but the date. Such a text is a common key, and making it takes
// ten times as long as finding it again. Start is a hash of the layout, which keeps layouts apart.
func formatDay(t time.Time, layout string, start int64) string {
	const secondsPerDay = 24 * 60 * 60
	seconds := t.Unix()
	if t.Location() != time.UTC {
		_, offset := t.Zone()
		seconds += int64(offset)
	}
	day := seconds / secondsPerDay
	if seconds%secondsPerDay < 0 {
		day--
	}
	place := &dayTexts[uint64(day+start)%uint64(len(dayTexts))]
	known := place.Load()
	if known == nil || known.day != day || known.layout != layout {
		known = &dayText{day, layout, t.Format(layout)}
		place.Store(known)
	}
	return known.text
}
