//go:build amd64 || arm64

package batch

import "unsafe"

// prefetchRows asks for the first byte of each of the given rows.
//
//go:noescape
func prefetchRows(first unsafe.Pointer, stride uintptr, rows []int32)

// prefetchStrings asks for the first, the middle and the last byte of each of n strings.
//
//go:noescape
func prefetchStrings(first unsafe.Pointer, stride uintptr, n int)
