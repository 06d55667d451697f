package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
)

// Summarize and MapSeq take functions that the engine cannot run as they are written. Once a function has checked
// without errors, each call of those two is rewritten into a call of a hidden operator, and the function is checked
// again.

// expand rewrites the calls of Summarize and MapSeq in root, and reports whether there were any. Once there are none,
// any remaining use of those two or of an agg function is an error.
func (c *checker) expand(root ast.Node) (changed bool, err error) {
	var calls []*ast.CallExpr
	for n := range ast.Preorder(root) {
		if call, ok := n.(*ast.CallExpr); ok && api.IsRewritten(c.round.Uses[Callee(call.Fun)]) && len(call.Args) > 1 {
			calls = append(calls, call)
		}
	}
	for _, call := range slices.Backward(calls) {
		switch c.round.Uses[Callee(call.Fun)] {
		case api.Lookup("Summarize"):
			changed, err = true, c.expandSummarize(call)
		case api.Lookup("MapSeq"):
			changed = true
			c.expandMapSeq(call)
		}
		if err != nil {
			return false, err
		}
	}
	if changed {
		return true, nil
	}
	return false, c.refuseUnexpanded(root)
}

func (c *checker) refuseUnexpanded(root ast.Node) error {
	for n := range ast.Preorder(root) {
		name, _ := n.(*ast.Ident)
		if obj := c.round.Uses[name]; api.IsAggregate(obj) {
			return c.errorAt(name, "agg.%s can only be called in a field of the struct that Summarize's lambda gives",
				name.Name).WithHint("%s", summarizeExample)
		} else if api.IsRewritten(obj) {
			return c.errorAt(name, "%s must be called directly, with an RDD and a function", name.Name)
		}
	}
	return nil
}

// expandMapSeq turns MapSeq(r, f) into mapSeq(r, func(s stream[T, U]) { runStream(s, f) }). If f is not a literal, that
// call is wrapped in a function that takes r and f, so that f is evaluated once and in the driver, as any argument is.
func (c *checker) expandMapSeq(call *ast.CallExpr) {
	name := Callee(call.Fun)
	instance, at := c.round.Instances[name], call.Args[1].Pos()
	stream := instantiate("stream", instance.TypeArgs.At(0), instance.TypeArgs.At(1))
	hidden := func(r, f ast.Expr) *ast.CallExpr {
		run := apiCall("runStream", f, ident("streamǁ", at), f)
		perPartition := c.literal(at, []*types.Var{c.field("streamǁ", stream)}, nil, &ast.ExprStmt{X: run})
		return &ast.CallExpr{
			Fun: apiName("mapSeq", name), Lparen: call.Lparen, Args: []ast.Expr{r, perPartition}, Rparen: call.Rparen,
		}
	}
	if _, isLiteral := call.Args[1].(*ast.FuncLit); isLiteral {
		*call = *hidden(call.Args[0], call.Args[1])
		return
	}
	signature := instance.Type.(*types.Signature)
	params := []*types.Var{
		c.field("inputǁ", signature.Params().At(0).Type()), c.field("functionǁ", signature.Params().At(1).Type()),
	}
	body := returning(hidden(ident("inputǁ", at), ident("functionǁ", at)))
	call.Fun = c.literal(at, params, signature.Results().At(0).Type(), body)
	c.operators = slices.DeleteFunc(c.operators, func(operator *ast.CallExpr) bool { return operator == call })
}

// literal makes a function literal. Result is nil if it has none.
func (c *checker) literal(at token.Pos, params []*types.Var, result types.Type, body ...ast.Stmt) *ast.FuncLit {
	typ := &ast.FuncType{Func: at, Params: &ast.FieldList{Opening: at, Closing: at}}
	for _, param := range params {
		field := &ast.Field{Names: []*ast.Ident{ident(param.Name(), at)}, Type: c.spell(param.Type(), at)}
		typ.Params.List = append(typ.Params.List, field)
	}
	if result != nil {
		typ.Results = c.spellFields(types.NewTuple(c.field("", result)), false, at)
	}
	return &ast.FuncLit{Type: typ, Body: &ast.BlockStmt{Lbrace: at, List: body, Rbrace: body[len(body)-1].End()}}
}

func (c *checker) composite(t types.Type, at token.Pos, elements ...ast.Expr) *ast.CompositeLit {
	return &ast.CompositeLit{Type: c.spell(t, at), Lbrace: at, Elts: elements, Rbrace: at}
}

func ident(name string, at token.Pos) *ast.Ident { return &ast.Ident{NamePos: at, Name: name} }

func returning(value ast.Expr) ast.Stmt {
	return &ast.ReturnStmt{Return: value.Pos(), Results: []ast.Expr{value}}
}

// instantiate gives an instance of one of the API's generic types.
func instantiate(name string, arguments ...types.Type) types.Type {
	instance, _ := types.Instantiate(nil, api.Package().Scope().Lookup(name).Type(), arguments, false) // It cannot fail.
	return instance
}
