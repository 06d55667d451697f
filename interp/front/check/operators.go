package check

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/unify"
)

// Callee strips the brackets and type arguments from what is called, and returns its name, or nil if it has none.
func Callee(fun ast.Expr) *ast.Ident {
	switch base, _ := splitIndex(fun); base := base.(type) {
	case *ast.Ident:
		return base
	case *ast.SelectorExpr:
		return base.Sel
	}
	return nil
}

// Selector is like Callee, but returns the whole of x.Name. It returns nil if what is called is not a selector.
func Selector(fun ast.Expr) *ast.SelectorExpr {
	base, _ := splitIndex(fun)
	selector, _ := base.(*ast.SelectorExpr)
	return selector
}

func splitIndex(e ast.Expr) (base ast.Expr, indices []ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return ast.Unparen(e.X), []ast.Expr{e.Index}
	case *ast.IndexListExpr:
		return ast.Unparen(e.X), e.Indices
	default:
		return e, nil
	}
}

// asOperator turns x.Op(a) into Op(x, a) if x is an RDD or the context, and returns Op.
func (c *checker) asOperator(call *ast.CallExpr, givesRDD map[ast.Expr]bool) *types.Func {
	selector := Selector(call.Fun)
	if selector == nil || !api.IsOperator(api.Lookup(selector.Sel.Name)) {
		return nil
	}
	if t := c.typeOf(selector.X); !givesRDD[selector.X] &&
		(t == nil || !api.IsReceiver(t) || !c.round.Types[selector.X].IsValue()) {
		return nil
	}
	call.Args = slices.Insert(call.Args, 0, selector.X)
	selector.X = &ast.Ident{NamePos: selector.Sel.Pos(), Name: api.PackageName}
	c.operators = append(c.operators, call)
	return api.Lookup(selector.Sel.Name).(*types.Func)
}

// checkReceiver returns a clear error if an operator does not fit its receiver. The message of go/types would only say
// that type inference failed.
func (c *checker) checkReceiver(call *ast.CallExpr) error {
	name := Callee(call.Fun)
	if name == nil || c.fitted[call] || len(call.Args) == 0 || !api.IsOperator(c.round.Uses[name]) {
		return nil
	}
	operator, receiver := c.round.Uses[name].(*types.Func), c.typeOf(call.Args[0])
	if receiver == nil || !api.IsReceiver(receiver) {
		return nil
	}
	c.fitted[call] = true
	wanted := operator.Signature().Params().At(0).Type()
	bindings := unify.New(operator.Signature().TypeParams())
	bindings.Match(wanted, receiver)
	switch {
	case api.Is(wanted, "RDD") && !api.Is(receiver, "RDD"):
		return c.errorAt(name, "%s needs an RDD, and this is the context", name.Name).
			WithHint("make one first, with sc.Parallelize, sc.Range or sc.TextFile")
	case !api.Is(wanted, "RDD") && api.Is(receiver, "RDD"):
		return c.errorAt(name, "%s belongs to the context, not to an RDD", name.Name).WithHint("write sc.%s", name.Name)
	case bindings.Apply(wanted) == nil:
		return c.errorAt(name, "%s needs an RDD of Pairs, and this is an %s", name.Name, c.show(receiver)).
			WithHint("make pairs first, with KeyBy or Map(x => KV(key, value))")
	}
	for param := range operator.Signature().TypeParams().TypeParams() {
		if t := bindings.Apply(param); t != nil {
			if err := c.checkArgument(name, operator, param, t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) checkArgument(name *ast.Ident, operator *types.Func, param *types.TypeParam, t types.Type) error {
	if why := api.Unfit(operator, param, t); api.Is(t, "RDD") {
		return c.errorAt(name, "%s: an RDD cannot hold RDDs",
			name.Name).WithHint("return a slice and use FlatMap, or Join the two")
	} else if why != "" {
		return c.errorAt(name, "%s: %s %s", name.Name, c.show(t), why).
			WithHint("map it to numbers, strings, bools, times, or structs or arrays of those")
	}
	if types.Satisfies(t, param.Constraint().Underlying().(*types.Interface)) {
		return nil
	}
	if api.Is(param.Constraint(), "Numeric") {
		return c.errorAt(name, "%s needs an RDD of numbers, and these are %s",
			name.Name, c.show(t)).WithHint("Map them to numbers first")
	}
	return c.errorAt(name, "%s: %s cannot be a key, because Go cannot compare it with ==", name.Name, c.show(t)).
		WithHint("use a string, an array or a struct in place of a slice or map")
}

// operatorRules checks that the type arguments of every operator can be elements, keys or ordered, as it needs.
func (c *checker) operatorRules() error {
	var names []*ast.Ident
	for name := range c.Info.Instances {
		if api.IsOperator(c.Info.Uses[name]) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b *ast.Ident) int { return int(a.Pos() - b.Pos()) })
	for _, name := range names {
		operator := c.Info.Uses[name].(*types.Func)
		for i, t := range slices.Collect(c.Info.Instances[name].TypeArgs.Types()) {
			if err := c.checkArgument(name, operator, operator.Signature().TypeParams().At(i), t); err != nil {
				return err
			}
		}
	}
	return nil
}
