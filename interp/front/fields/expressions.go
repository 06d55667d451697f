package fields

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/scalar"
	"github.com/ferro/ferro/interp/front/api"
)

// unknown runs some steps and gives a value that is not tracked.
func unknown(steps ...statement) expression {
	run := sequence(steps...)
	return func(f *frame) value {
		run(f)
		return nil
	}
}

func (t *translator) expression(e ast.Expr) expression {
	if tv := t.Info.Types[e]; tv.Value != nil {
		return always(constantValue(tv.Value, tv.Type))
	} else if tv.IsType() {
		return unknown()
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.expression(e.X)
	case *ast.Ident:
		return t.name(e)
	case *ast.SelectorExpr:
		return t.selector(e)
	case *ast.StarExpr:
		x, at := t.expression(e.X), t.frame(e.Pos())
		return func(f *frame) value { return f.follow(x(f), at) }
	case *ast.UnaryExpr:
		return t.unary(e)
	case *ast.BinaryExpr:
		return t.binary(e)
	case *ast.CallExpr:
		return t.call(e)
	case *ast.CompositeLit:
		return t.composite(e)
	case *ast.IndexExpr:
		return t.index(e)
	case *ast.IndexListExpr: // an instance of a generic function or method
		return t.expression(e.X)
	case *ast.SliceExpr:
		return t.reslice(e)
	case *ast.TypeAssertExpr:
		return unknown(t.reading(e.X), mayPanic)
	case *ast.FuncLit:
		return t.literal(e)
	}
	return unknown(func(f *frame) { f.blind = true })
}

func always(v value) expression { return func(*frame) value { return v } }

func (t *translator) condition(e ast.Expr) test {
	evaluate, at := t.expression(e), t.frame(e.Pos())
	return func(f *frame) condition { return f.test(evaluate(f), at) }
}

func (t *translator) name(name *ast.Ident) expression {
	v, isVariable := t.Info.Uses[name].(*types.Var)
	if !isVariable {
		return unknown()
	}
	if symbol := t.Symbol(v); symbol != 0 {
		return func(f *frame) value { return f.outside(f.env.Variable(symbol)) }
	}
	if i := slices.Index(t.captured, v); i >= 0 {
		return func(f *frame) value { return f.capture(i) }
	}
	if !t.isLocal(v) {
		return always(libraryVariable(v))
	}
	slot := t.slot(v)
	return func(f *frame) value { return f.trust(f.locals[slot]) }
}

func (t *translator) selector(e *ast.SelectorExpr) expression {
	switch selection := t.Info.Selections[e]; {
	case selection == nil: // a name from a package
		return t.name(e.Sel)
	case selection.Kind() == types.FieldVal:
		field, _ := t.fieldOf(e.X, selection.Index())
		return field
	case selection.Kind() == types.MethodVal: // whoever gets the method value may call it
		receiver, at := t.receiver(e), t.frame(e.Pos())
		return unknown(func(f *frame) { f.read(receiver(f), at) }, mayPanic)
	}
	return unknown()
}

// fieldOf selects a field of x, through any embedded fields and pointers, and also returns its type.
func (t *translator) fieldOf(x ast.Expr, path []int) (expression, types.Type) {
	selected, typ, at := t.expression(x), t.Info.TypeOf(x), t.frame(x.Pos())
	for _, i := range path {
		holder, isPointer := selected, is[*types.Pointer](typ)
		if isPointer {
			typ = typ.Underlying().(*types.Pointer).Elem()
		}
		typ = typ.Underlying().(*types.Struct).Field(i).Type()
		selected = func(f *frame) value {
			v := holder(f)
			if isPointer {
				v = f.follow(v, at)
			}
			return f.part(v, i)
		}
	}
	return selected, typ
}

