package fields

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
)

// Source is checked Go code.
type Source struct {
	Fset *token.FileSet
	Info *types.Info
	// Symbol numbers the user's top-level variables, functions and methods. It returns 0 for anything else.
	Symbol func(types.Object) int
}

type (
	statement  func(*frame)
	expression func(*frame) value
	test       func(*frame) condition
)

// translator turns the syntax of one function into statements and expressions.
type translator struct {
	Source
	captured []*types.Var
	results  []*types.Var
	slots    map[*types.Var]int
	params   int // how many of the first slots are parameters
	mutated  map[*types.Var]bool
	tracked  map[*types.Var][]*tracked
	// readsResults is set where returned values are not tracked: in a nested literal, and where results have names
	// through which other code may see them.
	readsResults bool
	nested       bool
	hasLiterals  bool // The function has nested ones, which may assign to its variables at any time.
}

// Translate prepares a declared function or method, or a literal with the local variables that it captures.
// Params starts with the receiver, and has nil for each parameter without a name.
func (s Source) Translate(signature *types.Signature, params, captured []*types.Var, body *ast.BlockStmt) *Function {
	t := &translator{Source: s, captured: captured, slots: map[*types.Var]int{}, mutated: map[*types.Var]bool{}}
	t.tracked, t.results = map[*types.Var][]*tracked{}, slices.Collect(signature.Results().Variables())
	t.readsResults = len(t.results) > 0 && t.results[0].Name() != ""
	for _, param := range params { // They take the first slots.
		t.slot(cmp.Or(param, new(types.Var)))
	}
	t.params = len(params)
	t.findMutations(body)
	t.findTracked(body)
	fn := newFunction(signature, len(params))
	if len(t.results) == 1 && countReturns(body) > 1 {
		fn.zero = zeroOf(t.results[0].Type())
	}
	var steps []statement
	for i, param := range params {
		if t.mutated[param] {
			declare := t.declare(param, t.frame(body.Pos()))
			steps = append(steps, func(f *frame) { declare(f, f.locals[i]) })
		}
	}
	for _, result := range t.results {
		if len(t.tracked[result]) > 0 {
			steps = append(steps, t.declareZero(result))
		}
	}
	fn.body = sequence(append(steps, t.block(body.List))...)
	fn.locals = len(t.slots)
	return fn
}

func countReturns(body *ast.BlockStmt) (count int) {
	for node := range ast.Preorder(body) {
		if _, isReturn := node.(*ast.ReturnStmt); isReturn {
			count++
		}
	}
	return count
}

// Forward prepares a function value that only names a function. If that is a method value, the receiver is its one
// captured variable. Signature is the type of the value.
func (s Source) Forward(signature *types.Signature, callee *types.Func, isMethodValue bool, pos token.Pos) *Function {
	if receiver := callee.Signature().Recv(); receiver != nil && !isMethodValue &&
		!types.Identical(receiver.Type(), signature.Params().At(0).Type()) {
		return nil // a method expression that reaches its receiver through a pointer or an embedded field
	}
	fn, symbol, at := newFunction(signature, signature.Params().Len()), s.Symbol(callee.Origin()), s.frame(pos)
	fn.locals, fn.forwards = fn.params, true
	library := callable(callee.FullName(), harmless)
	isCallable := formula.Library(callee.FullName()) != nil
	fn.body = func(f *frame) {
		arguments := f.locals
		if isMethodValue {
			arguments = slices.Concat([]value{f.capture(0)}, arguments)
		}
		var result value
		if isCallable {
			result = library(f.analysis, arguments, at)
		} else {
			result = f.enter(f.env.Function(symbol), nil, arguments, at)
		}
		f.returns = append(f.returns, returned{value: result, when: f.here})
	}
	return fn
}

func newFunction(signature *types.Signature, params int) *Function {
	results := signature.Results()
	return &Function{
		params: params,
		isTest: results.Len() == 1 && basicInfo(results.At(0).Type())&types.IsBoolean != 0,
	}
}

func (f *frame) capture(i int) value {
	if i >= len(f.captures) {
		return nil
	}
	return f.outside(f.captures[i])
}

func (s Source) frame(pos token.Pos) kernel.Frame {
	position := s.Fset.Position(pos)
	return kernel.Frame{File: position.Filename, Line: position.Line}
}

func (t *translator) slot(v *types.Var) int {
	if _, ok := t.slots[v]; !ok {
		t.slots[v] = len(t.slots)
	}
	return t.slots[v]
}

// findMutations finds the variables that are assigned to, in whole or in part, after their declaration.
func (t *translator) findMutations(body *ast.BlockStmt) {
	for n := range ast.Preorder(body) {
		if _, isLiteral := n.(*ast.FuncLit); isLiteral {
			t.hasLiterals = true
		}
		for _, target := range assignedBy(n) {
			if v := t.holder(target); v != nil {
				t.mutated[v] = true
			}
		}
	}
}

// assignedBy lists what a node itself assigns to or declares. Some of those may be nil.
func assignedBy(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.RangeStmt:
		return []ast.Expr{n.Key, n.Value}
	}
	return nil
}

// holder is the variable whose own memory e is a part of, or nil. A variable that e declares does not count.
func (t *translator) holder(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := t.Info.Uses[e].(*types.Var)
		return v
	case *ast.SelectorExpr:
		if selection := t.Info.Selections[e]; selection != nil && !selection.Indirect() {
			return t.holder(e.X)
		}
	case *ast.IndexExpr:
		if is[*types.Array](t.Info.TypeOf(e.X)) {
			return t.holder(e.X)
		}
	}
	return nil
}

func (t *translator) isLocal(v *types.Var) bool {
	return t.Symbol(v) == 0 && !slices.Contains(t.captured, v) && (v.Pkg() == nil || v.Pkg().Path() == "main")
}

func is[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

// basicInfo describes a basic type, and is 0 for any other.
func basicInfo(t types.Type) types.BasicInfo {
	if !is[*types.Basic](t) {
		return 0
	}
	return t.Underlying().(*types.Basic).Info()
}
