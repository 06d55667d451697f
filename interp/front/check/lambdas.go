package check

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/syntax"
	"github.com/ferro/ferro/interp/front/unify"
)

// A lambda goes through three states. Its placeholder has no argument until its parameters' types are known.
// Then the literal is the placeholder's argument, so that go/types looks inside but infers nothing from it.
// Once its results are known too, the literal takes the placeholder's place.

func (c *checker) lambdaAt(e ast.Expr) *syntax.Lambda {
	placeholder, _ := e.(*ast.CallExpr)
	return c.parsed.Lambdas[placeholder]
}

// advanceLambdas moves each lambda among the call's arguments to its next state, if the types so far allow. Waiting is
// the error to report if a lambda never gets further.
func (c *checker) advanceLambdas(call *ast.CallExpr) (changed bool, waiting, err error) {
	first := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return c.lambdaAt(arg) != nil })
	if first < 0 {
		return false, nil, nil
	}
	expected, bindings := c.expectations(call)
	if expected == nil {
		return false, c.unknownParameters(call.Args[first]), nil
	}
	for i, arg := range call.Args {
		lambda := c.lambdaAt(arg)
		if lambda == nil {
			continue
		}
		if expected[i] == nil {
			return false, nil, c.errorAt(arg, "too many arguments in call to %s", c.clean(types.ExprString(call.Fun))).
				WithHint("%s", c.hintForArgumentCount(call))
		}
		signature, ok := unify.Core(expected[i]).(*types.Signature)
		if !ok {
			return false, nil, c.errorAt(arg, "a lambda cannot stand here: the call wants %s", c.show(expected[i])).
				WithHint("check the order of the arguments, or write a function literal with its types")
		}
		placeholder := arg.(*ast.CallExpr)
		wasSeen := placeholder.Args != nil
		if !wasSeen {
			params, known := bindings.Apply(signature.Params()).(*types.Tuple)
			if !known {
				waiting = cmp.Or(waiting, c.unknownParameters(arg))
				continue
			}
			if err := c.bindParameters(lambda, params, signature.Variadic()); err != nil {
				return false, nil, err
			}
			placeholder.Args, changed = []ast.Expr{lambda.Lit}, true
		}
		results, fixed := bindings.Apply(signature.Results()).(*types.Tuple)
		if !fixed && wasSeen {
			var why error
			results, why = c.inferResults(lambda, signature.Results().Len())
			if why != nil {
				waiting = cmp.Or(waiting, why)
				continue
			}
			results = asNamed(results, signature.Results(), bindings)
		} else if !fixed {
			continue
		}
		c.bindResults(lambda, results)
		call.Args[i], changed = lambda.Lit, true
	}
	return changed, waiting, nil
}

// asNamed returns the named result type that the call expects, such as iter.Seq[U], if the lambda's inferred result is
// an unnamed type that fits it. Otherwise it returns the inferred results.
func asNamed(inferred, wanted *types.Tuple, bindings *unify.Bindings) *types.Tuple {
	if wanted.Len() != 1 {
		return inferred
	}
	named, wantsName := types.Unalias(wanted.At(0).Type()).(*types.Named)
	if _, hasName := types.Unalias(inferred.At(0).Type()).(*types.Named); hasName || !wantsName {
		return inferred
	}
	bindings.Match(named.Underlying(), inferred.At(0).Type())
	if fitted, ok := bindings.Apply(wanted).(*types.Tuple); ok {
		return fitted
	}
	return inferred
}

func (c *checker) unknownParameters(lambda ast.Expr) error {
	return c.errorAt(lambda, "the call does not say what types this lambda's parameters have").
		WithHint("give the other arguments types, as in []string(nil), or write a function literal")
}

