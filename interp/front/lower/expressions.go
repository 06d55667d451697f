package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
)

func (p *printer) expressions(list []ast.Expr) { each(p, list, p.expression) }

func (p *printer) expression(e ast.Expr) {
	p.at(e.Pos())
	switch tv := p.Info.Types[e]; {
	case tv.Value != nil:
		p.write(p.constant(tv.Value, tv.Type))
		return
	case tv.IsType():
		p.write(p.typeText(tv.Type))
		return
	case p.makesFunction(e):
		p.functionValue(e, mayEscape)
		return
	}
	switch e := e.(type) {
	case *ast.Ident:
		p.name(e)
	case *ast.ParenExpr:
		p.bracketed("(", e.X, ")")
	case *ast.SelectorExpr:
		p.selector(e)
	case *ast.IndexExpr:
		p.expression(e.X)
		p.at(e.Lbrack)
		p.bracketed("[", e.Index, "]")
	case *ast.SliceExpr:
		p.expression(e.X)
		p.at(e.Lbrack)
		p.bracketed("[", e.Low, ":")
		if e.Slice3 {
			p.bracketed("", e.High, ":")
			p.bracketed("", e.Max, "]")
		} else {
			p.bracketed("", e.High, "]")
		}
	case *ast.TypeAssertExpr:
		p.expression(e.X)
		if e.Type == nil {
			p.write(".(type)")
		} else {
			p.bracketed(".(", e.Type, ")")
		}
	case *ast.StarExpr:
		p.bracketed("*", e.X, "")
	case *ast.UnaryExpr:
		p.bracketed(e.Op.String()+" ", e.X, "")
	case *ast.BinaryExpr:
		p.binary(e, p.Info.TypeOf(e))
	case *ast.KeyValueExpr:
		p.bracketed("", e.Key, ": ")
		p.expression(e.Value)
	case *ast.CompositeLit:
		if e.Type != nil {
			p.write(p.typeText(p.Info.TypeOf(e)))
		}
		p.write("{")
		p.expressions(e.Elts)
		p.write("}")
	case *ast.CallExpr:
		p.call(e, false)
	}
}

// bracketed writes e, which may be nil, between two texts.
func (p *printer) bracketed(before string, e ast.Expr, after string) {
	p.write(before)
	if e != nil {
		p.expression(e)
	}
	p.write(after)
}

// binary writes a binary expression. It wraps a floating-point product in a conversion, because the compiler would fuse
// it with a sum on some processors, and so get another result than the interpreter.
func (p *printer) binary(e *ast.BinaryExpr, t types.Type) {
	rounds := e.Op == token.MUL && mayBeFloat(t)
	if rounds {
		p.write(p.typeText(t), "(")
	}
	p.expression(e.X)
	p.at(e.OpPos)
	p.bracketed(" "+e.Op.String()+" ", e.Y, "")
	if rounds {
		p.write(")")
	}
}

func mayBeFloat(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return isNameable(t) && (!ok || basic.Info()&(types.IsFloat|types.IsComplex) != 0)
}

func (p *printer) name(name *ast.Ident) {
	switch obj := p.Info.ObjectOf(name).(type) {
	case *types.Var:
		p.write(p.variable(obj))
	case *types.Builtin:
		p.write(p.qualified(obj))
	default:
		p.write(name.Name) // nil or _
	}
}

func (p *printer) variable(v *types.Var) string {
	if slices.Contains(p.invariants, v) {
		return invariantName(v)
	}
	return p.variableItself(v)
}

func (p *printer) variableItself(v *types.Var) string {
	switch s := p.Symbols[v]; {
	case s != nil && s.StandIn != "":
		return "(*" + p.addressOf(s) + ")"
	case s != nil && s.Code != "":
		return p.ref(s)
	case s != nil:
		p.variables[s] = true
		return "(*" + p.ref(s) + ")"
	case v.IsField():
		return p.fieldName(v)
	case v.Pkg().Path() != "main":
		return p.qualified(v)
	case slices.Contains(p.byPointer, v):
		return "(*" + v.Name() + decl.Local + ")"
	}
	return variableName(v)
}

func (p *printer) selector(e *ast.SelectorExpr) {
	selection := p.Info.Selections[e]
	if selection == nil {
		p.name(e.Sel)
		return
	}
	if selection.Kind() == types.MethodExpr {
		p.bracketed("(", e.X, ")")
	} else {
		p.expression(e.X)
	}
	p.write(".")
	p.at(e.Sel.Pos())
	p.write(p.member(selection.Obj()))
}

func (p *printer) member(obj types.Object) string {
	if field, ok := obj.(*types.Var); ok {
		return p.fieldName(field)
	}
	if s := p.Symbols[obj.(*types.Func).Origin()]; s != nil {
		return p.ref(s)
	}
	return obj.Name()
}

// namedFunction is the function or method that e names, or nil.
func (l *lowerer) namedFunction(e ast.Expr) *types.Func {
	fn, _ := l.Info.Uses[check.Callee(e)].(*types.Func)
	return fn
}

// makesFunction reports whether e is a literal or names a function, as opposed to reading a func from somewhere.
func (l *lowerer) makesFunction(e ast.Expr) bool {
	_, isLiteral := ast.Unparen(e).(*ast.FuncLit)
	return isLiteral || l.namedFunction(e) != nil
}

// maxLiteralDepth limits the nesting of function literals. Each enclosing site keeps its own copy of a literal's text,
// so the text grows with the square of the depth.
const maxLiteralDepth = 50

func (p *printer) literal(lit *ast.FuncLit) {
	p.depth++
	if p.depth > maxLiteralDepth {
		p.fail(lit.Pos(), "declare some of them as functions", "function literals are nested more than %d deep",
			maxLiteralDepth)
		return
	}
	p.write("func", p.namedSignature(p.Info.TypeOf(lit).(*types.Signature), lit.Type), " {", p.depthCheck(lit.Body, nil))
	for _, stmt := range lit.Body.List {
		p.statement(stmt)
	}
	p.write("}")
	p.depth--
}
