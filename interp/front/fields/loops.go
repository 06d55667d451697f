package fields

import (
	"go/ast"
	"go/token"
	"math"
	"slices"

	"github.com/ferro/ferro/core/files/scan"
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

// carriedNumbers lists the numbers that a loop's body assigns to and that outlive it. It returns none unless every
// turn runs to its end.
func (t *translator) carriedNumbers(s *ast.RangeStmt) (carried []*tracked) {
	if s.Tok == token.ASSIGN {
		return nil
	}
	for node := range ast.Preorder(s.Body) {
		switch node.(type) {
		case *ast.BranchStmt, *ast.ReturnStmt:
			return nil
		}
		for _, target := range assignedBy(node) {
			if n := t.trackedTarget(target); n != nil && t.holder(target).Pos() < s.Pos() && !slices.Contains(carried, n) {
				carried = append(carried, n)
			}
		}
	}
	return carried
}

// totalling runs the body of a loop over an input slice, and gives each carried number its value after the loop.
func (f *frame) totalling(slice input, carried []*tracked, body statement, at kernel.Frame) {
	before := make([]value, len(carried))
	for i, n := range carried {
		before[i] = n.get(f)
		n.set(f, n.placeholder(), at)
	}
	f.repeat(body, guard{})
	for i, n := range carried {
		op, term := n.termOf(stepsOf(n.get(f), n.kind))
		total := kernel.Step{
			Op: kernel.Total, Gives: primitives[n.kind], Argument: slice.argument, Field: slice.path, Combines: op,
		}
		n.set(f, before[i], at)
		n.assign(f, combine(total, stepsOf(before[i], n.kind), term).orUnknown(), at)
	}
}

// carriedArgument is the Argument of a placeholder, which is no argument of any function.
const carriedArgument = -1

// placeholder stands for the value that n has at the start of a turn.
func (n *tracked) placeholder() computed {
	place := kernel.Path{n.slot}.Then(n.path...)
	return computed{{Op: kernel.Load, Gives: primitives[n.kind], Argument: carriedArgument, Field: place}}
}

// termOf takes the value that n has at the end of a turn, and finds what has been combined with its placeholder.
// The term is nil if the value is anything else.
func (n *tracked) termOf(updated computed) (op kernel.Op, term computed) {
	if updated == nil {
		return op, nil
	}
	last, operands := updated[len(updated)-1], kernel.Operands(updated)
	switch {
	case last.Op == kernel.Select && n.placeholder().equal(operands[2]):
		if op, ok := n.keepsBest(operands[0], operands[1]); ok {
			return n.termOf(combine(kernel.Step{Op: op, Gives: last.Gives}, n.placeholder(), operands[1]))
		}
		op, term = n.termOf(operands[1])
		term = combine(last, operands[0], term, neutral(op, last.Gives))
	case slices.Contains(kernel.Accumulations, last.Op) && n.placeholder().equal(operands[0]):
		op, term = last.Op, operands[1]
	}
	if slices.ContainsFunc(term, func(step kernel.Step) bool { return step.Argument == carriedArgument }) {
		return op, nil
	}
	return op, term
}

// keepsBest recognizes `if x > n { n = x }` and its like, from the steps of the condition and those of x.
func (n *tracked) keepsBest(test, x computed) (_ kernel.Op, ok bool) {
	last, sides := test[len(test)-1], kernel.Operands(test)
	if last.Op != kernel.Compare {
		return 0, false
	}
	if n.placeholder().equal(sides[0]) {
		last.Comparison, sides[0], sides[1] = mirrored[last.Comparison], sides[1], sides[0]
	}
	op, ok := map[scan.Op]kernel.Op{scan.Less: kernel.Lesser, scan.Greater: kernel.Greater}[last.Comparison]
	return op, ok && x.equal(sides[0]) && n.placeholder().equal(sides[1])
}

func (c computed) equal(other computed) bool { return slices.EqualFunc(c, other, kernel.Step.Equal) }

// neutral is the number that an operation leaves every other unchanged by. For floats, adding 0 would change -0.
func neutral(op kernel.Op, primitive kernel.Primitive) computed {
	number := scan.Value{Float: math.Copysign(0, -1)}
	switch op {
	case kernel.Min, kernel.Lesser:
		number = scan.Value{Int: math.MaxInt64, Float: math.Inf(1)}
	case kernel.Max, kernel.Greater:
		number = scan.Value{Int: math.MinInt64, Float: math.Inf(-1)}
	}
	return computed{{Op: kernel.Constant, Gives: primitive, Value: number}}
}
