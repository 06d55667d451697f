// Package emit translates a unit's SSA form into the small subset of Go that yaegi runs correctly. This step is called
// normalising.
//
// The output has only top-level functions, variables declared once, one operation to a statement, if and goto. Its
// types are shapes (see package layout). Everything else is a call of a compiled helper (see package support).
//
// Unit starts at the entry function, and translates each function that it reaches. A frame turns one function's
// instructions into lines with numbered registers (instruction.go), inlining small callees as it goes (call.go). The
// registers are then assigned to variables (allocate.go).
//
// yaegi must never panic, so the output makes its own checks for nil, bounds and division by zero, and tests g.Failed
// after each call that can panic. What cannot be translated is refused with an Objection.
package emit

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// HelperPath is the import path of the helpers.
const HelperPath = "support"

// Program is a normalised unit. It refers to no syntax or checker's types.
type Program struct {
	Source    string
	Symbols   map[string]Symbol
	Functions int // they are called F0, F1…
	Sites     [][]token.Position
	// Init is nil unless the unit has initialisers.
	Init, Entry *support.Function
	Methods     []Method
	Types       map[string]reflect.Type // the forged ones
	Exposed     map[reflect.Type]bool
	// Isolated is the first reason, if any, to keep the unit's values away from compiled code.
	Isolated *Objection
}

// Symbol returns the value of a helper, constant, variable or type, for one loaded instance of the program.
type Symbol func(*support.Unit) reflect.Value

// Method is the code for a slot of a forged type.
type Method struct {
	Slot goruntime.Slot
	Code *support.Function
}

// Objection is a reason to use the compiler.
type Objection struct {
	Pos          token.Pos
	Why, Instead string
}

type emitter struct {
	Program
	pkg       *ssa.Package
	types     *layout.Types
	source    strings.Builder
	names     map[any]string // of symbols, by what they stand for
	functions map[*ssa.Function]*support.Function
	queue     []queued
	exposed   map[reflect.Type]bool
	pos       token.Pos // The user's code that is being translated, or that led to this function.
}

type queued struct {
	fn   *ssa.Function
	from token.Pos
}

// Unit normalises what can be reached from the entry of pkg, or says why it cannot.
func Unit(pkg *ssa.Package, ts *layout.Types) (program *Program, refusal *Objection) {
	e := &emitter{
		pkg: pkg, types: ts,
		names: map[any]string{}, functions: map[*ssa.Function]*support.Function{}, exposed: map[reflect.Type]bool{},
	}
	e.Symbols = map[string]Symbol{}
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case *Objection:
			refusal = problem
		case layout.Unsupported:
			refusal = &Objection{e.pos, string(problem), "do without that type"}
		default: // package reflect has limits of its own
			refusal = &Objection{
				e.pos, fmt.Sprintf("the interpreter cannot translate this (%v)", problem), "write it more simply",
			}
		}
	}()
	// Yaegi would allocate a variable for each qualified name.
	fmt.Fprintf(&e.source, "package main\n\nimport . %q\n", HelperPath)
	e.Entry = e.function(pkg.Func(abi.EntryName))
	if initialiser := pkg.Func("init"); len(initialiser.Blocks) > 1 || len(initialiser.Blocks[0].Instrs) > 1 {
		e.Init = e.function(initialiser)
	}
	for i := 0; i < len(e.queue); i++ {
		e.pos = e.queue[i].from
		e.writeFunction(e.queue[i].fn)
	}
	result := e.Program
	result.Source, result.Functions = e.source.String(), len(e.queue)
	result.Types, result.Exposed = ts.Forged(), e.exposed
	return &result, nil
}

func (e *emitter) refuse(why, instead string) { panic(&Objection{e.pos, abi.Unmark(why), instead}) }

// symbol returns the name of the symbol that key stands for. If it is new, define is called for its value.
func (e *emitter) symbol(prefix string, key any, define func() Symbol) string {
	type qualified struct {
		prefix string
		key    any
	}
	name, known := e.names[qualified{prefix, key}]
	if !known {
		value := define()
		name = prefix
		if key != nil {
			name += strconv.Itoa(len(e.Symbols))
		}
		e.names[qualified{prefix, key}], e.Symbols[name] = name, value
	}
	return name
}

func fixed(value any) Symbol {
	v, ok := value.(reflect.Value)
	if !ok {
		v = reflect.ValueOf(value)
	}
	return func(*support.Unit) reflect.Value { return v }
}

// helper names a function of package support.
func (e *emitter) helper(name string, fn any) string {
	return e.symbol(name, nil, func() Symbol { return fixed(fn) })
}

// helperFor names a helper that is made for a type.
func (e *emitter) helperFor(name string, key any, build func() any) string {
	return e.symbol(name, key, func() Symbol { return fixed(build()) })
}

var typeNames = map[reflect.Type]string{
	layout.Pointer: "pointer", layout.Slice: "slice", layout.Iface: "iface",
	support.ThreadType.Elem(): "thread", reflect.TypeFor[support.AtomicInt32](): "atomicInt32",
}

// typeName returns the name of a shape in the output. It is not exported, because yaegi allocates a value of each
// exported type, however large.
func (e *emitter) typeName(shape reflect.Type) string {
	define := func() Symbol { return fixed(reflect.Zero(reflect.PointerTo(shape))) }
	if name, ok := typeNames[shape]; ok {
		return e.symbol(name, nil, define)
	}
	if shape.Name() != "" {
		return shape.Name()
	}
	if shape.Kind() == reflect.Pointer {
		return "*" + e.typeName(shape.Elem())
	}
	return e.symbol("t", shape, define)
}

func (e *emitter) shape(t types.Type) reflect.Type { return e.types.Shape(t) }

// isUsers reports whether fn was written in the unit, as opposed to a wrapper or a body of the standard library.
func (e *emitter) isUsers(fn *ssa.Function) bool {
	if origin := fn.Origin(); origin != nil {
		fn = origin
	}
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	if origin := fn.Origin(); origin != nil {
		fn = origin
	}
	return fn.Pkg == e.pkg
}
