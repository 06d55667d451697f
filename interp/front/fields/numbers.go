package fields

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

// This file follows the numbers that a function assigns to, so that `a.Sum += b.Sum; return a` can be a formula.

// number is a local variable that is assigned to, or a part of one, whose values steps can give.
type number struct {
	slot  int
	path  kernel.Path  // within the variable
	outer []types.Type // the struct or array that each step of the path starts from
	kind  types.BasicKind
}

// findNumbers fills t.numbers. A struct or an array has some only if nothing else in it can change.
func (t *translator) findNumbers(body *ast.BlockStmt) {
	if t.hasLiterals {
		return
	}
	untracked := map[*types.Var]bool{}
	for node := range ast.Preorder(body) {
		if v := t.holder(t.addressedBy(node)); v != nil && basicInfo(v.Type()) == 0 {
			untracked[v] = true
		}
		for _, target := range assignedBy(node) {
			v := t.holder(target)
			if v == nil || !t.isLocal(v) {
				continue
			}
			n, ok := t.locate(target)
			untracked[v] = untracked[v] || !ok
			if ok && t.find(v, n.path) == nil {
				t.numbers[v] = append(t.numbers[v], &n)
			}
		}
	}
	for v, isUntracked := range untracked {
		if isUntracked {
			delete(t.numbers, v)
		}
	}
}

// addressedBy returns what a node itself may take the address of, or nil.
func (t *translator) addressedBy(node ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			return node.X
		}
	case *ast.SliceExpr:
		return node.X
	case *ast.SelectorExpr:
		selection := t.Info.Selections[node]
		if selection != nil && selection.Kind() == types.MethodVal &&
			is[*types.Pointer](selection.Obj().(*types.Func).Signature().Recv().Type()) {
			return node.X
		}
	}
	return nil
}

// locate describes a target that has a holder, if that is a number at a fixed place.
func (t *translator) locate(target ast.Expr) (n number, ok bool) {
	n.kind, n.slot = basicKind(t.Info.TypeOf(target)), t.slot(t.holder(target))
	for ok = isComputable(n.kind); ok; {
		switch e := ast.Unparen(target).(type) {
		case *ast.SelectorExpr:
			var outer []types.Type
			typ, path := t.Info.TypeOf(e.X), t.Info.Selections[e].Index()
			for _, i := range path {
				outer, typ = append(outer, typ), typ.Underlying().(*types.Struct).Field(i).Type()
			}
			target, n.path, n.outer = e.X, kernel.Path(path).Then(n.path...), append(outer, n.outer...)
		case *ast.IndexExpr:
			var i int
			i, ok = t.elementOf(e)
			target, n.path, n.outer = e.X, kernel.Path{i}, []types.Type{t.Info.TypeOf(e.X)}
		default:
			return n, true
		}
	}
	return n, false
}

func (t *translator) find(v *types.Var, path kernel.Path) *number {
	for _, n := range t.numbers[v] {
		if slices.Equal(n.path, path) {
			return n
		}
	}
	return nil
}

// numberOf returns the number that is the target of an assignment, or nil.
func (t *translator) numberOf(target ast.Expr) *number {
	v := t.holder(target)
	if len(t.numbers[v]) == 0 {
		return nil
	}
	n, _ := t.locate(target)
	return t.find(v, n.path)
}

// declare gives a variable its first value. Its numbers are read there, since they will bound nothing.
func (t *translator) declare(v *types.Var, at kernel.Frame) func(*frame, value) {
	slot, numbers, mutated := t.slot(v), t.numbers[v], t.mutated[v]
	return func(f *frame, first value) {
		if mutated && len(numbers) == 0 {
			first = inexact(first)
		}
		f.locals[slot] = first
		for _, n := range numbers {
			start := n.within(f, first, at)
			f.read(start, at)
			n.set(f, stepsOf(start, n.kind).orUnknown(), at)
		}
	}
}

// zeroOf is the zero value of a type, as far as it is made of numbers.
func zeroOf(typ types.Type) value {
	if kind := basicKind(typ); isComputable(kind) {
		return computed{{Op: kernel.Constant, IsFloat: kind == types.Float64}}
	}
	if array, ok := numberArray(typ); ok {
		return slices.Repeat(record{zeroOf(array.Elem())}, int(array.Len()))
	}
	fields, isStruct := typ.Underlying().(*types.Struct)
	if !isStruct {
		return nil
	}
	var zero record
	for field := range fields.Fields() {
		if !field.Exported() && field.Pkg().Path() != "main" {
			return nil
		}
		zero = append(zero, zeroOf(field.Type()))
	}
	return zero
}

func (n *number) get(f *frame) value { return n.within(f, f.locals[n.slot], kernel.Frame{}) }

// within returns the number's part of a value of its variable.
func (n *number) within(f *frame, v value, at kernel.Frame) value {
	for depth, i := range n.path {
		v = f.member(v, n.outer[depth], i, at)
	}
	return v
}

func (n *number) set(f *frame, v value, at kernel.Frame) {
	var replaced func(whole value, depth int) value
	replaced = func(whole value, depth int) value {
		if depth == len(n.path) {
			return v
		}
		members := make(record, countMembers(n.outer[depth])) // Copies of the variable share the old one.
		for i := range members {
			members[i] = f.member(whole, n.outer[depth], i, at)
		}
		members[n.path[depth]] = replaced(members[n.path[depth]], depth+1)
		return members
	}
	f.locals[n.slot] = replaced(f.locals[n.slot], 0)
}

// assign gives the number another value, wherever the current statement runs.
func (n *number) assign(f *frame, v value, at kernel.Frame) {
	f.read(v, at)
	n.set(f, f.guard.choose(stepsOf(v, n.kind), stepsOf(n.get(f), n.kind)).orUnknown(), at)
}

// updates has the operation of each statement, such as x += y, that a step can do. Only a division of integers can
// panic.
var updates = map[token.Token]kernel.Op{
	token.ADD_ASSIGN: kernel.Add, token.INC: kernel.Add, token.SUB_ASSIGN: kernel.Subtract, token.DEC: kernel.Subtract,
	token.MUL_ASSIGN: kernel.Multiply, token.QUO_ASSIGN: kernel.Divide,
}

// update serves x op= y, x++ and x--.
func (t *translator) update(target ast.Expr, operator token.Token, operand expression) statement {
	op, isPlain := updates[operator]
	if op == kernel.Divide && basicInfo(t.Info.TypeOf(target))&types.IsFloat == 0 {
		isPlain = false
	}
	n := t.numberOf(target)
	store, at := t.store(target, true), t.frame(target.Pos())
	return func(f *frame) {
		y := operand(f)
		f.read(y, at)
		store(f)
		if !isPlain {
			f.mayPanic()
		}
		switch {
		case n != nil && isPlain:
			n.assign(f, compute(n.get(f), op, y, n.kind), at)
		case n != nil:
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
