package emit

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
)

// A compiled unit has its own descriptors for the types that it declares or writes out, and its own hash functions for
// composite keys. So some values that the interpreter makes would misbehave in compiled code. The functions here detect
// those, and set Program.Isolated.

func (e *emitter) isolate(why, instead string) {
	if e.Isolated == nil {
		e.Isolated = &Objection{e.pos, why, instead}
	}
}

func (e *emitter) noteKey(t types.Type) {
	m, ok := t.Underlying().(*types.Map)
	if ok && (is[*types.Struct](m.Key()) || is[*types.Array](m.Key()) || types.IsInterface(m.Key())) {
		e.isolate("a map has keys of type "+layout.Text(m.Key()), "use a number or a string as the key")
	}
}

// noteContents checks a type whose values the host will walk and build.
func (e *emitter) noteContents(t types.Type) {
	e.types.Walk(t, func(part types.Type) {
		e.noteKey(part)
		if types.IsInterface(part) {
			e.noteInInterface(part)
		}
	})
}

// isShared reports whether t is the same type to every unit.
func (e *emitter) isShared(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return true
	case *types.Named:
		return e.types.IsCompiled(t)
	case *types.Pointer:
		named, ok := types.Unalias(t.Elem()).(*types.Named)
		return ok && e.types.IsCompiled(named)
	}
	return types.IsInterface(t) && isEmptyInterface(t)
}

func (e *emitter) noteInInterface(t types.Type) {
	if t != nil && !e.isShared(t) && (!types.IsInterface(t) || !isEmptyInterface(t)) {
		e.isolate("an interface value involves the type "+layout.Text(t), "keep the value in a variable of a concrete type")
	}
}

// noteBoxing checks a new interface value. Concrete is the type that it holds, or nil if that is not known.
func (e *emitter) noteBoxing(v ssa.Value, concrete types.Type) {
	if concrete != nil {
		e.types.Walk(concrete, e.noteKey)
	}
	if !isShortLived(v, concrete) {
		e.noteInInterface(concrete)
		e.noteInInterface(v.Type())
	}
}

func (e *emitter) noteAssertion(v *ssa.TypeAssert) {
	e.noteInInterface(v.AssertedType)
	e.noteInInterface(v.X.Type())
}

// isShortLived reports whether an interface value goes only to functions of the standard library that do not keep it.
func isShortLived(v ssa.Value, concrete types.Type) bool {
	return !slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		if store, ok := use.(*ssa.Store); ok {
			if element, ok := store.Addr.(*ssa.IndexAddr); ok {
				if array, ok := element.X.(*ssa.Alloc); ok {
					use = variadicCall(array)
				}
			}
		}
		call, ok := use.(ssa.CallInstruction)
		return !ok || !forgets(call.Common().StaticCallee(), concrete)
	})
}

func forgets(fn *ssa.Function, concrete types.Type) bool {
	if fn == nil || fn.Object() == nil || fn.Object().Pkg() == nil {
		return false
	}
	name := fn.Object().Name()
	switch fn.Object().Pkg().Path() {
	case "fmt":
		isError := concrete != nil && types.NewMethodSet(concrete).Lookup(nil, "Error") != nil
		return name != "Errorf" || !isError
	case "sort":
		return name != "Reverse"
	case "encoding/json":
		return slices.Contains([]string{"Marshal", "MarshalIndent", "Unmarshal", "Encode", "Decode"}, name)
	case "reflect":
		return name == "DeepEqual"
	}
	return false
}
