package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/api"
)

// This file finds the fields that the driver uses of the elements which an action brings it, so that the job need not
// read the others. It follows a result only through indexes, loops, fields and local variables. Any other use of a
// value counts as a use of all of it.

// noteUsedFields fills l.usedFields for the calls of Collect, Take, TopBy and First.
func (l *lowerer) noteUsedFields(root ast.Node) {
	var flow *resultFlow
	for n := range ast.Preorder(root) {
		call, isCall := n.(*ast.CallExpr)
		if !isCall {
			continue
		}
		fn := l.namedFunction(call.Fun)
		if fn == nil || !api.IsOperator(fn) || !slices.Contains([]string{"Collect", "Take", "TopBy", "First"}, fn.Name()) {
			continue
		}
		if flow == nil {
			flow = l.newResultFlow(root)
		}
		flow.used = nil
		if fn.Name() == "First" {
			flow.followPart(call, nil)
		} else {
			flow.followSlice(call)
		}
		// A call whose elements nothing looks at is most likely there to see that they can be read.
		if len(flow.used) > 0 && !slices.ContainsFunc(flow.used, func(path kernel.Path) bool { return len(path) == 0 }) {
			l.usedFields[call.Fun] = flow.used
		}
	}
}

// resultFlow follows results within one function or statement.
type resultFlow struct {
	*lowerer
	parents map[ast.Node]ast.Node
	uses    map[types.Object][]ast.Expr
	used    []kernel.Path // of the current result's elements
}

func (l *lowerer) newResultFlow(root ast.Node) *resultFlow {
	f := &resultFlow{lowerer: l, parents: map[ast.Node]ast.Node{}, uses: map[types.Object][]ast.Expr{}}
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		if len(stack) > 0 {
			f.parents[n] = stack[len(stack)-1]
		}
		if name, isName := n.(*ast.Ident); isName {
			f.uses[l.Info.Uses[name]] = append(f.uses[l.Info.Uses[name]], name)
		}
		return true
	})
	return f
}

// followSlice notes what is done with an expression that gives the result, or a slice of it.
func (f *resultFlow) followSlice(e ast.Expr) {
	switch parent := f.parents[e].(type) {
	case *ast.ParenExpr:
		f.followSlice(parent)
		return
	case *ast.SliceExpr: // A slice cannot be one of the bounds.
		f.followSlice(parent)
		return
	case *ast.IndexExpr:
		if parent.X == e {
			f.followPart(parent, nil)
			return
		}
	case *ast.CallExpr:
		if name, _ := parent.Fun.(*ast.Ident); f.Info.Uses[name] == types.Universe.Lookup("len") {
			return
		}
	case *ast.RangeStmt:
		if parent.X == e && parent.Value == nil {
			return
		}
		if parent.X == e && f.followVariable(parent.Value, func(use ast.Expr) { f.followPart(use, nil) }) {
			return
		}
	}
	if !f.followVariable(f.declaredAs(e), f.followSlice) {
		f.use(nil)
	}
}

// followPart notes what is done with an expression that gives a part of an element.
func (f *resultFlow) followPart(e ast.Expr, path kernel.Path) {
	switch parent := f.parents[e].(type) {
	case *ast.ParenExpr:
		f.followPart(parent, path)
		return
	case *ast.SelectorExpr:
		if s := f.Info.Selections[parent]; s != nil && s.Kind() == types.FieldVal && !s.Indirect() {
			f.followPart(parent, path.Then(s.Index()...))
			return
		}
	}
	if !f.followVariable(f.declaredAs(e), func(use ast.Expr) { f.followPart(use, path) }) {
		f.use(path)
	}
}

// declaredAs returns the name that a := gives to an expression, or nil.
func (f *resultFlow) declaredAs(e ast.Expr) ast.Expr {
	s, isAssignment := f.parents[e].(*ast.AssignStmt)
	if !isAssignment || s.Tok != token.DEFINE || len(s.Lhs) != len(s.Rhs) || !slices.Contains(s.Rhs, e) {
		return nil
	}
	return s.Lhs[slices.Index(s.Rhs, e)]
}

// followVariable follows each use of the local variable that a name declares. It reports false if it declares none.
func (f *resultFlow) followVariable(name ast.Expr, follow func(use ast.Expr)) bool {
	if !f.isLocal(name) {
		return false
	}
	for _, use := range f.uses[f.Info.Defs[name.(*ast.Ident)]] {
		follow(use)
	}
	return true
}

func (f *resultFlow) use(path kernel.Path) {
	if !slices.ContainsFunc(f.used, func(known kernel.Path) bool { return known.Contains(path) }) {
		f.used = append(f.used, path)
	}
}
