package lower

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/effects"
)

func (l *lowerer) declarations() {
	for _, obj := range l.Declared {
		s, p := l.Symbols[obj], l.newPrinter(nil)
		p.pos = obj.Pos()
		switch obj := obj.(type) {
		case *types.Var:
			p.variableDeclaration(s, obj.Type())
		case *types.Const:
			s.Header = fmt.Sprintf("const %s = %s", s.Ref(), p.constant(obj.Val(), obj.Type()))
			s.HeaderUses = p.uses.Symbols
		}
	}
	for _, spec := range l.Types {
		obj := l.Info.Defs[spec.Name].(*types.TypeName)
		l.newPrinter(nil).typeDeclaration(l.Symbols[obj], obj, spec)
	}
	for _, fn := range l.Functions {
		l.function(fn)
	}
}

func (p *printer) variableDeclaration(s *decl.Symbol, t types.Type) {
	if twin := emptyTwin(t); twin != nil {
		s.TypeText, s.StandIn = "struct{}", "new("+p.qualified(twin)+")"
		s.Header = fmt.Sprintf("var %s = %s", s.Ref(), p.qualified(twin))
		s.HeaderUses = p.uses.Symbols
		return
	}
	s.TypeText = p.typeText(t)
	s.Header, s.HeaderUses, s.Uses = fmt.Sprintf("var %s %s", s.Ref(), s.TypeText), p.uses.Symbols, p.uses
	// With no tasks, this can be a real package variable. Only then does the compiler order its reads and writes as it
	// would in an ordinary Go program. One that holds nothing stays with the host, because Go gives all such variables
	// the address that new gives them, and a plugin's linker would choose another.
	if !p.describes && !isEmpty(t) {
		s.Code = s.Header
	}
}

func isEmpty(t types.Type) bool { return types.SizesFor("gc", "amd64").Sizeof(t) == 0 }

// emptyTwin handles a type of size zero that has no name outside its package, such as that of binary.BigEndian. It
// returns an exported variable of that type, which a unit can use in place of the type's name, or nil.
func emptyTwin(t types.Type) types.Object {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || isNameable(t) || !isEmpty(t) {
		return nil
	}
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if v, ok := scope.Lookup(name).(*types.Var); ok && isVisible(v) && types.Identical(v.Type(), t) {
			return v
		}
	}
	return nil
}

func (p *printer) typeDeclaration(s *decl.Symbol, obj *types.TypeName, spec *ast.TypeSpec) {
	p.pos = spec.Pos()
	params := p.enclosingParameters()
	for own := range obj.Type().(interface{ TypeParams() *types.TypeParamList }).TypeParams().TypeParams() {
		params, p.isInner[own] = append(params, own), p.enclosing != nil
	}
	name, definition := s.Ref()+p.typeParameters(params), p.typeText(p.Info.TypeOf(spec.Type))
	if obj.IsAlias() {
		definition = "= " + definition
	}
	s.Header = fmt.Sprintf("type %s %s", name, definition)
	s.Code = p.text(func() { p.at(spec.Pos()) }) + s.Header
	s.HeaderUses, s.Uses = p.uses.Symbols, p.uses
}

// hoist declares a local type at top level, where sites can name it. It takes the type parameters of its function.
func (p *printer) hoist(spec *ast.TypeSpec) {
	obj := p.Info.Defs[spec.Name].(*types.TypeName)
	if p.hoisted[obj] == nil {
		p.hoisted[obj] = p.table.New(decl.Type, obj.Name(), p.Origin)
		p.newPrinter(p.enclosing).typeDeclaration(p.hoisted[obj], obj, spec)
	}
}

func (p *printer) enclosingParameters() []*types.TypeParam {
	if p.enclosing == nil {
		return nil
	}
	return allTypeParameters(p.enclosing)
}

func (l *lowerer) function(fn *ast.FuncDecl) {
	obj := l.Info.Defs[fn.Name].(*types.Func)
	s, p, signature := l.Symbols[obj], l.newPrinter(obj), obj.Signature()
	p.pos = fn.Pos()
	head := "func "
	if signature.Recv() != nil {
		head += "(" + variableName(effects.Declared(l.Info, fn.Recv)[0]) + " " + p.typeText(signature.Recv().Type()) + ") "
	}
	head += s.Ref() + p.typeParameters(slices.Collect(signature.TypeParams().TypeParams()))
	rest := p.namedSignature(signature, fn.Type)
	s.Header, s.HeaderUses = head+rest+" {}", slices.Clone(p.uses.Symbols)
	if s.TakesTypeScopes {
		rest = "(" + typeScopesParameter + " []int, " + rest[1:]
	}
	for _, stmt := range fn.Body.List {
		p.statement(stmt)
	}
	position := p.text(func() { p.at(fn.Pos()) })
	s.Code = position + head + rest + " {" + p.depthCheck(fn.Body, obj) + p.fetchVariables() + p.finish() + "}"
	s.Uses = p.uses
}

// namedSignature writes the parameters and results of a function that has a body.
func (p *printer) namedSignature(signature *types.Signature, syntax *ast.FuncType) string {
	list := func(tuple *types.Tuple, variadic, named bool) string {
		parts := p.tupleTexts(tuple, variadic)
		for i := range parts {
			if named {
				parts[i] = variableName(tuple.At(i)) + " " + parts[i]
			}
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	if signature.Results().Len() == 0 {
		return list(signature.Params(), signature.Variadic(), true)
	}
	return list(signature.Params(), signature.Variadic(), true) + " " +
		list(signature.Results(), false, len(syntax.Results.List[0].Names) > 0)
}

func variableName(v *types.Var) string {
	if v == nil || v.Name() == "" || v.Name() == "_" {
		return "_"
	}
	return v.Name() + decl.Local
}

// depthCheck returns the stack check that opens a function which may recurse, or just a newline. Every cycle of calls
// includes a call through a func value, a call back from the standard library, or a call of a function that is not
// declared before its caller. So only functions with such a call need the check.
func (p *printer) depthCheck(body *ast.BlockStmt, own *types.Func) string {
	for n := range ast.Preorder(body) {
		call, ok := n.(*ast.CallExpr)
		if !ok || p.Info.Types[call.Fun].IsType() || p.Info.Types[call.Fun].IsBuiltin() {
			continue
		}
		_, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit)
		callee, isStatic := p.Info.Uses[check.Callee(call.Fun)].(*types.Func)
		if !isStatic && !isLiteral || isStatic && p.mayCallBack(callee.Origin(), own) {
			position := p.Fset.Position(call.Pos())
			return fmt.Sprintf("%s(\"%s:%d\")\n", p.api("hostDescend"), position.Filename, position.Line)
		}
	}
	return "\n"
}

func (p *printer) mayCallBack(callee, caller *types.Func) bool {
	if s := p.Symbols[callee]; s != nil {
		return caller != nil && s.ID >= p.Symbols[caller].ID
	}
	signature := callee.Signature()
	if signature.Recv() != nil && types.IsInterface(signature.Recv().Type()) {
		return true
	}
	for param := range signature.Params().Variables() {
		t := param.Type()
		if slice, ok := t.(*types.Slice); ok {
			t = slice.Elem()
		}
		_, takesFunction := t.Underlying().(*types.Signature)
		if takesFunction || types.IsInterface(t) && caller != nil && caller.Signature().Recv() != nil {
			return true
		}
	}
	return false
}
