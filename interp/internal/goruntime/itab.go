package goruntime

import (
	"reflect"
	"unsafe"
)

// itab mirrors internal/abi.ITab, the method table that the first word of a non-empty interface points to.
type itab struct {
	iface, concrete *header
	hash            uint32
	code            [1]uintptr // One for each method of the interface.
}

func (t *itab) isImplemented() bool {
	return TypeAt(unsafe.Pointer(t.iface)).NumMethod() > 0 && t.code[0] != 0
}

// isMadeAtRunTime relies on the runtime leaving out the hash, which it takes only compiled tables to need.
func (t *itab) isMadeAtRunTime() bool { return t.hash == 0 }

// MethodOffset is where a method's code address is in a method table. The address of that word is a func value.
func MethodOffset(index int) int { return int(unsafe.Offsetof(itab{}.code)) + index*int(wordSize) }

// IsDirect reports whether an interface holds a t itself, and not a pointer to a copy.
func IsDirect(t reflect.Type) bool {
	return t.Size() == wordSize && wordsOf(reflect.Zero(t).Interface())[1] == nil
}

// wordsOf returns an interface's type or method table, and its data.
func wordsOf[I any](value I) [2]unsafe.Pointer { return *(*[2]unsafe.Pointer)(unsafe.Pointer(&value)) }

// pointerOf returns the word that a func value is.
func pointerOf[F any](fn F) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&fn)) }

// funcAt is the inverse of pointerOf.
func funcAt[F any](fn unsafe.Pointer) F { return *(*F)(unsafe.Pointer(&fn)) }
