// Package godoc reads comments and the places of declarations from the source of a Go package.
//
// Export data has neither, so each look-up parses the package's files. It keeps nothing between calls, and skips a file
// that does not parse.
package godoc

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/syntax"
)

// Entry is one declaration.
type Entry struct {
	Position token.Position
	Doc      string
}

// Find looks in the package in dir for a top-level name, or for a method if receiver is given.
// An empty name stands for the package itself.
func Find(dir, receiver, name string) (entry Entry, found bool) {
	listed, err := build.ImportDir(dir, 0)
	if err != nil {
		return Entry{}, false
	}
	if name == "" {
		return Entry{Doc: listed.Doc}, true
	}
	fset := token.NewFileSet()
	for _, base := range slices.Concat(listed.GoFiles, listed.CgoFiles) {
		file, err := parser.ParseFile(fset, filepath.Join(dir, base), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for _, declaration := range file.Decls {
			if declared := syntax.FindDeclaration(declaration, receiver, name); declared != nil {
				return Entry{fset.Position(declared.Pos()), strings.TrimSpace(commentOf(declaration, declared).Text())}, true
			}
		}
	}
	return Entry{}, false
}

// commentOf prefers the comment on the name's own line of a group to that on the group.
func commentOf(declaration ast.Decl, name *ast.Ident) *ast.CommentGroup {
	group, ok := declaration.(*ast.GenDecl)
	if !ok {
		return declaration.(*ast.FuncDecl).Doc
	}
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if spec.Name == name && spec.Doc != nil {
				return spec.Doc
			}
		case *ast.ValueSpec:
			if slices.Contains(spec.Names, name) && spec.Doc != nil {
				return spec.Doc
			}
		}
	}
	return group.Doc
}
