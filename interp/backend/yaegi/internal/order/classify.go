package order

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// isEarly reports whether the compiler computes e before the rest of its statement.
func (r *rewriter) isEarly(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CallExpr:
		if r.info.Types[e.Fun].IsType() {
			// Of the conversions, only that of a string to a slice is early.
			return is[*types.Slice](r.typeOf(e)) && is[*types.Basic](r.typeOf(e.Args[0])) && !r.info.Types[e.Args[0]].IsNil()
		}
		return !token.IsExported(r.builtin(e)) // The built-ins of package unsafe are not computed early.
	case *ast.SliceExpr:
		return true
	case *ast.UnaryExpr:
		return e.Op == token.ARROW
	case *ast.BinaryExpr:
		return isLogical(e)
	case *ast.TypeAssertExpr:
		return !isPointerShaped(r.typeOf(e))
	case *ast.CompositeLit:
		return is[*types.Map](r.typeOf(e))
	}
	return false
}

// countCalls counts the calls and channel receives in node, which are the operations that could change a variable.
func (r *rewriter) countCalls(node ast.Node) int {
	count := 0
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				count++
			}
		case *ast.CallExpr:
			if name := r.builtin(n); !r.info.Types[n.Fun].IsType() && (name == "" || name == "append" || name == "copy") {
				count++
			}
		}
		return true
	})
	return count
}

// builtin returns the name of the built-in function that is called, or "" for any other call.
func (r *rewriter) builtin(call *ast.CallExpr) string {
	fun := ast.Unparen(call.Fun)
	if qualified, ok := fun.(*ast.SelectorExpr); ok {
		fun = qualified.Sel
	}
	if name, ok := fun.(*ast.Ident); ok {
		if builtin, ok := r.info.Uses[name].(*types.Builtin); ok {
			return builtin.Name()
		}
	}
	return ""
}

// isComputed reports whether e is evaluated at run time. Constants, types, packages and nil are not.
func (r *rewriter) isComputed(e ast.Expr) bool {
	tv, ok := r.info.Types[e]
	return ok && tv.Value == nil && !tv.IsType() && !tv.IsNil()
}

// isCommaOK reports whether e gives two values without being a call, as in v, ok := m[k].
func (r *rewriter) isCommaOK(e ast.Expr) bool {
	_, isCall := ast.Unparen(e).(*ast.CallExpr)
	return !isCall && is[*types.Tuple](r.typeOf(e))
}

func isLogical(e *ast.BinaryExpr) bool { return e.Op == token.LAND || e.Op == token.LOR }

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// soleComponent looks through structs of one field and arrays of one element.
func soleComponent(t types.Type) types.Type {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		if u.NumFields() == 1 {
			return soleComponent(u.Field(0).Type())
		}
	case *types.Array:
		if u.Len() == 1 {
			return soleComponent(u.Elem())
		}
	}
	return t.Underlying()
}

func isPointerShaped(t types.Type) bool {
	switch t := soleComponent(t).(type) {
	case *types.Pointer, *types.Map, *types.Chan, *types.Signature:
		return true
	case *types.Basic:
		return t.Kind() == types.UnsafePointer
	}
	return false
}

// isBoxedByAddress reports whether the compiler needs the address of a t to put it in an interface.
func isBoxedByAddress(t types.Type) bool {
	if types.IsInterface(t) || is[*types.Tuple](t) {
		return false
	}
	switch t := soleComponent(t).(type) {
	case *types.Slice:
		return false
	case *types.Basic:
		switch t.Kind() {
		case types.Bool, types.Int8, types.Uint8, types.Complex64, types.Complex128, types.UnsafePointer:
			return true
		}
		return false
	}
	return true
}

// isKeyedByAddress reports whether the compiler needs the address of a key of type t to use a map.
func isKeyedByAddress(t types.Type) bool {
	if basic, ok := soleComponent(t).(*types.Basic); ok {
		isShort := slices.Contains([]types.BasicKind{types.Int8, types.Uint8, types.Int16, types.Uint16}, basic.Kind())
		return isShort || basic.Info()&(types.IsBoolean|types.IsFloat|types.IsComplex) != 0
	}
	_, isParameter := t.(*types.TypeParam)
	return !isParameter && !isPointerShaped(t)
}
