// Package effects finds what a function may write to, so that the engine copies only what it must,
// and what would keep it from running in a task.
//
// Variables that may refer to the same memory are joined into one class, without regard to the order of statements.
// The answer errs towards writing.
package effects

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
)

type class struct {
	parent  *class
	written bool
}

func (c *class) root() *class {
	for c.parent != nil {
		if c.parent.parent != nil {
			c.parent = c.parent.parent
		}
		c = c.parent
	}
	return c
}

// join makes one class of those that are not nil, and returns it.
func join(classes ...*class) (joined *class) {
	for _, c := range classes {
		switch {
		case c == nil:
		case joined == nil:
			joined = c.root()
		case c.root() != joined:
			joined.written = joined.written || c.root().written
			c.root().parent = joined
		}
	}
	return joined
}

func (c *class) write() {
	if c != nil {
		c.root().written = true
	}
}

type analysis struct {
	cell     *check.Cell
	captured []*types.Var
	classes  map[*types.Var]*class
	outside  *class // captured and top-level variables, and broadcasts
	result   *class // of the function whose body is being read
	faults   []decl.Fault
	acts     bool
}

// OfFunctions fills in the effects of a cell's functions and methods, which may call each other.
func OfFunctions(cell *check.Cell) {
	for changed := true; changed; {
		changed = false
		for _, fn := range cell.Functions {
			obj := cell.Info.Defs[fn.Name].(*types.Func)
			symbol := cell.Symbols[obj]
			old, found := symbol.Effects, Of(cell, Declared(cell.Info, fn.Recv, fn.Type.Params), fn.Type.Results, fn.Body, nil)
			symbol.Effects = found
			changed = changed || !slices.Equal(old.Arguments, found.Arguments) ||
				old.WritesOutside != found.WritesOutside || old.SharesOutside != found.SharesOutside
		}
	}
}

// Declared lists the variables of some parameter lists, with nil for each that has no name.
func Declared(info *types.Info, lists ...*ast.FieldList) (variables []*types.Var) {
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			if len(field.Names) == 0 {
				variables = append(variables, nil)
			}
			for _, name := range field.Names {
				v, _ := info.Defs[name].(*types.Var)
				variables = append(variables, v)
			}
		}
	}
	return variables
}

// Of reads one function. captured lists the local variables that it takes from the functions around it.
func Of(
	cell *check.Cell, params []*types.Var, results *ast.FieldList, body *ast.BlockStmt, captured []*types.Var,
) decl.Effects {
	a := &analysis{cell: cell, captured: captured, classes: map[*types.Var]*class{}, outside: &class{}}
	result := a.body(results, body)
	ends := []*class{result.root(), a.outside.root()}
	for _, param := range params {
		ends = append(ends, a.holding(param))
	}
	isShared := func(i int) bool { return slices.Contains(ends[:i], ends[i]) || slices.Contains(ends[i+1:], ends[i]) }
	found := decl.Effects{WritesOutside: ends[1].written, SharesOutside: isShared(1), Acts: a.acts, Faults: a.faults}
	for i := 2; i < len(ends); i++ {
		access := kernel.Reads
		if ends[i] != nil && ends[i].written {
			access = kernel.Writes
		} else if ends[i] != nil && isShared(i) {
			access = kernel.Shares
		}
		found.Arguments = append(found.Arguments, access)
	}
	return found
}

func (a *analysis) isOutside(v *types.Var) bool {
	return a.cell.Symbols[v] != nil || slices.Contains(a.captured, v)
}

func (a *analysis) variable(v *types.Var) *class {
	if a.isOutside(v) {
		return a.outside
	}
	if a.classes[v] == nil {
		a.classes[v] = &class{}
	}
	return a.classes[v]
}

// holding is the class of a variable that can refer to memory, else nil.
func (a *analysis) holding(v *types.Var) *class {
	if v == nil || !hasReferences(v.Type()) {
		return nil
	}
	return a.variable(v).root()
}

// body reads a function's statements and returns the class of its results.
func (a *analysis) body(results *ast.FieldList, body *ast.BlockStmt) *class {
	outer, own := a.result, &class{}
	a.result = own
	for _, named := range Declared(a.cell.Info, results) {
		join(own, a.holding(named))
	}
	ast.Inspect(body, a.statement)
	a.result = outer
	return own
}

