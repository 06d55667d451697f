package support

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/interp/internal/goruntime"
)

// provoke returns what a function panics with. The runtime's errors have unexported types, so the way to get one is to
// make the mistake that causes it.

func provoke(mistake func()) (err any) {
	defer func() { err = recover() }()
	mistake()
	return nil
}

// These are variables, so that the compiler cannot reject the mistakes or optimise them away.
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
	g.failAt(site, goruntime.WithBounds(err, arrayLength, sliceLength))
}

// BadAssertion panics as x.(T) does, where x has the interface type from.
func BadAssertion(g *Thread, site int, x Iface, from, to unsafe.Pointer) {
	static, asserted := goruntime.TypeAt(from), goruntime.TypeAt(to)
	var concrete reflect.Type
	var missing string
	if x.Type != nil {
		concrete = dynamicType(x, static)
		missing = missingMethod(concrete, asserted)
	}
	if asserted.Kind() == reflect.Interface {
		static = nil // The runtime does not name it then.
	}
	g.failAt(site, goruntime.AssertionError(static, concrete, asserted, missing))
}

func missingMethod(concrete, iface reflect.Type) string {
	if iface.Kind() != reflect.Interface {
		return ""
	}
	for wanted := range iface.Methods() {
		if !concrete.Implements(interfaceOf(goruntime.Method{Name: wanted.Name, PkgPath: wanted.PkgPath,
			Signature: wanted.Type})) {
			return wanted.Name
		}
	}
	return ""
}

var interfaces sync.Map // goruntime.Method → reflect.Type; forged types are never freed

// interfaceOf returns an interface with one method. Reflection has no other way to ask for an unexported one.
func interfaceOf(method goruntime.Method) reflect.Type {
	known, ok := interfaces.Load(method)
	if !ok {
		draft := goruntime.Declare(goruntime.Declaration{Like: reflect.TypeFor[error]()})
		draft.SetInterface([]goruntime.Method{method})
		known, _ = interfaces.LoadOrStore(method, draft.Type)
	}
	return known.(reflect.Type)
}

// NilReceiver panics as a call of a value's method through a nil pointer does.
func NilReceiver(g *Thread, site int, message string) {
	g.failAt(site, goruntime.PlainError(message))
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
