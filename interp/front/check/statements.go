package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/syntax"
	"github.com/ferro/ferro/interp/front/unify"
)

// maxTypeSize limits a variable's type. A type can double in size with each statement, and so would the time to check
// it.
const maxTypeSize = 10_000

// statement checks a top-level statement against the names so far, and binds those that it declares.
func (c *checker) statement(stmt ast.Stmt, isLast bool) error {
	if labelled, ok := stmt.(*ast.LabeledStmt); ok && isSimple(labelled.Stmt) {
		inner := labelled.Stmt
		labelled.Stmt = &ast.EmptyStmt{Semicolon: labelled.Colon}
		c.Statements = append(c.Statements, labelled)
		return c.statement(inner, isLast)
	}
	isResult := false
	if bare, ok := stmt.(*ast.ExprStmt); ok {
		if err := c.settle(enclose(bare), bare.X); err != nil {
			return err
		}
		stmt, isResult = c.keepValues(bare)
		if stmt == bare {
			c.Statements = append(c.Statements, bare)
			return nil
		}
	}
	names := variablesOf(stmt)
	assigned := c.assignedAgain(stmt, names)
	// The existing variables of a := are declared just above it, so that go/types applies Go's own rule and assigns to
	// them.
	var opening []ast.Stmt
	standIns := map[*ast.Ident]*types.Var{}
	for _, old := range assigned {
		name := &ast.Ident{NamePos: stmt.Pos(), Name: old.Name()}
		spec := &ast.ValueSpec{Names: []*ast.Ident{name}, Type: c.spell(old.Type(), stmt.Pos())}
		opening = append(opening, &ast.DeclStmt{
			Decl: &ast.GenDecl{TokPos: stmt.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}},
		})
		standIns[name] = old
	}
	if err := c.settle(enclose(append(opening, stmt)...), nil); err != nil {
		return err
	}
	for name, old := range standIns {
		c.Symbols[c.Info.Defs[name]] = c.Symbols[old]
	}
	c.Statements = append(c.Statements, stmt)
	for _, name := range names {
		if fresh := c.Info.Defs[name]; fresh != nil {
			if _, isVar := stmt.(*ast.DeclStmt); isVar && !c.Interactive && c.Names[name.Name] != nil {
				return c.errorAt(name, "%s is already declared",
					name.Name).WithHint("in a script, only := may declare a name again")
			}
			if unify.Size(fresh.Type()) > maxTypeSize {
				return c.errorAt(name, "the type of %s has more than %d parts",
					name.Name, maxTypeSize).WithHint("declare a type for a part of it")
			}
			c.declare(decl.Variable, fresh)
		}
		c.Bindings = append(c.Bindings, Binding{c.bound[name.Name].(*types.Var), isResult, isLast})
	}
	return nil
}

func isSimple(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.AssignStmt, *ast.DeclStmt, *ast.ExprStmt:
		return true
	}
	return false
}

func enclose(statements ...ast.Stmt) *ast.FuncDecl {
	at, end := statements[0].Pos(), statements[len(statements)-1].End()
	return &ast.FuncDecl{
		Name: &ast.Ident{NamePos: at, Name: "_"},
		Type: &ast.FuncType{Func: at, Params: &ast.FieldList{}},
		Body: &ast.BlockStmt{Lbrace: at, List: statements, Rbrace: end},
	}
}

// variablesOf lists the names on the left of a := or var.
func variablesOf(stmt ast.Stmt) (names []*ast.Ident) {
	switch stmt := stmt.(type) {
	case *ast.DeclStmt:
		names = syntax.DeclaredNames(stmt.Decl)
	case *ast.AssignStmt:
		for _, target := range stmt.Lhs {
			if name, ok := target.(*ast.Ident); ok && stmt.Tok == token.DEFINE {
				names = append(names, name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" })
}

// assignedAgain lists the existing variables of a := that also has new names.
func (c *checker) assignedAgain(stmt ast.Stmt, names []*ast.Ident) (existing []*types.Var) {
	for _, name := range names {
		if old, ok := c.bound[name.Name].(*types.Var); ok && !c.Symbols[old].Predeclared {
			existing = append(existing, old)
		}
	}
	if _, isDefinition := stmt.(*ast.AssignStmt); !isDefinition || len(existing) == len(names) {
		return nil
	}
	return existing
}

// keepValues turns a bare expression into an assignment of its values: to resN at the prompt, and otherwise to _.
func (c *checker) keepValues(bare *ast.ExprStmt) (stmt ast.Stmt, isResult bool) {
	count := 1
	if tuple, ok := c.Info.TypeOf(bare.X).(*types.Tuple); ok {
		count = tuple.Len()
	}
	if count == 0 || c.onlyPrints(bare.X) {
		return bare, false
	}
	assign := &ast.AssignStmt{TokPos: bare.Pos(), Tok: token.ASSIGN, Rhs: []ast.Expr{bare.X}}
	for range count {
		name := "_"
		if c.Interactive {
			assign.Tok, name = token.DEFINE, "res"+strconv.Itoa(c.Cell.NextResult)
			delete(c.bound, name)
			c.Cell.NextResult++
		}
		assign.Lhs = append(assign.Lhs, &ast.Ident{NamePos: bare.Pos(), Name: name})
	}
	return assign, c.Interactive
}

// onlyPrints reports whether e calls fmt.Println or a similar function, whose count of bytes nobody wants echoed.
func (c *checker) onlyPrints(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return false
	}
	fn, ok := c.Info.Uses[Callee(call.Fun)].(*types.Func)
	return ok && (strings.HasPrefix(fn.FullName(), "fmt.Print") || strings.HasPrefix(fn.FullName(), "fmt.Fprint"))
}
