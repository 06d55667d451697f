package formula

import (
	"math"
	"slices"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// Accumulation takes the steps that give a number's next value, in which the step total stands for its last one. If
// they combine that with a term by one of kernel.Accumulations, it returns the operation and the steps of the term.
// Otherwise the term is nil. The caller must check that the term does not itself depend on the total.
func Accumulation(steps []kernel.Step, total kernel.Step) (op kernel.Op, term []kernel.Step) {
	last, operands := steps[len(steps)-1], kernel.Operands(steps)
	switch {
	case last.Gives != kernel.Int && last.Gives != kernel.Float:
	case last.Op == kernel.Select:
		return conditionalAccumulation(last, operands, total)
	case !slices.Contains(kernel.Accumulations, last.Op):
	case isOnly(operands[0], total):
		return last.Op, operands[1]
	case isOnly(operands[1], total) && last.Op != kernel.Lesser && last.Op != kernel.Greater:
		return last.Op, operands[0]
	case last.Op == kernel.Add && last.Gives == kernel.Int: // Integers may be added in any order.
		if op, term := Accumulation(operands[0], total); term != nil && op == kernel.Add {
			return op, slices.Concat(term, operands[1], []kernel.Step{last})
		}
	}
	return op, nil
}

func isOnly(steps []kernel.Step, step kernel.Step) bool {
	return len(steps) == 1 && steps[0].Equal(step)
}

// conditionalAccumulation is Accumulation for a Select. A branch that leaves the total alone has a neutral term.
func conditionalAccumulation(
	choice kernel.Step, operands [][]kernel.Step, total kernel.Step,
) (op kernel.Op, term []kernel.Step) {
	when, then, otherwise := operands[0], operands[1], operands[2]
	if op, ok := keepsBest(when, then, total); ok && isOnly(otherwise, total) {
		return op, then
	}
	op, thenTerm := Accumulation(then, total)
	otherOp, otherTerm := Accumulation(otherwise, total)
	if isOnly(then, total) {
		op, thenTerm = otherOp, Neutral(otherOp, choice.Gives)
	} else if isOnly(otherwise, total) {
		otherOp, otherTerm = op, Neutral(op, choice.Gives)
	}
	if thenTerm == nil || otherTerm == nil || op != otherOp {
		return op, nil
	}
	return op, slices.Concat(when, thenTerm, otherTerm, []kernel.Step{choice})
}

// keepsBest recognizes `if x > total { total = x }` and its like, from the steps of the condition and those of x.
func keepsBest(test, x []kernel.Step, total kernel.Step) (_ kernel.Op, ok bool) {
	last, sides := test[len(test)-1], kernel.Operands(test)
	if last.Op != kernel.Compare || last.Comparison != scan.Less && last.Comparison != scan.Greater {
		return 0, false
	}
	isLess := last.Comparison == scan.Less
	if isOnly(sides[0], total) {
		isLess, sides[0], sides[1] = !isLess, sides[1], sides[0]
	}
	ok = slices.EqualFunc(sides[0], x, kernel.Step.Equal) && isOnly(sides[1], total)
	if isLess {
		return kernel.Lesser, ok
	}
	return kernel.Greater, ok
}

// Neutral is the number that an operation leaves every other unchanged by. For floats, adding 0 would change -0.
func Neutral(op kernel.Op, primitive kernel.Primitive) []kernel.Step {
	number := scan.Value{Float: math.Copysign(0, -1)}
	switch op {
	case kernel.Min, kernel.Lesser:
		number = scan.Value{Int: math.MaxInt64, Float: math.Inf(1)}
	case kernel.Max, kernel.Greater:
		number = scan.Value{Int: math.MinInt64, Float: math.Inf(-1)}
	}
	return []kernel.Step{{Op: kernel.Constant, Gives: primitive, Value: number}}
}
