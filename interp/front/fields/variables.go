package fields

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

// This file follows the computable values that a function assigns to, so that `a.Sum += b.Sum; return a` can be a
// formula.

// tracked is a local variable that is assigned to, or a part of one, whose values steps can give.
type tracked struct {
	slot  int
	path  kernel.Path  // within the variable
	outer []types.Type // the struct or array that each step of the path starts from

	primitive kernel.Primitive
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
			leaves := t.leavesOf(target)
			untracked[v] = untracked[v] || leaves == nil
			for _, n := range leaves {
				if t.find(v, n.path) == nil {
					t.tracked[v] = append(t.tracked[v], &n)
				}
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
		if !is[*types.Basic](t.Info.TypeOf(node.X)) { // A part of a string is a value of its own.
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

// maxLeaves bounds the fields of a struct that is tracked although it is assigned to as a whole.
const maxLeaves = 16

// leavesOf describes a target that has a holder, or each of its fields. It returns nil unless all are computable.
// Only a parameter's structs are taken apart. A local one often stands for an element, whose fields need not be read.
func (t *translator) leavesOf(target ast.Expr) []tracked {
	whole, ok := t.locate(target)
	if !ok {
		return nil
	}
	typ := t.Info.TypeOf(target)
	if _, isPrimitive := primitiveOfType(typ); !isPrimitive && whole.slot >= t.params {
		return nil
	}
	if leaves := whole.leaves(typ); len(leaves) <= maxLeaves {
		return leaves
	}
	return nil
}

func (n tracked) leaves(typ types.Type) (all []tracked) {
	if primitive, ok := primitiveOfType(typ); ok {
		n.primitive = primitive
		return []tracked{n}
	}
	fields, isStruct := typ.Underlying().(*types.Struct)
	for i := 0; isStruct && i < fields.NumFields() && len(all) <= maxLeaves; i++ {
		field := tracked{slot: n.slot, path: n.path.Then(i), outer: append(slices.Clip(n.outer), typ)}
		inner := field.leaves(fields.Field(i).Type())
		if inner == nil || !isUsers(fields.Field(i)) {
			return nil
		}
		all = append(all, inner...)
	}
	return all
}

// isUsers reports whether the user's code can name a field.
func isUsers(field *types.Var) bool {
	return field.Exported() || field.Pkg().Path() == "main" && field.Name() != "_"
}

// locate finds a target that has a holder, if that is at a fixed place. It leaves the primitive unset.
func (t *translator) locate(target ast.Expr) (n tracked, ok bool) {
	n.slot = t.slot(t.holder(target))
	for ok = true; ok; {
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
			target, n.path, n.outer = e.X, kernel.Path{i}.Then(n.path...), slices.Insert(n.outer, 0, t.Info.TypeOf(e.X))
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

// trackedWithin returns the target of an assignment, or its fields. It returns nil if those are not tracked.
func (t *translator) trackedWithin(target ast.Expr) (parts []*tracked) {
	if v := t.holder(target); len(t.tracked[v]) > 0 {
		for _, n := range t.leavesOf(target) {
			parts = append(parts, t.find(v, n.path))
		}
	}
	return parts
}

// trackedSetter assigns to a target that has such parts.
func (t *translator) trackedSetter(target ast.Expr, parts []*tracked) func(*frame, value) {
	whole, _ := t.locate(target)
	at := t.frame(target.Pos())
	return func(f *frame, v value) {
		for _, n := range parts {
			inner := tracked{path: n.path[len(whole.path):], outer: n.outer[len(whole.path):]}
			n.assign(f, inner.within(f, v, at), at)
		}
	}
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
			n.set(f, stepsAs(start, n.primitive).orUnknown(), at)
		}
	}
}

// zeroOf is the zero value of a type, as far as it is made of computable values.
func zeroOf(typ types.Type) value {
	if primitive, ok := primitiveOfType(typ); ok {
		return computed{{Op: kernel.Constant, Gives: primitive}}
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
		if !isUsers(field) {
			return nil
		}
		zero = append(zero, zeroOf(field.Type()))
	}
	return zero
}

func (n tracked) get(f *frame) value { return n.within(f, f.locals[n.slot], kernel.Frame{}) }

// within returns n's part of a value of its variable.
func (n tracked) within(f *frame, v value, at kernel.Frame) value {
	for depth, i := range n.path {
		v = f.member(v, n.outer[depth], i, at)
	}
	return v
}

func (n tracked) set(f *frame, v value, at kernel.Frame) {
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
func (n tracked) assign(f *frame, v value, at kernel.Frame) {
	f.read(v, at)
	if _, isArithmetic := v.(decimal); !isArithmetic || !f.guard.isAlways() {
		v = f.guard.choose(stepsAs(v, n.primitive), stepsAs(n.get(f), n.primitive)).orUnknown()
	}
	n.set(f, v, at)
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
	parts, store, at := t.trackedWithin(target), t.store(target, true), t.frame(target.Pos())
	operate := operation(operator, basicKind(t.Info.TypeOf(target)), t.canPanic(operator, y), at)
	return func(f *frame) {
		change := operand(f)
		store(f)
		if parts == nil {
			operate(f, nil, change)
		} else {
			parts[0].assign(f, operate(f, parts[0].get(f), change), at)
		}
	}
}

// addressOf is &v. A tracked variable may be assigned to later, so what it is now must not be taken for what the
// pointer finds.
func addressOf(v value) pointer {
	if _, isComputed := v.(computed); isComputed {
		return pointer{inexact(v)}
	}
	return pointer{v}
}
