package plot

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// calendarCode counts times by the finest unit of which about maxBars cover them. Its labels sort as the times do.
const calendarCode = `func() map[string]int {
	times := %s
	span := times.Map(t => t.Unix()).Stats()
	units := (span.Max - span.Min) / %d
	layout := "2006"
	switch {
	case units < 1:
		layout = "2006-01-02 15:04:05"
	case units < 60:
		layout = "2006-01-02 15:04"
	case units < 24*60*60/%[2]d:
		layout = "2006-01-02 15h"
	case units < 24*60*60:
		layout = "2006-01-02"
	case units < 30*24*60*60:
		layout = "2006-01"
	}
	return times.Map(t => t.Format(layout)).CountByValue()
}()`

func calendar(times string) Recipe {
	return Recipe{Code: fmt.Sprintf(calendarCode, times, maxBars), Read: func(rows reflect.Value) Chart {
		var bars []Bar
		counts, _ := reflect.TypeAssert[map[string]int](rows)
		for _, label := range withoutGaps(slices.Sorted(maps.Keys(counts))) {
			bars = append(bars, Bar{label, float64(counts[label])})
		}
		if len(bars) == 1 {
			bars[0].Label = strings.TrimSuffix(bars[0].Label, " 00:00:00")
		}
		return Chart{Kind: Bars, Bars: bars}
	}}
}

// nextUnit has calendarCode's layouts, each with its step.
var nextUnit = map[string]func(time.Time) time.Time{
	"2006-01-02 15:04:05": func(t time.Time) time.Time { return t.Add(time.Second) },
	"2006-01-02 15:04":    func(t time.Time) time.Time { return t.Add(time.Minute) },
	"2006-01-02 15h":      func(t time.Time) time.Time { return t.Add(time.Hour) },
	"2006-01-02":          func(t time.Time) time.Time { return t.AddDate(0, 0, 1) },
	"2006-01":             func(t time.Time) time.Time { return t.AddDate(0, 1, 0) },
	"2006":                func(t time.Time) time.Time { return t.AddDate(1, 0, 0) },
}

// withoutGaps adds the labels that nothing fell under, unless there would be too many.
func withoutGaps(labels []string) []string {
	for layout, next := range nextUnit {
		if len(labels) == 0 || len(labels[0]) != len(layout) {
			continue
		}
		t, err := time.Parse(layout, labels[0])
		for all := []string(nil); err == nil && len(all) < 2*maxBars; t = next(t) {
			all = append(all, t.Format(layout))
			if all[len(all)-1] == labels[len(labels)-1] {
				return all
			}
		}
	}
	return labels
}
