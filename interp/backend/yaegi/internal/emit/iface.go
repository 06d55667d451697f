package emit

import (
	"fmt"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

func isEmptyInterface(t types.Type) bool { return t.Underlying().(*types.Interface).NumMethods() == 0 }

// typeWord returns the first word of a value of type iface that holds a value of type concrete.
func (f *frame) typeWord(iface, concrete types.Type) operand {
	word := support.TypeWord(f.types.Real(iface), f.types.Real(concrete))
	if word == nil {
		f.refuse(fmt.Sprintf("%s is a %s through unexported methods of the standard library",
			layout.Text(concrete), layout.Text(iface)),
			"use the embedded value itself")
	}
	return f.constant(word)
}

func (f *frame) makeInterface(v *ssa.MakeInterface) operand {
	f.noteBoxing(v, v.X.Type())
	f.expose(v.X.Type())
	return f.box(f.value(v.X), f.typeWord(v.Type(), v.X.Type()))
}

func (f *frame) box(x, word operand) operand {
	data := x
	switch {
	case x.shape == layout.Pointer:
	case goruntime.IsDirect(x.shape):
		data = f.set(layout.Pointer, "%s", soleWord(f.inRegister(x).text, x.shape))
	default:
		data = f.allocateShape(x.shape)
		f.line("%s = %s", f.target(data, x.shape), x)
	}
	boxed := f.register(layout.Iface)
	f.line("%s.Type = %s", boxed, word)
	f.line("%s.Data = %s", boxed, data)
	return boxed
}

// soleWord returns the expression for the pointer inside a variable whose shape holds nothing but that pointer.
func soleWord(variable string, shape reflect.Type) string {
	switch shape.Kind() {
	case reflect.Array:
		return soleWord(variable+"[0]", shape.Elem())
	case reflect.Struct:
		for field := range shape.Fields() {
			if field.Type.Size() > 0 {
				return soleWord(variable+"."+field.Name, field.Type)
			}
		}
	}
	return variable
}

// expose translates every method that can be reached from a value of type t once that is in an interface.
func (f *frame) expose(t types.Type) {
	f.types.Walk(t, func(part types.Type) {
		named, isNamed := part.(*types.Named)
		if !isNamed && !is[*types.Struct](part) || f.exposed[f.types.Real(part)] {
			return
		}
		f.exposed[f.types.Real(part)] = true
		if isNamed && layout.IsLocal(named) && named.Obj().Parent() == nil {
			f.refuse("the type "+named.Obj().Name()+" is declared in a generic function and put in an interface",
				"declare it outside the function")
		}
		for _, method := range f.types.Methods(part) {
			f.Methods = append(f.Methods, Method{method.Slot, f.method(method.Selection)})
		}
	})
}

func (f *frame) method(selection *types.Selection) *support.Function {
	fn := f.pkg.Prog.MethodValue(selection)
	if fn.Blocks == nil {
		f.compiled(fn) // This refuses a method that has neither a body nor compiled code.
	}
	return f.function(fn)
}

func (f *frame) changeType(v *ssa.ChangeType) operand {
	if types.IsInterface(v.Type()) {
		return f.changeInterface(v, v.X) // each interface type has its own method tables
	}
	return f.known(v.X)
}

func (f *frame) changeInterface(v, from ssa.Value) operand {
	if isEmptyInterface(v.Type()) && isEmptyInterface(from.Type()) {
		return f.value(from)
	}
	f.noteBoxing(v, nil)
	return f.convertInterface(from, v.Type())
}

func (f *frame) convertInterface(x ssa.Value, target types.Type) operand {
	from, to := f.types.Real(x.Type()), f.types.Real(target)
	converter := f.helperFor("Convert", [2]reflect.Type{from, to}, func() any { return support.Converter(from, to) })
	return f.set(layout.Iface, "%s(%s)", converter, f.value(x))
}

func (f *frame) assert(v *ssa.TypeAssert) []operand {
	f.noteAssertion(v)
	x, toInterface := f.variable(v.X), types.IsInterface(v.AssertedType)
	var result, ok operand
	if toInterface {
		result = f.convertInterface(v.X, v.AssertedType)
		ok = f.set(boolShape, "%s.Type != nil", result)
	} else {
		ok = f.set(boolShape, "%s == %s", f.set(layout.Pointer, "%s.Type", x), f.assertedWord(v))
	}
	if !v.CommaOk {
		f.failIf("!"+ok.text, f.badAssertion(v, x))
	}
	if !toInterface {
		shape := f.shape(v.AssertedType)
		result = f.set(shape, "%s", f.zero(shape))
		if goruntime.IsDirect(shape) {
			f.line("if %s { %s = %s.Data }", ok, soleWord(result.text, shape), x)
		} else {
			f.line("if %s { %s = *(*%s)(%s.Data) }", ok, result, f.typeName(shape), x)
		}
	}
	if !v.CommaOk {
		return []operand{result}
	}
	return []operand{result, ok}
}

// assertedWord returns the type word that an assertion compares with. In an instance of a generic function, the
// asserted type may not implement the interface. It then returns a word that can never match.
func (f *frame) assertedWord(v *ssa.TypeAssert) operand {
	if !types.Implements(v.AssertedType, v.X.Type().Underlying().(*types.Interface)) {
		return f.constant(goruntime.DescriptorOf(f.types.Real(v.AssertedType))) // No method table has this address.
	}
	return f.typeWord(v.X.Type(), v.AssertedType)
}

func (f *frame) badAssertion(v *ssa.TypeAssert, x operand) string {
	if len(*v.Referrers()) == 0 && isMethodValueCheck(v) {
		return f.raise("NilDereference", support.NilDereference)
	}
	from, to := goruntime.DescriptorOf(f.types.Real(v.X.Type())), goruntime.DescriptorOf(f.types.Real(v.AssertedType))
	return f.raise("BadAssertion", support.BadAssertion, x, f.constant(from), f.constant(to))
}

// methodOf returns the func value and the receiver for a call through an interface.
func (f *frame) methodOf(call *ssa.CallCommon) (fn, receiver operand) {
	x, iface := f.variable(call.Value), call.Value.Type().Underlying().(*types.Interface)
	table := f.set(layout.Pointer, "%s.Type", x)
	f.failIf(table.text+" == nil", f.raise("NilDereference", support.NilDereference))
	index := 0
	for iface.Method(index).Id() != call.Method.Id() {
		index++
	}
	// A method table is outside the heap, so its address is safe in an integer.
	address := f.set(uintptrShape, "%s + %d", f.convert(table, uintptrShape), goruntime.MethodOffset(index))
	return f.convert(address, layout.Pointer), f.set(layout.Pointer, "%s.Data", x)
}

// isMethodValueCheck recognises the assertion with which package ssa checks the receiver of a method value.
func isMethodValueCheck(v *ssa.TypeAssert) bool {
	for _, instruction := range v.Block().Instrs {
		if bound, ok := instruction.(*ssa.MakeClosure); ok && bound.Pos() == v.Pos() {
			return true
		}
	}
	return !v.Pos().IsValid()
}
