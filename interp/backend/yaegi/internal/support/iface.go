package support

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/interp/internal/goruntime"
)

// TypeWord returns the first word of a value of type iface that holds a value of type concrete. It returns nil if
// concrete does not implement iface.
func TypeWord(iface, concrete reflect.Type) unsafe.Pointer {
	if iface.NumMethod() == 0 {
		return goruntime.DescriptorOf(concrete)
	}
	if !concrete.Implements(iface) {
		return nil
	}
	var holder Iface
	reflect.NewAt(iface, unsafe.Pointer(&holder)).Elem().Set(reflect.Zero(concrete))
	return holder.Type
}

func dynamicType(x Iface, static reflect.Type) reflect.Type {
	if static.NumMethod() == 0 {
		return goruntime.TypeAt(x.Type)
	}
	return reflect.TypeOf(as[error](x))
}

// Converter returns a helper that converts between two interface types. Its result is nil if the value does not fit.
func Converter(from, to reflect.Type) func(Iface) Iface {
	var words sync.Map
	return func(x Iface) Iface {
		if x.Type == nil {
			return Iface{}
		}
		word, known := words.Load(x.Type)
		if !known {
			word = TypeWord(to, dynamicType(x, from))
			words.Store(x.Type, word)
		}
		x.Type = word.(unsafe.Pointer)
		if x.Type == nil {
			return Iface{}
		}
		return x
	}
}

// EqualAny compares two empty interfaces.
func EqualAny(g *Thread, a, b Iface) bool {
	defer g.catch()
	return as[any](a) == as[any](b)
}

// EqualIface compares two values of an interface type that has methods.
func EqualIface(g *Thread, a, b Iface) bool {
	defer g.catch()
	return as[interface{ some() }](a) == as[interface{ some() }](b)
}

// Comparer returns a helper that compares two structs or arrays.
func Comparer(t reflect.Type) reflect.Value {
	return guarded([]reflect.Type{t, t}, []reflect.Type{boolType}, func(in []reflect.Value) []reflect.Value {
		return []reflect.Value{reflect.ValueOf(in[0].Interface() == in[1].Interface())}
	})
}

var boolType, intType = reflect.TypeFor[bool](), reflect.TypeFor[int]()
