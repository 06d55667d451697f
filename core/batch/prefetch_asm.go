//go:build amd64 || arm64

package batch

import "unsafe"

// prefetchRows asks for the first byte of each of the given rows.
//
//go:noescape
func prefetchRows(first unsafe.Pointer, stride uintptr, rows []int32)
