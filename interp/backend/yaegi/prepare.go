package yaegi

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/emit"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/generic"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/order"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// checked is a unit that go/types has accepted.
type checked struct {
	fset *token.FileSet
	file *ast.File
	pkg  *types.Package
	info *types.Info
}

// Prepare translates a unit for the interpreter. The error is a *Refusal if the unit needs the compiler. Any other
// error means that the source is not a valid unit.
func (u *Universe) Prepare(source string) (*Program, error) {
	if mismatch := goruntime.Check(); mismatch != nil {
		return nil, &Refusal{Why: mismatch.Error(), Instead: "use a ferro that knows its Go release"}
	}
	unit, err := check(source)
	if err != nil {
		return nil, err
	}
	if refusal := unit.screen(); refusal != nil {
		return nil, refusal
	}
	var paths []string
	for _, imported := range unit.pkg.Imports() {
		paths = append(paths, imported.Path())
	}
	pkg, err := unit.build()
	if err != nil {
		return nil, err
	}
	emitted, objection := emit.Unit(pkg, layout.New(&u.types, paths,
		func(p *types.Package) bool { return p == unit.pkg || generic.IsBodies(p) },
		func(o types.Object) string { return unit.fset.Position(o.Pos()).String() }))
	if objection != nil {
		return nil, unit.refusal(objection)
	}
	return &Program{emitted, unit.refusal(emitted.Isolated)}, nil
}

func (c *checked) refusal(o *emit.Objection) *Refusal {
	if o == nil {
		return nil
	}
	return &Refusal{c.fset.Position(o.Pos), o.Why, o.Instead}
}

// check parses and type-checks a unit, and makes sure that it has its entry function.
func check(source string) (*checked, error) {
	c := &checked{fset: token.NewFileSet(), info: generic.NewInfo()}
	c.fset.AddFile("", generic.UnitBase, 0)
	var err error
	c.file, err = parser.ParseFile(c.fset, "unit.go", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: generic.Importer{}, GoVersion: goruntime.Language()}
	c.pkg, err = config.Check("main", c.fset, []*ast.File{c.file}, c.info)
	if err != nil {
		return nil, err
	}
	const entryType = "func(func(string, unsafe.Pointer))"
	if entry, ok := c.pkg.Scope().Lookup(abi.EntryName).(*types.Func); !ok || layout.Text(entry.Type()) != entryType {
		return nil, fmt.Errorf("the unit has no function %s of type %s", abi.EntryName, entryType)
	}
	return c, nil
}

// build returns the unit's SSA form.
func (c *checked) build() (pkg *ssa.Package, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = &Refusal{
				Why: fmt.Sprintf("the interpreter cannot analyse this (%v)", problem), Instead: "write it more simply",
			}
		}
	}()
	if doubt := order.Rewrite(c.file, c.info); doubt != nil {
		return nil, &Refusal{c.fset.Position(doubt.Pos), doubt.Why, doubt.Instead}
	}
	program := ssa.NewProgram(c.fset, ssa.InstantiateGenerics|ssa.BuildSerially|ssa.BareInits)
	if err := createImports(program, c.pkg, map[string]bool{}); err != nil {
		return nil, err
	}
	c.pkg.SetImports(nil) // The imports are compiled in, so their initialisers have run already.
	pkg = program.CreatePackage(c.pkg, []*ast.File{c.file}, c.info, false)
	pkg.Build()
	return pkg, nil
}

// createImports declares what pkg imports. Generic bodies are built only as they are instantiated.
func createImports(program *ssa.Program, pkg *types.Package, done map[string]bool) error {
	for _, imported := range pkg.Imports() {
		path := imported.Path()
		if done[path] {
			continue
		}
		done[path] = true
		original, err := imports.Import(path)
		if err != nil {
			return err
		}
		program.CreatePackage(original, nil, nil, false)
		bodies, err := generic.Of(path)
		if err != nil {
			return err
		}
		if bodies != nil {
			program.CreatePackage(bodies.Package, []*ast.File{bodies.File}, bodies.Info, false)
			if err := createImports(program, bodies.Package, done); err != nil {
				return err
			}
		}
	}
	return nil
}
