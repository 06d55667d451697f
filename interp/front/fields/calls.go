package fields

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

func (t *translator) call(e *ast.CallExpr) expression {
	if t.Info.Types[e.Fun].IsType() {
		return t.conversion(e)
	}
	name, selector := t.callee(e.Fun)
	selection := t.Info.Selections[selector]
	switch callee := t.Info.Uses[name].(type) {
	case *types.Builtin:
		return t.builtin(callee.Name(), e)
	case *types.Func:
		if selection == nil {
			return t.staticCall(callee.Origin(), e, nil)
		} else if selection.Kind() == types.MethodVal {
			return t.staticCall(callee.Origin(), e, t.receiver(selector))
		}
	}
	return t.dynamicCall(e)
}

// callee finds the name that a call goes by, and the selector that it ends, if any.
func (t *translator) callee(e ast.Expr) (*ast.Ident, *ast.SelectorExpr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e, nil
	case *ast.SelectorExpr:
		return e.Sel, e
	case *ast.IndexExpr:
		return t.callee(e.X)
	case *ast.IndexListExpr:
		return t.callee(e.X)
	}
	return nil, nil
}

// arguments gives a value for the receiver, if there is one, and for each parameter.
func (t *translator) arguments(e *ast.CallExpr, receiver expression) func(*frame) []value {
	count := len(e.Args)
	if count == 1 && is[*types.Tuple](t.Info.TypeOf(e.Args[0])) {
		count = t.Info.TypeOf(e.Args[0]).(*types.Tuple).Len()
	}
	packedFrom := -1
	if signature, ok := t.Info.TypeOf(e.Fun).Underlying().(*types.Signature); ok && signature.Variadic() {
		packedFrom = signature.Params().Len() - 1
	}
	given, at := t.values(e.Args, count), t.frame(e.Pos())
	return func(f *frame) (all []value) {
		if receiver != nil {
			all = append(all, receiver(f))
		}
		values := given(f)
		if packedFrom >= 0 {
			f.read(record(values[packedFrom:]), at)
			values = append(values[:packedFrom], nil)
		}
		return append(all, values...)
	}
}

func (t *translator) staticCall(callee *types.Func, e *ast.CallExpr, receiver expression) expression {
	for _, special := range []func(*types.Func, *ast.CallExpr) expression{
		t.sliceCall, t.extremeCall, t.streamCall, t.formatCall,
	} {
		if call := special(callee, e); call != nil {
			return call
		}
	}
	arguments, at := t.arguments(e, receiver), t.frame(e.Pos())
	if symbol := t.Symbol(callee); symbol != 0 {
		return func(f *frame) value { return f.enter(f.env.Function(symbol), nil, arguments(f), at) }
	}
	model := callableWithResults(libraryName(callee), callee.Signature().Results(), t.libraryCall(callee, e))
	cost := costOf(callee)
	return func(f *frame) value {
		f.cost += cost
		return model(f.analysis, arguments(f), at)
	}
}

// dynamicCall follows the call of a func value if that was captured.
func (t *translator) dynamicCall(e *ast.CallExpr) expression {
	callee, arguments, at := t.expression(e.Fun), t.arguments(e, nil), t.frame(e.Pos())
	return func(f *frame) value {
		target := callee(f)
		if k, ok := target.(known); ok && k.Kind() == reflect.Func {
			fn, captures := f.env.Closure(k.Value)
			return f.enter(fn, captures, arguments(f), at)
		}
		f.read(target, at)
		return f.callUnknown(arguments(f), at)
	}
}

func (t *translator) conversion(e *ast.CallExpr) expression {
	from, to := t.Info.TypeOf(e.Args[0]), t.Info.TypeOf(e)
	switch {
	case basicKind(to) == types.UnsafePointer: // arithmetic on it can reach any field
		return unknown(func(f *frame) { f.blind = true })
	case isTypeParameter(from) && basicInfo(to) == 0: // Its underlying type is only its constraint. It may be a slice.
		return unknown(t.reading(e.Args[0]), mayPanic)
	case types.IdenticalIgnoreTags(from.Underlying(), to.Underlying()):
		return t.expression(e.Args[0])
	case basicInfo(to) == 0 && is[*types.Slice](from): // it may be too short for an array
		return unknown(t.reading(e.Args[0]), mayPanic)
	}
	x, fromKind, kind, at := t.expression(e.Args[0]), basicKind(from), basicKind(to), t.frame(e.Pos())
	return func(f *frame) value {
		v := x(f)
		f.read(v, at)
		return convert(v, fromKind, kind)
	}
}

func isTypeParameter(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

// extreme is a call of min or max.
func (t *translator) extreme(op kernel.Op, e *ast.CallExpr) expression {
	arguments, kind, at := t.values(e.Args, len(e.Args)), basicKind(t.Info.TypeOf(e)), t.frame(e.Pos())
	return func(f *frame) value {
		all := arguments(f)
		f.read(record(all), at)
		result := all[0]
		for _, next := range all[1:] {
			result = compute(result, op, next, kind)
		}
		return result
	}
}

func (t *translator) builtin(name string, e *ast.CallExpr) expression {
	if op, ok := extremes[name]; ok && len(e.Args) >= 2 {
		return t.extreme(op, e)
	}
	if name == "len" && is[*types.Slice](t.Info.TypeOf(e.Args[0])) {
		x := t.expression(e.Args[0])
		return func(f *frame) value { return f.part(x(f), kernel.Length) }
	}
	if name == "len" && basicKind(t.Info.TypeOf(e.Args[0])) == types.String {
		x, length, at := t.expression(e.Args[0]), callable("len(string)", harmless), t.frame(e.Pos())
		return func(f *frame) value { return length(f.analysis, []value{x(f)}, at) }
	}
	arguments := t.reading(e.Args...)
	switch {
	case slices.Contains([]string{"len", "cap", "min", "max", "new", "real", "imag", "complex"}, name):
		return unknown(arguments)
	case name == "make" || name == "panic":
		return unknown(arguments, mayPanic)
	case slices.Contains([]string{"append", "copy", "delete", "clear"}, name):
		return unknown(arguments, mayPanic, taint)
	case slices.Contains([]string{"print", "println", "close", "recover"}, name):
		return unknown(arguments, act)
	}
	return unknown(func(f *frame) { f.blind = true }) // package unsafe
}
