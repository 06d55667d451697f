package fields

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/ferro/ferro/core/kernel"
)

func (t *translator) block(list []ast.Stmt) statement {
	var steps []statement
	for _, s := range list {
		steps = append(steps, t.statement(s))
	}
	return sequence(steps...)
}

func sequence(steps ...statement) statement {
	return func(f *frame) {
		for _, step := range steps {
			if f.spend() {
				step(f)
			}
		}
	}
}

// aside is code that may run any number of times, so it tells nothing of the rows that go on past it.
func aside(steps ...statement) statement {
	body := sequence(steps...)
	return func(f *frame) { f.repeat(body, guard{isOpaque: true}) }
}

func mayPanic(f *frame) { f.mayPanic() }
func act(f *frame)      { f.act() }
func taint(f *frame)    { f.tainted = true }

func (t *translator) statement(s ast.Stmt) statement {
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
		return sequence()
	case *ast.BlockStmt:
		return t.block(s.List)
	case *ast.LabeledStmt:
		return t.statement(s.Stmt)
	case *ast.BranchStmt:
		if s.Tok == token.GOTO {
			return sequence(taint, mayPanic) // it may lead to code that looks unreachable
		}
		return sequence()
	case *ast.ExprStmt:
		return t.reading(s.X)
	case *ast.IncDecStmt:
		return t.update(s.X, s.Tok, nil)
	case *ast.AssignStmt:
		return t.assignment(s)
	case *ast.DeclStmt:
		return t.declaration(s.Decl.(*ast.GenDecl))
	case *ast.ReturnStmt:
		return t.returning(s)
	case *ast.IfStmt:
		return sequence(t.statement(s.Init), branch(t.condition(s.Cond), t.statement(s.Body), t.statement(s.Else)))
	case *ast.ForStmt: // one that never ends is noticed, as a panic is
		return aside(t.statement(s.Init), mayPanic, t.reading(s.Cond), aside(t.statement(s.Body)), t.statement(s.Post))
	case *ast.RangeStmt:
		return t.ranging(s)
	case *ast.SwitchStmt:
		return t.switching(s)
	case *ast.TypeSwitchStmt:
		return sequence(t.statement(s.Init), t.statement(s.Assign), t.statement(s.Body))
	case *ast.CaseClause:
		return aside(t.reading(s.List...), t.block(s.Body))
	case *ast.SelectStmt:
		return sequence(act, t.statement(s.Body))
	case *ast.CommClause:
		return aside(t.statement(s.Comm), t.block(s.Body))
	case *ast.SendStmt:
		return sequence(t.reading(s.Chan, s.Value), act)
	case *ast.GoStmt:
		return sequence(t.reading(s.Call), act, taint)
	case *ast.DeferStmt: // it may change the results, or end a panic
		return sequence(t.reading(s.Call), act, taint)
	}
	return func(f *frame) { f.blind = true }
}

// reading evaluates expressions and stops tracking their values. It leaves out those that are nil.
func (t *translator) reading(list ...ast.Expr) statement {
	var steps []statement
	for _, e := range list {
		if e != nil {
			evaluate, at := t.expression(e), t.frame(e.Pos())
			steps = append(steps, func(f *frame) { f.read(evaluate(f), at) })
		}
	}
	return sequence(steps...)
}

func (t *translator) assignment(s *ast.AssignStmt) statement {
	if s.Tok == token.DEFINE || s.Tok == token.ASSIGN {
		return t.assign(s.Lhs, s.Rhs)
	}
	return t.update(s.Lhs[0], s.Tok, s.Rhs[0])
}

func (t *translator) declaration(d *ast.GenDecl) statement {
	var steps []statement
	for _, spec := range d.Specs {
		spec, ok := spec.(*ast.ValueSpec)
		if !ok || d.Tok != token.VAR {
			continue
		}
		var names []ast.Expr
		for _, name := range spec.Names {
			names = append(names, name)
			if v, isVariable := t.Info.Defs[name].(*types.Var); isVariable && len(spec.Values) == 0 {
				steps = append(steps, t.declareZero(v))
			}
		}
		if len(spec.Values) > 0 {
			steps = append(steps, t.assign(names, spec.Values))
		}
	}
	return sequence(steps...)
}

func (t *translator) assign(targets, sources []ast.Expr) statement {
	values := t.values(sources, len(targets))
	var setters []func(*frame, value)
	for _, target := range targets {
		setters = append(setters, t.setter(target))
	}
	return func(f *frame) {
		for i, v := range values(f) {
			setters[i](f, v)
		}
	}
}

