package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/unify"
)

// poll returns the statement that lets the host stop a loop. The flag is almost never set, so it costs one load.
func (p *printer) poll() string {
	return fmt.Sprintf("if %s.LoadInt32(%s) != 0 { %s() }\n", p.api("atomic"), p.api("hostAlert"), p.api("hostPoll"))
}

func (p *printer) statement(stmt ast.Stmt) {
	p.at(stmt.Pos())
	switch s := stmt.(type) {
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			p.specification(spec)
		}
	case *ast.LabeledStmt:
		if p.isJumpedTo(s.Label) {
			p.write(s.Label.Name, decl.Local, ":\n")
		}
		p.statement(s.Stmt)
		p.write(";")
	case *ast.BlockStmt:
		p.block("", s)
	case *ast.GoStmt:
		p.goStatement(s.Call)
	case *ast.DeferStmt:
		p.defers = p.defers || p.depth == 0
		p.write("defer ")
		p.call(s.Call, true)
	case *ast.ReturnStmt:
		if p.result != nil {
			p.storeResult(s.Results[0])
			break
		}
		p.write("return ")
		p.expressions(s.Results)
	case *ast.BranchStmt:
		if s.Tok == token.GOTO {
			p.write(p.poll())
		}
		p.write(s.Tok.String())
		if s.Label != nil {
			p.write(" ", s.Label.Name, decl.Local)
		}
	case *ast.IfStmt:
		p.ifStatement(s)
	case *ast.ForStmt:
		p.write("for ")
		unread := p.simple(s.Init)
		p.bracketed("; ", s.Cond, "; ")
		p.simple(s.Post)
		p.block(unread+p.poll(), s.Body)
	case *ast.RangeStmt:
		p.rangeStatement(s)
	case *ast.SwitchStmt:
		p.write("switch ")
		unread := p.simple(s.Init)
		p.bracketed("; ", s.Tag, "")
		p.clauses(unread, s.Body)
	case *ast.TypeSwitchStmt:
		p.typeSwitch(s)
	case *ast.SelectStmt:
		p.write("select")
		p.clauses("", s.Body)
	default:
		p.write("\n", p.simple(stmt))
		return
	}
	p.write("\n")
}

// isJumpedTo reports whether a label is used, since the compiler refuses one that is not. Inside a function go/types
// has made sure of that, but it sees top-level statements only one at a time.
func (p *printer) isJumpedTo(label *ast.Ident) bool {
	if p.enclosing != nil || p.depth > 0 {
		return true
	}
	found := false
	for _, stmt := range p.Statements {
		ast.Inspect(stmt, func(n ast.Node) bool {
			branch, ok := n.(*ast.BranchStmt)
			found = found || ok && branch.Label != nil && branch.Label.Name == label.Name
			_, isLiteral := n.(*ast.FuncLit)
			return !isLiteral
		})
	}
	return found
}

// simple writes a simple statement, which is one that can stand in the header of an if, for or switch. It returns a "_
// = x" for each variable that the statement declares and nothing reads, which the compiler would otherwise refuse.
func (p *printer) simple(stmt ast.Stmt) (unread string) {
	switch s := stmt.(type) {
	case *ast.ExprStmt:
		p.expression(s.X)
	case *ast.SendStmt:
		p.bracketed("", s.Chan, " <- ")
		p.expression(s.Value)
	case *ast.IncDecStmt:
		p.bracketed("", s.X, s.Tok.String())
	case *ast.AssignStmt:
		p.expressions(s.Lhs)
		switch {
		case s.Tok == token.DEFINE && !slices.ContainsFunc(s.Lhs, p.isLocal):
			p.write(" = ")
		case s.Tok == token.MUL_ASSIGN && mayBeFloat(p.Info.TypeOf(s.Lhs[0])) && canRepeat(s.Lhs[0]):
			p.write(" = ")
			p.binary(&ast.BinaryExpr{X: s.Lhs[0], OpPos: s.TokPos, Op: token.MUL, Y: &ast.ParenExpr{X: s.Rhs[0]}},
				p.Info.TypeOf(s.Lhs[0]))
			return ""
		default:
			p.write(" ", s.Tok.String(), " ")
		}
		p.expressions(s.Rhs)
		return p.unread(s.Lhs...)
	}
	return ""
}

func canRepeat(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		unary, _ := n.(*ast.UnaryExpr)
		if _, isCall := n.(*ast.CallExpr); isCall || unary != nil && unary.Op == token.ARROW {
			return false
		}
	}
	return true
}

// isLocal reports whether e declares a variable that is not a top-level one.
func (l *lowerer) isLocal(e ast.Expr) bool {
	name, _ := e.(*ast.Ident)
	obj := l.Info.Defs[name]
	return obj != nil && name.Name != "_" && l.Symbols[obj] == nil
}

