package modules

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/stdlib"
)

// An error that a package keeps in a variable is compared by its address, and each process has its own. A library
// therefore lists those variables, so that an error that a task returns is still the driver's sentinel.

// sentinel is a package-level variable that may hold an error.
type sentinel struct {
	LinkPath, Name string
}

// IsExported says whether the library can name the variable. It reaches the others by go:linkname.
func (s sentinel) IsExported() bool { return token.IsExported(s.Name) }

// Symbol is the variable's name to the linker, which escapes the dots in the last element of a path.
func (s sentinel) Symbol() string {
	last := strings.LastIndex(s.LinkPath, "/") + 1
	return s.LinkPath[:last] + strings.ReplaceAll(s.LinkPath[last:], ".", "%2e") + "." + s.Name
}

// standardSentinels finds the exported errors of a public package of the standard library.
func standardSentinels(path string) (found []sentinel) {
	pkg, err := stdlib.Import(path)
	if err != nil || path == "syscall" { // The names of syscall vary with the platform, and its errors are numbers.
		return nil
	}
	for _, name := range pkg.Scope().Names() {
		v, ok := pkg.Scope().Lookup(name).(*types.Var)
		if ok && v.Exported() && v.Type() == types.Universe.Lookup("error").Type() {
			found = append(found, sentinel{path, name})
		}
	}
	return found
}

// findSentinels reads a package's sources, since its export data lacks the unexported variables. It takes those that
// are plainly of type error, and the exported ones that are named as errors are.
func findSentinels(pkg Package) (found []sentinel) {
	if pkg.Standard {
		return standardSentinels(pkg.Path)
	}
	for _, name := range pkg.goFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			continue // It was edited after it was compiled.
		}
		for _, spec := range variableSpecs(file) {
			for i, variable := range spec.Names {
				if strings.HasPrefix(variable.Name, "Err") || variable.Name != "_" && isPlainlyError(file, spec, i) {
					found = append(found, sentinel{pkg.LinkPath, variable.Name})
				}
			}
		}
	}
	return found
}

func variableSpecs(file *ast.File) (specs []*ast.ValueSpec) {
	for _, declaration := range file.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.VAR {
			for _, spec := range group.Specs {
				specs = append(specs, spec.(*ast.ValueSpec))
			}
		}
	}
	return specs
}

// errorMakers lists, by import, the functions whose result is of type error.
var errorMakers = map[string][]string{
	`"errors"`:                {"errors.New"},
	`"fmt"`:                   {"fmt.Errorf"},
	`"github.com/pkg/errors"`: {"errors.New", "errors.Errorf"},
}

func isPlainlyError(file *ast.File, spec *ast.ValueSpec, i int) bool {
	if len(spec.Values) != len(spec.Names) {
		return false
	}
	if spec.Type != nil {
		return types.ExprString(spec.Type) == "error"
	}
	call, ok := spec.Values[i].(*ast.CallExpr)
	return ok && slices.ContainsFunc(file.Imports, func(imported *ast.ImportSpec) bool {
		return imported.Name == nil && slices.Contains(errorMakers[imported.Path.Value], types.ExprString(call.Fun))
	})
}
