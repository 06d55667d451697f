//go:build !amd64 && !arm64

package batch

import "unsafe"

func prefetchRows(unsafe.Pointer, uintptr, []int32) {}
