package formula

import (
	"time"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/scalar"
)

func timeFunctions() functions {
	type date = scalar.Date
	year, day := newCalendarPart(time.Time.Year, firstYear), newCalendarPart(time.Time.Day, 0)
	month := newCalendarPart(func(t time.Time) int { return int(t.Month()) }, 0)
	return functions{
		"(time.Time).Year": year.ofTime(), "(time.Time).Month": month.ofTime(), "(time.Time).Day": day.ofTime(),
		"(time.Time).Date 0": year.ofTime(), "(time.Time).Date 1": month.ofTime(), "(time.Time).Date 2": day.ofTime(),
		"(time.Time).Weekday": unary(time.Time.Weekday),
		"(time.Time).YearDay": unary(time.Time.YearDay), "(time.Time).Hour": unary(time.Time.Hour),
		"(time.Time).Minute": unary(time.Time.Minute), "(time.Time).Second": unary(time.Time.Second),
		"(time.Time).Unix": unary(time.Time.Unix), "(time.Time).UnixMilli": unary(time.Time.UnixMilli),
		"(time.Time).IsZero": unary(time.Time.IsZero), "(time.Time).UTC": unary(time.Time.UTC),
		"(time.Time).Add": binary(time.Time.Add), "(time.Time).Truncate": binary(time.Time.Truncate),
		"(time.Time).Sub": binary(time.Time.Sub), "(time.Time).Compare": binary(time.Time.Compare),
		"(time.Time).Before": binary(time.Time.Before), "(time.Time).After": binary(time.Time.After),
		"(time.Time).Equal":     binary(time.Time.Equal),
		"(time.Time).Format":    formatting(kernel.Time),
		"(time.Time).ISOWeek 0": unary(func(t time.Time) int { return first(t.ISOWeek()) }),
		"(time.Time).ISOWeek 1": unary(func(t time.Time) int { return second(t.ISOWeek()) }),

		"(time.Duration).Hours": unary(time.Duration.Hours), "(time.Duration).Minutes": unary(time.Duration.Minutes),
		"(time.Duration).Seconds": unary(time.Duration.Seconds), "(time.Month).String": unary(time.Month.String),
		"(time.Duration).Milliseconds": unary(time.Duration.Milliseconds),
		"(time.Weekday).String":        unary(time.Weekday.String),

		"time.Unix": binary(time.Unix), "time.UnixMilli": unary(time.UnixMilli), "time.Date at midnight": ternary(midnight),
		"DateOf": ternary(func(year, month, day int) date { return scalar.DateOf(midnight(year, month, day)) }),

		"time.Time plus months and days": ternary(func(t time.Time, months, days int) time.Time {
			return t.AddDate(0, months, days)
		}),

		"earlier time, or any if zero": keepingBestTime(-1), "later time, or any if zero": keepingBestTime(1),

		"DateAt": unary(scalar.DateOf), "Date.Time": unary(date.Time),
		"Date.Year": year.ofDate(), "Date.Month": month.ofDate(), "Date.Day": day.ofDate(),
		"Date.Weekday": unary(func(d date) time.Weekday { return d.Time().Weekday() }),
		"Date.AddDays": binary(func(d date, n int) date { return date{Days: d.Days + int32(n)} }),
		"Date.Sub":     binary(func(d, other date) int { return int(d.Days) - int(other.Days) }),
		"Date.Before":  binary(func(d, other date) bool { return d.Days < other.Days }),
		"Date.After":   binary(func(d, other date) bool { return d.Days > other.Days }),
		"Date.String":  unary(func(d date) string { return scalar.FormatDay(d.Time(), time.DateOnly, 0) }),
		"Date.Format":  formatting(kernel.Date),
	}
}

// keepingBestTime returns a function that gives its second time if the first is zero, or if that compares so with it.
func keepingBestTime(order int) *Function {
	return binary(func(best, t time.Time) time.Time {
		if best.IsZero() || t.Compare(best) == order {
			return t
		}
		return best
	})
}

func midnight(year, month, day int) time.Time {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}
