package order

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
)

// wrapBuiltin turns the call in `defer close(c)` or `go close(c)` into func(p0 T) { close(p0) }(c),
// so that whatever is called later is a func value.
func (r *rewriter) wrapBuiltin(call *ast.CallExpr) {
	if name := r.builtin(call); name == "" || name == "recover" {
		return
	}
	inner := &ast.CallExpr{Fun: call.Fun, Lparen: call.Lparen, Rparen: call.Rparen}
	r.info.Types[inner] = r.info.Types[call]
	var params []*types.Var
	fields := &ast.FieldList{}
	for original := range r.typeOf(call.Fun).(*types.Signature).Params().Variables() {
		param := types.NewParam(token.NoPos, nil, "p"+strconv.Itoa(len(params)), original.Type())
		name, use := ast.NewIdent(param.Name()), ast.NewIdent(param.Name())
		r.info.Defs[name], r.info.Uses[use], r.info.Types[use] = param, param, types.TypeAndValue{Type: param.Type()}
		params, inner.Args = append(params, param), append(inner.Args, use)
		fields.List = append(fields.List, &ast.Field{Names: []*ast.Ident{name}})
	}
	literal := &ast.FuncLit{
		Type: &ast.FuncType{Func: call.Pos(), Params: fields},
		Body: &ast.BlockStmt{List: []ast.Stmt{&ast.ExprStmt{X: inner}}},
	}
	signature := types.TypeAndValue{Type: types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), nil, false)}
	r.info.Types[literal], r.info.Types[literal.Type] = signature, signature
	call.Fun = literal
}
