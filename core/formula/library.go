package formula

import (
	"math"
	"strings"
	"sync"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/scalar"
)

// Function is a library function that a formula can call. It cannot panic, and gives a number or a bool.
type Function struct {
	Parameters []*batch.Type
	Result     *batch.Type

	// run fills the results of the rows that have a 1 in wanted. A function of one parameter ignores y.
	run func(results, x, y batch.Column, wanted []uint8)
}

// Library returns a function by the name that package types gives it, or nil. The methods of the API go by names such
// as Date.Year, and the conversion from a narrow number by the name of its type.
func Library(name string) *Function { return library()[name] }

var library = sync.OnceValue(func() map[string]*Function {
	return map[string]*Function{
		"math.Abs": unary(math.Abs), "math.Ceil": unary(math.Ceil), "math.Floor": unary(math.Floor),
		"math.Round": unary(math.Round), "math.Trunc": unary(math.Trunc), "math.Sqrt": unary(math.Sqrt),
		"math.Exp": unary(math.Exp), "math.Log": unary(math.Log), "math.Log2": unary(math.Log2),
		"math.Log10": unary(math.Log10), "math.IsNaN": unary(math.IsNaN), "math.Pow": binary(math.Pow),
		"math.Mod": binary(math.Mod), "math.Min": binary(math.Min), "math.Max": binary(math.Max),

		"int32":   unary(func(n int32) int { return int(n) }),
		"float32": unary(func(x float32) float64 { return float64(x) }),

		"len":              unary(func(s string) int { return len(s) }),
		"strings.Contains": binary(strings.Contains), "strings.HasPrefix": binary(strings.HasPrefix),
		"strings.HasSuffix": binary(strings.HasSuffix), "strings.EqualFold": binary(strings.EqualFold),
		"strings.Compare": binary(strings.Compare), "strings.Count": binary(strings.Count),
		"strings.Index": binary(strings.Index),

		"(time.Time).Year": unary(time.Time.Year), "(time.Time).Month": unary(time.Time.Month),
		"(time.Time).Day": unary(time.Time.Day), "(time.Time).Weekday": unary(time.Time.Weekday),
		"(time.Time).YearDay": unary(time.Time.YearDay), "(time.Time).Hour": unary(time.Time.Hour),
		"(time.Time).Minute": unary(time.Time.Minute), "(time.Time).Unix": unary(time.Time.Unix),
		"(time.Time).Sub": binary(time.Time.Sub), "(time.Time).Compare": binary(time.Time.Compare),
		"(time.Time).Before": binary(time.Time.Before), "(time.Time).After": binary(time.Time.After),
		"(time.Time).Equal": binary(time.Time.Equal), "(time.Duration).Hours": unary(time.Duration.Hours),
		"(time.Duration).Minutes": unary(time.Duration.Minutes), "(time.Duration).Seconds": unary(time.Duration.Seconds),

		"Date.Year":    unary(func(d scalar.Date) int { return d.Time().Year() }),
		"Date.Month":   unary(func(d scalar.Date) time.Month { return d.Time().Month() }),
		"Date.Day":     unary(func(d scalar.Date) int { return d.Time().Day() }),
		"Date.Weekday": unary(func(d scalar.Date) time.Weekday { return d.Time().Weekday() }),
		"Date.Sub":     binary(func(d, other scalar.Date) int { return int(d.Days) - int(other.Days) }),
		"Date.Before":  binary(func(d, other scalar.Date) bool { return d.Days < other.Days }),
		"Date.After":   binary(func(d, other scalar.Date) bool { return d.Days > other.Days }),

		"Decimal.Float64": unary(scalar.Decimal.Float64), "Decimal.Cmp": binary(scalar.Decimal.Cmp),
	}
})

func unary[X, Result any](f func(X) Result) *Function {
	run := func(results, x, _ batch.Column, wanted []uint8) {
		for i, isWanted := range wanted {
			if isWanted != 0 {
				*batch.Deref[Result](results.Ref(i)) = f(*batch.Deref[X](x.Ref(i)))
			}
		}
	}
	return &Function{Parameters: []*batch.Type{batch.For[X]()}, Result: batch.For[Result](), run: run}
}

func binary[X, Result any](f func(X, X) Result) *Function {
	run := func(results, x, y batch.Column, wanted []uint8) {
		for i, isWanted := range wanted {
			if isWanted != 0 {
				*batch.Deref[Result](results.Ref(i)) = f(*batch.Deref[X](x.Ref(i)), *batch.Deref[X](y.Ref(i)))
			}
		}
	}
	return &Function{Parameters: []*batch.Type{batch.For[X](), batch.For[X]()}, Result: batch.For[Result](), run: run}
}

// isNumber reports whether the steps of arithmetic can give a parameter of this type.
func isNumber(parameter *batch.Type) bool { return parameter.IsInt64() || parameter.IsFloat64() }

// canPass reports whether a field can be given, as it is, for a parameter that is no such number.
func canPass(field *batch.Field, parameter *batch.Type) bool {
	switch {
	case field == nil:
		return false
	case parameter == batch.For[scalar.Date]():
		return field.IsTemporal() && field.Size == parameter.Size
	case parameter.IsDecimal():
		return field.IsDecimal()
	case parameter.IsTemporal():
		return field.Type == parameter
	}
	return field.HasKindOf(parameter)
}

// constantFor returns a constant as such a parameter takes it.
func constantFor(parameter *batch.Type, constant scan.Value) batch.Ref {
	switch {
	case parameter.IsString():
		return batch.RefTo(&constant.Text)
	case parameter.IsDecimal():
		return batch.RefTo(&constant.Decimal)
	case parameter == batch.For[time.Time]():
		return batch.RefTo(&constant.Time)
	}
	return batch.RefTo(&scalar.Date{Days: int32(constant.Int)})
}
