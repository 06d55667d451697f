package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/scalar"
)

// This file does a formula's arithmetic on Decimals, in fixed point. That is faster than compiled code, but it suits
// only numbers of one scale that stay within 64 bits. A batch with any other is left to the function itself, which so
// raises every overflow.

// decimals works out the Decimals of a formula. It is for one goroutine.
type decimals struct {
	terms   []*term // Each is listed once, and after its operands.
	results []*decimalResult
}

// term is a step with its operands and its latest values.
type term struct {
	kernel.Step
	operands []*term
	field    *batch.Field // that a Load gives
	values   scalar.Fixed
}

type decimalResult struct {
	to   *batch.Field
	term *term            // In a fold, this is what is added to the accumulator.
	sums scalar.GroupSums // of a fold
}

// newDecimals returns nil if f has none.
func (f *Formula) newDecimals() *decimals {
	if len(f.Decimals) == 0 {
		return nil
	}
	d := new(decimals)
	for _, number := range f.Decimals {
		steps := number.Steps
		if f.Folds {
			steps = steps[1 : len(steps)-1]
		}
		d.results = append(d.results, &decimalResult{to: f.Out.FieldAt(number.To), term: d.termOf(steps, f.In)})
	}
	return d
}

// termOf adds the terms that some steps need and that are not there yet, and returns the last.
func (d *decimals) termOf(steps []kernel.Step, row *batch.Type) *term {
	var stack []*term
	for _, step := range steps {
		rest := len(stack) - step.Op.Operands()
		operands := slices.Clone(stack[rest:])
		i := slices.IndexFunc(d.terms, func(t *term) bool { return t.Equal(step) && slices.Equal(t.operands, operands) })
		if i < 0 {
			i, d.terms = len(d.terms), append(d.terms, &term{Step: step, operands: operands, field: row.FieldAt(step.Field)})
		}
		stack = append(stack[:rest], d.terms[i])
	}
	return stack[0]
}

func (d *decimals) evaluate(rows batch.Column) bool {
	return rows.Len > 0 && !slices.ContainsFunc(d.terms, func(t *term) bool { return !t.evaluate(rows) })
}

func (t *term) evaluate(rows batch.Column) bool {
	switch t.Op {
	case kernel.Load:
		return t.values.Load(scalar.Column(rows.Field(t.field)))
	case kernel.Constant:
		return t.values.Len() == rows.Len || t.values.Repeat(t.Value.Decimal, rows.Len)
	case kernel.Round:
		return t.values.Round(&t.operands[0].values, t.Scale)
	case kernel.Add:
		return t.values.Add(&t.operands[0].values, &t.operands[1].values)
	case kernel.Subtract:
		return t.values.Sub(&t.operands[0].values, &t.operands[1].values)
	}
	return t.values.Mul(&t.operands[0].values, &t.operands[1].values)
}

// fill stores the Decimals of each row's result. It reports false, and stores nothing, if the rows do not suit it.
func (d *decimals) fill(results, rows batch.Column) bool {
	if !d.evaluate(rows) {
		return false
	}
	for _, r := range d.results {
		r.term.values.Store(scalar.Column(results.Field(r.to)))
	}
	return true
}

// fold adds each row to the accumulator at its slot, unless that is negative. It reports false, and changes nothing, if
// the rows or the accumulators do not suit it.
func (d *decimals) fold(accumulators batch.Column, slots []int32, rows batch.Column) bool {
	if accumulators.Len > scalar.MaxSummedGroups || !d.evaluate(rows) {
		return false
	}
	for _, r := range d.results {
		if !r.sums.Total(scalar.Column(accumulators.Field(r.to)), slots, &r.term.values) {
			return false
		}
	}
	for _, r := range d.results {
		r.sums.AddTo(scalar.Column(accumulators.Field(r.to)))
	}
	return true
}
