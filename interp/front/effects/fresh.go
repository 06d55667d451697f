package effects

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/ferro/ferro/interp/front/check"
)

// A function that fills a new slice with captured pointers joins the slice's class with theirs, and writes to the
// slice. Taken at its word, that would be a write to what was captured.
// So the alias pass first finds the local variables that only ever refer to memory which the same call has allocated,
// and does not count a write directly through one of them.

// freshVariables finds those variables.
type freshVariables struct {
	info    *types.Info
	isFresh map[types.Object]bool
	owner   map[types.Object]ast.Node // the body or literal that declares each
}

func findFresh(info *types.Info, results *ast.FieldList, body *ast.BlockStmt) *freshVariables {
	f := &freshVariables{info: info, isFresh: map[types.Object]bool{}, owner: map[types.Object]ast.Node{}}
	for _, named := range Declared(info, results) {
		if named != nil {
			f.declare(named, body)
		}
	}
	f.read(body)
	return f
}

func (f *freshVariables) declare(v types.Object, body ast.Node) {
	if v != nil && f.owner[v] == nil {
		f.isFresh[v], f.owner[v] = isReference(v.Type()), body
	}
}

func (f *freshVariables) read(body *ast.BlockStmt) {
	ast.Inspect(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			f.read(n.Body)
			return false
		case *ast.AssignStmt:
			f.assign(body, n.Lhs, n.Rhs)
		case *ast.ValueSpec:
			f.assign(body, namesOf(n), n.Values)
		case *ast.RangeStmt:
			f.exclude(n.Key)
			f.exclude(n.Value)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				f.exclude(n.X)
			}
		case *ast.SelectorExpr: // a method call may take the variable's address
			if s := f.info.Selections[n]; s != nil && s.Kind() == types.MethodVal && !is[*types.Pointer](s.Recv()) {
				f.exclude(n.X)
			}
		case *ast.Ident: // a literal may outlive the call that made the variable
			if v := f.info.Uses[n]; v != nil && f.owner[v] != body {
				f.exclude(n)
			}
		}
		return true
	})
}

func namesOf(spec *ast.ValueSpec) (names []ast.Expr) {
	for _, name := range spec.Names {
		names = append(names, name)
	}
	return names
}

func (f *freshVariables) variable(e ast.Expr) types.Object {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok {
		return f.info.ObjectOf(name)
	}
	return nil
}

func (f *freshVariables) exclude(e ast.Expr) { delete(f.isFresh, f.variable(e)) }

func (f *freshVariables) assign(body ast.Node, targets, values []ast.Expr) {
	for i, target := range targets {
		if name, ok := target.(*ast.Ident); ok {
			f.declare(f.info.Defs[name], body)
		}
		if len(values) > 0 && (len(values) != len(targets) || !f.allocates(values[i], f.variable(target))) {
			f.exclude(target)
		}
	}
}

// allocates reports whether e refers to new memory, or to that of the variable self, which may be nil.
func (f *freshVariables) allocates(e ast.Expr, self types.Object) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return f.info.Types[e].IsNil() || self != nil && f.info.Uses[e] == self
	case *ast.CompositeLit:
		return true
	case *ast.UnaryExpr:
		_, isLiteral := ast.Unparen(e.X).(*ast.CompositeLit)
		return e.Op == token.AND && isLiteral
	case *ast.SliceExpr:
		return is[*types.Slice](f.info.TypeOf(e.X)) && f.allocates(e.X, self)
	case *ast.CallExpr:
		switch callee := f.info.Uses[check.Callee(e.Fun)].(type) {
		case *types.Builtin:
			return callee.Name() == "make" || callee.Name() == "new" || callee.Name() == "append" && f.allocates(e.Args[0], self)
		case *types.Func:
			return isClone(callee)
		}
		return f.info.Types[e.Fun].IsType() && f.allocates(e.Args[0], self)
	}
	return false
}

// has reports whether the slice, map or pointer e refers to memory that this call has allocated.
func (f *freshVariables) has(e ast.Expr) bool {
	inner := ast.Unparen(e)
	if slice, ok := inner.(*ast.SliceExpr); ok && is[*types.Slice](f.info.TypeOf(slice.X)) {
		inner = slice.X
	}
	return f.isFresh[f.variable(inner)] || f.allocates(e, nil)
}
