package batch

import "unsafe"

// Slice has the layout of a []T, so that the engine and users' code hand batches over without copying.
type Slice struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// IsNil reports whether s has no memory, as a nil slice has none.
func (s Slice) IsNil() bool { return s.Data == nil }
