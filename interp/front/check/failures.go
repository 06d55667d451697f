package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
)

// Some of what go/types reports, such as an unused variable, is no error in a shell. Its messages are not an API, and
// change between Go releases. So this file recognises those failures by their place in the tree and by what the round
// has recorded there.

// withoutHarmless drops the failures that only say that something is not used, and those that follow from others.
func (c *checker) withoutHarmless(failures []types.Error, files []*ast.File) []types.Error {
	if len(failures) == 0 {
		return nil
	}
	variables, labels, hidden := map[token.Pos]bool{}, map[token.Pos]bool{}, map[token.Pos]bool{}
	noteLabel := func(label *ast.Ident) {
		if label != nil && c.labels[label.Name] { // top-level statements are checked one by one, apart from their labels
			labels[label.Pos()] = true
		}
	}
	for _, file := range files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.Ident:
				// The x of "switch x := v.(type)" is recorded with no object.
				if obj, defines := c.round.Defs[n]; defines && (obj == nil || is[*types.Var](obj)) {
					variables[n.Pos()] = true
				}
			case *ast.SelectorExpr:
				// The rewriting of Summarize and MapSeq calls the API's unexported functions.
				if pkg, ok := n.X.(*ast.Ident); ok && pkg.Name == api.PackageName && !n.Sel.IsExported() {
					hidden[n.Sel.Pos()] = true
				}
			case *ast.LabeledStmt:
				noteLabel(n.Label)
			case *ast.BranchStmt:
				noteLabel(n.Label)
			}
		}
	}
	return slices.DeleteFunc(failures, func(failure types.Error) bool {
		return failure.Soft && variables[failure.Pos] || labels[failure.Pos] || hidden[failure.Pos] ||
			followsAnother(failure.Msg)
	})
}

func is[T types.Object](obj types.Object) bool {
	_, ok := obj.(T)
	return ok
}

// followsAnother reports whether a message continues another, or is about a value that an earlier failure left without
// a type. Nothing but the text says so, and go/types makes the same test itself.
func followsAnother(message string) bool {
	return strings.HasPrefix(message, "\t") || strings.Index(message, "invalid type") > 0 ||
		strings.Index(message, "invalid operand") > 0
}

// withoutUnused drops the failure which says that the value of a bare expression is not used. Bare may be nil.
func (c *checker) withoutUnused(failures []types.Error, bare ast.Expr) []types.Error {
	if bare == nil || !c.isValue(bare) || c.isStatement(bare) {
		return failures
	}
	for i, failure := range slices.Backward(failures) {
		if failure.Pos == bare.Pos() {
			return slices.Delete(failures, i, i+1)
		}
	}
	return failures
}

func (c *checker) isValue(e ast.Expr) bool { return c.round.Types[e].IsValue() && c.typeOf(e) != nil }

// isStatement reports whether Go lets the value of e be dropped.
func (c *checker) isStatement(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.ARROW
	case *ast.CallExpr:
		if builtin, ok := c.round.Uses[Callee(e.Fun)].(*types.Builtin); ok {
			return builtin.Name() == "copy" || builtin.Name() == "recover"
		}
		return !c.round.Types[e.Fun].IsType()
	}
	return false
}

// withoutSurplusReturns drops the failure of each return statement that gives a value in a literal with no results.
// A lambda is such a literal until its result's type is known.
func (c *checker) withoutSurplusReturns(failures []types.Error, root ast.Node) []types.Error {
	ast.PreorderStack(root, nil, func(n ast.Node, enclosing []ast.Node) bool {
		statement, ok := n.(*ast.ReturnStmt)
		// If a value has a failure of its own, only that is reported.
		if ok && len(statement.Results) > 0 && isInLiteralWithoutResults(enclosing) &&
			!slices.ContainsFunc(statement.Results, func(e ast.Expr) bool { return !c.isValue(e) }) {
			failures = slices.DeleteFunc(failures, func(f types.Error) bool { return f.Pos == statement.Results[0].Pos() })
		}
		return true
	})
	return failures
}

func isInLiteralWithoutResults(enclosing []ast.Node) bool {
	for _, n := range slices.Backward(enclosing) {
		if lit, ok := n.(*ast.FuncLit); ok {
			return lit.Type.Results.NumFields() == 0
		}
	}
	return false
}

// undefinedAt returns the identifier at the failure's position if it is unqualified and nothing in scope declares it.
// Otherwise it returns "".
func (c *checker) undefinedAt(failure types.Error) (undefined string) {
	for _, item := range c.parsed.Items {
		ast.PreorderStack(item, nil, func(n ast.Node, enclosing []ast.Node) bool {
			if name, ok := n.(*ast.Ident); ok && name.Pos() == failure.Pos && c.isLookedUp(name, enclosing) &&
				!c.resolves(name) {
				undefined = name.Name
			}
			return true
		})
	}
	return undefined
}

// isLookedUp reports whether Go resolves a name through the enclosing scopes. It does not for a field or a label.
func (c *checker) isLookedUp(name *ast.Ident, enclosing []ast.Node) bool {
	switch parent := enclosing[len(enclosing)-1].(type) {
	case *ast.SelectorExpr:
		return parent.Sel != name
	case *ast.LabeledStmt, *ast.BranchStmt:
		return false
	case *ast.Field:
		return !slices.Contains(parent.Names, name)
	case *ast.FuncDecl:
		return parent.Name != name
	case *ast.KeyValueExpr:
		whole := c.round.Types[enclosing[len(enclosing)-2].(ast.Expr)].Type
		return parent.Key != name || whole != nil && !isStructOrPointer(whole)
	}
	return name.Name != "_"
}

func isStructOrPointer(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Struct, *types.Pointer:
		return true
	}
	return false
}

func (c *checker) resolves(name *ast.Ident) bool {
	obj, defines := c.round.Defs[name]
	if field, ok := obj.(*types.Var); ok && field.Embedded() {
		defines = false // its name is also that of its type
	}
	scope := c.pkg.Scope()
	return defines || c.round.Uses[name] != nil || cmp.Or(scope.Lookup(name.Name), scope.Parent().Lookup(name.Name)) != nil
}