func (a *analysis) statement(n ast.Node) (descend bool) {
	switch n := n.(type) {
	case *ast.GoStmt, *ast.DeferStmt, *ast.SelectStmt:
		a.acts = true
		return true
	case *ast.AssignStmt:
		a.assign(n.Lhs, n.Rhs)
	case *ast.ValueSpec:
		var targets []ast.Expr
		for _, name := range n.Names {
			targets = append(targets, name)
		}
		a.assign(targets, n.Values)
	case *ast.IncDecStmt:
		a.store(n.X)
	case *ast.SendStmt:
		join(a.place(n.Chan), a.value(n.Value)).write()
	case *ast.ReturnStmt:
		for _, value := range n.Results {
			join(a.result, a.value(value))
		}
	case *ast.RangeStmt:
		a.assign(slices.DeleteFunc([]ast.Expr{n.Key, n.Value}, func(e ast.Expr) bool { return e == nil }), []ast.Expr{n.X})
		ast.Inspect(n.Body, a.statement)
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

func (a *analysis) assign(targets, values []ast.Expr) {
	var sources []*class
	for _, value := range values {
		sources = append(sources, a.value(value))
	}
	for i, target := range targets {
		into := a.store(target)
		if t := a.cell.Info.TypeOf(target); len(sources) > 0 && t != nil && hasReferences(t) {
			join(into, sources[min(i, len(sources)-1)])
		}
	}
}

// store notes an assignment to target, and returns its class.
func (a *analysis) store(target ast.Expr) *class {
	var through ast.Expr
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		v, ok := a.cell.Info.ObjectOf(e).(*types.Var)
		if !ok {
			return nil
		}
		if a.isOutside(v) {
			a.outside.write() // a method that is only called through an interface is not refused
			a.fault(e, v, fmt.Sprintf("a function that runs in a task assigns to %s, and a task has only a copy of it", e.Name),
				"add to an accumulator (sc.IntAccumulator), or return the values and Reduce them")
		}
		return a.variable(v)
	case *ast.SelectorExpr:
		if selection := a.cell.Info.Selections[e]; selection != nil && !selection.Indirect() {
			return a.store(e.X)
		}
		through = e.X
	case *ast.IndexExpr:
		key := a.value(e.Index)
		if _, isArray := a.cell.Info.TypeOf(e.X).Underlying().(*types.Array); isArray {
			return a.store(e.X)
		}
		container := join(a.place(e.X), key)
		container.write()
		return container
	default:
		through = e
	}
	c := a.place(through)
	c.write()
	return c
}

func (a *analysis) fault(at ast.Node, v *types.Var, message, hint string) {
	a.faults = append(a.faults, decl.Fault{
		Pos: a.cell.Fset.Position(at.Pos()), Message: message, Hint: hint, Variable: a.cell.Symbols[v],
	})
}

// value is the class of what e's value refers to, or nil if its type cannot refer to anything.
func (a *analysis) value(e ast.Expr) *class {
	c := a.place(e)
	if t := a.cell.Info.TypeOf(e); t == nil || !hasReferences(t) {
		return nil
	}
	return c
}

// place is the class of the memory that e is part of or refers to. It may be nil.
func (a *analysis) place(e ast.Expr) *class {
	if tv := a.cell.Info.Types[e]; tv.Value != nil || tv.IsType() {
		return nil
	}
	switch e := e.(type) {
	case *ast.Ident:
		a.noteAction(a.cell.Info.Uses[e])
		return a.use(e)
	case *ast.ParenExpr:
		return a.place(e.X)
	case *ast.StarExpr:
		return a.place(e.X)
	case *ast.TypeAssertExpr:
		return a.place(e.X)
	case *ast.UnaryExpr:
		return a.place(e.X)
	case *ast.SelectorExpr:
		a.noteAction(a.cell.Info.Uses[e.Sel])
		c := a.place(e.X)
		if selection := a.cell.Info.Selections[e]; selection != nil && selection.Kind() == types.MethodVal {
			c.write() // whoever gets the method value may call it
		}
		return c
	case *ast.IndexExpr:
		a.place(e.Index)
		return a.place(e.X)
	case *ast.SliceExpr:
		for _, bound := range []ast.Expr{e.Low, e.High, e.Max} {
			a.place(bound)
		}
		return a.place(e.X)
	case *ast.BinaryExpr:
		a.place(e.X)
		a.place(e.Y)
	case *ast.KeyValueExpr:
		return join(a.value(e.Key), a.value(e.Value))
	case *ast.CompositeLit:
		whole := &class{}
		for _, element := range e.Elts {
			if _, keyed := element.(*ast.KeyValueExpr); keyed {
				join(whole, a.place(element))
			} else {
				join(whole, a.value(element))
			}
		}
		return whole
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

func (a *analysis) use(name *ast.Ident) *class {
	v, ok := a.cell.Info.Uses[name].(*types.Var)
	if !ok || v.IsField() {
		return nil
	}
	if kind := api.DriverOnly(v.Type()); kind != "" && a.isOutside(v) {
		a.fault(name, v, fmt.Sprintf("a function that runs in a task uses %s, which is %s and stays in the driver",
			name.Name, kind), WayOut(kind))
	}
	return a.variable(v)
}

// WayOut says what to do in place of capturing that kind of thing.
func WayOut(kind string) string {
	switch kind {
	case "an RDD":
		return "Join the two RDDs, or Collect the smaller one and use that, perhaps through sc.Broadcast"
	case "a channel":
		return "return the values and Collect them, or add them to an accumulator"
	case "a file":
		return "open it inside the function (once for each partition, with ForeachPartition), or use SaveAsTextFile"
	}
	return "tasks cannot start jobs; compute the value first and capture or broadcast that, or use a Join"
}

func hasReferences(t types.Type) bool {
	if api.Is(t, "Accumulator") || types.TypeString(t, nil) == "time.Time" {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	case *types.Array:
		return hasReferences(u.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()),
			func(field *types.Var) bool { return hasReferences(field.Type()) })
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(u.Variables()), func(v *types.Var) bool { return hasReferences(v.Type()) })
	}
	return true
}
