// Package order makes a checked file evaluate its operands in the order that the Go compiler does.
//
// The specification leaves open whether x is read before or after the call in `x + f()`. Package ssa reads it before.
// The compiler first runs a statement's calls, and a few other operations, and then reads what is left
// (cmd/compile/internal/walk/order.go). Rewrite moves those operations, called the early values, to the front of their
// statement, and leaves markers in their place for package emit to resolve (marker.go).
//
// In a few statements the compiler's order depends on its inlining. Rewrite returns a Doubt for those, and the unit
// then needs the compiler (doubt.go).
package order

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

type rewriter struct {
	info    *types.Info
	results *types.Tuple // The results of the function being rewritten.
	early   []ast.Expr   // Put markers, in order
	numbers int64
	depth   int // How deeply calls of collect are nested.

	usage
	defers  map[*types.Tuple]bool      // The functions that have a defer, identified by their results.
	writes  map[*types.Var][]token.Pos // Where function literals write to each captured variable.
	watched []*types.Var
	doubt   *Doubt
}

// Rewrite changes file and info together. The result is no longer valid Go, and is fit only for package ssa. If it
// returns a Doubt, the result must not be used.
func Rewrite(file *ast.File, info *types.Info) *Doubt {
	r := &rewriter{info: info, writes: map[*types.Var][]token.Pos{}, defers: map[*types.Tuple]bool{},
		usage: usage{map[*types.Var]bool{}, map[*types.Var]bool{}, map[*types.Var]bool{}}}
	type statement struct {
		node    ast.Stmt
		results *types.Tuple
	}
	var statements []statement
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		if s, ok := node.(ast.Stmt); ok {
			statements = append(statements, statement{s, r.enclosingResults(stack)})
			r.noteWrites(s, stack)
		}
		if _, ok := node.(*ast.DeferStmt); ok {
			r.defers[r.enclosingResults(stack)] = true
		}
		r.noteUsage(node, stack)
		return true
	})
	for _, s := range statements {
		r.results = s.results
		r.compound(s.node)
	}
	for _, initializer := range info.InitOrder {
		r.alone(&initializer.Rhs)
	}
	return r.doubt
}

func (r *rewriter) enclosingResults(stack []ast.Node) *types.Tuple {
	for _, node := range slices.Backward(stack) {
		switch node := node.(type) {
		case *ast.FuncLit:
			return r.typeOf(node).(*types.Signature).Results()
		case *ast.FuncDecl:
			return r.info.Defs[node.Name].(*types.Func).Signature().Results()
		}
	}
	return nil
}

// compound rewrites the simple statements and the expressions that are directly inside s.
func (r *rewriter) compound(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.DeferStmt:
		r.wrapBuiltin(s.Call)
	case *ast.GoStmt:
		r.wrapBuiltin(s.Call)
	case *ast.BlockStmt:
		r.list(s.List)
	case *ast.LabeledStmt:
		r.simple(&s.Stmt)
	case *ast.IfStmt:
		r.simple(&s.Init)
		r.alone(&s.Cond)
	case *ast.ForStmt:
		r.loopInit(s)
		r.alone(&s.Cond)
		r.simple(&s.Post)
	case *ast.RangeStmt:
		r.rangeOperand(s)
	case *ast.SwitchStmt:
		r.simple(&s.Init)
		r.alone(&s.Tag)
	case *ast.TypeSwitchStmt:
		r.simple(&s.Init)
		r.alone(&ast.Unparen(*soleValue(s.Assign)).(*ast.TypeAssertExpr).X)
	case *ast.CaseClause:
		for i := range s.List {
			r.alone(&s.List[i])
		}
		r.list(s.Body)
	case *ast.CommClause:
		if send, ok := s.Comm.(*ast.SendStmt); ok {
			r.alone(&send.Chan)
			r.alone(&send.Value)
		} else if s.Comm != nil {
			r.alone(&ast.Unparen(*soleValue(s.Comm)).(*ast.UnaryExpr).X)
		}
		r.list(s.Body)
	}
}

func soleValue(s ast.Stmt) *ast.Expr {
	if assign, ok := s.(*ast.AssignStmt); ok {
		return &assign.Rhs[0]
	}
	return &s.(*ast.ExprStmt).X
}

func (r *rewriter) list(list []ast.Stmt) {
	for i := range list {
		r.simple(&list[i])
	}
}

// loopInit keeps a := in place, since that is how package ssa finds the variables of each iteration.
func (r *rewriter) loopInit(loop *ast.ForStmt) {
	define, ok := loop.Init.(*ast.AssignStmt)
	switch {
	case !ok || define.Tok != token.DEFINE:
		r.simple(&loop.Init)
	case len(define.Rhs) == 1:
		r.alone(&define.Rhs[0])
	case r.countCalls(define) > 0:
		early := r.collect(func() { r.values(define.Rhs, nil) })
		define.Rhs[0] = r.then(early, define.Rhs[0])
	}
}

