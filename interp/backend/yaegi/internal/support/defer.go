package support

import (
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/interp/internal/goruntime"
)

// frame holds what one call of a function has deferred.
type frame struct{ calls []*goruntime.PendingCall }

// NewFrame is called on entry to a function that defers.
func NewFrame(g *Thread) unsafe.Pointer {
	f := new(frame)
	g.frames = append(g.frames, f)
	return unsafe.Pointer(f)
}

// Deferrer returns a helper for defer statements. It takes the frame, the func value and the arguments.
func Deferrer(convention *goruntime.Convention) reflect.Value {
	in := append([]reflect.Type{pointerType, pointerType}, convention.In...)
	return reflect.MakeFunc(reflect.FuncOf(in, nil, false), func(args []reflect.Value) []reflect.Value {
		f := (*frame)(args[0].UnsafePointer())
		f.calls = append(f.calls, convention.Prepare(args[1].UnsafePointer(), args[2:]))
		return nil
	})
}

// Starter returns a helper for go statements. It takes the func value and the arguments.
func Starter(convention *goruntime.Convention) reflect.Value {
	in := append([]reflect.Type{pointerType}, convention.In...)
	return reflect.MakeFunc(reflect.FuncOf(in, nil, false), func(args []reflect.Value) []reflect.Value {
		go convention.Prepare(args[0].UnsafePointer(), args[1:]).Run(nil)
		return nil
	})
}

// RunDefers runs the deferred calls of the innermost function that has any. Afterwards g.Failed says whether a panic is
// still unwinding.
func RunDefers(g *Thread) {
	top := len(g.frames) - 1
	for f := g.frames[top]; len(f.calls) > 0; {
		last := f.calls[len(f.calls)-1]
		f.calls = f.calls[:len(f.calls)-1]
		g.runDeferred(last)
	}
	g.frames = g.frames[:top]
}

// CanRecover reports whether recover would find a panic.
func CanRecover(g *Thread, direct bool) bool { return direct && g.catchable != nil }

// ForwardPanic is like RunDefers, but first resumes the panic that recover would find, so that the deferred calls can
// recover it.
func ForwardPanic(g *Thread) {
	g.fail(g.catchable)
	g.catchable = nil
	RunDefers(g)
}

func (g *Thread) runDeferred(call *goruntime.PendingCall) {
	defer g.catch()
	panicking := g.value
	g.Failed, g.value = false, nil
	call.Run(panicking)
}

// runAbandonedDefers runs the calls that are left when runtime.Goexit has unwound the interpreted frames.
func (g *Thread) runAbandonedDefers() {
	for _, f := range g.frames {
		for _, call := range f.calls {
			defer call.Run(nil)
		}
	}
}
