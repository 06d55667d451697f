package goruntime

import (
	"errors"
	"sync/atomic"
	"unsafe"
)

// A method table holds bare code addresses, with no room for a closure.
// So each method gets one of a fixed run of stubs, which finds its func value in targets by its own address and jumps
// to it. The assembly files repeat these numbers.
const (
	slotCount = 1 << 15
	stubSize  = 16
)

var (
	targets   [slotCount]unsafe.Pointer
	slotsUsed atomic.Int32
)

// firstStub is in assembly.
func firstStub() unsafe.Pointer

// ErrNoSlots says that the process has used all its stubs.
var ErrNoSlots = errors.New("too many methods have been interpreted in this process")

// Slot is the code of one method.
type Slot int32

// NewSlot returns a slot, which panics if it is called before Bind.
func NewSlot() (Slot, error) {
	s := Slot(slotsUsed.Add(1) - 1)
	if s >= slotCount {
		return 0, ErrNoSlots
	}
	unbound := func() { panic("a method was called before any unit that holds its code was linked") }
	s.Bind(pointerOf(unbound))
	return s, nil
}

// Bind makes the slot call the func value fn, whose first parameter is the receiver.
func (s Slot) Bind(fn unsafe.Pointer) { atomic.StorePointer(&targets[s], fn) }

func (s Slot) number() int32 { return addReflectOff(unsafe.Add(firstStub(), int(s)*stubSize)) }
