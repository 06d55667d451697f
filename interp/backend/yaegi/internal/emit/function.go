package emit

import (
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
)

// function returns the description of a function that has a body, and queues it to be translated if it is new.
func (e *emitter) function(fn *ssa.Function) *support.Function {
	if known := e.functions[fn]; known != nil {
		return known
	}
	described := &support.Function{Number: len(e.queue), Recovers: recovers(fn)}
	var shapes []reflect.Type
	for _, input := range inputs(fn) {
		shapes = append(shapes, e.shape(input.Type()))
		described.ByAddress = append(described.ByAddress, hasFloat(e.shape(input.Type())))
	}
	described.Signature = reflect.FuncOf(shapes[len(fn.FreeVars):], e.types.Shapes(fn.Signature.Results()), false)
	e.functions[fn], e.queue = described, append(e.queue, queued{fn, e.pos})
	return described
}

// FunctionName is what yaegi calls a function.
func FunctionName(number int) string { return "F" + strconv.Itoa(number) }

func inputs(fn *ssa.Function) (all []ssa.Value) {
	for _, v := range fn.FreeVars {
		all = append(all, v)
	}
	for _, v := range fn.Params {
		all = append(all, v)
	}
	return all
}

// hasFloat reports whether a shape contains a float. Such arguments are passed by address, because yaegi does not copy
// an argument that equals zero, and so would lose the sign of -0.
func hasFloat(shape reflect.Type) bool {
	switch shape.Kind() {
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		return true
	case reflect.Array:
		return hasFloat(shape.Elem())
	case reflect.Struct:
		for i := range shape.NumField() {
			if hasFloat(shape.Field(i).Type) {
				return true
			}
		}
	}
	return false
}

func instructions(fn *ssa.Function) iter.Seq[ssa.Instruction] {
	return func(yield func(ssa.Instruction) bool) {
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				if !yield(instruction) {
					return
				}
			}
		}
	}
}

// isWrapper reports whether fn only adapts a receiver and calls a method. recover sees through such a function.
func isWrapper(fn *ssa.Function) bool {
	for _, kind := range []string{"wrapper", "bound", "thunk"} {
		if strings.HasPrefix(fn.Synthetic, kind) {
			return true
		}
	}
	return false
}

func recovers(fn *ssa.Function) bool {
	for instruction := range instructions(fn) {
		call, ok := instruction.(*ssa.Call)
		if !ok {
			continue
		}
		if callee := call.Call.StaticCallee(); isWrapper(fn) && (call.Call.IsInvoke() || callee != nil && recovers(callee)) {
			return true
		}
		if builtinName(&call.Call) == "recover" {
			return true
		}
	}
	return false
}

func (e *emitter) writeFunction(fn *ssa.Function) {
	described := e.functions[fn]
	f := e.newFrame(fn, &body{escape: "return"})
	var params []operand
	for _, input := range inputs(fn) {
		params = append(params, f.register(e.shape(input.Type())))
	}
	for i, input := range inputs(fn) {
		if described.ByAddress[i] {
			f.line("%s = *p%d", params[i], i)
		}
		params[i].nonNil = i < len(fn.FreeVars) && !isWrapper(fn) // the address of a captured variable
		f.values[input] = params[i : i+1]
	}
	for i, shape := range e.types.Shapes(fn.Signature.Results()) {
		f.results = append(f.results, operand{text: "r" + strconv.Itoa(i), shape: shape})
	}
	if fn.Recover == nil {
		f.writeBlocks()
	} else {
		f.writeWithDefers()
	}

	live, jumpedTo := f.spans(len(params))
	names, variables := f.allocate(live)
	e.writeHeading(fn, variables[:len(params)], f.results)
	var locals []*variable
	for i, v := range variables {
		if i >= len(params) || described.ByAddress[i] {
			locals = append(locals, v)
		}
	}
	e.writeDeclarations(locals)
	f.render(&e.source, names, jumpedTo)
	e.source.WriteString("}\n")
}

func (e *emitter) writeHeading(fn *ssa.Function, params []*variable, results []operand) {
	described := e.functions[fn]
	fmt.Fprintf(&e.source, "\n// %q\nfunc %s(g *%s",
		fn.RelString(e.pkg.Pkg), FunctionName(described.Number), e.typeName(support.ThreadType.Elem()))
	if described.Recovers {
		e.source.WriteString(", direct bool")
	}
	for i, v := range params {
		if described.ByAddress[i] {
			fmt.Fprintf(&e.source, ", p%d *%s", i, e.typeName(v.shape))
		} else {
			fmt.Fprintf(&e.source, ", %s %s", v.name, e.typeName(v.shape))
		}
	}
	var declared []string
	for _, r := range results {
		declared = append(declared, r.text+" "+e.typeName(r.shape))
	}
	if len(declared) > 0 {
		e.source.WriteString(") (" + strings.Join(declared, ", "))
	}
	e.source.WriteString(") {\n")
}

// writeDeclarations declares the local variables, behind a goto that skips the declarations. yaegi allocates the
// variables on entry, and running the declarations would allocate them again.
func (e *emitter) writeDeclarations(locals []*variable) {
	if len(locals) == 0 {
		return
	}
	e.source.WriteString("\tgoto start\n")
	var shapes []reflect.Type
	names := map[reflect.Type][]string{}
	for _, v := range locals {
		if names[v.shape] == nil {
			shapes = append(shapes, v.shape)
		}
		names[v.shape] = append(names[v.shape], v.name)
	}
	for _, shape := range shapes {
		fmt.Fprintf(&e.source, "\tvar %s %s\n", strings.Join(names[shape], ", "), e.typeName(shape))
	}
	e.source.WriteString("start:\n\tg = g\n")
}

// funcValue returns a real Go func value.
func (f *frame) funcValue(fn *ssa.Function, free []operand) operand {
	if fn.Blocks == nil {
		return f.constant(support.FuncPointer(f.compiled(fn)))
	}
	described := f.function(fn)
	if len(free) == 0 {
		return operand{shape: layout.Pointer, text: f.symbol("Func", fn, func() Symbol {
			return func(unit *support.Unit) reflect.Value { return reflect.ValueOf(described.Value(unit, nil)) }
		})}
	}
	shapes := shapesOf(free)
	maker := f.symbol("Closure", fn, func() Symbol {
		return func(unit *support.Unit) reflect.Value { return described.Closure(unit, shapes) }
	})
	return f.set(layout.Pointer, "%s(%s)", maker, joined(free))
}
