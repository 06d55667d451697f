package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// expression is a step with its operands and its memory. It is for one goroutine.
//
// Its methods take the rows that are wanted, as a 1 for each, or nil for all. Arithmetic is done for every row, with no
// branch. A call takes long enough to be worth one, and leaves stale values for the rows that are not wanted.
type expression struct {
	kernel.Step
	typ      *batch.Type // of what it gives
	operands []*expression
	calls    bool // It or one of its operands is a call.

	field    *batch.Field // that a Load gives
	sieve    scan.Sieve   // of a Test
	function loop         // of a call
	finder   *finder      // of a Find
	constant batch.Ref    // the value of a Constant

	results batch.Slice // the latest of an operation
	passes  []uint8     // the latest results of a bool
	mask    []uint8     // the rows that a call or a branch is for
}

// newExpression takes the Loads of steps to be from rows of the given type. A fold never evaluates any other.
func newExpression(steps []kernel.Step, row *batch.Type) *expression {
	var stack []*expression
	for _, step := range steps {
		rest := len(stack) - step.Op.Operands()
		e := &expression{Step: step, typ: step.Gives.Type(), operands: slices.Clone(stack[rest:])}
		switch {
		case step.Op == kernel.Load:
			e.field = row.FieldAt(step.Field)
		case step.Op == kernel.Test:
			e.sieve = step.Bound().RowSieve(row)
		case step.Op == kernel.Constant:
			e.constant = constantOf(step.Gives, &e.Value)
		case step.Function != "":
			e.function = Library(step.Function).open()
		}
		e.calls = e.function != nil || slices.ContainsFunc(e.operands, func(x *expression) bool { return x.calls })
		stack = append(stack[:rest], e)
	}
	return stack[0]
}

func constantOf(primitive kernel.Primitive, constant *scan.Value) batch.Ref {
	integer := constant.Int + int64(constant.Uint)
	switch primitive {
	case kernel.Float:
		return batch.RefTo(&constant.Float)
	case kernel.Text:
		return batch.RefTo(&constant.Text)
	case kernel.Time:
		return batch.RefTo(&constant.Time)
	case kernel.Decimal:
		return batch.RefTo(&constant.Decimal)
	case kernel.Float32:
		return batch.RefTo(new(float32(constant.Float)))
	case kernel.Date, kernel.Int32, kernel.Uint32:
		return batch.RefTo(new(int32(integer)))
	case kernel.Int16, kernel.Uint16:
		return batch.RefTo(new(int16(integer)))
	case kernel.Int8, kernel.Uint8, kernel.Bool:
		return batch.RefTo(new(int8(integer)))
	}
	return batch.RefTo(&constant.Int)
}

// evaluate returns a value for each row. They last until the next call.
func (e *expression) evaluate(rows batch.Column, wanted []uint8) batch.Column {
	switch {
	case e.Op == kernel.Load:
		return rows.Field(e.field)
	case e.Op == kernel.Constant:
		return e.constant.Repeat(rows.Len)
	case e.Gives == kernel.Bool:
		return e.typ.Column(batch.Of(e.test(rows, wanted)))
	}
	return e.buffered(rows, wanted)
}

// buffered does an operation into the expression's own memory.
func (e *expression) buffered(rows batch.Column, wanted []uint8) batch.Column {
	e.results = e.typ.Resize(e.results, rows.Len)
	e.operate(e.typ.Column(e.results), rows, wanted)
	return e.typ.Column(e.results)
}

// store is evaluate for all rows, into a given column.
func (e *expression) store(results, rows batch.Column) {
	if len(e.operands) == 0 || e.Gives == kernel.Bool {
		e.typ.Move(results, e.evaluate(rows, nil))
	} else {
		e.operate(results, rows, nil)
	}
}

// operate does a step that has operands, and that sift does not do itself.
func (e *expression) operate(results, rows batch.Column, wanted []uint8) {
	if e.function != nil {
		e.call(results, rows, wanted)
		return
	}
	if e.Op == kernel.Select {
		e.choose(results, rows, wanted)
		return
	}
	if e.Op == kernel.Find {
		e.find(results, rows)
		return
	}
	x, isFloat := e.operands[0].evaluate(rows, wanted), e.Gives == kernel.Float
	switch {
	case e.Op == kernel.Pick:
		pickFrom(e.List, e.Gives, results, x)
	case e.Op == kernel.Negate && isFloat:
		negate[float64](results, x)
	case e.Op == kernel.Negate:
		negate[int64](results, x)
	case e.Op == kernel.Convert && isFloat:
		convert[float64, int64](results, x)
	case e.Op == kernel.Convert:
		convert[int64, float64](results, x)
	case e.Op == kernel.Remainder:
		remainders(results, x, e.operands[1].evaluate(rows, wanted))
	case isFloat:
		calculate[float64](e.Op, results, x, e.operands[1].evaluate(rows, wanted))
	default:
		calculate[int64](e.Op, results, x, e.operands[1].evaluate(rows, wanted))
	}
}

func (e *expression) call(results, rows batch.Column, wanted []uint8) {
	var arguments [3]batch.Column
	for i, operand := range e.operands {
		arguments[i] = operand.evaluate(rows, wanted)
	}
	if wanted == nil {
		e.mask = scan.AllPass(e.mask, rows.Len)
		wanted = e.mask
	}
	e.function(results, arguments[0], arguments[1], arguments[2], wanted)
}

func at[T any](c batch.Column, i int) *T { return batch.Deref[T](c.Ref(i)) }

type number interface {
	int | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | float32 | float64
}

func convert[To, From number](results, x batch.Column) {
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
