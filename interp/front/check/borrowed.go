package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Types and constants are checked before any statement, yet may depend on the type of one of the cell's variables, as
// len(array) does. Such a variable is declared at package level for that check alone, which is called
// borrowing it here.

// variableSpecs returns the declarations of the cell's variables by name, each rewritten as a var that declares only
// that name.
func (c *checker) variableSpecs() map[string][]*ast.ValueSpec {
	specs := map[string][]*ast.ValueSpec{}
	add := func(names []*ast.Ident, typ ast.Expr, values []ast.Expr) {
		for i, name := range names {
			spec := &ast.ValueSpec{Type: typ, Values: values}
			for j := range names {
				declared := "_"
				if i == j {
					declared = name.Name
				}
				spec.Names = append(spec.Names, ident(declared, name.Pos()))
			}
			if typ != nil {
				spec.Values = nil
			}
			specs[name.Name] = append(specs[name.Name], spec)
		}
	}
	for _, item := range c.parsed.Items {
		switch item := item.(type) {
		case *ast.DeclStmt:
			for _, spec := range item.Decl.(*ast.GenDecl).Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok {
					add(spec.Names, spec.Type, spec.Values)
				}
			}
		case *ast.AssignStmt:
			var names []*ast.Ident
			for _, target := range item.Lhs {
				if name, ok := target.(*ast.Ident); ok && item.Tok == token.DEFINE {
					names = append(names, name)
				}
			}
			add(names, nil, item.Rhs)
		}
	}
	return specs
}

// checkBorrowing checks the declarations of file, and borrows each variable that they turn out to need.
func (c *checker) checkBorrowing(header, file *ast.File, fill func(*ast.File)) error {
	file = &ast.File{Name: file.Name, Decls: slices.Clone(file.Decls)}
	for specs := map[string][]*ast.ValueSpec(nil); ; {
		fill(file)
		failures := c.check(true, header, file)
		if len(failures) == 0 {
			return c.refuseOlderVariables(file)
		}
		if specs == nil {
			specs = c.variableSpecs()
		}
		before := len(file.Decls)
		for _, failure := range failures {
			name := c.undefinedAt(failure)
			if len(specs[name]) > 1 {
				return c.declaredAgain(failure.Pos, name)
			} else if len(specs[name]) == 1 {
				file.Decls = append(file.Decls, &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{specs[name][0]}})
				delete(specs, name)
			}
		}
		if len(file.Decls) == before {
			return c.explain(failures[0])
		}
	}
}

// refuseOlderVariables returns an error if a type or constant has resolved a name to an earlier cell's variable,
// although this cell declares that name again above it.
func (c *checker) refuseOlderVariables(file *ast.File) error {
	var specs map[string][]*ast.ValueSpec
	for n := range ast.Preorder(file) {
		name, _ := n.(*ast.Ident)
		if v, ok := c.round.Uses[name].(*types.Var); ok && v.Parent() == c.pkg.Scope() && c.Scope.Names[v.Name()] != nil {
			if specs == nil {
				specs = c.variableSpecs()
			}
			if own := specs[v.Name()]; own != nil && own[0].Pos() < name.Pos() {
				return c.declaredAgain(name.Pos(), v.Name())
			}
		}
	}
	return nil
}

func (c *checker) declaredAgain(pos token.Pos, name string) error {
	return c.errorAt(&ast.Ident{NamePos: pos},
		"a constant or type cannot use %s in the cell that declares it again", name).
		WithHint("give the variable another name")
}