// expectations returns the parameter type for each argument, and the type arguments that follow from the arguments that
// are not lambdas. It returns nil while the function or one of those arguments has no type.
func (c *checker) expectations(call *ast.CallExpr) ([]types.Type, *unify.Bindings) {
	signature, explicit := c.calledSignature(call)
	if signature == nil {
		return nil, nil
	}
	bindings := unify.New(signature.TypeParams())
	for i, arg := range explicit[:min(len(explicit), signature.TypeParams().Len())] {
		t := c.typeOf(arg)
		if t == nil {
			return nil, nil
		}
		bindings.Match(signature.TypeParams().At(i), t)
	}
	expected := make([]types.Type, len(call.Args))
	var constants []int
	for i, arg := range call.Args {
		expected[i] = parameterFor(signature, i, call.Ellipsis.IsValid())
		if c.lambdaAt(arg) != nil || c.genericFunction(arg) != nil || expected[i] == nil {
			continue
		}
		switch t := c.typeOf(arg); {
		case t == nil:
			return nil, nil
		case !isUntyped(t):
			bindings.Match(expected[i], t)
		case t != types.Typ[types.UntypedNil]:
			constants = append(constants, i)
		}
	}
	slices.SortStableFunc(constants, func(a, b int) int {
		return width(c.typeOf(call.Args[b])) - width(c.typeOf(call.Args[a]))
	})
	for _, i := range constants {
		bindings.Match(expected[i], types.Default(c.typeOf(call.Args[i])))
	}
	return expected, bindings
}

func (c *checker) genericFunction(e ast.Expr) *types.Signature {
	if fn, ok := c.round.Uses[Callee(e)].(*types.Func); ok && fn.Signature().TypeParams().Len() > 0 {
		if _, explicit := splitIndex(e); len(explicit) < fn.Signature().TypeParams().Len() {
			return fn.Signature()
		}
	}
	return nil
}

func (c *checker) calledSignature(call *ast.CallExpr) (signature *types.Signature, explicit []ast.Expr) {
	_, explicit = splitIndex(call.Fun)
	taking := func(variadic bool, params ...types.Type) *types.Signature {
		vars := make([]*types.Var, len(params))
		for i, t := range params {
			vars[i] = types.NewParam(token.NoPos, nil, "", t)
		}
		return types.NewSignatureType(nil, nil, nil, types.NewTuple(vars...), nil, variadic)
	}
	switch callee := c.round.Uses[Callee(call.Fun)].(type) {
	case *types.Func:
		if callee.Signature().TypeParams().Len() > 0 {
			if method := c.round.Selections[Selector(call.Fun)]; method != nil {
				return method.Type().(*types.Signature), explicit // For T.M, it starts with the receiver.
			}
			return callee.Signature(), explicit
		}
	case *types.Builtin:
		if t := c.typeOf(call.Args[0]); t != nil && callee.Name() == "append" {
			if slice, ok := t.Underlying().(*types.Slice); ok {
				return taking(true, t, slice), nil
			}
		}
	}
	t := c.typeOf(call.Fun)
	if t == nil {
		return nil, nil
	}
	if c.round.Types[call.Fun].IsType() {
		return taking(false, t), nil
	}
	signature, _ = unify.Core(t).(*types.Signature)
	return signature, nil
}

func parameterFor(signature *types.Signature, i int, spread bool) types.Type {
	params := signature.Params()
	if last := params.Len() - 1; signature.Variadic() && !spread && i >= last {
		return params.At(last).Type().(*types.Slice).Elem()
	}
	if i < params.Len() {
		return params.At(i).Type()
	}
	return nil
}

func isUntyped(t types.Type) bool {
	basic, ok := t.(*types.Basic)
	return ok && basic.Info()&types.IsUntyped != 0
}

// width ranks the kinds of untyped constant, from integer through rune and float to complex.
func width(untyped types.Type) int { return int(untyped.(*types.Basic).Kind()) }