// rangeOperand rewrites what a loop ranges over. If only an array's length is needed, it replaces the array by a nil
// pointer, because Go does not evaluate the array then, and package ssa would.
func (r *rewriter) rangeOperand(loop *ast.RangeStmt) {
	array := r.typeOf(loop.X).Underlying()
	if pointer, ok := array.(*types.Pointer); ok {
		array = pointer.Elem().Underlying()
	}
	value, _ := loop.Value.(*ast.Ident)
	if !is[*types.Array](array) || loop.Value != nil && (value == nil || value.Name != "_") || r.countCalls(loop.X) > 0 {
		r.alone(&loop.X)
		return
	}
	null := &ast.Ident{Name: "nil", NamePos: loop.X.Pos()}
	r.info.Uses[null], r.info.Types[null] = types.Universe.Lookup("nil"), types.TypeAndValue{Type: types.NewPointer(array)}
	loop.X = null
}

// alone rewrites an expression that is evaluated separately from the rest of its statement, such as a condition.
func (r *rewriter) alone(e *ast.Expr) {
	if *e == nil || r.countCalls(*e) == 0 {
		return
	}
	switch x := ast.Unparen(*e).(type) {
	case *ast.BinaryExpr:
		if isLogical(x) {
			r.alone(&x.X)
			r.alone(&x.Y)
			return
		}
	case *ast.UnaryExpr:
		if x.Op == token.NOT {
			r.alone(&x.X)
			return
		}
	}
	if !r.isCommaOK(*e) {
		*e = r.then(r.collect(func() { r.operands(*e) }), *e)
	}
}

// simple turns a statement that has no statements inside into a block of its early values and itself.
func (r *rewriter) simple(slot *ast.Stmt) {
	if r.isPiecewise(*slot) {
		*slot = &ast.BlockStmt{List: r.piecewise((*slot).(*ast.AssignStmt))}
		return
	}
	var early []ast.Expr
	switch s := (*slot).(type) {
	case *ast.DeclStmt:
		r.declaration(slot, s.Decl.(*ast.GenDecl))
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt, *ast.IncDecStmt, *ast.AssignStmt, *ast.ReturnStmt:
		if r.countCalls(s) > 0 {
			early = r.collect(func() { r.statement(s) })
		}
	}
	if len(early) > 0 {
		*slot = &ast.BlockStmt{List: append(asStatements(early), *slot)}
	}
}

func (r *rewriter) declaration(slot *ast.Stmt, decl *ast.GenDecl) {
	if decl.Tok != token.VAR || r.countCalls(decl) == 0 {
		return
	}
	block := &ast.BlockStmt{}
	for _, spec := range decl.Specs {
		block.List = append(block.List, asStatements(r.collect(func() { r.values(spec.(*ast.ValueSpec).Values, nil) }))...)
		block.List = append(block.List, &ast.DeclStmt{Decl: &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{spec}}})
	}
	*slot = block
}

func (r *rewriter) statement(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.ExprStmt:
		r.operands(s.X)
	case *ast.GoStmt:
		r.operands(s.Call)
	case *ast.DeferStmt:
		r.operands(s.Call)
	case *ast.IncDecStmt:
		r.operands(s.X)
	case *ast.SendStmt:
		r.value(&s.Chan)
		r.value(&s.Value)
	case *ast.ReturnStmt:
		r.values(s.Results, func(i int) types.Type { return r.results.At(i).Type() })
	case *ast.AssignStmt:
		r.assignment(s)
	}
}

func (r *rewriter) assignment(s *ast.AssignStmt) {
	for _, target := range s.Lhs {
		r.operands(target)
	}
	r.appendToMapEntry(s)
	_, toVariable := s.Lhs[0].(*ast.Ident)
	if len(s.Rhs) == 1 && len(s.Lhs) == 1 && toVariable {
		r.operands(s.Rhs[0])
		return
	}
	r.values(s.Rhs, func(i int) types.Type { return r.typeOf(s.Lhs[i]) })
}

// appendToMapEntry handles m[k] = append(m[k], …), where the compiler computes the key first.
func (r *rewriter) appendToMapEntry(s *ast.AssignStmt) {
	target, isIndex := ast.Unparen(s.Lhs[0]).(*ast.IndexExpr)
	call, isCall := ast.Unparen(s.Rhs[0]).(*ast.CallExpr)
	if len(s.Lhs) != 1 || !isIndex || !isCall || !is[*types.Map](r.typeOf(target.X)) || r.builtin(call) != "append" {
		return
	}
	source, ok := ast.Unparen(call.Args[0]).(*ast.IndexExpr)
	if ok && r.countCalls(source) == 0 && types.ExprString(source) == types.ExprString(target) {
		for _, e := range []*ast.Expr{&target.X, &target.Index, &source.X, &source.Index} {
			r.hoistUnlessName(e)
		}
	}
}

// collect returns the early values that walk finds.
func (r *rewriter) collect(walk func()) []ast.Expr {
	outer := r.early
	r.early = nil
	r.depth++
	walk()
	r.depth--
	if r.depth == 0 {
		r.watched = nil
	}
	found := r.early
	r.early = outer
	return found
}

func asStatements(expressions []ast.Expr) []ast.Stmt {
	statements := make([]ast.Stmt, len(expressions))
	for i, e := range expressions {
		statements[i] = &ast.ExprStmt{X: e}
	}
	return statements
}
