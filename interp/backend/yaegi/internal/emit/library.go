package emit

import (
	"go/types"
	"iter"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/generic"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/symbols"
	"github.com/ferro/ferro/interp/front/abi"
)

const withoutThatPackage = "use one of the packages that docs/language.md lists"

func (e *emitter) compiledSymbol(path, name string) reflect.Value {
	if !symbols.Has(path) {
		e.refuse("the interpreter does not have the package "+path, withoutThatPackage)
	}
	symbol := symbols.Value(path, name)
	if !symbol.IsValid() {
		e.refuse("the interpreter does not have "+path+"."+name, "write a function of your own that does the same")
	}
	return symbol
}

// compiled returns the standard library's code for a function that has no body.
func (e *emitter) compiled(fn *ssa.Function) reflect.Value {
	object, ok := fn.Object().(*types.Func)
	if !ok || object.Pkg() == e.pkg.Pkg {
		e.refuse("the function "+fn.Name()+" has no body", "write its body in Go")
	}
	receiver := object.Signature().Recv()
	if receiver == nil {
		return e.compiledSymbol(object.Pkg().Path(), object.Name())
	}
	if fn.Origin() == nil {
		if method, ok := e.types.Real(receiver.Type()).MethodByName(object.Name()); ok {
			return method.Func
		}
	}
	e.refuse("the interpreter does not have "+object.FullName(), "write a function of your own that does the same")
	return reflect.Value{}
}

func (f *frame) callCompiled(fn *ssa.Function, args []operand, out []reflect.Type) []operand {
	code := f.compiled(fn)
	if fn.Object().Pkg().Path() == "math" { // nothing there panics
		return f.callPlain(f.helperFor("Math", fn, func() any { return support.View(code, shapesOf(args), out) }),
			args, out...)
	}
	return f.callValue(f.constant(support.FuncPointer(code)), args, out)
}

// intrinsic translates a call of one of the functions that get special code, and reports whether fn is one.
func (f *frame) intrinsic(fn *ssa.Function, args []ssa.Value) ([]operand, bool) {
	object, ok := fn.Object().(*types.Func)
	if !ok || object.Signature().Recv() != nil {
		return nil, false
	}
	switch name := object.Name(); {
	case object.Pkg() == f.pkg.Pkg && (name == abi.LayoutRef || name == abi.PrintRef):
		t := args[0].Type()
		if name == abi.PrintRef {
			f.expose(t)
		}
		f.noteContents(t)
		return []operand{f.box(f.value(args[0]), f.typeWord(types.Universe.Lookup("any").Type(), t))}, true
	case object.Pkg().Path() == "sync/atomic" && name == "LoadInt32":
		cast := f.typeName(reflect.TypeFor[support.AtomicInt32]())
		return []operand{f.set(runeShape, "int32(%s(%s))", cast, f.inRegister(f.nonNil(args[0])))}, true
	case object.Pkg().Path() == "slices" && name == generic.SortIntrinsic:
		kind := f.shape(elem(args[0].Type())).Kind()
		return f.callPlain(f.helperFor("Sort", kind, func() any { return support.Sorter(kind) }), f.valueList(args)), true
	case object.Pkg().Path() == "iter" && name == generic.PullIntrinsic:
		pull := f.constant(support.FuncPointer(reflect.ValueOf(iter.Pull[unsafe.Pointer])))
		return f.callValue(pull, f.valueList(args), f.types.Shapes(fn.Signature.Results())), true
	}
	return nil, false
}
