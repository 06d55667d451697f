package lower

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/effects"
	"github.com/ferro/ferro/interp/front/unify"
)

// destination is where a function value is known to go.
type destination int

const (
	mayEscape  destination = iota
	goesToTask             // It is an operator's argument, so the driver's unit needs no code for it.
	staysHere              // It is passed to a library function or to Try, which only calls it.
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
	p.write(p.api("describe"), "[", p.typeText(signature), "](")
	if goes == goesToTask {
		p.write("nil")
	} else {
		p.plainFunction(e)
	}
	p.write(", ", strconv.Itoa(made.symbol.ID), ", ", p.typeScopesOf(made.symbol))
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
		if goes == goesToTask { // Any other literal may be called by a function that writes to the variables.
			own.invariants = effects.Invariants(p.Cell, lit, made.captured, found)
		}
	} else {
		found = effects.OfNamed(p.Cell, p.namedFunction(e))
	}
	own.byPointer = made.captured
	own.at(e.Pos())
	var chosen passing
	if lit, ok := e.(*ast.FuncLit); ok && goes == goesToTask {
		chosen = p.choosePassing(lit, signature)
	}
	if chosen.isPlain() {
		own.plainFunction(e)
	} else {
		own.inPlace(e.(*ast.FuncLit), signature, chosen)
	}
	made.symbol = own.declareSite(e, signature, made.captured, found, goes)
	made.symbol.Shape.ByAddress, made.symbol.Shape.StoresResult = chosen.byAddress, chosen.storesResult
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
	s, copies := p.table.New(decl.Site, "site", p.Origin), p.copyInvariants()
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
		s.Shape.Appender = p.api("appendFields")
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
	s.Shape.IsOpen = p.isOpen
	if p.isOpen && !p.Symbols[p.enclosing].TakesTypeScopes {
		s.Shape.Unavailable = "it uses the type parameters of a method's receiver; make the method a generic function"
	}
	s.Uses = p.uses
	p.made = append(p.made, s)
	return s
}

// copyInvariants reads variables ahead of the site's loop, so that the compiler can keep them in registers.
func (p *printer) copyInvariants() (text string) {
	for _, v := range p.invariants {
		text += fmt.Sprintf("%s := %s\n_ = %[1]s\n", invariantName(v), p.variableItself(v))
	}
	return text
}

func invariantName(v *types.Var) string { return variableName(v) + "v1" }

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

// typeScopesParameter names a hidden parameter of generic functions. A site in such a function can be compiled only
// once its type arguments are known, which is at run time. The parameter lists the numbers of decl.TypeScope symbols.
// Each of those holds type aliases for a block that is nested in the one before, and together they declare every type
// parameter as an alias of its argument.
const typeScopesParameter = "typeScopes"

func (l *lowerer) markTypeScopes() {
	for changed := l.describes; changed; {
		changed = false
		for _, fn := range l.Functions {
			if s := l.Symbols[l.Info.Defs[fn.Name]]; fn.Type.TypeParams != nil && !s.TakesTypeScopes &&
				l.needsTypeScopes(fn.Body) {
				s.TakesTypeScopes, changed = true, true
			}
		}
	}
}

func (l *lowerer) needsTypeScopes(body *ast.BlockStmt) bool {
	called := map[*ast.Ident]bool{}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.FuncLit:
			return true
		case *ast.CallExpr:
			called[check.Callee(n.Fun)] = true
		case *ast.Ident:
			if fn, ok := l.Info.Uses[n].(*types.Func); ok &&
				(!called[n] || l.Symbols[fn.Origin()] != nil && l.Symbols[fn.Origin()].TakesTypeScopes) {
				return true
			}
		}
	}
	return false
}

func (p *printer) hasTypeScopes() bool {
	return !p.inTask && p.enclosing != nil && p.Symbols[p.enclosing].TakesTypeScopes
}

func (p *printer) typeScopesOf(s *decl.Symbol) string {
	if s.Shape.IsOpen && p.hasTypeScopes() {
		return typeScopesParameter
	}
	return "nil"
}

func (p *printer) typeScopesArgument(params []*types.TypeParam, arguments []types.Type) string {
	// Two scopes are needed, because an argument may mention a type parameter of the caller that has the same name.
	given, named := p.newPrinter(p.enclosing), p.newPrinter(p.enclosing)
	given.pos = p.pos
	for i, t := range arguments {
		given.write(fmt.Sprintf("type argument%d = %s; ", i, given.typeText(t)))
		named.write(fmt.Sprintf("type %s = argument%d; ", named.typeText(params[i]), i))
	}
	scopes := fmt.Sprintf("%d, %d", given.typeScope().ID, named.typeScope().ID)
	isOpen := given.isOpen || slices.ContainsFunc(arguments, unify.IsOpen)
	p.isOpen = p.isOpen || isOpen
	switch {
	case !isOpen:
		return "[]int{" + scopes + "}"
	case p.hasTypeScopes():
		return fmt.Sprintf("append(%s[:len(%[1]s):len(%[1]s)], %s)", typeScopesParameter, scopes)
	}
	return "nil"
}

func (p *printer) typeScope() *decl.Symbol { return p.table.TypeScope(p.finish(), p.uses) }
