package formula

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// This file evaluates the expressions that are bools. Operands are worked out for every row, with no branch.

// test returns 1 for each row of which e is true, and 0 for the others. They last until the next call.
func (e *expression) test(rows batch.Column) []uint8 {
	e.passes = scan.AllPass(e.passes, rows.Len)
	e.sift(rows, e.passes)
	return e.passes
}

// sift sets passes[i] to 0 for the rows of which e is false.
func (e *expression) sift(rows batch.Column, passes []uint8) {
	switch e.Op {
	case kernel.Constant:
		if e.Int == 0 {
			clear(passes)
		}
	case kernel.Test:
		e.sieve(rows, passes)
	case kernel.CallOfOne, kernel.CallOfTwo: // A call takes long enough to be worth a branch.
		e.call(batch.For[uint8]().Column(batch.Of(passes)), rows, passes)
	case kernel.Compare:
		x, y := e.operands[0].evaluate(rows), e.operands[1].evaluate(rows)
		if e.operands[0].IsFloat {
			compare[float64](e.Comparison, passes, x, y)
		} else {
			compare[int64](e.Comparison, passes, x, y)
		}
	case kernel.And:
		e.operands[0].sift(rows, passes)
		e.operands[1].sift(rows, passes)
	case kernel.Not:
		for i, x := range e.operands[0].test(rows) {
			passes[i] &^= x
		}
	case kernel.Or:
		x, y := e.operands[0].test(rows), e.operands[1].test(rows)
		for i := range passes {
			passes[i] &= x[i] | y[i]
		}
	case kernel.Select:
		when, then, otherwise := e.operands[0].test(rows), e.operands[1].test(rows), e.operands[2].test(rows)
		for i := range passes {
			passes[i] &= then[i]&when[i] | otherwise[i]&^when[i]
		}
	}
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

// choose gives the bits of then for the rows that have a 1, and those of otherwise for the rest.
func choose(results batch.Column, when []uint8, then, otherwise batch.Column) {
	for i, isTrue := range when {
		mask := -int64(isTrue)
		*at[int64](results, i) = *at[int64](then, i)&mask | *at[int64](otherwise, i)&^mask
	}
}