// receiver is the x of x.M, with the embedded fields and the & or * that Go puts between them.
func (t *translator) receiver(e *ast.SelectorExpr) expression {
	selection, at := t.Info.Selections[e], t.frame(e.Pos())
	x, typ := t.fieldOf(e.X, selection.Index()[:len(selection.Index())-1])
	wantsPointer := is[*types.Pointer](selection.Obj().(*types.Func).Signature().Recv().Type())
	switch isPointer := is[*types.Pointer](typ); {
	case wantsPointer && !isPointer:
		return func(f *frame) value { return addressOf(x(f)) }
	case isPointer && !wantsPointer:
		return func(f *frame) value { return f.follow(x(f), at) }
	}
	return x
}

func (t *translator) unary(e *ast.UnaryExpr) expression {
	switch e.Op {
	case token.AND:
		x := t.expression(e.X)
		return func(f *frame) value { return addressOf(x(f)) }
	case token.NOT:
		x := t.condition(e.X)
		return func(f *frame) value { return x(f).not() }
	case token.SUB:
		x, kind, at := t.expression(e.X), basicKind(t.Info.TypeOf(e)), t.frame(e.Pos())
		return func(f *frame) value {
			v := x(f)
			f.read(v, at)
			return negate(v, kind)
		}
	case token.ARROW:
		return unknown(t.reading(e.X), act)
	}
	return unknown(t.reading(e.X))
}

func (c condition) not() condition {
	return condition{c.whenFalse, c.whenTrue, combine(kernel.Step{Op: kernel.Not, Gives: kernel.Bool}, c.steps)}
}

// orSteps gives a condition some steps, unless it has its own.
func (c condition) orSteps(steps computed) condition {
	if c.steps == nil {
		c.steps = steps
	}
	return c
}

var comparisons = map[token.Token]scan.Op{
	token.EQL: scan.Equal, token.NEQ: scan.NotEqual, token.LSS: scan.Less, token.LEQ: scan.LessOrEqual,
	token.GTR: scan.Greater, token.GEQ: scan.GreaterOrEqual,
}

func (t *translator) binary(e *ast.BinaryExpr) expression {
	if e.Op == token.LAND || e.Op == token.LOR {
		both := logical(t.condition(e.X), e.Op, t.condition(e.Y))
		return func(f *frame) value { return both(f) }
	}
	if t.Info.Types[e.Y].IsNil() {
		return t.nilTest(e)
	}
	x, y, at := t.expression(e.X), t.expression(e.Y), t.frame(e.OpPos)
	left, right := t.Info.TypeOf(e.X), t.Info.TypeOf(e.Y)
	op, compares := comparisons[e.Op]
	if compares && basicInfo(left) != 0 && basicInfo(right) != 0 {
		kind := basicKind(left)
		return func(f *frame) value { return f.compareBasic(x(f), op, y(f), kind, at) }
	}
	if compares && api.Is(left, "Date") && api.Is(right, "Date") {
		return func(f *frame) value { return comparingDates(op)(f.analysis, []value{x(f), y(f)}, at) }
	}
	if compares && api.Is(left, "Decimal") && api.Is(right, "Decimal") {
		return func(f *frame) value { return f.compare(x(f), op, y(f), at) }
	}
	operate := operation(e.Op, basicKind(t.Info.TypeOf(e)), t.canPanic(e.Op, e.Y), at)
	return func(f *frame) value { return operate(f, x(f), y(f)) }
}

// operation is `x operator y`, for an operator that is no comparison of basic values and gives a value of a kind.
func operation(operator token.Token, kind types.BasicKind, canPanic bool, at kernel.Frame) binaryOperation {
	return func(f *frame, x, y value) value {
		f.read(record{x, y}, at)
		switch {
		case canPanic && (operator == token.QUO || operator == token.REM):
			return f.divide(x, operator, y, kind)
		case canPanic:
			f.mayPanic()
			return nil
		case kind == types.String:
			f.cost += textCost
		}
		return arithmetic(x, operator, y, kind)
	}
}

type binaryOperation func(f *frame, x, y value) value

