package csv

import (
	"encoding/binary"
	"unsafe"
)

const wordSize = 8

func wordAt(p unsafe.Pointer) uint64 { return binary.LittleEndian.Uint64((*[wordSize]byte)(p)[:]) }

const halfWordSize = wordSize / 2

func halfWordAt(p unsafe.Pointer) uint32 {
	return binary.LittleEndian.Uint32((*[halfWordSize]byte)(p)[:])
}
