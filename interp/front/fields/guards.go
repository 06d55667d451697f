package fields

import (
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

// This file follows values through if statements, so that a function which has some can still be a formula.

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
		steps = combine(kernel.Step{Op: kernel.And, Gives: kernel.Bool}, g.steps, c.steps)
	}
	return guard{steps, steps == nil}
}

// choose gives one value where the guard holds, and another elsewhere. It returns nil if it does not know them all.
func (g guard) choose(then, otherwise computed) computed {
	if g.isAlways() {
		return then
	}
	if then == nil || otherwise == nil || then.gives() != otherwise.gives() {
		return nil
	}
	return combine(kernel.Step{Op: kernel.Select, Gives: then.gives()}, g.steps, then, otherwise)
}

// either merges the value of a return statement with that of the later ones. Zero is the zero value of their type, as
// far as that is known.
func (a *analysis) either(first returned, later, zero value, at kernel.Frame) value {
	switch v := first.value.(type) {
	case record:
		if others, ok := later.(record); ok && len(others) == len(v) && a.spend() {
			merged := make(record, len(v))
			for i := range v {
				merged[i] = a.either(returned{value: v[i], guard: first.guard}, others[i], a.part(zero, i), at)
			}
			return merged
		}
	case input:
		if v.equals(later) {
			return v
		}
	}
	if primitive, ok := primitiveOfEither(zero, first.value, later); ok {
		if chosen := first.guard.choose(stepsAs(first.value, primitive), stepsAs(later, primitive)); chosen != nil {
			a.read(record{first.value, later}, at)
			return chosen
		}
	}
	return anyOf{first.value, later}
}

// primitiveOfEither finds that of some values of one type. An input does not say, so one must be something else.
func primitiveOfEither(values ...value) (_ kernel.Primitive, ok bool) {
	for _, v := range values {
		if steps := ownSteps(v); steps != nil {
			return steps.gives(), true
		}
	}
	return 0, false
}

// picksSecond returns the steps that say when a function gives its second argument, if it otherwise gives its first.
func picksSecond(returns []returned) (steps computed) {
	for i, r := range slices.Backward(returns) {
		argument, isInput := r.value.(input)
		if !isInput || len(argument.path) > 0 || argument.argument > 1 {
			return nil
		}
		outcome := boolSteps(argument.argument == 1)
		if i < len(returns)-1 {
			outcome = r.guard.choose(outcome, steps)
		}
		steps = outcome
	}
	return steps
}
