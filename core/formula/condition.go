package formula

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// This file evaluates the expressions that are bools, and the choices that they make.

// test returns 1 for each wanted row of which e is true, and 0 for the others. They last until the next call.
func (e *expression) test(rows batch.Column, wanted []uint8) []uint8 {
	e.passes = copyOfMask(e.passes, wanted, rows.Len)
	e.sift(rows, e.passes)
	return e.passes
}

// copyOfMask uses the memory of buffer if that is large enough.
func copyOfMask(buffer, wanted []uint8, rows int) []uint8 {
	if wanted == nil {
		return scan.AllPass(buffer, rows)
	}
	return append(buffer[:0], wanted...)
}

// sift sets passes[i] to 0 for the rows of which e is false.
func (e *expression) sift(rows batch.Column, passes []uint8) {
	switch e.Op {
	case kernel.Load, kernel.Constant:
		siftBy(passes, e.evaluate(rows, passes))
	case kernel.Pick:
		siftBy(passes, e.buffered(rows, passes))
	case kernel.Test:
		e.sieve(rows, passes)
	case kernel.Compare:
		x, y := e.operands[0].evaluate(rows, passes), e.operands[1].evaluate(rows, passes)
		if e.operands[0].Gives == kernel.Float {
			compare[float64](e.Comparison, passes, x, y)
		} else {
			compare[int64](e.Comparison, passes, x, y)
		}
	case kernel.And:
		e.operands[0].sift(rows, passes)
		e.operands[1].sift(rows, passes)
	case kernel.Not:
		for i, x := range e.operands[0].test(rows, passes) {
			passes[i] &^= x
		}
	case kernel.Or:
		x := e.operands[0].test(rows, passes)
		y := e.operands[1].test(rows, e.others(x, passes, e.operands[1]))
		for i := range passes {
			passes[i] = x[i] | y[i]
		}
	case kernel.Select:
		when := e.operands[0].test(rows, passes)
		then, otherwise := e.operands[1].test(rows, when), e.operands[2].test(rows, e.others(when, passes, e.operands[2]))
		for i := range passes {
			passes[i] = then[i] | otherwise[i]&^when[i]
		}
	default:
		e.call(e.typ.Column(batch.Of(passes)), rows, passes)
	}
}

func siftBy(passes []uint8, bools batch.Column) {
	for i := range passes {
		passes[i] &= *at[uint8](bools, i)
	}
}

// others returns the wanted rows for a branch that the taken ones do not reach. It leaves those out only if that spares
// some calls.
func (e *expression) others(taken, wanted []uint8, branch *expression) []uint8 {
	if !branch.calls {
		return wanted
	}
	e.mask = copyOfMask(e.mask, wanted, len(taken))
	for i := range taken {
		e.mask[i] &^= taken[i]
	}
	return e.mask
}

func compare[T int64 | float64](op scan.Op, passes []uint8, x, y batch.Column) {
	switch op {
	case scan.Equal:
		for i := range passes {
			passes[i] &= bit(*at[T](x, i) == *at[T](y, i))
		}
	case scan.NotEqual:
		for i := range passes {
			passes[i] &= bit(*at[T](x, i) != *at[T](y, i))
		}
	case scan.Less:
		for i := range passes {
			passes[i] &= bit(*at[T](x, i) < *at[T](y, i))
		}
	case scan.LessOrEqual:
		for i := range passes {
			passes[i] &= bit(*at[T](x, i) <= *at[T](y, i))
		}
	case scan.Greater:
		compare[T](scan.Less, passes, y, x)
	case scan.GreaterOrEqual:
		compare[T](scan.LessOrEqual, passes, y, x)
	}
}

func bit(condition bool) uint8 {
	if condition {
		return 1
	}
	return 0
}

// choose does a Select.
func (e *expression) choose(results, rows batch.Column, wanted []uint8) {
	when := e.operands[0].test(rows, wanted)
	then := e.operands[1].evaluate(rows, when)
	otherwise := e.operands[2].evaluate(rows, e.others(when, wanted, e.operands[2]))
	switch e.Gives {
	case kernel.Int, kernel.Float:
		for i, isTrue := range when {
			mask := -int64(isTrue)
			*at[int64](results, i) = *at[int64](then, i)&mask | *at[int64](otherwise, i)&^mask
		}
	case kernel.Text: // A branch on the rows would often be mispredicted.
		branches := [2]batch.Column{otherwise, then}
		for i, isTrue := range when {
			*at[string](results, i) = *at[string](branches[isTrue&1], i)
		}
	default:
		e.typ.Move(results, otherwise)
		for i, isTrue := range when {
			if isTrue == 1 {
				e.typ.Assign(results.Ref(i), then.Ref(i))
			}
		}
	}
}
