package syntax

import (
	"go/ast"
	"go/token"
)

// Declaration finds where a cell declares a top-level name, a method if receiver is given, or a field of the type name
// if field is given. It returns nil if there is no such declaration.
func (c *Cell) Declaration(receiver, name, field string) *ast.Ident {
	for _, item := range c.Items {
		if found := FindDeclaration(item, receiver, name); found != nil && field == "" {
			return found
		} else if found != nil {
			return findField(item, found, field)
		}
	}
	return nil
}

// FindDeclaration returns the name if one declaration or statement declares it, and else nil.
func FindDeclaration(item ast.Node, receiver, name string) *ast.Ident {
	var names []*ast.Ident
	switch item := item.(type) {
	case *ast.FuncDecl:
		if receiverName(item) == receiver && item.Name.Name == name {
			return item.Name
		}
	case *ast.GenDecl:
		names = DeclaredNames(item)
	case *ast.DeclStmt:
		names = DeclaredNames(item.Decl)
	case *ast.AssignStmt:
		for _, target := range item.Lhs {
			if variable, ok := target.(*ast.Ident); ok && item.Tok == token.DEFINE {
				names = append(names, variable)
			}
		}
	}
	for _, declared := range names {
		if receiver == "" && declared.Name == name {
			return declared
		}
	}
	return nil
}

func receiverName(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return ""
	}
	for n := range ast.Preorder(fn.Recv.List[0].Type) {
		if name, ok := n.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// findField looks for the first field of that name after the name of its type.
func findField(item ast.Node, typeName *ast.Ident, field string) *ast.Ident {
	for n := range ast.Preorder(item) {
		if group, ok := n.(*ast.Field); ok && group.Pos() > typeName.Pos() {
			for _, name := range group.Names {
				if name.Name == field {
					return name
				}
			}
		}
	}
	return nil
}
