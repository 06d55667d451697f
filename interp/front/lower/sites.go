package lower

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/effects"
	"github.com/ferro/ferro/interp/front/unify"
)

// destination is where a function value is known to go.
type destination int

const (
	mayEscape  destination = iota
	goesToTask             // it is an operator's argument, so the driver's own unit needs no code for it
	staysHere              // the standard library calls it
)

type site struct {
	symbol   *decl.Symbol
	captured []*types.Var
}

// functionValue writes a function value that tells the host which site made it, and from which variables.
func (p *printer) functionValue(e ast.Expr, goes destination) {
	e = ast.Unparen(e)
	signature := p.signatureOf(e)
	if !p.describes || p.inTask || goes == staysHere || !isNameable(signature) {
		p.plainFunction(e)
		return
	}
	if p.isMethodValue(e) {
		p.methodValue(e, goes)
		return
	}
	if p.sites[e] == nil {
		p.sites[e] = p.newSite(e, signature, goes)
	}
	made := p.sites[e]
	p.write(ours("describe"), "[", p.typeText(signature), "](")
	if goes == goesToTask {
		p.write("nil")
	} else {
		p.plainFunction(e)
	}
	p.write(", ", strconv.Itoa(made.symbol.ID), ", ", p.typeTextOf(made.symbol))
	for _, v := range made.captured {
		p.write(", ", unsafePointer, "(&", p.variable(v), ")")
	}
	p.write(")")
}

func (p *printer) newSite(e ast.Expr, signature *types.Signature, goes destination) *site {
	own, made := p.forSite(), &site{}
	var found decl.Effects
	if lit, ok := e.(*ast.FuncLit); ok {
		made.captured = p.freeVariables(lit)
		found = effects.OfLiteral(p.Cell, lit, made.captured)
		if goes == goesToTask { // any other may be called by a function that writes
			own.steady = effects.Invariants(p.Cell, lit, made.captured, found)
		}
	} else {
		found = effects.OfNamed(p.Cell, p.namedFunction(e))
	}
	own.byPointer = made.captured
	own.at(e.Pos())
	own.plainFunction(e)
	made.symbol = own.declareSite(e, signature, made.captured, found, goes)
	return made
}

func (p *printer) forSite() *printer {
	own := p.newPrinter(p.enclosing)
	own.inTask, own.depth = true, p.depth
	return own
}

// declareSite makes a site of the function that p has written.
func (p *printer) declareSite(
	e ast.Expr, signature *types.Signature, captured []*types.Var, found decl.Effects, goes destination,
) *decl.Symbol {
	s, copies := p.table.New(decl.Site, "site", p.Origin), p.copySteady()
	s.Effects, s.Shape = found, &decl.Shape{
		Pos: p.Fset.Position(e.Pos()), Function: p.finish(), Prologue: p.fetchVariables() + copies,
		Methods: p.Methods, IsDirect: goes == goesToTask,
		Signature: p.typeText(signature), Variadic: signature.Variadic(),
		Parameters: p.tupleTexts(signature.Params(), false), Results: p.tupleTexts(signature.Results(), false),
	}
	if signature.Results().Len() == 1 {
		result := signature.Results().At(0).Type()
		if slice, ok := types.Unalias(result).(*types.Slice); ok {
			s.Shape.Element = p.typeText(slice.Elem())
		}
		s.Shape.IsTest = types.Identical(result, types.Typ[types.Bool])
	}
	if fn := p.namedFunction(e); fn != nil && fn.FullName() == "strings.Fields" {
		s.Shape.Appender = ours("appendFields")
	}
	for _, v := range captured {
		if !isNameable(v.Type()) {
			s.Shape.Unavailable = fmt.Sprintf("the type of %s, %s, has no name outside its package",
				v.Name(), check.Show(p.table, v.Type()))
			continue
		}
		s.Shape.Captures = append(s.Shape.Captures, decl.Capture{
			Name: v.Name(), Ref: variableName(v), TypeText: p.typeText(v.Type()),
		})
	}
	if s.Shape.IsOpen = p.isOpen; p.isOpen && !p.Symbols[p.enclosing].TakesTypeText {
		s.Shape.Unavailable = "it uses the type parameters of a method's receiver; make the method a generic function"
	}
	p.made = append(p.made, s)
	return s
}

