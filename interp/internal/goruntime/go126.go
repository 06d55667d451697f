//go:build !go1.27

package goruntime

// mapLayout is the end of internal/abi.MapType.
type mapLayout struct {
	GroupSize, SlotSize, ElemOffset uintptr
	Flags                           uint32
}
