package support

import (
	"reflect"
	"unsafe"
)

type values = []reflect.Value

func typeList(list ...reflect.Type) []reflect.Type { return list }

// The helpers here have real types in their signatures, and are called through a View.

// MapMaker returns a helper for make(m, hint).
func MapMaker(m reflect.Type) func(hint int) unsafe.Pointer {
	return func(hint int) unsafe.Pointer { return reflect.MakeMapWithSize(m, max(hint, 0)).UnsafePointer() }
}

// MapGetter returns a helper for v, ok := m[k].
func MapGetter(m reflect.Type) reflect.Value {
	missing := values{reflect.Zero(m.Elem()), reflect.ValueOf(false)}
	return guarded(typeList(m, m.Key()), typeList(m.Elem(), boolType), func(in values) values {
		if found := in[0].MapIndex(in[1]); found.IsValid() {
			return values{found, reflect.ValueOf(true)}
		}
		return missing
	})
}

// MapSetter returns a helper for m[k] = v.
func MapSetter(m reflect.Type) reflect.Value {
	return guarded(typeList(m, m.Key(), m.Elem()), nil, func(in values) values {
		in[0].SetMapIndex(in[1], in[2])
		return nil
	})
}

// MapDeleter returns a helper for delete(m, k).
func MapDeleter(m reflect.Type) reflect.Value {
	return guarded(typeList(m, m.Key()), nil, func(in values) values {
		in[0].SetMapIndex(in[1], reflect.Value{})
		return nil
	})
}

// MapClearer returns a helper for clear(m).
func MapClearer(m reflect.Type) func(unsafe.Pointer) {
	return func(p unsafe.Pointer) { pointerAs(m, p).Clear() }
}

// MapLen is the built-in len.
func MapLen(m unsafe.Pointer) int { return len(as[map[int]int](m)) }

// MapRanger returns a helper that starts a range over a map.
func MapRanger(m reflect.Type) func(unsafe.Pointer) unsafe.Pointer {
	return func(p unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(pointerAs(m, p).MapRange()) }
}

// MapStepper returns a helper that gives whether there is another entry, its key and its value.
func MapStepper(m reflect.Type) reflect.Value {
	end := values{reflect.ValueOf(false), reflect.Zero(m.Key()), reflect.Zero(m.Elem())}
	return reflect.MakeFunc(reflect.FuncOf(typeList(pointerType), typeList(boolType, m.Key(), m.Elem()), false),
		func(in values) values {
			if entries := (*reflect.MapIter)(in[0].UnsafePointer()); entries.Next() {
				return values{reflect.ValueOf(true), entries.Key(), entries.Value()}
			}
			return end
		})
}
