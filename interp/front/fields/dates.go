package fields

import (
	"go/types"
	"reflect"
	"time"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// The API's Date is a struct of one number, the days since 1970, so its bounds are on that field.

const secondsPerDay = 24 * 60 * 60

func daysSince1970(t time.Time) int64 { return int64(int32(t.Unix() / secondsPerDay)) }

func knownDate(t time.Time) value { return record{knownAs(daysSince1970(t))} }

// dateSteps returns the steps of a Date whose days are known, or nil.
func dateSteps(date record) computed {
	days, isKnown := date[0].(known)
	if !isKnown || !days.CanInt() {
		return nil
	}
	return computed{{Op: kernel.Constant, Gives: kernel.Date, Value: scan.Value{Int: days.Int()}}}
}

func comparingDates(op scan.Op) model {
	return func(a *analysis, arguments []value, at kernel.Frame) value {
		return a.compare(a.part(arguments[0], 0), op, a.part(arguments[1], 0), at)
	}
}

// dateModel serves the functions of Date that give bounds, or constants to compare with. It returns nil for the rest.
func dateModel(callee *types.Func) model {
	switch callee.Name() {
	case "Before":
		return comparingDates(scan.Less)
	case "After":
		return comparingDates(scan.Greater)
	case "Compare":
		return func(a *analysis, arguments []value, at kernel.Frame) value {
			return ordered(a, []value{a.part(arguments[0], 0), a.part(arguments[1], 0)}, at)
		}
	case "Year":
		return year(true)
	case "DateOf":
		return func(a *analysis, arguments []value, at kernel.Frame) value {
			if n, ok := a.integers(arguments, at); ok {
				return knownDate(time.Date(n[0], time.Month(n[1]), n[2], 0, 0, 0, 0, time.UTC))
			}
			return nil
		}
	case "AddDays":
		return func(a *analysis, arguments []value, at kernel.Frame) value {
			if n, ok := a.integers([]value{a.part(arguments[0], 0), arguments[1]}, at); ok {
				return record{knownAs(int32(n[0] + n[1]))}
			}
			return nil
		}
	case "MustDate":
		return func(a *analysis, arguments []value, at kernel.Frame) value {
			if text, ok := arguments[0].(known); ok && text.Kind() == reflect.String {
				if t, err := time.Parse(time.DateOnly, text.String()); err == nil {
					return knownDate(t)
				}
			}
			return repeatable(a, arguments, at)
		}
	}
	return nil
}

// integers reads some values, and reports whether all of them are known integers.
func (a *analysis) integers(values []value, at kernel.Frame) (n []int, ok bool) {
	a.read(record(values), at)
	for _, v := range values {
		if k, isKnown := v.(known); isKnown && k.CanInt() {
			n = append(n, int(k.Int()))
		}
	}
	return n, len(n) == len(values)
}

// yearOf is the year of a field that is a Date or a time.Time. The field has been read.
type yearOf struct {
	field  scan.Path
	isDate bool
	steps  computed
}

func (yearOf) isValue() {}

func year(isDate bool) model {
	return func(a *analysis, arguments []value, at kernel.Frame) value {
		a.read(arguments[0], at)
		if field, ok := boundable(arguments[0]); ok {
			return yearOf{field: field, isDate: isDate}
		}
		return nil
	}
}

// zoneSlack is more than any zone's offset. A time's year depends on its zone, which the planner does not know.
const zoneSlack = 48 * time.Hour

// within is the rows for which `year op n` may hold.
func (y yearOf) within(op scan.Op, n int64) (r region) {
	if n < 0 || n > 9999 || op == scan.NotEqual {
		return r
	}
	first, last := int(n), int(n)
	switch op {
	case scan.Greater:
		first++
	case scan.Less:
		last--
	}
	bound := func(op scan.Op, year int, slack time.Duration) scan.Bound {
		start := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
		if y.isDate {
			days := scan.Path(kernel.Path(y.field).Then(0))
			return scan.Bound{Field: days, Op: op, Values: []scan.Value{{Int: daysSince1970(start)}}}
		}
		return scan.Bound{Field: y.field, Op: op, Values: []scan.Value{{Time: start.Add(slack)}}}
	}
	if direction(op) >= 0 {
		r = r.with(bound(scan.GreaterOrEqual, first, -zoneSlack))
	}
	if direction(op) <= 0 {
		r = r.with(bound(scan.Less, last+1, zoneSlack))
	}
	return r
}
