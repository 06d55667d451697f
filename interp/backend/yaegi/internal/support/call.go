package support

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// Caller returns a helper that calls a func value of the given shapes.
// It takes the Thread, the func value and the arguments.
func Caller(in, out []reflect.Type) reflect.Value {
	signature := reflect.FuncOf(in, out, false)
	if typed, ok := typedCallers()[signature]; ok {
		return typed
	}
	return guarded(append([]reflect.Type{pointerType}, in...), out, func(args []reflect.Value) []reflect.Value {
		fn := args[0].UnsafePointer()
		if fn == nil {
			panic(nilDereference())
		}
		return pointerAs(signature, fn).Call(args[1:])
	})
}

// typedCallers has compiled callers for common signatures. Each avoids two calls through reflection.
var typedCallers = sync.OnceValue(func() map[reflect.Type]reflect.Value {
	type pointer = unsafe.Pointer
	callers := map[reflect.Type]reflect.Value{}
	for _, caller := range []any{
		call00, call10[pointer], call10[int], call01[bool], call01[int], call01[pointer], call01[float64],
		call11[string, string], call11[string, Slice], call11[string, int], call11[string, bool],
		call11[int, int], call11[int, bool], call11[int, string], call11[int, pointer],
		call11[int32, bool], call11[int32, int32],
		call11[float64, float64], call11[pointer, string], call11[pointer, int], call11[pointer, bool],
		call21[string, string, bool], call21[string, string, int], call21[string, string, string],
		call21[string, string, Slice],
		call21[string, Slice, string], call21[Slice, string, string], call21[int, int, int], call21[int, int, bool],
		call21[float64, float64, float64], call21[pointer, string, bool], call21[pointer, string, Slice],
		call12[string, int, Iface], call12[Slice, int, Iface],
	} {
		typed := reflect.ValueOf(caller)
		in, out := slices.Collect(typed.Type().Ins()), slices.Collect(typed.Type().Outs())
		callers[reflect.FuncOf(in[2:], out, false)] = typed
	}
	return callers
})

func call00(g *Thread, fn unsafe.Pointer) {
	defer g.catch()
	as[func()](fn)()
}

func call10[A any](g *Thread, fn unsafe.Pointer, a A) {
	defer g.catch()
	as[func(A)](fn)(a)
}

func call01[R any](g *Thread, fn unsafe.Pointer) R {
	defer g.catch()
	return as[func() R](fn)()
}

func call11[A, R any](g *Thread, fn unsafe.Pointer, a A) R {
	defer g.catch()
	return as[func(A) R](fn)(a)
}

func call21[A, B, R any](g *Thread, fn unsafe.Pointer, a A, b B) R {
	defer g.catch()
	return as[func(A, B) R](fn)(a, b)
}

func call12[A, R, S any](g *Thread, fn unsafe.Pointer, a A) (R, S) {
	defer g.catch()
	return as[func(A) (R, S)](fn)(a)
}
