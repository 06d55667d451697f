package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/unify"
)

// pieces is the state of checking a function one call at a time.
//
// When each lambda of a chain takes its types from the one before, a round infers only one of them, and yet costs as
// much as the whole function. So each call of a long chain is checked in a small function that declares just the
// variables that the call mentions. This only saves time: a call that cannot be checked so is left to later rounds, and
// the last round checks the whole function.

type pieces struct {
	*checker
	whole     *types.Info // the latest round over the function
	values    map[ast.Expr]types.Type
	variables map[types.Object]types.Type
	err       error
}

func (c *checker) settlePiecewise(fn *ast.FuncDecl) error {
	p := &pieces{checker: c, whole: c.round, values: map[ast.Expr]types.Type{}, variables: map[types.Object]types.Type{}}
	var path []ast.Node
	ast.Inspect(fn, func(n ast.Node) bool {
		if n != nil {
			path = append(path, n)
			return true
		}
		n, path = path[len(path)-1], path[:len(path)-1]
		switch n := n.(type) {
		case *ast.CallExpr:
			p.settleCall(n, path)
		case *ast.AssignStmt:
			for i, value := range n.Rhs {
				if name, ok := n.Lhs[i].(*ast.Ident); ok && p.values[value] != nil && p.whole.Defs[name] != nil {
					p.variables[p.whole.Defs[name]] = p.values[value]
				}
			}
		}
		return true
	})
	return p.err
}

func (p *pieces) settleCall(call *ast.CallExpr, path []ast.Node) {
	if p.err != nil || p.lambdaAt(call) != nil || p.isPortable(p.whole.Types[call].Type) {
		return
	}
	scope := p.scopeAt(path)
	if scope == nil {
		return
	}
	var body []ast.Stmt
	declare := func(name string, t types.Type) {
		spec := &ast.ValueSpec{Names: []*ast.Ident{{NamePos: call.Pos(), Name: name}}, Type: p.spell(t, call.Pos())}
		body = append(body, &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: call.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}})
	}
	originals := map[ast.Expr]ast.Expr{}
	for i, operand := range operandsOf(call) {
		if t := p.values[*operand]; t != nil {
			standIn := &ast.Ident{NamePos: call.Pos(), Name: abi.Mark + "v" + strconv.Itoa(i) + abi.Mark}
			declare(standIn.Name, t)
			originals[standIn], *operand = *operand, standIn
		}
	}
	defer func() {
		for _, operand := range operandsOf(call) {
			if original := originals[*operand]; original != nil {
				*operand = original
			}
		}
	}()
	for _, name := range p.mentions(call) {
		t, ok := p.localType(scope, name, call.Pos())
		if !ok {
			return
		} else if t != nil {
			declare(name, t)
		}
	}
	piece := enclose(append(body, &ast.ExprStmt{X: call})...)
	for changed := true; changed && p.err == nil; {
		_, changed, _, p.err = p.runRound(piece)
	}
	if result := p.round.Types[call]; result.IsValue() && result.Value == nil && p.isPortable(result.Type) {
		p.values[call] = result.Type
	}
}

// scopeAt returns the innermost scope on a path of nodes, or nil if the latest round did not check that far.
func (p *pieces) scopeAt(path []ast.Node) *types.Scope {
	for i := len(path) - 1; i >= 0; i-- {
		switch n := path[i].(type) {
		case *ast.FuncDecl:
			return p.whole.Scopes[n.Type]
		case *ast.FuncLit:
			return p.whole.Scopes[n.Type]
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause, *ast.IfStmt, *ast.ForStmt,
			*ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
			if scope := p.whole.Scopes[n]; scope != nil {
				return scope
			}
		}
	}
	return nil
}

// localType returns the type of the local variable that name refers to, or nil if name refers to nothing local. It
// reports false if it cannot tell which, or if the type cannot be used outside the function.
func (p *pieces) localType(scope *types.Scope, name string, at token.Pos) (_ types.Type, ok bool) {
	owner, obj := scope.LookupParent(name, token.NoPos)
	if obj == nil || owner == p.pkg.Scope() || owner == p.pkg.Scope().Parent() || owner == types.Universe {
		return nil, true
	}
	if _, visible := scope.LookupParent(name, at); visible != obj {
		return nil, visible == nil && p.lookup(name) == nil
	}
	if t := p.variables[obj]; t != nil {
		return t, true
	}
	_, isVariable := obj.(*types.Var)
	return obj.Type(), isVariable && p.isPortable(obj.Type())
}

// isPortable reports whether t is a variable's type that is known, and means the same outside the function.
func (p *pieces) isPortable(t types.Type) bool {
	if _, isTuple := t.(*types.Tuple); t == nil || isTuple || isUntyped(t) {
		return false
	}
	return !unify.Contains(t, func(part types.Type) bool { return part == types.Typ[types.Invalid] || p.isLocal(part) })
}

func operandsOf(call *ast.CallExpr) (operands []*ast.Expr) {
	base, _ := splitIndex(call.Fun)
	if selector, ok := base.(*ast.SelectorExpr); ok {
		operands = append(operands, &selector.X)
	}
	for i := range call.Args {
		operands = append(operands, &call.Args[i])
	}
	return operands
}
