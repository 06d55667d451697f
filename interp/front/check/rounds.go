package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/front/unify"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

const (
	// piecewiseEvery is how many rounds pass between attempts to settle the remaining calls one by one.
	piecewiseEvery = 16
	// maxRounds allows for about 100 lambdas that take their types from each other, since each takes up to three.
	maxRounds = 320
)

func newInfo() *types.Info {
	return &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Instances:  map[*ast.Ident]types.Instance{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Scopes:     map[ast.Node]*types.Scope{},
	}
}

// settle turns one function into plain Go. Each round runs go/types on it, and then rewrites the operators and lambdas
// whose types have become known. If the function wraps an expression typed at the prompt, bare is that expression, and
// its value need not be used.
func (c *checker) settle(fn *ast.FuncDecl, bare ast.Expr) error {
	for round := 1; round <= maxRounds; round++ {
		failures, changed, stuck, err := c.runRound(fn)
		if err == nil && changed && round%piecewiseEvery == 0 {
			err = c.settlePiecewise(fn)
		}
		if err != nil {
			return err
		}
		if changed {
			continue
		}
		failures = c.withoutUnused(failures, bare)
		if stuck != nil {
			failures = c.withoutSurplusReturns(failures, fn)
		}
		if len(failures) > 0 {
			if stuck == nil { // A lambda without its types would give errors that are not the user's.
				c.noteOthers(failures)
			}
			return c.explain(failures[0])
		}
		if stuck != nil {
			return stuck
		}
		changed, err = c.expand(fn)
		if err != nil {
			return err
		} else if !changed {
			c.keep()
			return nil
		}
	}
	return c.errorAt(fn.Name, "too many lambdas here take their types from one another").
		WithHint("split the code into several functions, or write some of the lambdas as function literals")
}

// runRound checks the function once, and rewrites what it can. See advance for stuck.
func (c *checker) runRound(fn *ast.FuncDecl) (failures []types.Error, changed bool, stuck, err error) {
	c.fill(c.mentions(fn))
	failures = c.check(false, &ast.File{Name: ast.NewIdent(abi.Mark), Decls: []ast.Decl{fn}})
	changed, stuck, err = c.advance(fn)
	return failures, changed, stuck, err
}

// mentions lists the names in some trees that might be top-level ones.
func (c *checker) mentions(roots ...ast.Node) []string {
	var names []string
	seen := map[string]bool{}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			ast.Inspect(n.X, visit)
			return false
		case *ast.CallExpr:
			if lambda := c.parsed.Lambdas[n]; lambda != nil && n.Args == nil {
				ast.Inspect(lambda.Lit, visit)
			}
		case *ast.Ident:
			if !seen[n.Name] {
				seen[n.Name] = true
				names = append(names, n.Name)
			}
		}
		return true
	}
	for _, root := range roots {
		ast.Inspect(root, visit)
	}
	return names
}

// fill empties the package's scope and puts in just these names, so that a round costs no more than what it mentions.
func (c *checker) fill(names []string) {
	// The API's types get a scope around the package's. Package go/types looks for the declaration of any type in the
	// package's own scope that a type or a method is declared from, and panics if the files have none.
	apiTypes := types.NewScope(types.Universe, token.NoPos, token.NoPos, "")
	*c.pkg.Scope() = *types.NewScope(apiTypes, token.NoPos, token.NoPos, "")
	c.pkg.Scope().Insert(types.NewPkgName(token.NoPos, c.pkg, api.PackageName, api.Package()))
	for _, name := range names {
		if obj := c.lookup(name); is[*types.TypeName](obj) && obj.Pkg() == api.Package() {
			apiTypes.Insert(obj)
		} else if obj != nil {
			c.pkg.Scope().Insert(obj)
		}
	}
}

func (c *checker) lookup(name string) types.Object {
	if obj := c.bound[name]; obj != nil {
		return obj
	}
	if obj := c.spelled[name]; obj != nil {
		return obj
	}
	if c.Withheld[name] {
		return nil
	}
	path := api.AutoImports()[name]
	if s := c.Scope.Names[name]; s != nil && s.Kind == decl.Import {
		path = s.Path
	}
	if path == "" && name == api.AggregatesName {
		return types.NewPkgName(token.NoPos, c.pkg, name, api.Aggregates())
	}
	if path == "" {
		return api.Lookup(name)
	}
	imported, err := imports.Import(path)
	if err != nil {
		return nil
	}
	return types.NewPkgName(token.NoPos, c.pkg, name, imported)
}

// check runs go/types once, and returns those of its errors that also count in a shell.
func (c *checker) check(ignoreBodies bool, files ...*ast.File) (failures []types.Error) {
	config := &types.Config{IgnoreFuncBodies: ignoreBodies, GoVersion: goruntime.Language(), Error: func(err error) {
		failures = append(failures, err.(types.Error)) //nolint:errorlint // go/types passes the value itself
	}}
	c.round = newInfo()
	_ = types.NewChecker(config, c.Fset, c.pkg, c.round).Files(files) // The Error callback has collected the errors.
	return c.withoutHarmless(failures, files)
}

// keep adds what the latest round has recorded to the cell's types.Info.
func (c *checker) keep() {
	maps.Copy(c.Info.Types, c.round.Types)
	maps.Copy(c.Info.Instances, c.round.Instances)
	maps.Copy(c.Info.Defs, c.round.Defs)
	maps.Copy(c.Info.Uses, c.round.Uses)
	maps.Copy(c.Info.Implicits, c.round.Implicits)
	maps.Copy(c.Info.Selections, c.round.Selections)
}

// typeOf is e's type in the latest round, or nil while any part of it is unknown.
func (c *checker) typeOf(e ast.Expr) types.Type {
	if t := c.round.Types[e].Type; t != nil && isKnown(t) {
		return t
	}
	return nil
}

func isKnown(t types.Type) bool {
	return !unify.Contains(t, func(part types.Type) bool { return part == types.Typ[types.Invalid] })
}

// advance makes every rewrite that the latest round allows. If a lambda or a struct value still lacks its types, stuck
// is the error to report should no later round supply them.
func (c *checker) advance(root ast.Node) (changed bool, stuck, err error) {
	var calls []*ast.CallExpr
	for n := range ast.Preorder(root) {
		if call, ok := n.(*ast.CallExpr); ok {
			calls = append(calls, call)
		}
	}
	// Inner calls first, so that a whole chain is rewritten in one round.
	givesRDD := map[ast.Expr]bool{}
	for _, call := range slices.Backward(calls) {
		if operator := c.asOperator(call, givesRDD); operator != nil {
			results := operator.Signature().Results()
			givesRDD[call] = results.Len() == 1 && api.Is(results.At(0).Type(), "RDD")
			changed = true
		} else if c.skipNone(call) {
			changed = true
		}
	}
	if changed {
		return true, nil, nil
	}
	changed, stuck, err = c.advanceStructs(root)
	if err != nil {
		return false, nil, err
	}
	for _, call := range calls {
		if err := c.checkReceiver(call); err != nil {
			return false, nil, err
		}
		progress, waiting, err := c.advanceLambdas(call)
		if err != nil {
			return false, nil, err
		}
		changed = changed || progress
		if waiting != nil {
			stuck = waiting // a later call is further inside, and so nearer the cause
		}
	}
	return changed, stuck, nil
}