func (p *printer) unread(declared ...ast.Expr) (text string) {
	for _, e := range declared {
		if p.isLocal(e) && !p.read[p.Info.Defs[e.(*ast.Ident)]] {
			text += "_ = " + e.(*ast.Ident).Name + decl.Local + "\n"
		}
	}
	return text
}

func (p *printer) specification(spec ast.Spec) {
	if typeSpec, ok := spec.(*ast.TypeSpec); ok {
		p.hoist(typeSpec)
		return
	}
	values := spec.(*ast.ValueSpec)
	if _, isVariable := p.Info.Defs[values.Names[0]].(*types.Var); !isVariable {
		return // constants are written by value
	}
	var names []ast.Expr
	isTopLevel := false
	for _, name := range values.Names {
		names = append(names, name)
		isTopLevel = isTopLevel || p.Symbols[p.Info.Defs[name]] != nil
	}
	p.at(spec.Pos())
	switch {
	case !isTopLevel:
		p.write("var ")
		p.expressions(names)
		p.bracketed(" ", values.Type, "")
	case len(values.Values) == 0:
		for _, name := range names {
			p.bracketed("", name, " = *new(")
			p.bracketed("", values.Type, ")\n")
		}
	default:
		p.expressions(names)
	}
	if len(values.Values) > 0 {
		p.write(" = ")
		p.expressions(values.Values)
	}
	p.write("\n", p.unread(names...))
}

func (p *printer) block(opening string, block *ast.BlockStmt) {
	p.write(" {\n", opening)
	for _, stmt := range block.List {
		p.statement(stmt)
	}
	p.write("}")
}

func (p *printer) ifStatement(s *ast.IfStmt) {
	p.write("if ")
	unread := p.simple(s.Init)
	p.bracketed("; ", s.Cond, "")
	p.block(unread, s.Body)
	switch other := s.Else.(type) {
	case *ast.IfStmt:
		p.write(" else ")
		p.ifStatement(other)
	case *ast.BlockStmt:
		p.write(" else")
		p.block("", other)
	}
}

func (p *printer) rangeStatement(s *ast.RangeStmt) {
	variables := slices.DeleteFunc([]ast.Expr{s.Key, s.Value}, func(e ast.Expr) bool { return e == nil })
	p.write("for ")
	p.expressions(variables)
	if slices.ContainsFunc(variables, p.isLocal) {
		p.write(" := ")
	} else if len(variables) > 0 {
		p.write(" = ")
	}
	p.bracketed("range ", s.X, "")
	opening := p.unread(variables...)
	switch unify.Core(p.Info.TypeOf(s.X)).(type) {
	case *types.Slice, *types.Array, *types.Map, *types.Pointer:
		if holdsLoop(s.Body) {
			opening += p.poll()
		}
	default:
		opening += p.poll()
	}
	p.block(opening, s.Body)
}

// holdsLoop spots nested loops over collections, which can last long though each is bounded.
func holdsLoop(body *ast.BlockStmt) bool {
	for n := range ast.Preorder(body) {
		if _, ok := n.(*ast.RangeStmt); ok {
			return true
		}
	}
	return false
}

func (p *printer) typeSwitch(s *ast.TypeSwitchStmt) {
	p.write("switch ")
	unread := p.simple(s.Init)
	p.write("; ")
	if definition, ok := s.Assign.(*ast.AssignStmt); ok {
		if slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool { return p.read[p.Info.Implicits[clause]] }) {
			p.write(definition.Lhs[0].(*ast.Ident).Name, decl.Local, " := ")
		}
		p.expression(definition.Rhs[0])
	} else {
		p.simple(s.Assign)
	}
	p.clauses(unread, s.Body)
}

func (p *printer) clauseKeyword(isDefault bool) {
	if isDefault {
		p.write("default")
	} else {
		p.write("case ")
	}
}

func (p *printer) clauses(unread string, body *ast.BlockStmt) {
	p.write(" {\n")
	if len(body.List) == 0 && unread != "" {
		p.write("default:\n", unread)
	}
	for _, clause := range body.List {
		var statements []ast.Stmt
		p.at(clause.Pos())
		switch c := clause.(type) {
		case *ast.CaseClause:
			p.clauseKeyword(c.List == nil)
			p.expressions(c.List)
			statements = c.Body
		case *ast.CommClause:
			p.clauseKeyword(c.Comm == nil)
			unread, statements = p.simple(c.Comm), c.Body
		}
		p.write(":\n", unread)
		for _, stmt := range statements {
			p.statement(stmt)
		}
	}
	p.write("}")
}
