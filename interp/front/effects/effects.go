// Package effects finds what a function may write to, so that the engine copies only what it must, and what would keep
// the function from running in a task.
//
// It makes two passes over a function's body, which err in opposite directions.
//
// The alias pass (aliases.go, calls.go) finds what the function may do. Variables that may refer to the same memory
// are joined into one class, without regard to the order of statements, and a write through any of them marks the
// class. A false "writes" costs a copy, while a missed one would let tasks race, so it errs towards writing.
//
// The store pass (stores.go) finds the variables that the function certainly writes to and certainly does not read.
// Such a write is refused as lost, so this pass errs towards reading.
//
// Both passes summarise a function in a decl.Effects, and use the summaries of the functions that it calls by name.
// What the standard library does comes from the lists in library.go.
package effects

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
)

// OfFunctions fills in the effects of a cell's functions and methods.
// They may call each other, so it reads them all again until no summary changes.
func OfFunctions(cell *check.Cell) {
	for changed := true; changed; {
		changed = false
		for _, fn := range cell.Functions {
			symbol := cell.Symbols[cell.Info.Defs[fn.Name]]
			found := of(cell, Declared(cell.Info, fn.Recv, fn.Type.Params), fn.Type.Results, fn.Body, nil)
			changed = changed || !reflect.DeepEqual(symbol.Effects, found)
			symbol.Effects = found
		}
	}
}

// OfLiteral reads a function literal. Captured lists the local variables that it takes from the functions around it.
func OfLiteral(cell *check.Cell, lit *ast.FuncLit, captured []*types.Var) decl.Effects {
	return of(cell, Declared(cell.Info, lit.Type.Params), lit.Type.Results, lit.Body, captured)
}

// OfNamed is the effects of a function that is given to an operator by its name, which may be a library's.
func OfNamed(cell *check.Cell, fn *types.Func) decl.Effects {
	found := ofCallee(cell, fn)
	found.Acts = acts(cell, fn)
	return found
}

// OfMethodValue is OfNamed for a method that is bound to its receiver, which becomes the only capture.
func OfMethodValue(cell *check.Cell, method *types.Func) decl.Effects {
	found := OfNamed(cell, method)
	found.Captures, found.Parameters = found.Parameters[:1], found.Parameters[1:]
	return found
}

func of(
	cell *check.Cell, params []*types.Var, results *ast.FieldList, body *ast.BlockStmt, captured []*types.Var,
) decl.Effects {
	aliases := findAliases(cell, params, results, body, captured)
	stores := findStores(cell, params, body, captured)
	found := decl.Effects{
		Broadcasts: aliases.useOf(aliases.broadcasts), Dynamic: aliases.useOf(aliases.dynamic),
		Variables: map[*decl.Symbol]decl.Use{}, Acts: aliases.acts, Faults: aliases.faults,
	}
	found.Broadcasts.Reads = aliases.usesBroadcasts
	for _, param := range params {
		found.Parameters = append(found.Parameters, aliases.useOfParameter(param).With(stores.locals[param]))
	}
	for _, v := range captured {
		use := aliases.useOf(aliases.variable(v)).With(stores.locals[v])
		use.IsSentinel = isSentinel(cell, v.Type())
		found.Captures = append(found.Captures, use)
	}
	for symbol, c := range aliases.topLevel {
		found.Variables[symbol] = aliases.useOf(c).With(stores.topLevel[symbol])
	}
	return found
}

// Declared lists the variables of some parameter lists, with nil for each that has no name.
func Declared(info *types.Info, lists ...*ast.FieldList) (variables []*types.Var) {
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			if len(field.Names) == 0 {
				variables = append(variables, nil)
			}
			for _, name := range field.Names {
				v, _ := info.Defs[name].(*types.Var)
				variables = append(variables, v)
			}
		}
	}
	return variables
}

var errorType = types.Universe.Lookup("error").Type()

// isSentinel reports whether a variable of type t is an error that is compared by its address and never changes.
func isSentinel(cell *check.Cell, t types.Type) bool {
	if !is[*types.Pointer](t) || !types.Implements(t, errorType.Underlying().(*types.Interface)) {
		return false
	}
	for method := range types.NewMethodSet(t).Methods() {
		symbol := cell.Symbols[method.Obj().(*types.Func).Origin()]
		if symbol != nil && len(symbol.Effects.Parameters) > 0 && symbol.Effects.Parameters[0].Store.IsValid() {
			return false
		}
	}
	return true
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// hasReferences reports whether two copies of a value of type t could see each other's changes.
func hasReferences(t types.Type) bool {
	if api.Is(t, "Accumulator") || isTime(t) {
		return false
	}
	holdsReferences := func(v *types.Var) bool { return hasReferences(v.Type()) }
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	case *types.Array:
		return hasReferences(u.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), holdsReferences)
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(u.Variables()), holdsReferences)
	}
	return true
}

func isTime(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "Time" && named.Obj().Pkg().Path() == "time"
}

// WayOut says what to do in place of capturing that kind of thing.
func WayOut(kind string) string {
	switch kind {
	case "an RDD":
		return "Join the two RDDs, or Collect the smaller one and use that, perhaps through sc.Broadcast"
	case "a channel":
		return "return the values and Collect them, or add them to an accumulator; make a client with PerExecutor"
	case "a pointer to C memory":
		return "make it on each executor, with PerExecutor"
	case "a file":
		return "open it inside the function (once for each partition, with ForeachPartition), or use SaveAsTextFile"
	}
	return "tasks cannot start jobs; compute the value first and capture or broadcast that, or use a Join"
}
