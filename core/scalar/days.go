package scalar

import (
	"hash/crc32"
	"sync/atomic"
	"time"
)

// dayTexts remembers what FormatDay has returned. It has a place for each day of ninety years.
var dayTexts [1 << 15]atomic.Pointer[dayText]

type dayText struct {
	day          int64
	layout, text string
}

// FormatDay is t.Format for a layout that shows nothing but the date. Such a text is a common key, and making it takes
// ten times as long as finding it again. Start is what DayLayout gives, which keeps layouts apart.
func FormatDay(t time.Time, layout string, start int64) string {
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

// DayLayout reports whether a layout suits FormatDay, and returns its start.
//
// It tries the layout on two times of one day. Every part of the clock and the zone is written differently for the
// second, and never shorter, so two differences cannot cancel out.
func DayLayout(layout string) (start int64, showsOnlyDate bool) {
	const offset = -(5*60*60 + 31*60 + 17)
	midnight := time.Date(2001, 2, 3, 0, 0, 0, 0, time.UTC)
	evening := time.Date(2001, 2, 3, 22, 47, 58, 123456789, time.FixedZone("WEST", offset))
	return int64(crc32.ChecksumIEEE([]byte(layout))), midnight.Format(layout) == evening.Format(layout)
}
