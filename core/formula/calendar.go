package formula

import (
	"sync"
	"time"
	"unique"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/scalar"
)

// This file finds a date's parts and its text in tables, which is several times faster than working them out.

// The table covers the years from firstYear until endYear.
const (
	firstYear, endYear = 1900, 2100
	secondsPerDay      = 24 * 60 * 60
)

var calendarStart = time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix()

// calendarPart is the year, the month or the day.
type calendarPart struct {
	of    func(time.Time) int
	table func() []uint8 // by the days since calendarStart
	bias  int            // what to add to an entry
}

func newCalendarPart(of func(time.Time) int, bias int) calendarPart {
	return calendarPart{of, sync.OnceValue(func() (table []uint8) {
		end := time.Date(endYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
		for second := calendarStart; second < end; second += secondsPerDay {
			table = append(table, uint8(of(time.Unix(second, 0).UTC())-bias))
		}
		return table
	}), bias}
}

// ofTime returns the function that gives the part of a time.Time.
func (p calendarPart) ofTime() *Function {
	return direct(p.runOnTimes, kernel.Int, kernel.Time)
}

// ofDate does the same for a Date.
func (p calendarPart) ofDate() *Function {
	return direct(p.runOnDates, kernel.Int, kernel.Date)
}

func (p calendarPart) runOnTimes(results, times, _, _ batch.Column, wanted []uint8) {
	table, start := p.table(), calendarStart
	for i := range wanted {
		t := *at[time.Time](times, i)
		if day := uint64(t.Unix()-start) / secondsPerDay; day < uint64(len(table)) && t.Location() == time.UTC {
			*at[int](results, i) = int(table[day]) + p.bias
		} else if wanted[i] != 0 {
			*at[int](results, i) = p.of(t)
		}
	}
}

func (p calendarPart) runOnDates(results, dates, _, _ batch.Column, _ []uint8) {
	table, start := p.table(), calendarStart/secondsPerDay
	for i := range dates.Len {
		date := *at[scalar.Date](dates, i)
		if day := uint64(int64(date.Days) - start); day < uint64(len(table)) {
			*at[int](results, i) = int(table[day]) + p.bias
		} else {
			*at[int](results, i) = p.of(date.Time())
		}
	}
}

func formatTimes(results, times, layouts, _ batch.Column, wanted []uint8) {
	var f formatter
	for i, isWanted := range wanted {
		if isWanted != 0 {
			*at[string](results, i) = f.format(*at[time.Time](times, i), *at[string](layouts, i))
		}
	}
}

func formatDates(results, dates, layouts, _ batch.Column, wanted []uint8) {
	var f formatter
	for i, isWanted := range wanted {
		if isWanted != 0 {
			*at[string](results, i) = f.format(at[scalar.Date](dates, i).Time(), *at[string](layouts, i))
		}
	}
}

// formatter remembers what scalar.DayLayout has said of the latest layout.
type formatter struct {
	layout        string
	start         int64
	showsOnlyDate bool
}

func (f *formatter) format(t time.Time, layout string) string {
	if layout != f.layout {
		f.layout = unique.Make(layout).Value() // FormatDay keeps it, and compares it fastest with the same copy.
		f.start, f.showsOnlyDate = scalar.DayLayout(layout)
	}
	if f.showsOnlyDate {
		return scalar.FormatDay(t, f.layout, f.start)
	}
	return t.Format(layout)
}
