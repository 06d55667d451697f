//go:build go1.27

package goruntime

// mapLayout is the end of internal/abi.MapType.
type mapLayout struct {
	GroupSize               uintptr
	KeysOffset, KeyStride   uintptr
	ElemsOffset, ElemStride uintptr
	ElemOffset              uintptr
	Flags                   uint32
}
