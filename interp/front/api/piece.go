package api

import (
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
)

// Piece is one declaration as a unit holds it. Every name of the API in it ends in abi.Mark,
// and every operator takes its call site as an extra first argument.
type Piece struct {
	Text     string
	Uses     []string // the names of the API in it
	IsImport bool
	IsLinked bool // a variable that the host fills in
}

// PieceNamed returns the declaration or import of that name, which must exist.
func PieceNamed(name string) Piece {
	if p := importNamed(name); p != "" {
		return Piece{Text: fmt.Sprintf("import %s%s %q\n", name, abi.Mark, p), IsImport: true}
	}
	d := loaded()
	decl := d.byName[name]
	w := &pieceWriter{declarations: d}
	text := w.marked(decl)
	if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body == nil {
		text = w.withHostBody(fn)
	}
	for _, method := range d.methods[name] {
		text += "\n" + w.marked(method)
	}
	return Piece{Text: text + "\n", Uses: w.uses, IsLinked: isVariable(decl)}
}

// pieceWriter writes the text of a Piece, and records the API's names that it uses.
type pieceWriter struct {
	*declarations
	uses []string
}

func importNamed(name string) string {
	if i := slices.IndexFunc(imports, func(p string) bool { return path.Base(p) == name }); i >= 0 {
		return imports[i]
	}
	return ""
}

func (d *declarations) isOperator(name string) bool { return IsOperator(d.pkg.Scope().Lookup(name)) }

// marked copies node's text, with the marks and call sites put in.
func (d *pieceWriter) marked(node ast.Node) string {
	insertions := map[token.Pos]string{}
	notOurs := map[ast.Node]bool{}
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			notOurs[n.Sel] = true
		case *ast.Field:
			for _, name := range n.Names {
				notOurs[name] = true
			}
		case *ast.FuncDecl:
			notOurs[n.Name] = n.Recv != nil
			if n.Recv == nil && d.isOperator(n.Name.Name) {
				insertions[n.Type.Params.Opening+1] = "site string, "
			}
		case *ast.CallExpr:
			if callee, ok := n.Fun.(*ast.Ident); ok && d.isOperator(callee.Name) {
				insertions[n.Lparen+1] = "site, "
			}
		case *ast.Ident:
			if !notOurs[n] && (d.byName[n.Name] != nil || importNamed(n.Name) != "") {
				insertions[n.End()] = abi.Mark
				d.uses = append(d.uses, n.Name)
			}
		}
		return true
	})
	var out strings.Builder
	for pos := node.Pos(); pos < node.End(); pos++ {
		out.WriteString(d.text(pos, pos+1) + insertions[pos+1])
	}
	return out.String()
}

// withHostBody gives a bodiless function a body that calls the host. The call passes the addresses of the arguments,
// then a pointer to a zero value of the type that it orders by, if any, and then the addresses of the results.
func (d *pieceWriter) withHostBody(fn *ast.FuncDecl) string {
	var values, results []string
	ref := abi.LayoutRef
	if _, callsMethods := directive(fn.Name.Name, "methods"); callsMethods {
		ref = abi.PrintRef
	}
	for _, field := range fn.Type.Params.List {
		for _, name := range field.Names {
			values = append(values, fmt.Sprintf("%s(&%s)", ref, name.Name))
		}
	}
	if key := OrderedParameter(fn.Name.Name); key != "" {
		values = append(values, fmt.Sprintf("%s(new(%s))", abi.LayoutRef, key))
	}
	var body strings.Builder
	if fn.Type.Results != nil {
		for i, field := range fn.Type.Results.List {
			results = append(results, fmt.Sprint("result", i))
			values = append(values, fmt.Sprintf("%s(&result%d)", ref, i))
			fmt.Fprintf(&body, "\tvar result%d %s\n", i, d.marked(field.Type))
		}
	}
	site := `""`
	if d.isOperator(fn.Name.Name) {
		site = "site"
	}
	d.uses = append(d.uses, "hostCall")
	fmt.Fprintf(&body, "\thostCall%s(%q, %s, []any{%s})\n", abi.Mark, fn.Name.Name, site, strings.Join(values, ", "))
	return fmt.Sprintf("%s {\n%s\treturn %s\n}", d.marked(fn), &body, strings.Join(results, ", "))
}
