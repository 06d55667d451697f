package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
)

// An errorCode is go/types' own number for a kind of error. The wording of a message changes between Go releases, but
// the numbers do not: package internal/types/errors, which has these names, only ever adds to them.
type errorCode int

const (
	wrongAssignCount       errorCode = 17
	incompatibleAssign     errorCode = 23
	invalidRecv            errorCode = 32
	truncatedFloat         errorCode = 43
	undefinedOp            errorCode = 45
	mismatchedTypes        errorCode = 46
	nonNumericIncDec       errorCode = 48
	nonIndexableOperand    errorCode = 51
	invalidIndex           errorCode = 52
	undeclaredImportedName errorCode = 73
	undeclaredName         errorCode = 75
	missingFieldOrMethod   errorCode = 76
	uncalledBuiltin        errorCode = 82
	invalidLen             errorCode = 90
	invalidConversion      errorCode = 96
	invalidUntypedConst    errorCode = 97 // InvalidUntypedConversion
	unusedExpr             errorCode = 100
	wrongResultCount       errorCode = 103
	invalidRangeExpr       errorCode = 109
	wrongArgCount          errorCode = 126
	invalidCall            errorCode = 127
	cannotInferTypeArgs    errorCode = 138
	invalidTypeArg         errorCode = 139
)

// A mistake is an error of go/types with its kind and its place in the tree. Advice is chosen from these and from the
// types of the latest round, and never from the error's English.
type mistake struct {
	types.Error
	code errorCode
	// expr is what the error points at, or nil if it points at no expression. Its ancestors are in enclosing, with its
	// parent last.
	expr      ast.Expr
	enclosing []ast.Node
}

// mistakeOf reads the fields that go/types documents for tools but does not export. Should a release drop them, errors
// would still be reported, only without advice.
func (c *checker) mistakeOf(failure types.Error) mistake {
	field := func(name string) int64 {
		if f := reflect.ValueOf(failure).FieldByName(name); f.CanInt() {
			return f.Int()
		}
		return 0
	}
	m := mistake{Error: failure, code: errorCode(field("go116code"))}
	start, end := token.Pos(field("go116start")), token.Pos(field("go116end"))
	for _, item := range c.parsed.Items {
		ast.PreorderStack(item, nil, func(n ast.Node, enclosing []ast.Node) bool {
			e, ok := n.(ast.Expr)
			if !ok || e.Pos() != start {
				return true
			}
			// From Go 1.27, an error about one of a call's results has the call's start but not its end.
			_, hasSeveralValues := c.round.Types[e].Type.(*types.Tuple)
			if e.End() == end || m.code == wrongResultCount && hasSeveralValues {
				m.expr, m.enclosing = e, slices.Clone(enclosing)
			}
			return true
		})
	}
	return m
}

// parent returns the node that holds the mistake's expression, or nil.
func (m mistake) parent() ast.Node {
	if len(m.enclosing) == 0 {
		return nil
	}
	return m.enclosing[len(m.enclosing)-1]
}

// innermostCall returns the last call in the cell's preorder that fits, or nil.
func (c *checker) innermostCall(fits func(*ast.CallExpr) bool) (found *ast.CallExpr) {
	for _, item := range c.parsed.Items {
		for n := range ast.Preorder(item) {
			if call, ok := n.(*ast.CallExpr); ok && fits(call) {
				found = call
			}
		}
	}
	return found
}

// callAt returns the call that a mistake in the number or the types of arguments is about, or nil. Package go/types
// reports those at the closing bracket, at the whole call, or at an argument.
func (c *checker) callAt(m mistake) *ast.CallExpr {
	if call := c.innermostCall(func(call *ast.CallExpr) bool { return call.Rparen == m.Pos }); call != nil {
		return call
	}
	if call, ok := m.expr.(*ast.CallExpr); ok && m.code == cannotInferTypeArgs && c.typeOf(call) == nil {
		return call
	}
	call, _ := m.parent().(*ast.CallExpr)
	return call
}

// wantedType returns the type that the mistake's expression is passed, assigned or returned as, or nil.
func (c *checker) wantedType(m mistake) types.Type {
	switch parent := m.parent().(type) {
	case *ast.CallExpr:
		called := c.typeOf(parent.Fun)
		if instance, isGeneric := c.round.Instances[Callee(parent.Fun)]; isGeneric {
			called = instance.Type
		}
		if signature, ok := underlying(called).(*types.Signature); ok && m.expr != parent.Fun {
			return parameterFor(signature, slices.Index(parent.Args, m.expr), parent.Ellipsis.IsValid())
		}
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, m.expr); i >= 0 {
			return c.typeOfTarget(parent.Lhs[i])
		}
	case *ast.ValueSpec:
		return c.typeOf(parent.Type)
	case *ast.ReturnStmt:
		if i, results := slices.Index(parent.Results, m.expr), c.resultsAround(m); i < results.Len() {
			return results.At(i).Type()
		}
	case *ast.KeyValueExpr:
		if name, ok := parent.Key.(*ast.Ident); ok && m.expr == parent.Value {
			if field, ok := c.round.Uses[name].(*types.Var); ok && field.IsField() {
				return field.Type()
			}
		}
	case *ast.CompositeLit:
		switch whole := underlying(c.typeOf(parent)).(type) {
		case *types.Slice:
			return whole.Elem()
		case *types.Struct:
			if i := slices.Index(parent.Elts, m.expr); i >= 0 && i < whole.NumFields() {
				return whole.Field(i).Type()
			}
		}
	}
	return nil
}

// typeOfTarget is typeOf for the left side of an assignment, where go/types may record a variable only as a use.
func (c *checker) typeOfTarget(e ast.Expr) types.Type {
	if name, ok := e.(*ast.Ident); ok && c.round.Uses[name] != nil {
		return c.round.Uses[name].Type()
	}
	return c.typeOf(e)
}

// resultsAround returns the results of the function that a mistake is in. It is nil if those are not known.
func (c *checker) resultsAround(m mistake) *types.Tuple {
	for _, n := range slices.Backward(m.enclosing) {
		switch n := n.(type) {
		case *ast.FuncLit:
			if signature, ok := c.typeOf(n).(*types.Signature); ok {
				return signature.Results()
			}
			return nil
		case *ast.FuncDecl:
			if fn, ok := c.Info.Defs[n.Name].(*types.Func); ok {
				return fn.Signature().Results()
			}
		}
	}
	return nil
}

// underlying is t.Underlying for a type that may be nil.
func underlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	return t.Underlying()
}

// isBasic reports whether t is a basic type, typed or not, with any of the given properties. It may be nil.
func isBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := underlying(t).(*types.Basic)
	return ok && basic.Info()&info != 0
}
