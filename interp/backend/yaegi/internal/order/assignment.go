package order

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// The compiler turns `a, b = x, y` into one assignment after another, having copied only the operands that an earlier
// one could change (cmd/compile/internal/walk/assign.go). That shows when an operand panics: the assignments before it
// are made, and a map already has the key that was to receive it.

// isPiecewise reports whether s is such an assignment. It is false if a target goes through a pointer that its syntax
// does not show, such as an embedded one.
func (r *rewriter) isPiecewise(s ast.Stmt) bool {
	assign, ok := s.(*ast.AssignStmt)
	return ok && assign.Tok == token.ASSIGN && len(assign.Rhs) > 1 &&
		!slices.ContainsFunc(assign.Lhs, func(target ast.Expr) bool {
			return holds(target, func(e ast.Expr) bool {
				selector, _ := e.(*ast.SelectorExpr)
				selection := r.info.Selections[selector]
				index, isIndex := e.(*ast.IndexExpr)
				return isIndex && is[*types.Interface](r.typeOf(index.X)) ||
					selection != nil && selection.Indirect() && len(selection.Index()) > 1
			})
		})
}

// piecewise returns the statements that stand for s.
func (r *rewriter) piecewise(s *ast.AssignStmt) []ast.Stmt {
	doubt, hasCalls := r.doubt, r.countCalls(s) > 0
	early := r.collect(func() { r.assignment(s) })
	if !hasCalls {
		r.doubt = doubt
	}
	var late []ast.Stmt
	written := &changes{variables: map[*types.Var]bool{}}
	save := func(e *ast.Expr) {
		if r.isAffected(*e, written) {
			r.hoist(e)
		}
	}
	early = append(early, r.collect(func() {
		for i, target := range s.Lhs {
			variable := r.saveOperands(target, save)
			save(&s.Rhs[i])
			late = append(append(late, r.addKey(target, s.Rhs[i])...), assignment(target, s.Rhs[i], s.TokPos))
			r.noteAssigned(variable, written)
		}
	})...)
	return append(asStatements(early), late...)
}

func assignment(target, value ast.Expr, pos token.Pos) ast.Stmt {
	return &ast.AssignStmt{Lhs: []ast.Expr{target}, TokPos: pos, Tok: token.ASSIGN, Rhs: []ast.Expr{value}}
}

// changes records what the earlier assignments of the statement may have changed.
type changes struct {
	variables map[*types.Var]bool
	memory    bool
	// A result has been set in a function that defers. A deferred call would see it after a panic, so all later operands
	// are evaluated first.
	everything bool
}

// saveOperands applies save to the operands of target, and returns the name that target is a part of, or nil.
func (r *rewriter) saveOperands(target ast.Expr, save func(*ast.Expr)) *ast.Ident {
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		return e
	case *ast.StarExpr:
		save(&e.X)
	case *ast.IndexExpr:
		if is[*types.Array](r.typeOf(e.X)) {
			save(&e.Index)
			return r.saveOperands(e.X, save)
		}
		save(&e.X)
		save(&e.Index)
	case *ast.SelectorExpr:
		selection := r.info.Selections[e]
		if selection == nil {
			return e.Sel
		}
		if !selection.Indirect() {
			return r.saveOperands(e.X, save)
		}
		save(&e.X)
	}
	return nil
}

func (r *rewriter) noteAssigned(name *ast.Ident, written *changes) {
	v, _ := r.info.Uses[name].(*types.Var)
	switch {
	case name != nil && name.Name == "_":
	case v != nil && r.defers[r.results] && slices.Contains(slices.Collect(r.results.Variables()), v):
		written.everything, written.memory = true, true
	case v == nil || r.inMemory(v):
		written.memory = true
	default:
		written.variables[v] = true
	}
}

func (r *rewriter) isAffected(e ast.Expr, written *changes) bool {
	return holds(e, func(part ast.Expr) bool {
		switch part := part.(type) {
		case *ast.Ident:
			v, ok := r.info.Uses[part].(*types.Var)
			return ok && !v.IsField() && (written.everything || written.variables[v] || written.memory && r.inMemory(v))
		case *ast.ParenExpr, *ast.TypeAssertExpr:
			return false
		case *ast.CallExpr:
			return written.memory && r.convertsSlice(part)
		case *ast.SelectorExpr:
			selection := r.info.Selections[part]
			return written.memory && selection != nil && (selection.Indirect() || selection.Kind() == types.MethodVal)
		case *ast.UnaryExpr:
			return written.memory && (part.Op == token.AND || part.Op == token.NOT)
		case *ast.BinaryExpr:
			return written.memory && part.Op.Precedence() == token.EQL.Precedence()
		}
		return written.memory && r.isComputed(part)
	}) && r.isComputed(e)
}

// addKey returns statements that add target's key to its map, if value may panic. Compiled code adds the key before it
// evaluates the value.
func (r *rewriter) addKey(target, value ast.Expr) []ast.Stmt {
	entry, ok := ast.Unparen(target).(*ast.IndexExpr)
	if !ok || !is[*types.Map](r.typeOf(entry.X)) || !holds(value, r.mayPanic) {
		return nil
	}
	if !equalsItself(r.typeOf(entry.X).Underlying().(*types.Map).Key()) && r.doubt == nil {
		r.doubt = &Doubt{entry.Pos(), "a multiple assignment gives a map, whose key may be NaN, a value that may panic",
			"assign to the map in a statement of its own"}
	}
	operands := r.collect(func() { r.hoistUnlessName(&entry.X); r.hoistUnlessName(&entry.Index) })
	return append(asStatements(operands), assignment(entry, entry, entry.Lbrack))
}

func (r *rewriter) mayPanic(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.StarExpr, *ast.TypeAssertExpr:
		return r.isComputed(e)
	case *ast.IndexExpr:
		return r.isComputed(e) && !is[*types.Map](r.typeOf(e.X))
	case *ast.SelectorExpr:
		return r.info.Selections[e] != nil && (r.info.Selections[e].Indirect() || types.IsInterface(r.typeOf(e.X)))
	case *ast.CallExpr:
		return r.convertsSlice(e)
	case *ast.BinaryExpr:
		return !is[*types.Basic](r.typeOf(e.X)) ||
			slices.Contains([]token.Token{token.QUO, token.REM, token.SHL, token.SHR}, e.Op) && r.isComputed(e.Y)
	}
	return false
}

func (r *rewriter) convertsSlice(call *ast.CallExpr) bool {
	if !r.info.Types[call.Fun].IsType() {
		return false
	}
	_, isParameter := types.Unalias(r.typeOf(call.Args[0])).(*types.TypeParam)
	return isParameter || is[*types.Slice](r.typeOf(call.Args[0]))
}

func equalsItself(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&(types.IsFloat|types.IsComplex) == 0
	case *types.Array:
		return equalsItself(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()),
			func(field *types.Var) bool { return !equalsItself(field.Type()) })
	}
	return !types.IsInterface(t)
}

// holds reports whether e or any expression inside it matches. It does not look into function literals.
func holds(e ast.Expr, matches func(ast.Expr) bool) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		part, ok := n.(ast.Expr)
		found = found || ok && matches(part)
		_, isLiteral := n.(*ast.FuncLit)
		return !found && !isLiteral
	})
	return found
}
