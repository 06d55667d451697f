package yaegi

import (
	"go/ast"
	"go/types"
)

// seesTheStack lists the parts of the standard library that would see yaegi's stack, or its hold on memory, and not the
// user's.
var seesTheStack = map[string]bool{
	"runtime.Caller": true, "runtime.Callers": true, "runtime.FuncForPC": true, "runtime.Stack": true,
	"runtime.SetFinalizer": true, "runtime.MemProfile": true, "runtime.ReadMemStats": true, "runtime.Breakpoint": true,
	"runtime/debug.Stack": true, "runtime/debug.PrintStack": true, "runtime/debug.SetMaxStack": true,
	"log.Lshortfile": true, "log.Llongfile": true,
}

// screen refuses what is plain from the names that a unit uses.
func (c *checked) screen() *Refusal {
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
