package formula

import (
	"sync"
	"time"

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

// formatter gives the text of times or dates. It is for one goroutine.
type formatter struct {
	layout        string
	showsOnlyDate bool
	// days has the texts of that layout, each at its day's remainder. Days that look the same share one string, which
	// makes it quick to find as a key.
	days   []dayText
	shared map[string]string
}

type dayText struct {
	day  uint64 // since calendarStart, plus one
	text string
}

// rememberedDays is about eleven years.
const rememberedDays = 1 << 12

// formatting returns the function that formats a primitive, which is a time or a Date.
func formatting(primitive kernel.Primitive) *Function {
	f := direct(nil, kernel.Text, primitive, kernel.Text)
	f.start = func() loop { return new(formatter).runOnTimes }
	if primitive == kernel.Date {
		f.start = func() loop { return new(formatter).runOnDates }
	}
	return f
}

func (f *formatter) runOnTimes(results, times, layouts, _ batch.Column, wanted []uint8) {
	for i, isWanted := range wanted {
		if isWanted != 0 {
			*at[string](results, i) = f.format(*at[time.Time](times, i), *at[string](layouts, i))
		}
	}
}

func (f *formatter) runOnDates(results, dates, layouts, _ batch.Column, wanted []uint8) {
	for i, isWanted := range wanted {
		if isWanted != 0 {
			*at[string](results, i) = f.format(at[scalar.Date](dates, i).Time(), *at[string](layouts, i))
		}
	}
}

// format remembers texts only for the first layout. Nearly always that is a constant.
func (f *formatter) format(t time.Time, layout string) string {
	if f.shared == nil {
		f.layout, f.shared = layout, map[string]string{}
		if _, f.showsOnlyDate = scalar.DayLayout(layout); f.showsOnlyDate {
			f.days = make([]dayText, rememberedDays)
		}
	}
	seconds := t.Unix() - calendarStart
	if !f.showsOnlyDate || layout != f.layout || t.Location() != time.UTC || seconds < 0 {
		return t.Format(layout)
	}
	day := uint64(seconds)/secondsPerDay + 1
	known := &f.days[day%rememberedDays]
	if known.day != day {
		*known = dayText{day, f.share(t.Format(layout))}
	}
	return known.text
}

// share returns an equal string that format has given before, if it has kept one.
func (f *formatter) share(text string) string {
	if same, isKnown := f.shared[text]; isKnown {
		return same
	}
	if len(f.shared) < rememberedDays {
		f.shared[text] = text
	}
	return text
}
