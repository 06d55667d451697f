package syntax

import (
	"go/ast"
	"go/token"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/source"
)

// A struct value, struct{Name: value}, is a composite literal whose type comes from its values. The rewriter gives it a
// made-up struct type, so that go/parser accepts it. In the tree its type is an *ast.BadExpr until the checker has
// inferred it.

const structValueField = abi.Mark + "value"

// IsStructValue reports whether n is a struct value that has no type yet.
func IsStructValue(n ast.Node) bool {
	lit, ok := n.(*ast.CompositeLit)
	if ok {
		_, ok = lit.Type.(*ast.BadExpr)
	}
	return ok
}

// startsStructValue reports whether a struct value starts at lexeme i. It differs from a struct type by having,
// directly inside its braces, a colon or a comma after a selector.
func (r *rewriter) startsStructValue(i int) bool {
	if r.lexemes[i].kind != token.STRUCT || r.lexemes[i+1].kind != token.LBRACE {
		return false
	}
	for j := i + 2; j < r.lexemes[i+1].partner; j++ {
		switch l := r.lexemes[j]; {
		case l.opens():
			j = l.partner
		case l.kind == token.COLON, l.kind == token.COMMA && r.lexemes[j-2].kind == token.PERIOD:
			return true
		}
	}
	return false
}

// structValue writes the struct value that starts at from, and returns the index after it.
func (r *rewriter) structValue(from int) (end int, err error) {
	r.copy(r.lexemes[from])
	r.insert("{" + structValueField + " int}")
	closing := r.lexemes[from+1].partner
	last := closing
	if r.lexemes[closing-1].isNewline() { // As after a lambda, the trailing comma may be left out.
		last--
	}
	if err := r.span(from+1, last); err != nil {
		return 0, err
	}
	r.copy(r.lexemes[closing])
	return closing + 1, nil
}

func (c *Cell) placeStructValues(file *ast.File) error {
	for n := range ast.Preorder(file) {
		lit, ok := n.(*ast.CompositeLit)
		if !ok || !isMadeUp(lit.Type) {
			continue
		}
		lit.Type = &ast.BadExpr{From: lit.Pos(), To: lit.Lbrace}
		if err := c.nameFields(lit); err != nil {
			return err
		}
	}
	return nil
}

func isMadeUp(typ ast.Expr) bool {
	structure, ok := typ.(*ast.StructType)
	if !ok || len(structure.Fields.List) != 1 {
		return false
	}
	names := structure.Fields.List[0].Names
	return len(names) == 1 && names[0].Name == structValueField
}

// nameFields gives every element a key, and checks the keys. An element x or v.x gets the key x.
func (c *Cell) nameFields(lit *ast.CompositeLit) error {
	seen := map[string]bool{}
	for i, element := range lit.Elts {
		var name *ast.Ident
		value := element
		switch element := element.(type) {
		case *ast.KeyValueExpr:
			name, _ = element.Key.(*ast.Ident)
			value = element.Value
		case *ast.SelectorExpr:
			name = element.Sel
		case *ast.Ident:
			name = element
		}
		at := c.Fset.Position(element.Pos())
		if name == nil || name.Name == "_" {
			return source.Errorf(at, "this field of struct{…} needs a name").WithHint("write Name: value")
		}
		if seen[name.Name] {
			return source.Errorf(at, "this struct has two fields called %s", name.Name)
		}
		seen[name.Name] = true
		key := &ast.Ident{NamePos: element.Pos(), Name: name.Name}
		lit.Elts[i] = &ast.KeyValueExpr{Key: key, Colon: element.Pos(), Value: value}
	}
	return nil
}