func (c *checker) bindParameters(lambda *syntax.Lambda, params *types.Tuple, variadic bool) error {
	patterns, at := lambda.Params, lambda.Lit.Pos()
	if params.Len() == 1 && len(patterns) == 2 {
		patterns = []*syntax.Pattern{{Key: patterns[0], Value: patterns[1]}}
	}
	if len(patterns) != params.Len() {
		advice := "a Pair among several parameters is taken apart in its own brackets: (acc, (k, v)) => …"
		if len(patterns) < params.Len() {
			advice = "name each, as in (a, b) => …; _ stands for one that is not used"
		}
		return c.errorAt(lambda.Lit, "the call gives this lambda %s, and it names %d of them",
			c.show(params), len(lambda.Params)).WithHint("%s", advice)
	}
	var opening []ast.Stmt
	var takeApart func(p *syntax.Pattern, value func() ast.Expr, t types.Type) error
	takeApart = func(p *syntax.Pattern, value func() ast.Expr, t types.Type) error {
		if p.Name != nil {
			if p.Name.Name != "_" {
				opening = append(opening, &ast.AssignStmt{
					Lhs: []ast.Expr{p.Name}, TokPos: at, Tok: token.DEFINE, Rhs: []ast.Expr{value()},
				})
			}
			return nil
		}
		if !api.Is(t, "Pair") {
			return c.errorAt(lambda.Lit, "only a Pair can be taken apart, and this is %s",
				c.show(t)).WithHint("give it one name")
		}
		field := func(name string) func() ast.Expr {
			return func() ast.Expr { return &ast.SelectorExpr{X: value(), Sel: &ast.Ident{NamePos: at, Name: name}} }
		}
		return cmp.Or(takeApart(p.Key, field("Key"), api.Argument(t, 0)),
			takeApart(p.Value, field("Value"), api.Argument(t, 1)))
	}
	for i, pattern := range patterns {
		name, t := pattern.Name, params.At(i).Type()
		if name == nil {
			whole := func() ast.Expr { return &ast.Ident{NamePos: at, Name: fmt.Sprint("pairǁ", i)} }
			if err := takeApart(pattern, whole, t); err != nil {
				return err
			}
			name = whole().(*ast.Ident)
		}
		field := &ast.Field{Names: []*ast.Ident{name}, Type: c.spell(t, at)}
		if variadic && i == len(patterns)-1 {
			field.Type = &ast.Ellipsis{Ellipsis: at, Elt: c.spell(t.(*types.Slice).Elem(), at)}
		}
		lambda.Lit.Type.Params.List = append(lambda.Lit.Type.Params.List, field)
	}
	lambda.Lit.Body.List = append(opening, lambda.Lit.Body.List...)
	return nil
}

func (c *checker) bindResults(lambda *syntax.Lambda, results *types.Tuple) {
	lambda.Lit.Type.Results = c.spellFields(results, false, lambda.Lit.Pos())
	if !lambda.IsExpr {
		return
	}
	last := &lambda.Lit.Body.List[len(lambda.Lit.Body.List)-1]
	value := (*last).(*ast.ReturnStmt).Results[0]
	call, isCall := value.(*ast.CallExpr)
	if results.Len() == 0 || isCall && types.ExprString(call.Fun) == "panic" {
		*last = &ast.ExprStmt{X: value}
	}
}

// inferResults infers a lambda's result types from its return statements. Each result takes the type of the first typed
// value or, if all are untyped constants, the default type of the widest kind.
func (c *checker) inferResults(lambda *syntax.Lambda, count int) (*types.Tuple, error) {
	unknown := c.errorAt(lambda.Lit, "this lambda returns no value whose type could be its result").
		WithHint("return a typed value, as in []int(nil), or write a function literal")
	found := make([]types.Type, count)
	isSettled := func() bool {
		return !slices.ContainsFunc(found, func(t types.Type) bool { return t == nil || isUntyped(t) })
	}
	for _, ret := range returnsOf(lambda.Lit) {
		if isSettled() {
			break
		}
		var given []types.Type
		for _, value := range ret.Results {
			t := c.typeOf(value)
			if tuple, ok := t.(*types.Tuple); ok {
				given = append(given, unify.Parts(tuple)...)
			} else if t == nil {
				return nil, unknown
			} else {
				given = append(given, t)
			}
		}
		if len(given) > count {
			return nil, c.errorAt(ret, "this gives %d values, and the lambda must return %d", len(given), count).
				WithHint("take them in a block: s => { n, _ := strconv.Atoi(s); return n }")
		}
		for i, t := range given {
			if t != types.Typ[types.UntypedNil] &&
				(found[i] == nil || isUntyped(found[i]) && (!isUntyped(t) || width(t) > width(found[i]))) {
				found[i] = t
			}
		}
	}
	results := make([]*types.Var, count)
	for i, t := range found {
		if t == nil {
			return nil, unknown
		}
		results[i] = types.NewParam(token.NoPos, nil, "", types.Default(t))
	}
	return types.NewTuple(results...), nil
}

func returnsOf(lit *ast.FuncLit) (returns []*ast.ReturnStmt) {
	ast.Inspect(lit.Body, func(n ast.Node) bool {
		if ret, ok := n.(*ast.ReturnStmt); ok {
			returns = append(returns, ret)
		}
		_, isInner := n.(*ast.FuncLit)
		return !isInner
	})
	return returns
}
