package wire

import (
	"reflect"
	"sync"
	"unsafe"
)

// userPackage is where users' code declares its types.
const userPackage = "main"

var lookAlikes sync.Map // from reflect.Type to bool

// hasLookAlike reports whether package reflect can build a type that behaves as t does, as long as it is not put in an
// interface. It judges only t itself, and each of t's parts is judged separately.
func hasLookAlike(t reflect.Type) bool {
	answer, known := lookAlikes.Load(t)
	if !known {
		answer = canImitate(t)
		lookAlikes.Store(t, answer)
	}
	return answer.(bool)
}

func canImitate(t reflect.Type) bool {
	if t.PkgPath() != "" && t.PkgPath() != userPackage || reaches(t, t, map[reflect.Type]bool{}) {
		return false
	}
	switch t.Kind() {
	case reflect.Interface, reflect.Func, reflect.Chan:
		return false
	case reflect.Pointer:
		return t.Elem().PkgPath() == userPackage || t.Elem().PkgPath() == ""
	case reflect.Map:
		// Package reflect and the compiler hash other keys differently.
		if key := t.Key().Kind(); key > reflect.Complex128 && key != reflect.String {
			return false
		}
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Anonymous || !f.IsExported() && f.PkgPath != userPackage {
				return false
			}
			if f.Tag.Get("ferro") != "" {
				return true // one of the API's types, whose methods only units call
			}
		}
	}
	return reflect.PointerTo(t).NumMethod() == 0
}

// reaches reports whether target is a part of t at any depth.
func reaches(t, target reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	var parts []reflect.Type
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			parts = append(parts, f.Type)
		}
	case reflect.Map:
		parts = append(parts, t.Key(), t.Elem())
	case reflect.Slice, reflect.Array, reflect.Pointer:
		parts = append(parts, t.Elem())
	}
	for _, part := range parts {
		if part == target || reaches(part, target, seen) {
			return true
		}
	}
	return false
}

func basicType(kind reflect.Kind) reflect.Type {
	for _, value := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), uintptr(0),
		float32(0), 0.0, complex64(0), 0i, unsafe.Pointer(nil),
	} {
		if t := reflect.TypeOf(value); t.Kind() == kind {
			return t
		}
	}
	panic(failure{errMalformed})
}
