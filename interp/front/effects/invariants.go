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

// Invariants lists the small variables from outside that cannot change while lit works on a batch, so that they can be
// read once, ahead of the loop. found must be the effects of lit.
func Invariants(
	cell *check.Cell, lit *ast.FuncLit, captured []*types.Var, found decl.Effects,
) (invariants []*types.Var) {
	for use := range found.Outside {
		if use.Writes || use.Escapes {
			return nil
		}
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
				!slices.Contains(invariants, v) {
				invariants = append(invariants, v)
			}
		}
	}
	return invariants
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
	if fn == nil || fn.Signature().Recv() != nil || cell.Symbols[fn.Origin()] != nil || acts(cell, fn) {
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
