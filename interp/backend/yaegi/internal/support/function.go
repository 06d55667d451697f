package support

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ferro/ferro/interp/internal/goruntime"
)

// ThreadType is the type of the first parameter of every interpreted function and of every helper that may panic.
var ThreadType = reflect.TypeFor[*Thread]()

var pointerType = reflect.TypeFor[unsafe.Pointer]()

// Function describes an interpreted function. Its parameters are the Thread, whether it was called directly
// by compiled code (only if it Recovers), its free variables, and then those of Signature.
type Function struct {
	Number    int
	Signature reflect.Type
	Recovers  bool
	// ByAddress says which free variables and parameters it takes the address of.
	ByAddress []bool
}

// Value makes a Go func value that runs f with the given free variables.
func (f *Function) Value(unit *Unit, free []reflect.Value) unsafe.Pointer {
	return FuncPointer(reflect.MakeFunc(f.Signature, func(in []reflect.Value) []reflect.Value {
		g := &Thread{unit: unit}
		// Only this frame can recover a panic, so it does that now. If f then does not call recover, run panics again with
		// the same value.
		if f.Recovers {
			g.catchable = recover()
		}
		return f.run(g, free, in)
	}))
}

type methodCode struct {
	*Function
	unit *Unit
}

var (
	methodsMu sync.Mutex
	methods   = map[goruntime.Slot]*atomic.Pointer[methodCode]{}
)

// Bind makes f the code of a method. The slot itself is set only once, and later calls swap an atomic pointer behind
// it, because the race detector cannot see the reads of a slot.
func (f *Function) Bind(unit *Unit, slot goruntime.Slot) {
	methodsMu.Lock()
	defer methodsMu.Unlock()
	if latest := methods[slot]; latest != nil {
		latest.Store(&methodCode{f, unit})
		return
	}
	latest := new(atomic.Pointer[methodCode])
	latest.Store(&methodCode{f, unit})
	methods[slot] = latest
	slot.Bind(FuncPointer(reflect.MakeFunc(f.Signature, func(in []reflect.Value) []reflect.Value {
		code := latest.Load()
		g := &Thread{unit: code.unit}
		if code.Recovers {
			g.catchable = recover()
		}
		return code.run(g, nil, in)
	})))
}

// Closure returns a helper that makes func values of f from free variables of the given shapes.
func (f *Function) Closure(unit *Unit, free []reflect.Type) reflect.Value {
	return reflect.MakeFunc(reflect.FuncOf(free, []reflect.Type{pointerType}, false),
		func(in []reflect.Value) []reflect.Value {
			return []reflect.Value{reflect.ValueOf(f.Value(unit, in))}
		})
}

func (f *Function) run(g *Thread, free, in []reflect.Value) []reflect.Value {
	args := append(make([]reflect.Value, 0, 8), reflect.ValueOf(g))
	if f.Recovers {
		args = append(args, reflect.ValueOf(true))
	}
	first := len(args)
	args = append(append(args, free...), in...)
	for i, byAddress := range f.ByAddress {
		if byAddress {
			address := reflect.New(args[first+i].Type())
			address.Elem().Set(args[first+i])
			args[first+i] = address
		}
	}
	defer g.runAbandonedDefers()
	out := g.unit.Functions[f.Number].Call(args)
	if g.Failed {
		panic(g.value)
	}
	if g.catchable != nil {
		panic(g.catchable)
	}
	return out
}

// guarded makes a helper whose parameters are the Thread and then in. If body panics, the helper stores the panic in
// the Thread and returns zeros.
func guarded(in, out []reflect.Type, body func(in []reflect.Value) []reflect.Value) reflect.Value {
	zeros := make([]reflect.Value, len(out))
	for i, t := range out {
		zeros[i] = reflect.Zero(t)
	}
	signature := reflect.FuncOf(append([]reflect.Type{ThreadType}, in...), out, false)
	return reflect.MakeFunc(signature, func(args []reflect.Value) (results []reflect.Value) {
		results = zeros //nolint:wastedassign // it is the result after a panic
		defer (*Thread)(args[0].UnsafePointer()).catch()
		return body(args[1:])
	})
}