// compareBasic is compare for operands of a basic kind, which also finds the steps that compare two unknown ones.
func (a *analysis) compareBasic(x value, op scan.Op, y value, kind types.BasicKind, at kernel.Frame) condition {
	c := a.compare(x, op, y, at)
	if _, isOrdering := x.(ordering); isOrdering && c.steps != nil {
		return c
	}
	if steps := computeComparison(x, op, y, kind); steps != nil && (c.steps == nil || isWide(kind)) {
		c.steps = steps
	}
	return c
}

// canPanic reports whether an operator can, given its second operand.
func (t *translator) canPanic(operator token.Token, y ast.Expr) bool {
	switch right := t.Info.Types[y]; operator {
	case token.EQL, token.NEQ: // an interface may hold something that cannot be compared
		return true
	case token.QUO, token.REM, token.SHL, token.SHR:
		return right.Value == nil && basicInfo(right.Type)&types.IsFloat == 0
	}
	return false
}

// logical serves x && y and x || y. The regions of the latter are those of !(!x && !y).
func logical(x test, operator token.Token, y test) test {
	flip, op := func(c condition) condition { return c }, kernel.And
	reachesSecond := flip
	if operator == token.LOR {
		flip = func(c condition) condition { return condition{c.whenFalse, c.whenTrue, c.steps} }
		op, reachesSecond = kernel.Or, condition.not
	}
	return func(f *frame) condition {
		a := flip(x(f))
		entry := f.here
		f.here = entry.and(a.whenTrue)
		forget := f.assume(reachesSecond(a))
		b := flip(y(f))
		forget()
		f.here = entry
		steps := combine(kernel.Step{Op: op, Gives: kernel.Bool}, a.steps, b.steps)
		return flip(condition{a.whenTrue.and(b.whenTrue), a.whenFalse.or(a.whenTrue.and(b.whenFalse)), steps})
	}
}

func (t *translator) composite(e *ast.CompositeLit) expression {
	typ := t.Info.TypeOf(e)
	if array := t.arrayLiteral(e); array != nil {
		return array
	}
	if list := t.constantList(e); list != nil {
		return func(f *frame) value { return f.trust(list) }
	}
	if !is[*types.Struct](typ) {
		return t.collection(e)
	}
	if api.Is(typ, "Decimal") { // Its fields are not exported, so the literal is empty.
		return always(knownDecimal(scalar.Decimal{}))
	}
	fields := slices.Collect(typ.Underlying().(*types.Struct).Fields())
	zeros := make(record, len(fields))
	for i, field := range fields {
		zeros[i] = zeroOf(field.Type())
	}
	places, parts := make([]int, len(e.Elts)), make([]expression, len(e.Elts))
	for i, element := range e.Elts {
		places[i] = i
		if keyed, ok := element.(*ast.KeyValueExpr); ok {
			name := keyed.Key.(*ast.Ident).Name
			places[i], element = slices.IndexFunc(fields, func(v *types.Var) bool { return v.Name() == name }), keyed.Value
		}
		if places[i] < 0 { // the key is a promoted field
			return t.collection(e)
		}
		parts[i] = t.expression(element)
	}
	return func(f *frame) value {
		made := slices.Clone(zeros)
		for i, part := range parts {
			made[places[i]] = part(f)
		}
		return made
	}
}

// collection is a literal whose elements are not tracked.
func (t *translator) collection(e *ast.CompositeLit) expression {
	var steps []statement
	for _, element := range e.Elts {
		if keyed, ok := element.(*ast.KeyValueExpr); ok {
			steps = append(steps, t.reading(keyed.Key, keyed.Value), mayPanic)
		} else {
			steps = append(steps, t.reading(element))
		}
	}
	return unknown(steps...)
}

// literal runs the body of a nested function once, where it is made, with unknown arguments.
func (t *translator) literal(e *ast.FuncLit) expression {
	inner := *t
	inner.nested, inner.readsResults = true, true
	return unknown(aside(inner.block(e.Body.List)))
}
