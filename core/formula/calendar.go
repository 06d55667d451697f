package formula

import (
	"sync"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/scalar"
)

// This file finds the year, month or day of a date in a table, which is several times faster than working it out.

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
	return &Function{Parameters: []kernel.Primitive{kernel.Time}, run: p.runOnTimes}
}

// ofDate does the same for a Date.
func (p calendarPart) ofDate() *Function {
	return &Function{Parameters: []kernel.Primitive{kernel.Date}, run: p.runOnDates}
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
