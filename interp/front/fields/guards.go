package fields

import (
	"go/types"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

// This file follows numbers through if statements, so that a function which has some can still be a formula.

// guard says exactly when a statement runs, unless an earlier one has returned. The zero value says always.
type guard struct {
	steps computed // those of the ifs around the statement
	// isOpaque is set if that is not known, and in a loop or a nested function.
	isOpaque bool
}

func (g guard) isAlways() bool { return g.steps == nil && !g.isOpaque }

// and is the guard within a further if.
func (g guard) and(c condition) guard {
	steps := c.steps
	if !g.isAlways() {
		steps = combine(kernel.Step{Op: kernel.And}, g.steps, c.steps)
	}
	return guard{steps, steps == nil}
}

// choose gives one number where the guard holds, and another elsewhere. It returns nil if it does not know them all.
func (g guard) choose(then, otherwise computed) computed {
	if g.isAlways() {
		return then
	}
	if then == nil || otherwise == nil || then.isFloat() != otherwise.isFloat() {
		return nil
	}
	return combine(kernel.Step{Op: kernel.Select, IsFloat: then.isFloat()}, g.steps, then, otherwise)
}

// either merges the value of a return statement with that of the later ones.
func (a *analysis) either(first returned, later value, at kernel.Frame) value {
	switch v := first.value.(type) {
	case record:
		if others, ok := later.(record); ok && len(others) == len(v) && a.spend() {
			merged := make(record, len(v))
			for i := range v {
				merged[i] = a.either(returned{value: v[i], guard: first.guard}, others[i], at)
			}
			return merged
		}
	case input:
		if v.equals(later) {
			return v
		}
	}
	if kind, ok := kindOfEither(first.value, later); ok {
		if chosen := first.guard.choose(stepsOf(first.value, kind), stepsOf(later, kind)); chosen != nil {
			a.read(record{first.value, later}, at)
			return chosen
		}
	}
	if chosen := first.guard.choose(a.indexOfLabel(first.value), a.indexOfLabel(later)); chosen != nil {
		return label(chosen)
	}
	return anyOf{first.value, later}
}

// label is one of some constant strings, with the steps that give its index among the labels of the analysis.
type label computed

func (label) isValue() {}

// maxLabel keeps a long captured string out of the plan, which travels with every stage.
const maxLabel = 256

// indexOfLabel returns nil unless v is a label or a short known string.
func (a *analysis) indexOfLabel(v value) computed {
	if k, isKnown := v.(known); isKnown && k.Kind() == reflect.String && k.Len() <= maxLabel {
		a.labels = append(a.labels, k.String())
		return computed{{Op: kernel.Constant, Int: int64(len(a.labels) - 1)}}
	}
	steps, _ := v.(label)
	return computed(steps)
}

// kindOfEither finds the kind of two numbers of one type. An input does not say, so one must be something else.
func kindOfEither(values ...value) (_ types.BasicKind, ok bool) {
	for _, v := range values {
		steps, _ := v.(computed)
		if k, isKnown := v.(known); isKnown {
			steps = k.steps()
		}
		switch {
		case steps == nil:
		case steps.isFloat():
			return types.Float64, true
		default:
			return types.Int64, true
		}
	}
	return types.Invalid, false
}

// picksSecond returns the steps that say when a function gives its second argument, if it otherwise gives its first.
func picksSecond(returns []returned) (steps computed) {
	for i, r := range slices.Backward(returns) {
		argument, isInput := r.value.(input)
		if !isInput || len(argument.path) > 0 || argument.argument > 1 {
			return nil
		}
		outcome := computed{{Op: kernel.Constant, Int: int64(argument.argument)}}
		if i < len(returns)-1 {
			outcome = r.guard.choose(outcome, steps)
		}
		steps = outcome
	}
	return steps
}
