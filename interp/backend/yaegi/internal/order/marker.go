package order

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// Go has no expression that assigns, so an early value is saved and fetched again by markers. A marker is a call of
// print or println that has no position, and whose first argument is a number. Package ssa passes it through as any
// other call, and package emit replaces it.

// Kind is what a marker does.
type Kind int

// The kinds of marker.
const (
	// Put saves its arguments under its number.
	Put Kind = iota + 1
	// Get gives what was saved under its number.
	Get
	// Then gives its last arguments, as many as it has results. Those before them are Puts.
	Then
)

const thenNumber = -1

// Marker recognises a marker, and returns its number and its other arguments. The kind is zero for any other call.
func Marker(call *ssa.CallCommon) (kind Kind, number int64, args []ssa.Value) {
	builtin, ok := call.Value.(*ssa.Builtin)
	if !ok || call.Pos().IsValid() || builtin.Name() != "print" && builtin.Name() != "println" {
		return 0, 0, nil
	}
	number = call.Args[0].(*ssa.Const).Int64()
	switch {
	case builtin.Name() == "print":
		kind = Put
	case number == thenNumber:
		kind = Then
	default:
		kind = Get
	}
	return kind, number, call.Args[1:]
}

var intType = types.Typ[types.Int]

// hoist moves *e to the list of early values.
func (r *rewriter) hoist(e *ast.Expr) {
	r.numbers++
	typ := r.typeOf(*e)
	r.early = append(r.early, r.marker("print", r.numbers, intType, *e))
	*e = r.marker("println", r.numbers, typ)
}

// then returns an expression that computes the early values and then e.
func (r *rewriter) then(early []ast.Expr, e ast.Expr) ast.Expr {
	if len(early) == 0 {
		return e
	}
	return r.marker("println", thenNumber, r.typeOf(e), append(early, e)...)
}

func (r *rewriter) marker(builtin string, number int64, result types.Type, args ...ast.Expr) ast.Expr {
	literal := &ast.BasicLit{Kind: token.INT}
	r.info.Types[literal] = types.TypeAndValue{Type: intType, Value: constant.MakeInt64(number)}
	call := &ast.CallExpr{Fun: ast.NewIdent(builtin), Args: append([]ast.Expr{literal}, args...)}
	var params []*types.Var
	for _, arg := range call.Args {
		params = append(params, variables(r.typeOf(arg))...)
	}
	signature := types.NewSignatureType(nil, nil, nil, types.NewTuple(params...),
		types.NewTuple(variables(result)...), false)
	r.info.Uses[call.Fun.(*ast.Ident)] = types.Universe.Lookup(builtin)
	r.info.Types[call.Fun] = types.TypeAndValue{Type: signature}
	r.info.Types[call] = types.TypeAndValue{Type: result}
	return call
}

func variables(t types.Type) []*types.Var {
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return []*types.Var{types.NewParam(token.NoPos, nil, "", t)}
	}
	var all []*types.Var
	for v := range tuple.Variables() {
		all = append(all, variables(v.Type())...)
	}
	return all
}

func (r *rewriter) typeOf(e ast.Expr) types.Type {
	if t := r.info.TypeOf(e); t != nil {
		return types.Default(t)
	}
	return types.Typ[types.Invalid]
}
