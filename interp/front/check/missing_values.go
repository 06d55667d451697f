package check

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
)

// Go has no overloading, so the functions that also take Options are declared for plain values only. The checker
// adapts each call that gives them Options.

// skipNone rewrites a call that passes Options so that it ignores None, and reports whether it changed the call.
func (c *checker) skipNone(call *ast.CallExpr) bool {
	fn, _ := c.round.Uses[Callee(call.Fun)].(*types.Func)
	if fn == nil || len(call.Args) == 0 {
		return false
	}
	if api.IsAggregate(fn) {
		return c.unwrapOptions(call, fn)
	}
	if receiver := c.typeOf(call.Args[0]); receiver != nil && api.IsOperator(fn) && api.SkipsNone(fn, receiver) {
		call.Args[0] = apiCall("Present", call.Args[0], call.Args[0])
		return true
	}
	return false
}

// unwrapOptions turns agg.Mean(x) into Some(agg.Mean(x.Value)), which has the right type. That text never runs: the
// call as it was typed is kept, and its arguments go to the engine, which skips None.
func (c *checker) unwrapOptions(call *ast.CallExpr, fn *types.Func) bool {
	if c.unwrapped[call] != nil ||
		slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return c.typeOf(arg) == nil }) {
		return false
	}
	typed, inner := *call, *call
	inner.Args = slices.Clone(call.Args)
	for i, arg := range rowArguments(fn.Name(), call) {
		if api.Is(c.typeOf(arg), "Option") {
			inner.Args[i] = &ast.SelectorExpr{X: arg, Sel: &ast.Ident{NamePos: arg.End() - 1, Name: "Value"}}
		}
	}
	if slices.Equal(inner.Args, call.Args) {
		return false
	}
	c.unwrapped[call], c.unwrapped[&inner] = &typed, &typed
	if api.CanBeMissing(fn) {
		*call = *apiCall("Some", &typed, &inner)
	} else {
		*call = inner
	}
	return true
}

// apiCall makes a call of one of the API's functions, in the place of some node.
func apiCall(name string, place ast.Node, arguments ...ast.Expr) *ast.CallExpr {
	at := place.Pos()
	return &ast.CallExpr{Fun: apiName(name, place), Lparen: at, Args: arguments, Rparen: place.End() - 1}
}

func apiName(name string, place ast.Node) ast.Expr {
	at := place.Pos()
	return &ast.SelectorExpr{X: &ast.Ident{NamePos: at, Name: api.PackageName}, Sel: &ast.Ident{NamePos: at, Name: name}}
}
