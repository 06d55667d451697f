// Package api declares what users call. The checker, help, completion, the reference and units all read these
// declarations.
//
// A function without a body is carried out by the host, under the same name. A lower-case name is hidden from users.
// The directive //ferro:order names a type parameter that must have a natural order, and //ferro:methods marks
// a function that may call methods of the elements, such as String or UnmarshalText.
//
// Two kinds of function are never called, because the checker replaces their calls: the operators that are marked
// //ferro:rewritten, and the functions of package agg. Of those, //ferro:present marks one that never gives an Option.
package api

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/stdlib"
)

//go:embed decls/*.go.txt
var embedded embed.FS

// PackageName qualifies the API's types in the checker's messages, from which it is then removed.
const PackageName = abi.Mark + "api"

// imports are what the declarations and generated code use.
var imports = []string{"fmt", "io", "iter", "log", "math", "math/bits", "strings", "sync/atomic", "time", "unsafe"}

type declarations struct {
	source  string
	file    *ast.File
	byName  map[string]ast.Decl
	methods map[string][]*ast.FuncDecl // by the name of the receiver's type
	pkg     *types.Package
}

var loaded = sync.OnceValue(func() *declarations {
	var text strings.Builder
	text.WriteString("package " + PackageName + "; import (\"iter\"; \"time\"; \"unsafe\")\n")
	names, _ := fs.Glob(embedded, "decls/*")
	for _, name := range names {
		content, _ := embedded.ReadFile(name)
		text.Write(append(content, '\n'))
	}
	d := &declarations{source: text.String(), byName: map[string]ast.Decl{}, methods: map[string][]*ast.FuncDecl{}}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "api", d.source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	d.file = file
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil {
			receiver := receiverName(fn)
			d.methods[receiver] = append(d.methods[receiver], fn)
		} else if name := nameOf(decl); name != "" {
			d.byName[name] = decl
		}
	}
	// Users never see the host's variables, whose types would cost imports at every start.
	visible := &ast.File{Name: file.Name, FileStart: file.FileStart, FileEnd: file.FileEnd}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			// The checker requires a generic function to have a body.
			decl = &ast.FuncDecl{Recv: fn.Recv, Name: fn.Name, Type: fn.Type, Body: &ast.BlockStmt{}}
		}
		if !isVariable(decl) {
			visible.Decls = append(visible.Decls, decl)
		}
	}
	// The path is the users' own, so that their cells and the API agree on unexported fields, as they will in a unit.
	config := types.Config{IgnoreFuncBodies: true, Importer: stdlib.Importer{}}
	d.pkg, err = config.Check("main", fset, []*ast.File{visible}, nil)
	if err != nil {
		panic(err)
	}
	return d
})

// receiverName is the name of the type that a method belongs to.
func receiverName(method *ast.FuncDecl) string {
	receiver := method.Recv.List[0].Type
	if pointer, ok := receiver.(*ast.StarExpr); ok {
		receiver = pointer.X
	}
	if generic, ok := receiver.(*ast.IndexExpr); ok {
		receiver = generic.X
	}
	return receiver.(*ast.Ident).Name
}

func isVariable(decl ast.Decl) bool {
	group, ok := decl.(*ast.GenDecl)
	return ok && group.Tok == token.VAR
}

func nameOf(decl ast.Decl) string {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		return fn.Name.Name
	}
	switch spec := decl.(*ast.GenDecl).Specs[0].(type) {
	case *ast.TypeSpec:
		return spec.Name.Name
	case *ast.ValueSpec:
		return spec.Names[0].Name
	}
	return ""
}

func (d *declarations) text(from, to token.Pos) string {
	return d.source[from-d.file.FileStart : to-d.file.FileStart]
}

// Package holds the declarations' types.
func Package() *types.Package { return loaded().pkg }

// Lookup finds what users know by that name, or nil.
func Lookup(name string) types.Object {
	if !token.IsExported(name) {
		return nil
	}
	return Package().Scope().Lookup(name)
}

var unexportedField = regexp.MustCompile(`^\t[a-z_]`)

// Doc returns a declaration as it is written, without its body, and its comment.
func Doc(name string) (signature, doc string, ok bool) {
	d := loaded()
	if member, ok := strings.CutPrefix(name, AggregatesName+"."); ok && Aggregates().Scope().Lookup(member) != nil {
		fn := d.byName[AggregatesName+member].(*ast.FuncDecl)
		return "func " + name + d.text(fn.Name.End(), fn.Type.End()), strings.TrimSpace(fn.Doc.Text()), true
	}
	if Lookup(name) == nil {
		return "", "", false
	}
	if fn, ok := d.byName[name].(*ast.FuncDecl); ok {
		return d.text(fn.Pos(), fn.Type.End()), strings.TrimSpace(fn.Doc.Text()), true
	}
	group := d.byName[name].(*ast.GenDecl)
	var lines []string
	for line := range strings.Lines(d.text(group.Pos(), group.End())) {
		if !unexportedField.MatchString(line) {
			untagged, _, _ := strings.Cut(strings.TrimRight(line, "\n"), " `")
			lines = append(lines, untagged)
		}
	}
	for _, method := range d.methods[name] {
		lines = append(lines, d.text(method.Pos(), method.Type.End()))
	}
	return strings.Join(lines, "\n"), strings.TrimSpace(group.Doc.Text()), true
}

// Arguments returns an operator's parameters after its receiver, as they are written, in brackets.
func Arguments(operator string) string {
	d := loaded()
	params := d.byName[operator].(*ast.FuncDecl).Type.Params
	_, rest, _ := strings.Cut(d.text(params.List[0].Names[0].End(), params.List[0].Type.Pos()), ",")
	if rest != "" { // the receiver shares its type with the next
		return "(" + strings.TrimSpace(rest) + " " + d.text(params.List[0].Type.Pos(), params.End())
	}
	return "(" + strings.TrimPrefix(d.text(params.List[0].End(), params.End()), ", ")
}

// directive returns what follows //ferro:name in a function's comment.
func directive(function, name string) (argument string, ok bool) {
	fn, _ := loaded().byName[function].(*ast.FuncDecl)
	if fn == nil || fn.Doc == nil {
		return "", false
	}
	for _, comment := range fn.Doc.List {
		if rest, ok := strings.CutPrefix(comment.Text, "//ferro:"+name); ok {
			return strings.TrimSpace(rest), true
		}
	}
	return "", false
}

// OrderedParameter names the type parameter of an operator that needs a natural order, or is empty.
func OrderedParameter(operator string) string {
	name, _ := directive(operator, "order")
	return name
}

// AutoImports maps the package names that need no import to their paths. The caller must not change it.
var AutoImports = sync.OnceValue(func() map[string]string {
	byName := map[string]string{"rand": "math/rand/v2"}
	for _, p := range strings.Fields(`fmt strings strconv math sort slices maps cmp iter time os regexp errors
		bytes unicode unicode/utf8 encoding/json encoding/csv math/big net/netip net/url path/filepath flag sync`) {
		byName[path.Base(p)] = p
	}
	return byName
})
