package batch

import (
	"math/bits"
	"sync"
	"unsafe"
)

// Arrays between these sizes are pooled. Every task of a stage grows the same tables through the same sizes, so reusing
// the pointer-free arrays saves clearing them and faulting them in again. Sizes are rounded up to 2^n or 1.5 * 2^n
// bytes.
const (
	minRecycled = 32 << 10
	maxRecycled = 16 << 20
)

var recycled [64]sync.Pool // by size class

func sizeClass(bytes uintptr) (class int, size uintptr, ok bool) {
	if bytes < minRecycled || bytes > maxRecycled {
		return 0, 0, false
	}
	width := bits.Len(uint(bytes - 1))
	size = 3 << (width - 2)
	if bytes <= size {
		return 2*width - 1, size, true
	}
	return 2 * width, 1 << width, true
}

// borrow returns pointer-free memory, and whether it may hold anything but zeros.
func borrow(bytes uintptr) (p unsafe.Pointer, stale bool) {
	if class, size, ok := sizeClass(bytes); ok {
		if used, _ := recycled[class].Get().(*uint64); used != nil {
			return unsafe.Pointer(used), true
		}
		bytes = size
	}
	return unsafe.Pointer(unsafe.SliceData(make([]uint64, (bytes+7)/8))), false
}

// giveBack returns memory to the pool. Bytes must be what was passed to borrow.
func giveBack(p unsafe.Pointer, bytes uintptr) {
	if class, _, ok := sizeClass(bytes); ok {
		recycled[class].Put((*uint64)(p))
	}
}

// borrowZeros is make for a T without pointers.
func borrowZeros[T any](n int) []T {
	p, stale := borrow(uintptr(n) * unsafe.Sizeof(*new(T)))
	s := unsafe.Slice((*T)(p), n)
	if stale {
		clear(s)
	}
	return s
}

// borrowStale is borrowZeros for a caller that writes before it reads.
func borrowStale[T any](n int) []T {
	p, _ := borrow(uintptr(n) * unsafe.Sizeof(*new(T)))
	return unsafe.Slice((*T)(p), n)
}

// recycle returns a slice from borrowZeros or borrowStale to the pool.
func recycle[T any](s []T) {
	giveBack(unsafe.Pointer(unsafe.SliceData(s)), uintptr(len(s))*unsafe.Sizeof(*new(T)))
}

// Array is a growing batch whose memory is used again. Nothing may point into it across Extend or Release.
type Array struct {
	Slice
	Type *Type
}

// Column views the array as a column.
func (a *Array) Column() Column { return a.Type.Column(a.Slice) }

// Extend adds n stale values and returns them.
func (a *Array) Extend(n int) (added Slice) {
	if t := a.Type; t.kind == kindFlat && a.Len+n > a.Cap {
		grown := Slice{Len: a.Len, Cap: max(a.Len+n, 2*a.Cap)}
		if bytes := uintptr(grown.Cap) * t.Size; bytes > maxRecycled {
			grown.Data = t.MakeStale(grown.Cap).Data
		} else {
			grown.Data, _ = borrow(bytes)
		}
		t.Move(t.Column(grown), a.Column())
		a.Release()
		a.Slice = grown
	}
	a.Slice, added = a.Type.Extend(a.Slice, n)
	return added
}

// Release empties the array.
func (a *Array) Release() {
	if a.Cap > 0 && a.Type.kind == kindFlat {
		giveBack(a.Data, uintptr(a.Cap)*a.Type.Size)
	}
	a.Slice = Slice{}
}
