package fields

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

// This file follows numbers through a loop that totals the elements of an input slice, as in
//
//	for _, l := range lines { sum += l.Price }
//
// The body is run once, with a placeholder in each number that it assigns to. If that gives the placeholder combined
// with a term of the element alone, the number after the loop is a kernel.Total of that term.

// position is the index of a loop over an input slice. It is always within that slice.
type position struct{ slice input }

func (position) isValue() {}

// isIn reports whether v is the slice that the loop is over.
func (p position) isIn(v value) bool {
	slice, isInput := v.(input)
	return isInput && slice.argument == p.slice.argument && slices.Equal(slice.path, p.slice.path)
}

// carriedNumbers lists the numbers that a loop's body assigns to and that outlive it. It returns none unless every
// turn runs to its end.
func (t *translator) carriedNumbers(s *ast.RangeStmt) (carried []number) {
	if s.Tok == token.ASSIGN {
		return nil
	}
	for node := range ast.Preorder(s.Body) {
		switch node.(type) {
		case *ast.BranchStmt, *ast.ReturnStmt:
			return nil
		}
		for _, target := range assignedBy(node) {
			n, isNumber := t.numberOf(target)
			if v := t.holder(target); isNumber && v != nil && v.Pos() < s.Pos() && !slices.Contains(carried, n) {
				carried = append(carried, n)
			}
		}
	}
	return carried
}

// totalling runs the body of a loop over an input slice, and gives each carried number its value after the loop.
func (f *frame) totalling(slice input, carried []number, body statement, at kernel.Frame) {
	before := make([]value, len(carried))
	for i, n := range carried {
		before[i], f.locals[n.slot] = f.locals[n.slot], n.placeholder()
	}
	entry, outer := f.here, f.guard
	f.guard = guard{}
	body(f)
	f.here, f.guard = entry, outer
	for i, n := range carried {
		f.read(before[i], at)
		op, term := n.termOf(stepsOf(f.locals[n.slot], n.kind))
		total := kernel.Step{
			Op: kernel.Total, IsFloat: n.kind == types.Float64, Argument: slice.argument, Field: slice.path, Combines: op,
		}
		f.locals[n.slot] = before[i]
		n.assign(f, combine(total, stepsOf(before[i], n.kind), term).orUnknown(), at)
	}
}

// carriedArgument is the Argument of a placeholder, which is no argument of any function.
const carriedArgument = -1

// placeholder stands for the value that n has at the start of a turn.
func (n number) placeholder() computed {
	return computed{{Op: kernel.Load, IsFloat: n.kind == types.Float64, Argument: carriedArgument, Int: int64(n.slot)}}
}

// termOf takes the value that n has at the end of a turn, and finds what has been combined with its placeholder.
// The term is nil if the value is anything else.
func (n number) termOf(updated computed) (op kernel.Op, term computed) {
	if updated == nil {
		return op, nil
	}
	last, operands := updated[len(updated)-1], kernel.Operands(updated)
	isPlaceholder := func(steps []kernel.Step) bool { return slices.EqualFunc(steps, n.placeholder(), kernel.Step.Equal) }
	switch {
	case last.Op == kernel.Select && isPlaceholder(operands[2]):
		op, term = n.termOf(operands[1])
		term = combine(last, operands[0], term, neutral(op, last.IsFloat))
	case (last.Op == kernel.Add || last.Op == kernel.Min || last.Op == kernel.Max) && isPlaceholder(operands[0]):
		op, term = last.Op, operands[1]
	}
	if slices.ContainsFunc(term, func(step kernel.Step) bool { return step.Argument == carriedArgument }) {
		return op, nil
	}
	return op, term
}

// neutral is the number that an operation leaves every other unchanged by. For floats, adding 0 would change -0.
func neutral(op kernel.Op, isFloat bool) computed {
	step := kernel.Step{Op: kernel.Constant, IsFloat: isFloat, Float: math.Copysign(0, -1)}
	switch op {
	case kernel.Min:
		step.Int, step.Float = math.MaxInt64, math.Inf(1)
	case kernel.Max:
		step.Int, step.Float = math.MinInt64, math.Inf(-1)
	}
	return computed{step}
}
