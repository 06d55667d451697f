package fields

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/formula"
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
			for _, n := range t.trackedWithin(target) {
				if t.holder(target).Pos() < s.Pos() && !slices.Contains(carried, n) {
					carried = append(carried, n)
				}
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
		op, term := n.termOf(stepsAs(n.get(f), n.primitive))
		total := kernel.Step{
			Op: kernel.Total, Gives: n.primitive, Argument: slice.argument, Field: slice.path, Combines: op,
		}
		n.set(f, before[i], at)
		n.assign(f, combine(total, stepsAs(before[i], n.primitive), term).orUnknown(), at)
	}
}

// carriedArgument is the Argument of a placeholder, which is no argument of any function.
const carriedArgument = -1

// placeholder stands for the value that n has at the start of a turn.
func (n *tracked) placeholder() computed {
	place := kernel.Path{n.slot}.Then(n.path...)
	return computed{{Op: kernel.Load, Gives: n.primitive, Argument: carriedArgument, Field: place}}
}

// termOf takes the value that n has at the end of a turn, and finds what has been combined with its placeholder.
// The term is nil if the value is anything else.
func (n *tracked) termOf(updated computed) (op kernel.Op, term computed) {
	if updated == nil {
		return op, nil
	}
	op, term = formula.Accumulation(updated, n.placeholder()[0])
	if slices.ContainsFunc(term, func(step kernel.Step) bool { return step.Argument == carriedArgument }) {
		return op, nil
	}
	return op, term
}

var sliceExtremes = map[string]kernel.Op{"slices.Min": kernel.Min, "slices.Max": kernel.Max}

// extremeCall returns nil unless e calls slices.Min or slices.Max on numbers, which is such a loop too.
func (t *translator) extremeCall(callee *types.Func, e *ast.CallExpr) expression {
	op, isExtreme := sliceExtremes[callee.FullName()]
	kind := basicKind(t.Info.TypeOf(e))
	if !isExtreme || !isWide(kind) {
		return nil
	}
	x, at := t.expression(e.Args[0]), t.frame(e.Pos())
	return func(f *frame) value {
		list := x(f)
		f.read(list, at)
		f.mayPanicIf(isZero(f.part(list, kernel.Length)))
		slice, isInput := list.(input)
		if !isInput || slice.path.InSlice() {
			return nil
		}
		total := kernel.Step{
			Op: kernel.Total, Gives: primitives[kind], Argument: slice.argument, Field: slice.path, Combines: op,
		}
		return combine(total, formula.Neutral(op, total.Gives), stepsOf(f.part(slice, kernel.Elements), kind)).orUnknown()
	}
}
