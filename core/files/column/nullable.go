package column

import (
	"reflect"
	"unsafe"
)

// Nullable handles an Option or a pointer.
type Nullable struct {
	Inner  reflect.Type
	option bool
	ok     uintptr // offset of an Option's OK
}

// AsNullable reports whether t is an Option or a pointer.
func AsNullable(t reflect.Type) (Nullable, bool) {
	switch {
	case t.Kind() == reflect.Pointer:
		return Nullable{Inner: t.Elem()}, true
	case isOption(t):
		return Nullable{t.Field(0).Type, true, t.Field(1).Offset}, true
	}
	return Nullable{}, false
}

// IsNullable reports whether t is an Option or a pointer.
func IsNullable(t reflect.Type) bool { return t.Kind() == reflect.Pointer || isOption(t) }

func isOption(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(0).Tag.Get("ferro") == "option"
}

// Get returns the address of the value inside the one at p, or nil if there is none.
func (n Nullable) Get(p unsafe.Pointer) unsafe.Pointer {
	switch {
	case !n.option:
		return *(*unsafe.Pointer)(p)
	case *(*bool)(unsafe.Add(p, n.ok)):
		return p
	}
	return nil
}

// Fill marks the zero value at p as present, and returns where its inner value goes.
func (n Nullable) Fill(p unsafe.Pointer) unsafe.Pointer {
	if n.option {
		*(*bool)(unsafe.Add(p, n.ok)) = true
		return p
	}
	inner := reflect.New(n.Inner).UnsafePointer()
	*(*unsafe.Pointer)(p) = inner
	return inner
}

// Value views the variable of type t at p.
func Value(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

// Clear zeroes n values of type t.
func Clear(t reflect.Type, p unsafe.Pointer, n int) { reflect.SliceAt(t, p, n).Clear() }

// Addressable returns the address of a copy of v.
func Addressable(v reflect.Value) unsafe.Pointer {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p.UnsafePointer()
}
