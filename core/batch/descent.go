package batch

import (
	"reflect"
	"unsafe"
)

// Descent keeps a recursive walk over a value from overflowing the stack, which would end the process. A linked list
// may be millions of pointers deep. So past a certain depth the walk postpones what a reference leads to, and comes
// back to that with an empty stack. The zero value is ready.
type Descent struct {
	depth     int
	postponed []func()
}

// maxDescent is the number of references that a walk follows in one recursion.
const maxDescent = 200

// Enter reports whether the walk may follow a reference now, after which it calls Leave. If not, it calls Postpone.
func (d *Descent) Enter() bool {
	if d.depth == maxDescent {
		return false
	}
	d.depth++
	return true
}

// Leave undoes an Enter that succeeded.
func (d *Descent) Leave() { d.depth-- }

// Postpone leaves a part of the walk for Finish.
func (d *Descent) Postpone(walk func()) { d.postponed = append(d.postponed, walk) }

// Finish runs the postponed parts in their order, and those that they postpone in turn.
func (d *Descent) Finish() {
	for len(d.postponed) > 0 {
		walk := d.postponed[0]
		d.postponed = d.postponed[1:]
		walk()
	}
}

// Apart runs a separate walk to its end, postponed parts included, in the middle of the current one.
func (d *Descent) Apart(walk func()) {
	outer := *d
	*d = Descent{}
	walk()
	d.Finish()
	*d = outer
}

// IsRecursive reports whether values may be nested to any depth, or hold themselves.
func (t *Type) IsRecursive() bool { return t.cyclic }

// IsBoxed reports whether an interface is sure to hold a t in separate memory, and not in its own data word. A walk can
// postpone filling such a box. A smaller type holds at most one reference, so there the walk postpones that.
func (t *Type) IsBoxed() bool { return t.Size > wordSize }

// Box stores an addressable value of a boxed type in an interface. It returns the address of the interface's own copy,
// so that a postponed part of a walk can still fill that in.
func Box(holder, value reflect.Value) unsafe.Pointer {
	holder.Set(value)
	return (*[2]unsafe.Pointer)(holder.Addr().UnsafePointer())[1]
}
