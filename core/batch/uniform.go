package batch

import (
	"bytes"
	"unsafe"
)

// This file finds batches whose rows all have one key, as they often do after a join or a sort. Their sums can stay in
// a register, where adding to memory would have each row wait for the one before.

// IsUniform reports whether all values of a column have the same bytes. It may miss that for a type that is no whole
// number of words. It takes hardly any time for a column that differs at its ends.
func (t *Type) IsUniform(c Column) bool {
	if t.Size%wordSize != 0 || c.Len == 0 {
		return false
	}
	if !bytes.Equal(bytesAt(c.At(0), t.Size), bytesAt(c.At(c.Len-1), t.Size)) {
		return false
	}
	for offset := uintptr(0); offset < t.Size; offset += wordSize {
		words := unsafe.Add(c.Data, offset)
		first := *(*uintptr)(words)
		for at, end := c.Stride, c.Stride*uintptr(c.Len); at < end; at += c.Stride {
			if *(*uintptr)(unsafe.Add(words, at)) != first {
				return false
			}
		}
	}
	return true
}

// IsOneSlot reports whether there are some slots, which are all the same and not negative.
func IsOneSlot(slots []int32) bool {
	if len(slots) == 0 || slots[0] < 0 {
		return false
	}
	const size = unsafe.Sizeof(slots[0])
	all := bytesAt(unsafe.Pointer(&slots[0]), uintptr(len(slots))*size)
	return bytes.Equal(all[size:], all[:len(all)-int(size)])
}

// Spread sets every item to the first. There must be one.
func Spread[T any](items []T) {
	for filled := 1; filled < len(items); filled *= 2 {
		copy(items[filled:], items[:filled])
	}
}
