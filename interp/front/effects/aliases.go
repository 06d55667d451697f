package effects

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
)

// aliases is the alias pass over one function.
type aliases struct {
	cell     *check.Cell
	captured []*types.Var
	fresh    *freshVariables

	locals     map[*types.Var]*class // parameters and captured variables too
	topLevel   map[*decl.Symbol]*class
	broadcasts *class
	dynamic    *class
	result     *class // of the function or literal whose body is being read

	usesBroadcasts, acts bool
	faults               []decl.Fault

	// Once the body has been read, these count what each root stands for.
	inSignature, outside map[*class]int
}

func findAliases(
	cell *check.Cell, params []*types.Var, results *ast.FieldList, body *ast.BlockStmt, captured []*types.Var,
) *aliases {
	a := &aliases{
		cell: cell, captured: captured, fresh: findFresh(cell.Info, results, body),
		locals: map[*types.Var]*class{}, topLevel: map[*decl.Symbol]*class{},
		broadcasts: &class{}, dynamic: &class{}, inSignature: map[*class]int{}, outside: map[*class]int{},
	}
	a.inSignature[a.body(results, body).root()]++
	for _, param := range params {
		a.inSignature[a.holding(param)]++
	}
	a.outside[a.broadcasts.root()]++
	a.outside[a.dynamic.root()]++
	for _, v := range captured {
		a.outside[a.variable(v).root()]++
	}
	for _, c := range a.topLevel {
		a.outside[c.root()]++
	}
	return a
}

// useOf summarises a class from outside the function.
func (a *aliases) useOf(c *class) decl.Use {
	root := c.root()
	return decl.Use{
		Writes: root.written, Overwrites: root.overwritten, Escapes: a.inSignature[root] > 0, Aliased: a.outside[root] > 1,
	}
}

func (a *aliases) useOfParameter(v *types.Var) decl.Use {
	root := a.holding(v)
	if root == nil {
		return decl.Use{}
	}
	return decl.Use{Writes: root.written, Overwrites: root.overwritten, Escapes: a.inSignature[root]+a.outside[root] > 1}
}

func (a *aliases) isOutside(v *types.Var) bool {
	return a.cell.Symbols[v] != nil || slices.Contains(a.captured, v)
}

func classIn[K comparable](classes map[K]*class, key K) *class {
	if classes[key] == nil {
		classes[key] = &class{}
	}
	return classes[key]
}

func (a *aliases) variable(v *types.Var) *class {
	if symbol := a.cell.Symbols[v]; symbol != nil {
		return classIn(a.topLevel, symbol)
	}
	return classIn(a.locals, v)
}

// holding is the root of the class of a variable that can refer to memory, else nil.
func (a *aliases) holding(v *types.Var) *class {
	if v == nil || !hasReferences(v.Type()) {
		return nil
	}
	return a.variable(v).root()
}

// body reads a function's statements and returns the class of its results.
func (a *aliases) body(results *ast.FieldList, body *ast.BlockStmt) *class {
	outer, own := a.result, &class{}
	a.result = own
	for _, named := range Declared(a.cell.Info, results) {
		join(own, a.holding(named))
	}
	ast.Inspect(body, a.statement)
	a.result = outer
	return own
}

func (a *aliases) statement(n ast.Node) (descend bool) {
	switch n := n.(type) {
	case *ast.GoStmt, *ast.DeferStmt, *ast.SelectStmt:
		a.acts = true
		return true
	case *ast.AssignStmt:
		a.assign(n.Lhs, n.Rhs)
	case *ast.ValueSpec:
		a.assign(namesOf(n), n.Values)
	case *ast.IncDecStmt:
		a.store(n.X)
	case *ast.SendStmt:
		join(a.place(n.Chan), a.value(n.Value)).write()
	case *ast.ReturnStmt:
		for _, value := range n.Results {
			join(a.result, a.value(value))
		}
	case *ast.RangeStmt:
		a.rangeStatement(n)
	case *ast.TypeSwitchStmt:
		if definition, ok := n.Assign.(*ast.AssignStmt); ok {
			subject := a.place(definition.Rhs[0])
			for _, clause := range n.Body.List {
				v, _ := a.cell.Info.Implicits[clause].(*types.Var)
				join(subject, a.holding(v))
			}
		}
		return true
	case ast.Expr:
		a.place(n)
	default:
		return true
	}
	return false
}

func (a *aliases) rangeStatement(loop *ast.RangeStmt) {
	source := a.value(loop.X)
	if is[*types.Signature](a.cell.Info.TypeOf(loop.X)) { // ranging over a func calls it
		source = join(source, a.dynamic)
	}
	for _, target := range []ast.Expr{loop.Key, loop.Value} {
		if target != nil {
			a.assignFrom(target, source)
		}
	}
	ast.Inspect(loop.Body, a.statement)
}

func (a *aliases) assign(targets, values []ast.Expr) {
	sources := []*class{nil}
	if len(values) > 0 {
		sources = a.values(values)
	}
	for i, target := range targets {
		a.assignFrom(target, sources[min(i, len(sources)-1)])
	}
}

func (a *aliases) assignFrom(target ast.Expr, source *class) {
	into := a.store(target)
	if t := a.cell.Info.TypeOf(target); t != nil && hasReferences(t) {
		join(into, source)
	}
	if t := a.cell.Info.TypeOf(target); t != nil && is[*types.Signature](t) {
		join(source, a.dynamic) // it may be called from wherever it is kept
	}
}