// copySteady reads variables ahead of the site's loop, so that the compiler can keep them in registers.
func (p *printer) copySteady() (text string) {
	for _, v := range p.steady {
		text += fmt.Sprintf("%s := %s\n_ = %[1]s\n", steadyName(v), p.variableItself(v))
	}
	return text
}

func steadyName(v *types.Var) string { return variableName(v) + "v1" }

func (l *lowerer) freeVariables(lit *ast.FuncLit) (free []*types.Var) {
	inside := map[types.Object]bool{}
	for n := range ast.Preorder(lit) {
		name, _ := n.(*ast.Ident)
		inside[l.Info.Defs[name]], inside[l.Info.Implicits[n]] = true, true
	}
	for n := range ast.Preorder(lit.Body) {
		name, _ := n.(*ast.Ident)
		if v, ok := l.Info.Uses[name].(*types.Var); ok && !inside[v] && !v.IsField() &&
			v.Pkg().Path() == "main" && l.Symbols[v] == nil {
			inside[v], free = true, append(free, v)
		}
	}
	return free
}

// A site in a generic function can be compiled only once its type arguments are known, which is at run time.
// So such a function takes a hidden parameter: declarations, each for a scope inside the last, that make its type
// parameters aliases.
const typeTextParameter = "typeText"

func (l *lowerer) markTypeText() {
	for changed := l.describes; changed; {
		changed = false
		for _, fn := range l.Functions {
			if s := l.Symbols[l.Info.Defs[fn.Name]]; fn.Type.TypeParams != nil && !s.TakesTypeText && l.needsTypeText(fn.Body) {
				s.TakesTypeText, changed = true, true
			}
		}
	}
}

func (l *lowerer) needsTypeText(body *ast.BlockStmt) bool {
	called := map[*ast.Ident]bool{}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.FuncLit:
			return true
		case *ast.CallExpr:
			called[check.Callee(n.Fun)] = true
		case *ast.Ident:
			if fn, ok := l.Info.Uses[n].(*types.Func); ok &&
				(!called[n] || l.Symbols[fn.Origin()] != nil && l.Symbols[fn.Origin()].TakesTypeText) {
				return true
			}
		}
	}
	return false
}

func (p *printer) hasTypeText() bool {
	return !p.inTask && p.enclosing != nil && p.Symbols[p.enclosing].TakesTypeText
}

func (p *printer) typeTextOf(s *decl.Symbol) string {
	if s.Shape.IsOpen && p.hasTypeText() {
		return typeTextParameter
	}
	return "nil"
}

func (p *printer) typeTextArgument(params []*types.TypeParam, arguments []types.Type) string {
	wasOpen := p.isOpen
	p.isOpen = false
	var given, named []string
	for i, t := range arguments {
		given = append(given, fmt.Sprintf("type argument%d = %s;", i, p.typeText(t)))
	}
	isOpen := p.isOpen || slices.ContainsFunc(arguments, unify.IsOpen)
	for i := range arguments {
		named = append(named, fmt.Sprintf("type %s = argument%d;", p.typeText(params[i]), i))
	}
	p.isOpen = wasOpen || isOpen
	scopes := strconv.Quote(strings.Join(given, " ")) + ", " + strconv.Quote(strings.Join(named, " "))
	switch {
	case !isOpen:
		return "[]string{" + scopes + "}"
	case p.hasTypeText():
		return fmt.Sprintf("append(%s[:len(%[1]s):len(%[1]s)], %s)", typeTextParameter, scopes)
	}
	return "nil"
}
