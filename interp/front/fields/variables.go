package fields

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

// This file follows the numbers, strings and bools that a function assigns to, so that `a.Sum += b.Sum; return a` can
// be a formula.

// tracked is a local variable that is assigned to, or a part of one, whose values steps can give.
type tracked struct {
	slot  int
	path  kernel.Path  // within the variable
	outer []types.Type // the struct or array that each step of the path starts from
	kind  types.BasicKind
}

// findTracked fills t.tracked. A struct or an array has some only if nothing else in it can change.
func (t *translator) findTracked(body *ast.BlockStmt) {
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
				t.tracked[v] = append(t.tracked[v], &n)
			}
		}
	}
	for v, isUntracked := range untracked {
		if isUntracked {
			delete(t.tracked, v)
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
		if !is[*types.Basic](t.Info.TypeOf(node.X)) {
			return node.X
		}
	case *ast.SelectorExpr:
		selection := t.Info.Selections[node]
		if selection != nil && selection.Kind() == types.MethodVal &&
			is[*types.Pointer](selection.Obj().(*types.Func).Signature().Recv().Type()) {
			return node.X
		}
	}
	return nil
}

// locate describes a target that has a holder, if that is computable and at a fixed place.
func (t *translator) locate(target ast.Expr) (n tracked, ok bool) {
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

func (t *translator) find(v *types.Var, path kernel.Path) *tracked {
	for _, n := range t.tracked[v] {
		if slices.Equal(n.path, path) {
			return n
		}
	}
	return nil
}

// trackedTarget returns the target of an assignment, or nil if that is not tracked.
func (t *translator) trackedTarget(target ast.Expr) *tracked {
	v := t.holder(target)
	if len(t.tracked[v]) == 0 {
		return nil
	}
	n, _ := t.locate(target)
	return t.find(v, n.path)
}

// declare gives a variable its first value. Its tracked parts are read there, since they will bound nothing.
func (t *translator) declare(v *types.Var, at kernel.Frame) func(*frame, value) {
	slot, parts, mutated := t.slot(v), t.tracked[v], t.mutated[v]
	return func(f *frame, first value) {
		if mutated && len(parts) == 0 {
			first = inexact(first)
		}
		f.locals[slot] = first
		for _, n := range parts {
			start := n.within(f, first, at)
			f.read(start, at)
			n.set(f, stepsOf(start, n.kind).orUnknown(), at)
		}
	}
}

// zeroOf is the zero value of a type, as far as it is made of computable values.
func zeroOf(typ types.Type) value {
	if kind := basicKind(typ); isComputable(kind) {
		return computed{{Op: kernel.Constant, Gives: primitives[kind]}}
	}
	if array, ok := shortArray(typ); ok {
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

func (n *tracked) get(f *frame) value { return n.within(f, f.locals[n.slot], kernel.Frame{}) }

// within returns n's part of a value of its variable.
func (n *tracked) within(f *frame, v value, at kernel.Frame) value {
	for depth, i := range n.path {
		v = f.member(v, n.outer[depth], i, at)
	}
	return v
}

func (n *tracked) set(f *frame, v value, at kernel.Frame) {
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

// assign gives n another value, wherever the current statement runs.
func (n *tracked) assign(f *frame, v value, at kernel.Frame) {
	f.read(v, at)
	n.set(f, f.guard.choose(stepsOf(v, n.kind), stepsOf(n.get(f), n.kind)).orUnknown(), at)
}

var updateOperators = map[token.Token]token.Token{
	token.ADD_ASSIGN: token.ADD, token.INC: token.ADD, token.SUB_ASSIGN: token.SUB, token.DEC: token.SUB,
	token.MUL_ASSIGN: token.MUL, token.QUO_ASSIGN: token.QUO, token.REM_ASSIGN: token.REM, token.AND_ASSIGN: token.AND,
	token.OR_ASSIGN: token.OR, token.XOR_ASSIGN: token.XOR, token.AND_NOT_ASSIGN: token.AND_NOT,
	token.SHL_ASSIGN: token.SHL, token.SHR_ASSIGN: token.SHR,
}

// update serves x op= y, and x++ and x-- with a nil y.
func (t *translator) update(target ast.Expr, assignment token.Token, y ast.Expr) statement {
	var operand expression
	if y == nil {
		operand = always(constantValue(constant.MakeInt64(1), t.Info.TypeOf(target)))
	} else {
		operand = t.expression(y)
	}
	operator := updateOperators[assignment]
	n, store, at := t.trackedTarget(target), t.store(target, true), t.frame(target.Pos())
	operate := operation(operator, basicKind(t.Info.TypeOf(target)), t.canPanic(operator, y), at)
	return func(f *frame) {
		change := operand(f)
		store(f)
		if n == nil {
			operate(f, nil, change)
		} else {
			n.assign(f, operate(f, n.get(f), change), at)
		}
	}
}

// addressOf is &v. A tracked variable may be assigned to later, so what it is now must not be taken for what the pointer finds.
func addressOf(v value) pointer {
	if _, isComputed := v.(computed); isComputed {
		return pointer{inexact(v)}
	}
	return pointer{v}
}
