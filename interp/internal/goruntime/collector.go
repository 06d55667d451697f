package goruntime

import _ "unsafe" // for go:linkname

// The runtime has promised to keep this variable as it is, since widely used packages read it.
//
//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier struct {
	enabled bool
	_       [3]byte
	_       uint64
}

// IsMarking reports whether the garbage collector is in its mark phase.
func IsMarking() bool { return writeBarrier.enabled }
