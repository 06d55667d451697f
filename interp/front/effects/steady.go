package effects

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
)

// Steady lists the small variables from outside that cannot change while lit runs in a task, and so can be read once
// for a batch. found must be the effects of lit.
func Steady(cell *check.Cell, lit *ast.FuncLit, captured []*types.Var, found decl.Effects) (steady []*types.Var) {
	if found.WritesOutside || found.SharesOutside {
		return nil
	}
	for n := range ast.Preorder(lit.Body) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if mayRunUsersCode(cell, n) {
				return nil
			}
		case *ast.RangeStmt:
			if !is[*types.Basic](cell.Info.TypeOf(n.X)) && !isContainer(cell.Info.TypeOf(n.X)) {
				return nil
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				return nil
			}
		case *ast.Ident:
			v, _ := cell.Info.Uses[n].(*types.Var)
			isOutside := v != nil && (cell.Symbols[v] != nil || slices.Contains(captured, v))
			if isOutside && (is[*types.Basic](v.Type()) || is[*types.Slice](v.Type()) || is[*types.Map](v.Type())) &&
				!slices.Contains(steady, v) {
				steady = append(steady, v)
			}
		}
	}
	return steady
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

func isContainer(t types.Type) bool {
	return is[*types.Slice](t) || is[*types.Array](t) || is[*types.Map](t)
}

// mayRunUsersCode is false for conversions, built-in functions, and the library's functions of plain data.
func mayRunUsersCode(cell *check.Cell, call *ast.CallExpr) bool {
	if tv := cell.Info.Types[call.Fun]; tv.IsType() || tv.IsBuiltin() {
		return false
	}
	fn, _ := cell.Info.Uses[check.Callee(call.Fun)].(*types.Func)
	if fn == nil || fn.Signature().Recv() != nil || cell.Symbols[fn.Origin()] != nil || Acts(cell, fn) {
		return true
	}
	return fn.Pkg() != api.Package() &&
		slices.ContainsFunc(slices.Collect(fn.Signature().Params().Variables()), func(v *types.Var) bool {
			if slice, ok := v.Type().(*types.Slice); ok {
				return hasReferences(slice.Elem())
			}
			return hasReferences(v.Type())
		})
}
