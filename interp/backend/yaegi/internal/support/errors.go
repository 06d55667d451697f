package support

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/forge"
)

// The runtime's errors have unexported types, so each is got by making the mistake.

func provoke(mistake func()) (err any) {
	defer func() { err = recover() }()
	mistake()
	return nil
}

// edited returns a copy of the struct that err is or points to, with some fields set.
func edited(err any, fields map[string]any) any {
	original := reflect.ValueOf(err)
	changed := reflect.New(reflect.Indirect(original).Type())
	changed.Elem().Set(reflect.Indirect(original))
	for name, value := range fields {
		field := changed.Elem().FieldByName(name)
		reflect.NewAt(reflect.TypeOf(value), field.Addr().UnsafePointer()).Elem().Set(reflect.ValueOf(value))
	}
	if original.Kind() == reflect.Pointer {
		return changed.Interface()
	}
	return changed.Elem().Interface()
}

// Operands that the compiler cannot see through.
var (
	nowhere *int
	zero    int
)

func nilDereference() any { return provoke(func() { *nowhere = 0 }) }

func (g *Thread) failAt(site int, err any) {
	g.fail(err)
	Unwind(g, site)
}

// NilDereference panics as the use of a nil pointer does.
func NilDereference(g *Thread, site int) { g.failAt(site, nilDereference()) }

// DivideByZero panics as an integer division by zero does.
func DivideByZero(g *Thread, site int) { g.failAt(site, provoke(func() { _ = 1 / zero })) }

// NegativeShift panics as a shift by a negative count does.
func NegativeShift(g *Thread, site int) { g.failAt(site, provoke(func() { _ = site << (zero - 1) })) }

// BadIndex panics as an index out of range does.
func BadIndex(g *Thread, site, index, length int) {
	g.failAt(site, provoke(func() { _ = make([]struct{}, length)[index] }))
}

// BadUnsignedIndex is BadIndex for an index that was converted from an unsigned type.
func BadUnsignedIndex(g *Thread, site, index, length int) {
	g.failAt(site, provoke(func() { _ = make([]struct{}, length)[uint(index)] }))
}

// ShortSlice panics as the conversion of a slice to a longer array does.
func ShortSlice(g *Thread, site, sliceLength, arrayLength int) {
	err := provoke(func() { _ = (*[1]int)(make([]int, zero)) })
	g.failAt(site, edited(err, map[string]any{"x": int64(arrayLength), "y": sliceLength}))
}

// BadAssertion panics as x.(T) does, where x has the interface type from.
func BadAssertion(g *Thread, site int, x Iface, from, to unsafe.Pointer) {
	fields := map[string]any{"_interface": from, "asserted": to}
	if x.Type != nil {
		concrete := dynamicType(x, forge.FromWord(from))
		fields["concrete"] = forge.Word(concrete)
		fields["missingMethod"] = missingMethod(concrete, forge.FromWord(to))
	}
	if forge.FromWord(to).Kind() == reflect.Interface {
		delete(fields, "_interface")
	}
	g.failAt(site, edited(new(runtime.TypeAssertionError), fields))
}

func missingMethod(concrete, iface reflect.Type) string {
	if iface.Kind() != reflect.Interface {
		return ""
	}
	for wanted := range iface.Methods() {
		if !concrete.Implements(interfaceOf(forge.Method{Name: wanted.Name, PkgPath: wanted.PkgPath,
			Signature: wanted.Type})) {
			return wanted.Name
		}
	}
	return ""
}

var interfaces sync.Map // forge.Method → reflect.Type; forged types are never freed

// interfaceOf returns an interface with one method. Reflection has no other way to ask for an unexported one.
func interfaceOf(method forge.Method) reflect.Type {
	known, ok := interfaces.Load(method)
	if !ok {
		draft := forge.Declare(forge.Declaration{Like: reflect.TypeFor[error]()})
		draft.SetInterface([]forge.Method{method})
		known, _ = interfaces.LoadOrStore(method, draft.Type)
	}
	return known.(reflect.Type)
}

// NilReceiver panics as a call of a value's method through a nil pointer does.
func NilReceiver(g *Thread, site int, message string) {
	plain := reflect.TypeOf(provoke(func() { close(chan int(nil)) }))
	g.failAt(site, reflect.ValueOf(message).Convert(plain).Interface())
}

// The states of a range over a function, as package ssa numbers them.
// Positive ones mean that the body has left the loop.
const (
	loopBusy = -1
	loopDone = -2
)

// LateYield panics as calling the body of a range over a function does, in a state that forbids it.
func LateYield(g *Thread, site, state int) {
	g.failAt(site, provoke(func() {
		var late func() bool
		for range func(yield func() bool) {
			late = yield
			if state != loopDone {
				provoke(func() { yield() })
				yield()
			}
		} {
			if state == loopBusy {
				panic(state)
			}
			break
		}
		late()
	}))
}

// SwallowedPanic panics as a range over a function does when the function recovers from a panic of the body.
func SwallowedPanic(g *Thread, site int) {
	g.failAt(site, provoke(func() {
		for range func(yield func() bool) { provoke(func() { yield() }) } {
			panic(site)
		}
	}))
}
