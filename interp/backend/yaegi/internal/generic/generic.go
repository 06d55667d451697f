// Package generic supplies the standard library's generic functions to the interpreter.
//
// A generic function has no compiled code until it is instantiated, so it cannot be linked into ferro. The files in
// bodies hold simple implementations of our own, which are interpreted along with the unit. Importer gives each package
// with those declarations in place of the real ones. A package's bodies are checked once, when it is first imported,
// and are then shared by all units.
package generic

import (
	"embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"sync"

	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/front/stdlib"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// These are functions in the bodies whose calls package emit replaces by compiled code.
const (
	SortIntrinsic = "sortOrdered"
	PullIntrinsic = "pullPointers"
)

// Each file is named for the import path of its package.
//
//go:embed bodies/*.txt
var files embed.FS

// UnitBase is where a unit's positions must start, to stay clear of those of the bodies.
const UnitBase = 1 << 20

// Bodies is the checked source that stands in for the generic part of a package.
type Bodies struct {
	Package *types.Package
	File    *ast.File
	Info    *types.Info
	// Merged is what units import: these declarations and the rest of the real package.
	Merged *types.Package
}

var (
	fset   = token.NewFileSet()
	loaded sync.Map // import path → func() (*Bodies, error)
)

// Of returns the bodies for a package, or nil if it has none.
func Of(path string) (*Bodies, error) {
	load, ok := loaded.Load(path)
	if !ok {
		load, _ = loaded.LoadOrStore(path, sync.OnceValues(func() (*Bodies, error) { return check(path) }))
	}
	return load.(func() (*Bodies, error))()
}

// IsBodies reports whether pkg is the Package of some Bodies.
func IsBodies(pkg *types.Package) bool {
	_, ok := packages.Load(pkg)
	return ok
}

var packages sync.Map

// NewInfo returns the tables that package ssa needs from the checker.
func NewInfo() *types.Info {
	return &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
	}
}

// Importer imports packages, with the bodies in place of what they stand in for.
type Importer struct {
	// Self is the path whose bodies are being checked. Importing it gives the real package.
	Self string
}

// Import implements types.Importer.
func (i Importer) Import(path string) (*types.Package, error) {
	if path != i.Self {
		if bodies, err := Of(path); err != nil {
			return nil, err
		} else if bodies != nil {
			return bodies.Merged, nil
		}
	}
	return imports.Import(path)
}

func check(path string) (*Bodies, error) {
	source, err := files.ReadFile("bodies/" + strings.ReplaceAll(path, "/", "_") + ".txt")
	if err != nil {
		return nil, nil
	}
	original, err := stdlib.Import(path)
	if err != nil {
		return nil, err
	}
	b := &Bodies{Info: NewInfo(), Merged: types.NewPackage(path, original.Name())}
	b.File, err = parser.ParseFile(fset, path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: Importer{Self: path}, GoVersion: goruntime.Language()}
	b.Package, err = config.Check(path, fset, []*ast.File{b.File}, b.Info)
	if err != nil {
		return nil, fmt.Errorf("the bodies of %s: %w", path, err)
	}
	for _, scope := range []*types.Scope{b.Package.Scope(), original.Scope()} {
		for _, name := range scope.Names() {
			b.Merged.Scope().Insert(scope.Lookup(name)) // Insert keeps the first, so the bodies win.
		}
	}
	b.Merged.MarkComplete()
	packages.Store(b.Package, true)
	return b, nil
}