// values evaluates n expressions, or one that has n results.
func (t *translator) values(list []ast.Expr, n int) func(*frame) []value {
	var parts []expression
	for _, e := range list {
		parts = append(parts, t.expression(e))
	}
	return func(f *frame) (values []value) {
		if len(parts) == n {
			for _, part := range parts {
				values = append(values, part(f))
			}
			return values
		}
		results := parts[0](f)
		for i := range n {
			values = append(values, f.part(results, i))
		}
		return values
	}
}

func (t *translator) declareZero(v *types.Var) statement {
	declare, zero := t.declare(v, t.frame(v.Pos())), zeroOf(v.Type())
	return func(f *frame) { declare(f, zero) }
}

// setter assigns to a target. Unless that is tracked, only the value that a variable is declared with is known.
func (t *translator) setter(target ast.Expr) func(*frame, value) {
	name, _ := ast.Unparen(target).(*ast.Ident)
	if v, isNew := t.Info.Defs[name].(*types.Var); isNew {
		return t.declare(v, t.frame(target.Pos()))
	}
	if parts := t.trackedWithin(target); parts != nil {
		return t.trackedSetter(target, parts)
	}
	if target == nil || name != nil && name.Name == "_" {
		return func(*frame, value) {}
	}
	store, at := t.store(target, false), t.frame(target.Pos())
	old := always(nil)
	if name != nil {
		old = t.name(name)
	}
	return func(f *frame, v value) {
		if !f.isAmong(v, old(f)) { // Otherwise the variable stands for the new value already, as after best = row.
			f.read(v, at)
		}
		store(f)
	}
}

// store notes a write to target. If updates is set, the new value depends on the old one.
func (t *translator) store(target ast.Expr, updates bool) statement {
	old, at := t.expression(target), t.frame(target.Pos())
	holder := t.holder(target)
	isOwn := holder != nil && t.isLocal(holder)
	return func(f *frame) {
		if v := old(f); updates {
			f.read(v, at)
		}
		if !isOwn {
			f.tainted = true
			f.mayPanic()
		}
	}
}

func (t *translator) returning(s *ast.ReturnStmt) statement {
	values, at := t.values(s.Results, len(s.Results)), t.frame(s.Pos())
	if len(s.Results) == 0 && !t.nested {
		values = t.namedResults()
	}
	reads, nested := t.readsResults, t.nested
	return func(f *frame) {
		var result value
		if results := values(f); len(results) == 1 {
			result = results[0]
		} else if len(results) > 1 {
			result = record(results)
		}
		if reads {
			f.read(result, at)
		}
		if !nested {
			f.returns = append(f.returns, returned{result, f.here, f.guard})
		}
		f.here = nowhere
	}
}

// namedResults gives what a bare return does.
func (t *translator) namedResults() func(*frame) []value {
	var slots []int
	for _, result := range t.results {
		slots = append(slots, t.slot(result))
	}
	return func(f *frame) (values []value) {
		for _, slot := range slots {
			values = append(values, f.trust(f.locals[slot]))
		}
		return values
	}
}

func (t *translator) ranging(s *ast.RangeStmt) statement {
	over, at := t.expression(s.X), t.frame(s.X.Pos())
	setKey, setValue, body := t.setter(s.Key), t.setter(s.Value), t.statement(s.Body)
	kind := t.Info.TypeOf(s.X)
	isSlice, isOrdered := is[*types.Slice](kind), is[*types.Array](kind) || is[*types.Basic](kind)
	carried, canUnroll := t.carriedNumbers(s), t.canUnroll(s)
	turn := func(index, element value) statement {
		return func(f *frame) {
			setKey(f, index)
			setValue(f, element)
			body(f)
		}
	}
	if isSequence(kind) {
		return sequence(act, func(f *frame) { aside(turn(inexact(f.part(over(f), kernel.Elements)), nil))(f) })
	}
	return func(f *frame) {
		collection := over(f)
		if canUnroll && f.unroll(collection, turn) {
			return
		}
		if !isSlice {
			f.read(collection, at)
			if !isOrdered {
				f.act() // A map's order is random, and a channel or a function may do anything.
			}
			aside(turn(nil, nil))(f)
			return
		}
		f.read(f.part(collection, kernel.Length), at)
		element := f.part(collection, kernel.Elements)
		switch slice, isInput := collection.(input); {
		case !isInput || slice.path.InSlice(): // The latter stands for many slices.
			aside(turn(nil, element))(f)
		case len(carried) == 0:
			aside(turn(position{slice}, element))(f)
		default:
			f.totalling(slice, carried, turn(position{slice}, element), at)
		}
	}
}
