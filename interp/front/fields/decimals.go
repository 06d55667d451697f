package fields

import (
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/scalar"
)

// decimal is a Decimal with the arithmetic that gives it. Like a computed, it has had its inputs read.
type decimal []kernel.Step

func (decimal) isValue() {}

var decimalOperations = map[string]kernel.Op{"Add": kernel.Add, "Sub": kernel.Subtract, "Mul": kernel.Multiply}

// decimalMethod models the methods of Decimal that can panic, as arithmetic does on overflow.
func decimalMethod(name string) model {
	op, isOperation := decimalOperations[name]
	return func(a *analysis, arguments []value, at kernel.Frame) value {
		var steps computed
		if isOperation {
			steps = combine(kernel.Step{Op: op, Gives: kernel.Decimal}, decimalSteps(arguments[0]), decimalSteps(arguments[1]))
		} else if scale, ok := a.integers(arguments[1:], at); ok && name == "Round" {
			round := kernel.Step{Op: kernel.Round, Gives: kernel.Decimal, Scale: scale[0]}
			steps = combine(round, decimalSteps(arguments[0]))
		}
		if steps == nil {
			return repeatable(a, arguments, at)
		}
		a.read(record(arguments), at)
		a.mayOverflow(decimal(steps))
		return decimal(steps)
	}
}

// mustDecimal models MustDecimal, which cannot panic if its text is a known number.
func mustDecimal(a *analysis, arguments []value, at kernel.Frame) value {
	if text, ok := arguments[0].(known); ok {
		if d, err := scalar.ParseDecimal(text.String()); err == nil {
			return knownDecimal(d)
		}
	}
	return repeatable(a, arguments, at)
}

// decimalOf does the same for DecimalOf.
func decimalOf(a *analysis, arguments []value, at kernel.Frame) value {
	if n, ok := a.integers(arguments, at); ok {
		if d, err := scalar.New(int64(n[0]), n[1]); err == nil {
			return knownDecimal(d)
		}
	}
	return repeatable(a, arguments, at)
}

func knownDecimal(d scalar.Decimal) value { return known{reflect.ValueOf(d)} }

// decimalSteps returns the steps that give v, which is a Decimal. It returns nil if they are not known.
func decimalSteps(v value) computed {
	switch v := v.(type) {
	case decimal:
		return computed(v)
	case computed:
		if len(v) == 1 { // It is a field or a constant that has been assigned to a variable.
			return stepsAs(v, kernel.Decimal)
		}
	case input, known:
		return stepsAs(v, kernel.Decimal)
	}
	return nil
}

// mayOverflow is mayPanic for arithmetic that a formula can check.
func (a *analysis) mayOverflow(d decimal) {
	a.noticed = a.noticed.or(a.here)
	a.arithmetic = append(a.arithmetic, d)
}

// givesAllArithmetic reports whether working out the Decimals of the result does every operation that may overflow.
func (a *analysis) givesAllArithmetic() bool {
	return !slices.ContainsFunc(a.arithmetic, func(d decimal) bool {
		return !slices.ContainsFunc(a.decimals, func(result kernel.Computed) bool { return d.isWithin(result.Steps) })
	})
}

func (d decimal) isWithin(steps []kernel.Step) bool {
	for ; len(steps) >= len(d); steps = steps[1:] {
		if slices.EqualFunc(d, steps[:len(d)], kernel.Step.Equal) {
			return true
		}
	}
	return false
}
