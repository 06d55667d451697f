package plot

import (
	"math"
	"strings"
	"time"

	"github.com/ferro/ferro/interp/render"
)

// axis is a range of values, with some round ones in it to label.
type axis struct {
	low, high float64
	ticks     []tick
}

type tick struct {
	value float64
	label string
}

// share says how far along the axis a value is, from 0 to 1.
func (a axis) share(value float64) float64 { return (value/2 - a.low/2) / (a.high/2 - a.low/2) }

// axes returns those that hold the chart's points, each with about so many ticks at most.
func (c Chart) axes(xTicks, yTicks int) (x, y axis) {
	low, high := c.Series[0].last(), c.Series[0].last()
	for _, series := range c.Series {
		for _, point := range series.Points {
			for i, value := range point {
				low[i], high[i] = min(low[i], value), max(high[i], value)
			}
		}
	}
	x = numberAxis(low[0], high[0], xTicks)
	if c.HasTimes {
		x = timeAxis(low[0], high[0], xTicks)
	}
	return x, numberAxis(low[1], high[1], yTicks)
}

// numberAxis starts and ends on a tick. Its step is 1, 2 or 5 times a power of ten.
func numberAxis(low, high float64, most int) axis {
	if margin := max(math.Abs(low), math.Abs(high))/1e9 + 1e-290; high-low < margin {
		low, high = low-max(margin, 1), high+max(margin, 1)
	}
	least := high/float64(most) - low/float64(most)
	step := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= least {
			step *= factor
			break
		}
	}
	first, last := math.Floor(low/step), math.Ceil(high/step)
	a := axis{low: max(first*step, -math.MaxFloat64), high: min(last*step, math.MaxFloat64)}
	for n := first; n <= last; n++ {
		value := min(max(n*step, a.low), a.high) + 0 // Adding 0 turns -0 into 0.
		a.ticks = append(a.ticks, tick{value, render.Number(value, 12)})
	}
	return a
}

const (
	day   = 24 * time.Hour
	month = 31 * day // As a step, this is a month of the calendar.
)

var timeSteps = []struct {
	step   time.Duration
	layout string
}{
	{time.Second, time.TimeOnly}, {5 * time.Second, time.TimeOnly}, {15 * time.Second, time.TimeOnly},
	{time.Minute, "15:04"}, {5 * time.Minute, "15:04"}, {15 * time.Minute, "15:04"},
	{time.Hour, "01-02 15:04"}, {3 * time.Hour, "01-02 15:04"}, {12 * time.Hour, "01-02 15:04"},
	{day, time.DateOnly}, {2 * day, time.DateOnly}, {7 * day, time.DateOnly}, {14 * day, time.DateOnly},
	{month, "2006-01"}, {3 * month, "2006-01"}, {6 * month, "2006-01"},
}

// timeAxis is for seconds since 1970, and has its ticks on round times in UTC.
func timeAxis(low, high float64, most int) axis {
	a := axis{low: low, high: max(high, low+1)}
	start, end := time.Unix(int64(math.Floor(low)), 0).UTC(), time.Unix(int64(a.high), 0).UTC()
	add := func(t time.Time, layout string) {
		if value := float64(t.Unix()); value >= a.low && value <= a.high {
			a.ticks = append(a.ticks, tick{value, strings.TrimSuffix(t.Format(layout), " 00:00")})
		}
	}
	for _, unit := range timeSteps {
		if unit.step.Seconds()*float64(most) < a.high-a.low {
			continue
		}
		t, next := start.Truncate(unit.step), func(t time.Time) time.Time { return t.Add(unit.step) }
		if unit.step >= month {
			t = time.Date(start.Year(), time.January, 1, 0, 0, 0, 0, time.UTC)
			next = func(t time.Time) time.Time { return t.AddDate(0, int(unit.step/month), 0) }
		}
		for ; !t.After(end); t = next(t) {
			add(t, unit.layout)
		}
		return a
	}
	for _, year := range numberAxis(float64(start.Year()), float64(max(end.Year(), start.Year()+most)), most).ticks {
		add(time.Date(int(year.value), time.January, 1, 0, 0, 0, 0, time.UTC), "2006")
	}
	return a
}
