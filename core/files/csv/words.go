package csv

import (
	"encoding/binary"
	"unsafe"
)

// Digits are read a word at a time, because cells are too uneven for the processor to predict their ends.
const (
	wordSize = 8
	ones     = 0x0101010101010101 // the same in all eight bytes
	high     = 0x80 * ones
)

func wordAt(p unsafe.Pointer) uint64 { return binary.LittleEndian.Uint64((*[wordSize]byte)(p)[:]) }

// lastBytes[n-1] selects the last n bytes of a word.
var lastBytes = [wordSize]uint64{
	0xff << 56, 0xffff << 48, 0xffffff << 40, 0xffffffff << 32, 1<<64 - 1<<24, 1<<64 - 1<<16, 1<<64 - 1<<8, 1<<64 - 1,
}

// lastDigits turns the last one to eight bytes of a word into their digits, if they all are, and the others into zeros.
func lastDigits(word uint64, length int) (digits uint64, ok bool) {
	digits = (word ^ '0'*ones) & lastBytes[length-1]
	return digits, (digits+(0x80-10)*ones|digits)&high == 0
}

// valueOf joins eight digits: in twos, then fours, then all.
func valueOf(digits uint64) int64 {
	digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(digits * (10000<<32 + 1) >> 32)
}

const halfWordSize = wordSize / 2

func halfWordAt(p unsafe.Pointer) uint32 {
	return binary.LittleEndian.Uint32((*[halfWordSize]byte)(p)[:])
}

// shortValue does the work of lastDigits and valueOf for one to four bytes.
func shortValue(half uint32, length int) (value int64, ok bool) {
	digits := (half ^ 0x30303030) & uint32(lastBytes[length-1]>>32)
	pairs := digits * (10<<8 + 1) >> 8 & 0x00ff00ff
	return int64(pairs * (100<<16 + 1) >> 16), (digits+0x76767676|digits)&0x80808080 == 0
}