// store notes an assignment to target, and returns its class.
func (a *aliases) store(target ast.Expr) *class {
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		return a.storeVariable(e)
	case *ast.SelectorExpr:
		selection := a.cell.Info.Selections[e]
		if selection != nil && !selection.Indirect() {
			return a.store(e.X)
		}
		if selection != nil && len(selection.Index()) == 1 { // no embedded pointer lies on the way
			return a.writeThrough(e.X, a.place(e.X))
		}
	case *ast.IndexExpr:
		key := a.value(e.Index)
		if is[*types.Array](a.cell.Info.TypeOf(e.X)) {
			return a.store(e.X)
		}
		return a.writeThrough(e.X, join(a.place(e.X), key))
	case *ast.StarExpr:
		return a.writeThrough(e.X, a.place(e.X))
	}
	c := a.place(target)
	c.write()
	return c
}

// writeThrough notes a write to the very memory that the slice, map or pointer e refers to, and returns its class c.
func (a *aliases) writeThrough(e ast.Expr, c *class) *class {
	if !a.fresh.has(e) {
		c.mark(true, !is[*types.Map](a.cell.Info.TypeOf(e)))
	}
	return c
}

func (a *aliases) storeVariable(name *ast.Ident) *class {
	v, ok := a.cell.Info.ObjectOf(name).(*types.Var)
	if !ok {
		return nil
	}
	if a.isOutside(v) {
		a.variable(v).write() // a method that is only called through an interface is not refused
		a.fault(name, fmt.Sprintf("a function that runs in a task assigns to %s, and a task has only a copy of it", v.Name()),
			"add to an accumulator (sc.IntAccumulator), or return the values and Reduce them")
	}
	return a.variable(v)
}

func (a *aliases) fault(at ast.Node, message, hint string) {
	a.faults = append(a.faults, decl.Fault{Pos: a.cell.Fset.Position(at.Pos()), Message: message, Hint: hint})
}

func (a *aliases) values(list []ast.Expr) (classes []*class) {
	for _, e := range list {
		classes = append(classes, a.value(e))
	}
	return classes
}

// value is the class of what e's value refers to, or nil if its type cannot refer to anything.
func (a *aliases) value(e ast.Expr) *class {
	c := a.place(e)
	switch t := a.cell.Info.TypeOf(e); {
	case t == nil || !hasReferences(t):
		return nil
	case is[*types.Signature](t) && a.isPartOfOutside(e):
		return a.dynamic // what a captured function does to its own variables is in its own summary
	case types.Identical(t, errorType) && a.isPartOfOutside(e):
		return nil // captured errors are sentinels, which are neither copied nor changed
	}
	return c
}

// isPartOfOutside reports whether e is a variable from outside, or a field or element of one.
func (a *aliases) isPartOfOutside(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := a.cell.Info.Uses[e].(*types.Var)
		return ok && a.isOutside(v)
	case *ast.IndexExpr:
		return a.isPartOfOutside(e.X)
	case *ast.SelectorExpr:
		selection := a.cell.Info.Selections[e]
		return selection != nil && selection.Kind() == types.FieldVal && a.isPartOfOutside(e.X)
	}
	return false
}

// place is the class of the memory that e is part of or refers to. It may be nil.
func (a *aliases) place(e ast.Expr) *class {
	if tv := a.cell.Info.Types[e]; tv.Value != nil || tv.IsType() {
		return nil
	}
	switch e := e.(type) {
	case *ast.Ident:
		return a.name(e)
	case *ast.ParenExpr:
		return a.place(e.X)
	case *ast.StarExpr:
		return a.place(e.X)
	case *ast.TypeAssertExpr:
		return a.place(e.X)
	case *ast.UnaryExpr:
		return a.place(e.X)
	case *ast.SelectorExpr:
		return a.selector(e)
	case *ast.IndexExpr:
		a.place(e.Index)
		return a.place(e.X)
	case *ast.IndexListExpr: // It may be a value of a generic method.
		return a.place(e.X)
	case *ast.SliceExpr:
		a.values([]ast.Expr{e.Low, e.High, e.Max})
		return a.place(e.X)
	case *ast.BinaryExpr:
		a.values([]ast.Expr{e.X, e.Y})
	case *ast.KeyValueExpr:
		return join(a.value(e.Key), a.value(e.Value))
	case *ast.CompositeLit:
		return a.composite(e)
	case *ast.FuncLit:
		whole := a.body(e.Type.Results, e.Body)
		for _, param := range Declared(a.cell.Info, e.Type.Params) {
			join(whole, a.holding(param))
		}
		return whole
	case *ast.CallExpr:
		return a.call(e)
	}
	return nil
}

func (a *aliases) composite(lit *ast.CompositeLit) *class {
	whole := &class{}
	for _, element := range lit.Elts {
		if _, keyed := element.(*ast.KeyValueExpr); keyed {
			join(whole, a.place(element))
		} else {
			join(whole, a.value(element))
		}
	}
	return whole
}

func (a *aliases) selector(e *ast.SelectorExpr) *class {
	a.noteAction(a.cell.Info.Uses[e.Sel])
	c := a.place(e.X)
	if selection := a.cell.Info.Selections[e]; selection != nil && selection.Kind() == types.MethodVal {
		c.write() // whoever gets the method value may call it
		if isBroadcastValue(selection.Obj()) {
			a.usesBroadcasts = true
			return join(c, a.broadcasts)
		}
	}
	return c
}

func (a *aliases) name(name *ast.Ident) *class {
	a.noteAction(a.cell.Info.Uses[name])
	v, ok := a.cell.Info.Uses[name].(*types.Var)
	if !ok || v.IsField() {
		return nil
	}
	if kind := api.DriverOnly(v.Type()); kind != "" && a.isOutside(v) {
		a.fault(name, fmt.Sprintf("a function that runs in a task uses %s, which is %s and stays in the driver",
			name.Name, kind), WayOut(kind))
	}
	return a.variable(v)
}

func (a *aliases) noteAction(obj types.Object) { a.acts = a.acts || acts(a.cell, obj) }
