package interp_test

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ferro/ferro/interp"
)

// cellsOf cuts a program into its declarations and the statements of its main.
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
		if !ok || fn.Name.Name != "main" || fn.Recv != nil {
			declarations = append(declarations, text(decl))
			continue
		}
		for _, stmt := range fn.Body.List {
			statements = append(statements, text(stmt))
		}
	}
	return declarations, statements
}

func TestGoProgramsTypedOneCellAtATime(t *testing.T) {
	skipIfShort(t, "internal/e2e runs the same programs as scripts")
	paths, _ := filepath.Glob("../testdata/go-cases/*.go")
	for _, release := range build.Default.ReleaseTags {
		newer, _ := filepath.Glob("../testdata/go-cases/" + release + "/*.go")
		paths = append(paths, newer...)
	}
	for _, path := range paths {
		for _, tier := range []string{"auto", "interpreted"} {
			t.Run(filepath.Base(path)+"/"+tier, func(t *testing.T) {
				sh := newShellWarning(t, io.Discard, "ferro.tier="+tier)
				declarations, statements := cellsOf(t, path)
				cells := append(declarations, statements...)
				for i, cell := range cells {
					_, err := sh.Run(t.Context(), "cell", cell, interp.Cell)
					// A deferred call may yet recover from a panic in the last.
					if err != nil && (i < len(cells)-1 || !strings.HasPrefix(sh.Explain(err), "error: panic: ")) {
						t.Fatal(sh.Explain(err))
					}
				}
				for _, failure := range sh.Finish(t.Context()) {
					t.Error(sh.Explain(failure))
				}
				want, _ := os.ReadFile(strings.TrimSuffix(path, ".go") + ".want")
				if got := sh.printed(); got != string(want) {
					t.Errorf("got:\n%s\nwant:\n%s", got, want)
				}
			})
		}
	}
}
