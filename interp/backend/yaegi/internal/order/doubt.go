package order

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/abi"
)

// Where the compiler needs the address of an operand, it copies a variable early if that lives in registers and reads
// it late otherwise. A variable that a function literal writes lives in registers only if the literal is inlined,
// which cannot be known here.

// noteWrites records the assignments of s, and where it writes to variables of an enclosing function.
func (r *rewriter) noteWrites(s ast.Stmt, stack []ast.Node) {
	var targets []ast.Expr
	switch s := s.(type) {
	case *ast.AssignStmt:
		targets = s.Lhs
	case *ast.IncDecStmt:
		targets = []ast.Expr{s.X}
	case *ast.RangeStmt:
		targets = []ast.Expr{s.Key, s.Value}
	}
	for _, target := range targets {
		r.assigned[r.wholeVariable(target)] = true
		if v := r.localVariable(target); v != nil && isCapturedIn(stack, v) {
			r.writes[v] = append(r.writes[v], target.Pos())
		}
	}
}

// localVariable returns the local variable that e is, or is a field of.
func (r *rewriter) localVariable(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := r.info.Uses[e].(*types.Var); ok && v.Kind() != types.PackageVar {
			return v
		}
	case *ast.SelectorExpr:
		if selection := r.info.Selections[e]; selection != nil && !selection.Indirect() {
			return r.localVariable(e.X)
		}
	}
	return nil
}

// watch notes an operand whose address the compiler needs.
func (r *rewriter) watch(e ast.Expr) {
	if v := r.localVariable(e); v != nil && r.writes[v] != nil && !is[*types.Array](v.Type()) {
		r.watched = append(r.watched, v)
	}
}

// checkWatched is called for each later operand of the statement. It records a Doubt if that operand is a function
// which may write to a watched variable.
func (r *rewriter) checkWatched(e ast.Expr) {
	_, isLiteral := e.(*ast.FuncLit)
	for _, v := range r.watched {
		inside := func(write token.Pos) bool { return e.Pos() <= write && write < e.End() }
		mayWrite := isLiteral && slices.ContainsFunc(r.writes[v], inside) ||
			r.localVariable(e) != nil && is[*types.Signature](r.typeOf(e))
		if mayWrite && r.doubt == nil {
			name := abi.Unmark(v.Name())
			r.doubt = &Doubt{e.Pos(),
				"one statement reads " + name + " and calls a function that may change it, and Go does not say which comes first",
				"copy " + name + " in a statement of its own"}
		}
	}
}

// Doubt is a statement whose order under the compiler cannot be reproduced.
type Doubt struct {
	Pos          token.Pos
	Why, Instead string
}
