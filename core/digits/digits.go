// Package digits reads the short, plain numbers that most text is made of.
//
// It takes digits a word at a time, because numbers are too uneven for the processor to predict their ends. Whatever
// else a number may look like is left to package strconv.
package digits

import (
	"encoding/binary"
	"strconv"
	"unsafe"
)

const (
	wordSize = 8
	ones     = 0x0101010101010101 // the same in all eight bytes
	high     = 0x80 * ones
)

// lastBytes[n-1] selects the last n bytes of a word.
var lastBytes = [wordSize]uint64{
	0xff << 56, 0xffff << 48, 0xffffff << 40, 0xffffffff << 32, 1<<64 - 1<<24, 1<<64 - 1<<16, 1<<64 - 1<<8, 1<<64 - 1,
}

// Last turns the last one to eight bytes of a word into their digits, if they all are, and the others into zeros.
func Last(word uint64, length int) (digits uint64, ok bool) {
	digits = (word ^ '0'*ones) & lastBytes[length-1]
	return digits, (digits+(0x80-10)*ones|digits)&high == 0
}

// Join gives the value of eight digits. It joins them in twos, then fours, then all.
func Join(digits uint64) int64 {
	digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(digits * (10000<<32 + 1) >> 32)
}

// OfHalfWord does the work of Last and Join for one to four bytes.
func OfHalfWord(half uint32, length int) (value int64, ok bool) {
	digits := (half ^ 0x30303030) & uint32(lastBytes[length-1]>>32)
	pairs := digits * (10<<8 + 1) >> 8 & 0x00ff00ff
	return int64(pairs * (100<<16 + 1) >> 16), (digits+0x76767676|digits)&0x80808080 == 0
}

// Whole reads one to eighteen digits, which cannot overflow.
func Whole(text string) (n int64, ok bool) {
	if len(text) == 0 || len(text) > 18 {
		return 0, false
	}
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return n, true
}

// Atoi is strconv.Atoi. As the runtime's own searches do, it reads past the end of a short text if that stays within
// the page.
//
//go:nocheckptr
//go:norace
func Atoi(text string) (int, error) {
	const smallestPage = 4096
	start := unsafe.Pointer(unsafe.StringData(text))
	if len(text) == 0 || len(text) > wordSize || uintptr(start)%smallestPage > smallestPage-wordSize {
		return strconv.Atoi(text)
	}
	word := binary.LittleEndian.Uint64((*[wordSize]byte)(start)[:])
	if digits, ok := Last(word<<(8*(wordSize-len(text))&63), len(text)); ok {
		return int(Join(digits)), nil
	}
	return strconv.Atoi(text)
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// Float reads up to 15 digits with at most one decimal mark. Both the digits and the power of ten are then exact as
// floats, so one division rounds correctly.
func Float(text string, mark byte) (f float64, ok bool) {
	negative := text != "" && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) >= len(powersOfTen) {
		return 0, false
	}
	var n int64
	decimals := 0
	for i := range len(text) {
		switch digit := text[i] - '0'; {
		case digit <= 9:
			n = n*10 + int64(digit)
		case text[i] != mark || decimals > 0 || i == len(text)-1:
			return 0, false
		default:
			decimals = len(text) - 1 - i
		}
	}
	f = float64(n) / powersOfTen[decimals]
	if negative {
		f = -f
	}
	return f, true
}
