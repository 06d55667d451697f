package fields

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/api"
)

// This file follows the elements of a slice through the usual work on a group, such as sorting it and taking its first
// few. One value stands for all the elements, so moving them about reads none of their fields.

// sliceFunction describes a library function whose first argument is a slice. Its second, if any, is a function.
type sliceFunction struct {
	givesElement, givesSlice bool
	passesIndexes            bool // to that function, in place of elements
}

var sliceFunctions = map[string]sliceFunction{
	"slices.SortFunc": {}, "slices.SortStableFunc": {}, "slices.IsSortedFunc": {}, "slices.Reverse": {},
	"slices.IndexFunc": {}, "slices.ContainsFunc": {},
	"slices.MaxFunc": {givesElement: true}, "slices.MinFunc": {givesElement: true},
	"slices.DeleteFunc": {givesSlice: true}, "slices.CompactFunc": {givesSlice: true}, "slices.Clone": {givesSlice: true},
	"sort.Slice": {passesIndexes: true}, "sort.SliceStable": {passesIndexes: true},
}

// sliceCall returns nil unless e calls one of sliceFunctions.
func (t *translator) sliceCall(callee *types.Func, e *ast.CallExpr) expression {
	function, ok := sliceFunctions[callee.FullName()]
	if !ok || !is[*types.Slice](t.Info.TypeOf(e.Args[0])) {
		return nil
	}
	x, at, cost := t.expression(e.Args[0]), t.frame(e.Pos()), costOf(callee)
	callBack := func(*frame, value) {}
	if len(e.Args) > 1 {
		callBack = t.callback(e.Args[1])
	}
	return func(f *frame) value {
		slice := x(f)
		f.read(f.part(slice, kernel.Length), at)
		f.mayPanic()
		f.cost += cost
		element := inexact(f.part(slice, kernel.Elements))
		if function.passesIndexes {
			callBack(f, nil)
		} else {
			callBack(f, element)
		}
		switch {
		case function.givesElement:
			return element
		case function.givesSlice:
			return inexact(slice)
		}
		return nil
	}
}

// streamCall serves the call that the checker makes of a MapSeq. It returns nil for any other. The stream stands for
// the sequence that the user's function is given.
func (t *translator) streamCall(callee *types.Func, e *ast.CallExpr) expression {
	if callee.Pkg() != api.Package() || callee.Name() != "runStream" {
		return nil
	}
	stream, callBack := t.expression(e.Args[0]), t.callback(e.Args[1])
	return unknown(act, func(f *frame) { callBack(f, inexact(stream(f))) })
}

// isSequence reports whether a type that a loop ranges over is a function that yields one value at a time.
func isSequence(typ types.Type) bool {
	function, ok := typ.Underlying().(*types.Signature)
	if !ok {
		return false
	}
	yield, ok := function.Params().At(0).Type().Underlying().(*types.Signature)
	return ok && yield.Params().Len() == 1
}

// callback runs a function that a library calls any number of times, with one value for each of its arguments.
func (t *translator) callback(e ast.Expr) func(*frame, value) {
	signature, ok := t.Info.TypeOf(e).Underlying().(*types.Signature)
	if !ok { // It is nil, or of a type parameter.
		unseen, at := t.reading(e), t.frame(e.Pos())
		return func(f *frame, argument value) {
			unseen(f)
			f.callUnknown([]value{argument}, at)
		}
	}
	if literal, isLiteral := e.(*ast.FuncLit); isLiteral {
		return t.literalCallback(literal, signature)
	}
	target, count, symbol, at := t.expression(e), signature.Params().Len(), 0, t.frame(e.Pos())
	if name, isName := e.(*ast.Ident); isName {
		if declared, isDeclared := t.Info.Uses[name].(*types.Func); isDeclared {
			symbol = t.Symbol(declared.Origin())
		}
	}
	return func(f *frame, argument value) {
		var fn *Function
		var captures []reflect.Value
		callee := target(f)
		if k, isKnown := callee.(known); isKnown {
			fn, captures = f.env.Closure(k.Value)
		} else if symbol != 0 {
			fn = f.env.Function(symbol)
		}
		f.read(callee, at)
		f.read(f.enter(fn, captures, slices.Repeat([]value{argument}, count), at), at)
	}
}

func (t *translator) literalCallback(literal *ast.FuncLit, signature *types.Signature) func(*frame, value) {
	var slots []int
	for param := range signature.Params().Variables() {
		slots = append(slots, t.slot(param))
	}
	body := t.literal(literal)
	return func(f *frame, argument value) {
		for _, slot := range slots {
			f.locals[slot] = argument
		}
		body(f)
	}
}

// reslice serves x[low:high].
func (t *translator) reslice(e *ast.SliceExpr) expression {
	if basicInfo(t.Info.TypeOf(e.X))&types.IsString != 0 {
		return t.textSlice(e)
	}
	if !is[*types.Slice](t.Info.TypeOf(e.X)) {
		return unknown(t.reading(e.X, e.Low, e.High, e.Max), mayPanic)
	}
	x, limits, at := t.expression(e.X), t.reading(e.Low, e.High, e.Max), t.frame(e.Pos())
	return func(f *frame) value {
		slice := x(f)
		limits(f)
		f.read(f.part(slice, kernel.Length), at)
		f.mayPanic()
		return inexact(slice)
	}
}
