package fields

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

// This file follows numbers through if statements, so that a function which has some can still be a formula.

// guard says exactly when a statement runs, unless an earlier one has returned. The zero value says always.
type guard struct {
	steps computed // those of the ifs around the statement
	// isOpaque is set if that is not known, and in a loop, a switch or a nested function.
	isOpaque bool
}

func (g guard) isAlways() bool { return g.steps == nil && !g.isOpaque }

// and is the guard within a further if.
func (g guard) and(c condition) guard {
	steps := c.steps
	if !g.isAlways() {
		steps = combine(kernel.Step{Op: kernel.And}, g.steps, c.steps)
	}
	return guard{steps, steps == nil}
}

// choose gives one number where the guard holds, and another elsewhere. It returns nil if it does not know them all.
func (g guard) choose(then, otherwise computed) computed {
	if g.isAlways() {
		return then
	}
	if then == nil || otherwise == nil || then.isFloat() != otherwise.isFloat() {
		return nil
	}
	return combine(kernel.Step{Op: kernel.Select, IsFloat: then.isFloat()}, g.steps, then, otherwise)
}

// either merges the value of a return statement with that of the later ones.
func (a *analysis) either(first returned, later value, at kernel.Frame) value {
	switch v := first.value.(type) {
	case record:
		if others, ok := later.(record); ok && len(others) == len(v) && a.spend() {
			merged := make(record, len(v))
			for i := range v {
				merged[i] = a.either(returned{value: v[i], guard: first.guard}, others[i], at)
			}
			return merged
		}
	case input:
		if other, ok := later.(input); ok && other.argument == v.argument && slices.Equal(other.path, v.path) {
			return v
		}
	}
	if kind, ok := kindOfEither(first.value, later); ok {
		if chosen := first.guard.choose(stepsOf(first.value, kind), stepsOf(later, kind)); chosen != nil {
			a.read(record{first.value, later}, at)
			return chosen
		}
	}
	return anyOf{first.value, later}
}

// kindOfEither finds the kind of two numbers of one type. An input does not say, so one must be something else.
func kindOfEither(values ...value) (_ types.BasicKind, ok bool) {
	for _, v := range values {
		steps, _ := v.(computed)
		if k, isKnown := v.(known); isKnown {
			steps = k.steps()
		}
		switch {
		case steps == nil:
		case steps.isFloat():
			return types.Float64, true
		default:
			return types.Int64, true
		}
	}
	return types.Invalid, false
}

// number is a local variable that is assigned to, and whose values steps can give.
type number struct {
	slot int
	kind types.BasicKind
}

// numberOf returns the variable that an expression names or declares, if that is a number.
func (t *translator) numberOf(e ast.Expr) (_ number, ok bool) {
	name, _ := ast.Unparen(e).(*ast.Ident)
	if name == nil {
		return number{}, false
	}
	v, _ := t.Info.ObjectOf(name).(*types.Var)
	return t.asNumber(v)
}

func (t *translator) asNumber(v *types.Var) (_ number, ok bool) {
	if v == nil || t.hasLiterals || !t.mutated[v] || !t.isLocal(v) || !isComputable(basicKind(v.Type())) {
		return number{}, false
	}
	return number{t.slot(v), basicKind(v.Type())}, true
}

// clear declares the variable with no value.
func (n number) clear(f *frame) {
	f.locals[n.slot] = computed{{Op: kernel.Constant, IsFloat: n.kind == types.Float64}}
}

// namedResults gives what a bare return does, as far as the results are numbers.
func (t *translator) namedResults() func(*frame) []value {
	numbers := make([]*number, len(t.results))
	for i, result := range t.results {
		if n, isNumber := t.asNumber(result); isNumber {
			numbers[i] = &n
		}
	}
	return func(f *frame) []value {
		values := make([]value, len(numbers))
		for i, n := range numbers {
			if n != nil {
				values[i] = f.trust(f.locals[n.slot])
			}
		}
		return values
	}
}

// declare gives the variable its first value.
func (n number) declare(f *frame, v value, at kernel.Frame) {
	f.read(v, at)
	f.locals[n.slot] = stepsOf(v, n.kind).orUnknown()
}

// assign gives it another, wherever the current statement runs.
func (n number) assign(f *frame, v value, at kernel.Frame) {
	old := f.locals[n.slot]
	f.read(record{old, v}, at)
	f.locals[n.slot] = f.guard.choose(stepsOf(v, n.kind), stepsOf(old, n.kind)).orUnknown()
}

// updates has the operation of each statement, such as x += y, that cannot panic.
var updates = map[token.Token]kernel.Op{
	token.ADD_ASSIGN: kernel.Add, token.INC: kernel.Add, token.SUB_ASSIGN: kernel.Subtract, token.DEC: kernel.Subtract,
	token.MUL_ASSIGN: kernel.Multiply,
}

// update serves x op= y, x++ and x--.
func (t *translator) update(target ast.Expr, operator token.Token, operand expression) statement {
	op, isPlain := updates[operator]
	n, isNumber := t.numberOf(target)
	store, at := t.store(target, true), t.frame(target.Pos())
	return func(f *frame) {
		y := operand(f)
		f.read(y, at)
		store(f)
		if !isPlain {
			f.mayPanic()
		}
		switch {
		case isNumber && isPlain:
			n.assign(f, compute(f.locals[n.slot], op, y, n.kind), at)
		case isNumber:
			n.assign(f, nil, at)
		}
	}
}

// addressOf is &v. A number may be assigned to later, so what it is now must not be taken for what the pointer finds.
func addressOf(v value) pointer {
	if _, isNumber := v.(computed); isNumber {
		return pointer{inexact(v)}
	}
	return pointer{v}
}
