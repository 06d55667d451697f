package yaegi

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/front/unify"
)

// seesTheStack lists the parts of the standard library that would report on yaegi's own stack or memory, and not on the
// user's.
var seesTheStack = map[string]bool{
	"runtime.Caller": true, "runtime.Callers": true, "runtime.FuncForPC": true, "runtime.Stack": true,
	"runtime.SetFinalizer": true, "runtime.MemProfile": true, "runtime.ReadMemStats": true, "runtime.Breakpoint": true,
	"runtime/debug.Stack": true, "runtime/debug.PrintStack": true, "runtime/debug.SetMaxStack": true,
	"log.Lshortfile": true, "log.Llongfile": true,
}

// screen refuses a unit that needs the compiler, if that shows in the names and types that it uses.
func (c *checked) screen() *Refusal {
	return cmp.Or(c.screenStackUsers(), c.screenImportedGenerics())
}

// screenImportedGenerics refuses an instance of an imported generic type. The interpreter has no code for its methods,
// and would make a type of its own that the package's code does not know.
func (c *checked) screenImportedGenerics() *Refusal {
	if !slices.ContainsFunc(c.pkg.Imports(), isFromModule) {
		return nil
	}
	var first ast.Expr
	for e, tv := range c.info.Types {
		if (first == nil || e.Pos() < first.Pos()) && unify.Contains(tv.Type, isImportedGeneric) {
			first = e
		}
	}
	if first == nil {
		return nil
	}
	return &Refusal{c.fset.Position(first.Pos()), "it uses an imported generic type", "use a type that is not generic"}
}

func isFromModule(pkg *types.Package) bool { return pkg != nil && imports.IsFromModule(pkg.Path()) }

func isImportedGeneric(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.TypeArgs().Len() > 0 && isFromModule(named.Obj().Pkg())
}

func (c *checked) screenStackUsers() *Refusal {
	var first *ast.Ident
	for name, object := range c.info.Uses {
		if object.Pkg() != nil && seesTheStack[qualified(object)] && (first == nil || name.Pos() < first.Pos()) {
			first = name
		}
	}
	if first == nil {
		return nil
	}
	return &Refusal{
		Pos:     c.fset.Position(first.Pos()),
		Why:     qualified(c.info.Uses[first]) + " would describe the interpreter and not your code",
		Instead: "leave it out",
	}
}

func qualified(object types.Object) string {
	if object.Parent() != object.Pkg().Scope() {
		return ""
	}
	return object.Pkg().Path() + "." + object.Name()
}
