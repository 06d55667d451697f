package host

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ferro/ferro/interp/front/api"
)

// declaredWithoutBody names the functions of the API that the host must carry out.
func declaredWithoutBody(t *testing.T) (names []string) {
	paths, _ := filepath.Glob("../../front/api/decls/*")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, "package api;"+string(content), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Body != nil || fn.Recv != nil {
				continue
			}
			if name := fn.Name.Name; !api.IsRewritten(api.Lookup(name)) && !strings.HasPrefix(name, api.AggregatesName) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func TestEveryDeclarationIsCarriedOut(t *testing.T) {
	if diff := cmp.Diff(declaredWithoutBody(t), slices.Sorted(maps.Keys(table()))); diff != "" {
		t.Errorf("-declared +carried out:\n%s", diff)
	}
}

func TestEveryLinkIsDeclared(t *testing.T) {
	for name := range new(Host).Links() {
		if !api.PieceNamed(name).IsLinked {
			t.Errorf("%s is no variable of the API", name)
		}
	}
}
