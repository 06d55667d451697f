package order

import (
	"go/ast"
	"go/token"
	"go/types"
)

// usage is what a file does with its variables that makes the compiler keep them in memory.
type usage struct{ addressed, captured, assigned map[*types.Var]bool }

func (u usage) inMemory(v *types.Var) bool {
	return v.Kind() == types.PackageVar || u.addressed[v] || u.captured[v] && u.assigned[v]
}

func (r *rewriter) noteUsage(node ast.Node, stack []ast.Node) {
	switch e := node.(type) {
	case *ast.Ident:
		if v, ok := r.info.Uses[e].(*types.Var); ok && isCapturedIn(stack, v) {
			r.captured[v] = true
		}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			r.addressed[r.wholeVariable(e.X)] = true
		}
	case *ast.SliceExpr:
		if mayBeArray(r.typeOf(e.X)) {
			r.addressed[r.wholeVariable(e.X)] = true
		}
	case *ast.SelectorExpr:
		if selection := r.info.Selections[e]; selection != nil && selection.Kind() == types.MethodVal &&
			!is[*types.Pointer](r.typeOf(e.X)) {
			if receiver := selection.Obj().(*types.Func).Signature().Recv(); receiver != nil &&
				is[*types.Pointer](receiver.Type()) {
				r.addressed[r.wholeVariable(e.X)] = true
			}
		}
	}
}

func isCapturedIn(stack []ast.Node, v *types.Var) bool {
	for _, n := range stack {
		if _, ok := n.(*ast.FuncLit); ok && n.Pos() > v.Pos() {
			return true
		}
	}
	return false
}

func mayBeArray(t types.Type) bool { return is[*types.Array](t) || types.IsInterface(t) }

// wholeVariable returns the variable that e is, or may be a field or an element inside of. It is nil if there is none.
func (r *rewriter) wholeVariable(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := r.info.Uses[e].(*types.Var)
		return v
	case *ast.SelectorExpr:
		if !is[*types.Pointer](r.typeOf(e.X)) {
			return r.wholeVariable(e.X)
		}
	case *ast.IndexExpr:
		if mayBeArray(r.typeOf(e.X)) {
			return r.wholeVariable(e.X)
		}
	}
	return nil
}
