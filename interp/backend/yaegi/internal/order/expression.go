package order

import (
	"go/ast"
	"go/token"
	"go/types"
)

// values walks a list of values. If target is not nil, it gives the type that each one is assigned to.
func (r *rewriter) values(list []ast.Expr, target func(i int) types.Type) {
	for i := range list {
		switch {
		case r.isCommaOK(list[i]):
			r.operands(list[i])
		case target == nil:
			r.value(&list[i])
		default:
			r.valueFor(&list[i], target(i))
		}
	}
}

// value walks an expression and hoists it if the compiler computes it early.
func (r *rewriter) value(e *ast.Expr) {
	if *e == nil || !r.isComputed(*e) {
		return
	}
	r.operands(*e)
	if r.isEarly(ast.Unparen(*e)) {
		r.hoist(e)
	}
}

// valueFor is value for an expression that is converted to the type target.
func (r *rewriter) valueFor(e *ast.Expr, target types.Type) {
	r.value(e)
	if types.IsInterface(target) && isBoxedByAddress(r.typeOf(*e)) {
		r.hoistUnlessAddressable(e)
	}
}

func (r *rewriter) hoistUnlessAddressable(e *ast.Expr) {
	if r.info.Types[*e].Addressable() {
		r.watch(*e)
	} else {
		r.hoistUnlessName(e)
	}
}

func (r *rewriter) hoistUnlessName(e *ast.Expr) {
	if _, isName := ast.Unparen(*e).(*ast.Ident); *e != nil && !isName && r.isComputed(*e) && (*e).Pos().IsValid() {
		r.hoist(e)
	}
}

// operands walks what is directly inside e.
func (r *rewriter) operands(e ast.Expr) {
	if !r.isComputed(e) {
		return
	}
	r.checkWatched(ast.Unparen(e))
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		r.value(&e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			r.operands(e.X)
		} else {
			r.value(&e.X)
		}
	case *ast.TypeAssertExpr:
		r.value(&e.X)
	case *ast.SelectorExpr:
		r.value(&e.X)
	case *ast.BinaryExpr:
		r.binary(e)
	case *ast.IndexExpr:
		r.value(&e.X)
		r.value(&e.Index)
		if m, ok := r.typeOf(e.X).Underlying().(*types.Map); ok && isKeyedByAddress(m.Key()) {
			r.hoistUnlessAddressable(&e.Index)
		}
	case *ast.SliceExpr:
		r.value(&e.X)
		for _, bound := range []*ast.Expr{&e.Low, &e.High, &e.Max} {
			r.value(bound)
			r.hoistUnlessName(bound)
		}
	case *ast.CallExpr:
		r.call(e)
	case *ast.CompositeLit:
		r.literal(e)
	}
}

func (r *rewriter) binary(e *ast.BinaryExpr) {
	if isLogical(e) {
		r.alone(&e.X)
		r.alone(&e.Y)
		return
	}
	r.value(&e.X)
	r.value(&e.Y)
	if t := r.typeOf(e.X); is[*types.Struct](t) || is[*types.Array](t) {
		r.hoistUnlessAddressable(&e.X)
		r.hoistUnlessAddressable(&e.Y)
	}
}

func (r *rewriter) call(e *ast.CallExpr) {
	if r.info.Types[e.Fun].IsType() {
		r.valueFor(&e.Args[0], r.typeOf(e.Fun))
		return
	}
	r.value(&e.Fun)
	signature, ok := r.typeOf(e.Fun).Underlying().(*types.Signature)
	if !ok {
		r.values(e.Args, nil)
		return
	}
	params := signature.Params()
	r.values(e.Args, func(i int) types.Type {
		last := params.Len() - 1
		if rest, ok := params.At(last).Type().(*types.Slice); ok && i >= last && signature.Variadic() &&
			!e.Ellipsis.IsValid() {
			return rest.Elem()
		}
		return params.At(min(i, last)).Type()
	})
}

func (r *rewriter) literal(e *ast.CompositeLit) {
	typ := r.typeOf(e).Underlying()
	var element types.Type = types.Typ[types.Invalid]
	if sequence, ok := typ.(interface{ Elem() types.Type }); ok {
		element = sequence.Elem()
	}
	for i := range e.Elts {
		value := &e.Elts[i]
		pair, keyed := e.Elts[i].(*ast.KeyValueExpr)
		if keyed {
			value = &pair.Value
		}
		if fields, ok := typ.(*types.Struct); ok && keyed {
			element = r.typeOf(pair.Key)
		} else if ok {
			element = fields.Field(i).Type()
		}
		if !is[*types.Map](typ) {
			r.valueFor(value, element)
		} else if r.countCalls(pair) > 0 {
			// Each entry is a statement of its own.
			early := r.collect(func() { r.value(&pair.Key); r.valueFor(value, element) })
			pair.Key = r.then(early, pair.Key)
		}
	}
}
