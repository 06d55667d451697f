package database

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"time"
)

// Ranges cuts a query by the values of a column. At most one of the lists is set, and it rises. The first range is
// open below and has the nulls, and the last is open above, so each row is in exactly one whatever the bounds were.
type Ranges struct {
	Column   string
	Integers []int64
	Floats   []float64
	Times    []time.Time
	Days     []string // ISO dates, for dates and times that the driver gives as text
}

// Len is the number of ranges.
func (r Ranges) Len() int { return 1 + len(r.Integers) + len(r.Floats) + len(r.Times) + len(r.Days) }

func (r Ranges) cut(i int) any {
	switch {
	case len(r.Integers) > 0:
		return r.Integers[i]
	case len(r.Floats) > 0:
		return r.Floats[i]
	case len(r.Times) > 0:
		return r.Times[i]
	}
	return r.Days[i]
}

// condition selects the rows of one range. It is empty if there is only one.
func (r Ranges) condition(d dialect, i int) (string, []any) {
	name, last := d.quote(r.Column), r.Len()-1
	switch {
	case last == 0:
		return "", nil
	case i == 0:
		return fmt.Sprintf("%s < %s or %[1]s is null", name, d.placeholder(1)), []any{r.cut(0)}
	case i == last:
		return fmt.Sprintf("%s >= %s", name, d.placeholder(1)), []any{r.cut(i - 1)}
	}
	return fmt.Sprintf("%s >= %s and %[1]s < %[3]s", name, d.placeholder(1), d.placeholder(2)),
		[]any{r.cut(i - 1), r.cut(i)}
}

// cutEvenly makes up to count ranges of equal width between two values from a driver or from options.
func cutEvenly(column string, lower, upper any, count int) (Ranges, error) {
	ranges := Ranges{Column: column}
	if from, to, ok := both(lower, upper, asTime); ok {
		for _, second := range integerCuts(from.Unix(), to.Unix(), count) {
			ranges.Times = append(ranges.Times, time.Unix(second, 0).UTC())
		}
	} else if from, to, ok := both(lower, upper, asInteger); ok {
		ranges.Integers = integerCuts(from, to, count)
	} else if from, to, ok := both(lower, upper, asFloat); ok {
		ranges.Floats = floatCuts(from, to, count)
	} else if from, to, ok := both(lower, upper, asDay); ok {
		for _, day := range integerCuts(from, to, count) {
			ranges.Days = append(ranges.Days, time.Unix(day*secondsPerDay, 0).UTC().Format(time.DateOnly))
		}
	} else {
		return ranges, fmt.Errorf("partitionColumn: %s runs from %q to %q, and must hold numbers, dates or times",
			column, textOf(lower), textOf(upper))
	}
	return ranges, nil
}

func both[T any](lower, upper any, convert func(any) (T, bool)) (from, to T, ok bool) {
	from, lowerOK := convert(lower)
	to, upperOK := convert(upper)
	return from, to, lowerOK && upperOK
}

func asTime(value any) (time.Time, bool) {
	moment, ok := value.(time.Time)
	return moment, ok
}

func asInteger(value any) (int64, bool) {
	if _, isFloat := value.(float64); isFloat {
		return 0, false
	}
	number, err := strconv.ParseInt(textOf(value), 10, 64)
	return number, err == nil
}

func asFloat(value any) (float64, bool) {
	number, err := strconv.ParseFloat(textOf(value), 64)
	return number, err == nil
}

const secondsPerDay = 86400

func asDay(value any) (int64, bool) {
	text := textOf(value)
	day, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	return day.Unix() / secondsPerDay, err == nil
}

// integerCuts computes in 128 bits, since the bounds may be the ends of int64.
func integerCuts(from, to int64, count int) (cuts []int64) {
	for i := 1; i < count && from < to; i++ {
		high, low := bits.Mul64(uint64(to-from), uint64(i))
		step, _ := bits.Div64(high, low, uint64(count))
		cuts = append(cuts, from+int64(step)+1)
	}
	return slices.Compact(cuts)
}

// floatCuts makes none if a bound is NaN or infinite.
func floatCuts(from, to float64, count int) (cuts []float64) {
	width := (to - from) / float64(count)
	for i := 1; i < count && width > 0 && !math.IsInf(width, 0); i++ {
		cuts = append(cuts, from+width*float64(i))
	}
	return slices.Compact(cuts)
}
