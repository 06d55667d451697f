package goruntime

import "unsafe"

// StackUsed is how many bytes of its stack the running goroutine is using.
func StackUsed() uintptr

// relayCode is the address of a few instructions that jump to the func value in the second word of their closure.
func relayCode() uintptr

// Relay is a func value, of any signature, that passes each call on to Target and carries a T.
// A table from func values to descriptions would need a weak pointer and a clean-up for each closure made;
// a Relay is one allocation that dies with the value. A process uses one T.
type Relay[T any] struct {
	code   uintptr
	Target unsafe.Pointer // a func value
	Value  T
}

// NewRelay makes a relay. Its address is the func value.
func NewRelay[T any](target unsafe.Pointer, value T) *Relay[T] {
	return &Relay[T]{relayCode(), target, value}
}

// AsRelay returns the relay that the non-nil func value fn is, or nil.
func AsRelay[T any](fn unsafe.Pointer) *Relay[T] {
	if *(*uintptr)(fn) != relayCode() {
		return nil
	}
	return (*Relay[T])(fn)
}
