// Package support is the compiled code that normalised units call.
//
// No Go panic ever crosses a yaegi frame: yaegi would wrap its value, print it, lose its position and take quadratic
// time. Instead a panic is stored in the Thread, and each interpreted function that sees Failed reports its position
// and returns. Where an interpreted function returns to compiled code, it becomes a Go panic again.
package support

import (
	"go/token"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// Slice is the shape of every slice.
type Slice struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// Iface is the shape of every interface. Type is a type for the empty interface, and a method table for the others.
type Iface struct{ Type, Data unsafe.Pointer }

// Unit is one loaded instance of a program.
type Unit struct {
	// Functions holds the interpreted functions, by number.
	Functions []reflect.Value
	// Sites lists the places that can panic. Each has its own position and then, if it was inlined, those of the calls
	// that lead to it.
	Sites   [][]token.Position
	OnPanic func(token.Position)
}

// Thread is the state of one call from compiled code into a unit.
type Thread struct {
	// Failed says that a panic is unwinding.
	Failed bool
	value  any
	// catchable is the panic that recover would return. It is set if this call was deferred and made during a panic.
	catchable any
	frames    []*frame // One for each running function that has a defer.
	unit      *Unit
}

func (g *Thread) fail(value any) { g.Failed, g.value = true, value }

// catch is deferred by each helper that may panic.
func (g *Thread) catch() {
	if value := recover(); value != nil {
		g.fail(value)
		g.reportModuleFrames()
	}
}

// reportModuleFrames says where in an imported package a panic began, before recovering loses that part of the stack.
func (g *Thread) reportModuleFrames() {
	if g.unit.OnPanic != nil {
		for _, frame := range imports.PanicFrames() {
			g.unit.OnPanic(token.Position{Filename: frame.File, Line: frame.Line})
		}
	}
}

// Unwind reports that the panic has reached a site.
func Unwind(g *Thread, site int) {
	if g.unit.OnPanic == nil {
		return
	}
	for _, position := range g.unit.Sites[site] {
		g.unit.OnPanic(position)
	}
}

// Panic is the built-in panic.
func Panic(g *Thread, site int, value Iface) {
	if value.Type == nil {
		g.fail(new(runtime.PanicNilError))
	} else {
		g.fail(as[any](value))
	}
	Unwind(g, site)
}

// Recover is the built-in recover. Direct says that compiled code called the function. Only then can it be a deferred
// call, since compiled code makes all of those, and only then may it recover.
func Recover(g *Thread, direct bool) Iface {
	var value any
	if direct {
		value, g.catchable = g.catchable, nil
	}
	return as[Iface](value)
}

// as reinterprets a value as a type of the same layout.
func as[To, From any](from From) To { return *(*To)(unsafe.Pointer(&from)) }

// FuncPointer returns the pointer that represents the func value fn.
func FuncPointer(fn reflect.Value) unsafe.Pointer { return as[Iface](fn.Interface()).Data }

// pointerAs views a func value, map or channel as another type that works on the same words.
func pointerAs(t reflect.Type, p unsafe.Pointer) reflect.Value {
	return reflect.ValueOf(as[any](Iface{goruntime.DescriptorOf(t), p}))
}

// View reinterprets fn, whose signature has real types, as a function whose signature has their shapes.
func View(fn reflect.Value, in, out []reflect.Type) reflect.Value {
	return pointerAs(reflect.FuncOf(in, out, false), FuncPointer(fn))
}
