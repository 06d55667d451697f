package interp_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ferro/ferro/interp"
)

// cellsOf cuts a program into its declarations and the statements of its main.
// A deferred call runs when its cell ends, so a main that defers stays whole.
func cellsOf(t *testing.T, path string) (declarations, statements []string) {
	t.Helper()
	content, _ := os.ReadFile(path)
	file, err := parser.ParseFile(token.NewFileSet(), path, content, 0)
	if err != nil {
		t.Fatal(err)
	}
	text := func(n ast.Node) string { return string(content[n.Pos()-file.FileStart : n.End()-file.FileStart]) }
	for _, decl := range file.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		switch {
		case !ok || fn.Name.Name != "main":
			declarations = append(declarations, text(decl))
		case slices.ContainsFunc(fn.Body.List, func(stmt ast.Stmt) bool { return strings.HasPrefix(text(stmt), "defer ") }):
			statements = []string{text(fn), "main()"}
		default:
			for _, stmt := range fn.Body.List {
				statements = append(statements, text(stmt))
			}
		}
	}
	return declarations, statements
}

func TestGoProgramsTypedOneCellAtATime(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/go-cases/*.go")
	for _, path := range paths {
		for _, tier := range []string{"auto", "interpreted"} {
			t.Run(filepath.Base(path)+"/"+tier, func(t *testing.T) {
				sh := newShell(t, "ferro.tier="+tier)
				declarations, statements := cellsOf(t, path)
				// A cell cannot use what a later one declares, so such a declaration is typed again after the others.
				declarations = slices.DeleteFunc(declarations, func(cell string) bool {
					_, err := sh.Run(t.Context(), "cell", cell, interp.Cell)
					return err == nil
				})
				for _, cell := range append(declarations, statements...) {
					if _, err := sh.Run(t.Context(), "cell", cell, interp.Cell); err != nil {
						t.Fatal(sh.Explain(err))
					}
				}
				want, _ := os.ReadFile(strings.TrimSuffix(path, ".go") + ".want")
				if got := sh.printed(); got != string(want) {
					t.Errorf("got:\n%s\nwant:\n%s", got, want)
				}
			})
		}
	}
}
