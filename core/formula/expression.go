package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// expression is a step with its operands and its memory. It is for one goroutine.
type expression struct {
	kernel.Step
	operands []*expression
	field    *batch.Field // that a Load gives
	words    []uint64     // the bits of an operation's latest results
	sieve    scan.Sieve   // of a Test
	function *Function    // of a call
	constant batch.Ref    // the value of a Constant
	passes   []uint8      // the latest results of a bool
}

var wordType = batch.For[uint64]()

// newExpression takes the Loads of steps to be from rows of the given type. A fold never evaluates any other.
func newExpression(steps []kernel.Step, row *batch.Type) *expression {
	var stack []*expression
	for _, step := range steps {
		rest := len(stack) - step.Op.Operands()
		e := &expression{Step: step, operands: slices.Clone(stack[rest:])}
		switch {
		case step.Op == kernel.Load:
			e.field = row.FieldAt(step.Field)
		case step.Op == kernel.Test:
			e.sieve = step.Bound().RowSieve(row)
		case step.Op == kernel.Constant && step.IsFloat:
			e.constant = batch.RefTo(&e.Float)
		case step.Op == kernel.Constant:
			e.constant = batch.RefTo(&e.Int)
		case step.Function != "":
			e.function = Library(step.Function)
			for i, operand := range e.operands {
				if operand.Op == kernel.Constant && len(operand.Values) > 0 {
					operand.constant = constantFor(e.function.Parameters[i], operand.Values[0])
				}
			}
		}
		stack = append(stack[:rest], e)
	}
	return stack[0]
}

// evaluate returns a number for each row. They last until the next call.
func (e *expression) evaluate(rows batch.Column) batch.Column {
	switch e.Op {
	case kernel.Load:
		return rows.Field(e.field)
	case kernel.Constant:
		return e.constant.Repeat(rows.Len)
	}
	e.words = slices.Grow(e.words[:0], rows.Len)[:rows.Len]
	results := wordType.Column(batch.Of(e.words))
	e.store(results, rows)
	return results
}

// store is evaluate into a given column.
func (e *expression) store(results, rows batch.Column) {
	if len(e.operands) == 0 {
		wordType.Move(results, e.evaluate(rows))
		return
	}
	if e.function != nil {
		e.passes = scan.AllPass(e.passes, rows.Len)
		e.call(results, rows, e.passes)
		return
	}
	if e.Op == kernel.Select {
		choose(results, e.operands[0].test(rows), e.operands[1].evaluate(rows), e.operands[2].evaluate(rows))
		return
	}
	x := e.operands[0].evaluate(rows)
	switch {
	case e.Op == kernel.Negate && e.IsFloat:
		negate[float64](results, x)
	case e.Op == kernel.Negate:
		negate[int64](results, x)
	case e.Op == kernel.Convert && e.IsFloat:
		convert[float64, int64](results, x)
	case e.Op == kernel.Convert:
		convert[int64, float64](results, x)
	case e.Op == kernel.Remainder:
		remainders(results, x, e.operands[1].evaluate(rows))
	case e.IsFloat:
		calculate[float64](e.Op, results, x, e.operands[1].evaluate(rows))
	default:
		calculate[int64](e.Op, results, x, e.operands[1].evaluate(rows))
	}
}

// call stores the results of the wanted rows.
func (e *expression) call(results, rows batch.Column, wanted []uint8) {
	var arguments [2]batch.Column
	for i, operand := range e.operands {
		arguments[i] = operand.evaluate(rows)
	}
	e.function.run(results, arguments[0], arguments[1], wanted)
}

func at[T int64 | float64](c batch.Column, i int) *T { return batch.Deref[T](c.Ref(i)) }

func convert[To, From int64 | float64](results, x batch.Column) {
	for i := range x.Len {
		*at[To](results, i) = To(*at[From](x, i))
	}
}

func negate[T int64 | float64](results, x batch.Column) {
	for i := range x.Len {
		*at[T](results, i) = -*at[T](x, i)
	}
}

func remainders(results, x, y batch.Column) {
	for i := range x.Len {
		*at[int64](results, i) = *at[int64](x, i) % *at[int64](y, i)
	}
}

func calculate[T int64 | float64](op kernel.Op, results, x, y batch.Column) {
	switch op {
	case kernel.Add:
		for i := range x.Len {
			*at[T](results, i) = *at[T](x, i) + *at[T](y, i)
		}
	case kernel.Subtract:
		for i := range x.Len {
			*at[T](results, i) = *at[T](x, i) - *at[T](y, i)
		}
	case kernel.Multiply:
		for i := range x.Len {
			*at[T](results, i) = *at[T](x, i) * *at[T](y, i)
		}
	case kernel.Divide:
		for i := range x.Len {
			*at[T](results, i) = *at[T](x, i) / *at[T](y, i)
		}
	case kernel.Min:
		for i := range x.Len {
			*at[T](results, i) = min(*at[T](x, i), *at[T](y, i))
		}
	case kernel.Max:
		for i := range x.Len {
			*at[T](results, i) = max(*at[T](x, i), *at[T](y, i))
		}
	}
}
