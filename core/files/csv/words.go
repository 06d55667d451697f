package csv

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// Text is looked at a word at a time, and without branches that depend on it, because cells are too short to repay
// a call of IndexByte and too uneven for the processor to predict their ends.
const (
	wordSize  = 8
	groupSize = 64 // the bytes that one word has a bit for

	ones      = 0x0101010101010101 // the same in all eight bytes
	high, low = 0x80 * ones, 0x7f * ones
)

func wordAt(p unsafe.Pointer) uint64 { return binary.LittleEndian.Uint64((*[wordSize]byte)(p)[:]) }

// findMarks returns -1 and the place of every LF and sep, which is ASCII but not NUL. It reuses the memory of marks.
//
// If quote is not 0, a sep inside quotes is no mark, and the marks stop before anything that only the tokenizer can
// read: a quote that neither opens nor closes a cell nor is doubled, or a line end inside quotes.
func findMarks(marks []int32, text string, sep, quote byte) []int32 {
	marks = slices.Grow(marks[:0], 1+len(text)+wordSize)[:1+len(text)+wordSize]
	marks[0] = -1
	n, quotes := 1, quoteState{mayOpen: 1}
	for at := 0; at < len(text) && !quotes.stopped; at += groupSize {
		var padded [groupSize]byte
		group := &padded
		if rest := text[at:]; len(rest) >= groupSize {
			group = (*[groupSize]byte)(unsafe.Pointer(unsafe.StringData(rest)))
		} else {
			copy(padded[:], rest)
		}
		found := positions(group, ones*uint64(sep), ones*'\n')
		if quote != 0 {
			found = quotes.outside(group, found, quote)
		}
		next := n + bits.OnesCount64(found)
		for ; found != 0; n += 4 { // what is written past next is written again, or cut off
			four := (*[4]int32)(marks[n:])
			four[0], found = int32(at+bits.TrailingZeros64(found)), found&(found-1)
			four[1], found = int32(at+bits.TrailingZeros64(found)), found&(found-1)
			four[2], found = int32(at+bits.TrailingZeros64(found)), found&(found-1)
			four[3], found = int32(at+bits.TrailingZeros64(found)), found&(found-1)
		}
		n = next
	}
	return marks[:n]
}

// positions has a bit for each byte of a group, set if it is one of the two ASCII bytes that a and b repeat.
func positions(group *[groupSize]byte, a, b uint64) uint64 {
	others := func(i int) uint64 {
		word := binary.LittleEndian.Uint64(group[i:])
		ascii := word & low
		tops := ((ascii^a)+low)&((ascii^b)+low) | word
		return (tops & high) * 0x0002040810204081 >> 56 << i // the product gathers the top bits
	}
	return ^(others(0) | others(8) | others(16) | others(24) | others(32) | others(40) | others(48) | others(56))
}

// quoteState is what one group of bytes leaves to the next.
type quoteState struct {
	inside  uint64 // all ones if the group ended inside quotes
	mayOpen uint64 // 1 if a quote may open at the next byte
	closed  uint64 // 1 if the last byte was a closing quote
	stopped bool
}

// outside returns those of a group's delimiters that are outside quotes, up to the first irregular byte.
func (s *quoteState) outside(group *[groupSize]byte, delimiters uint64, quote byte) uint64 {
	quotesAndLFs := positions(group, ones*uint64(quote), ones*'\n')
	quotes, lineFeeds := quotesAndLFs&^delimiters, quotesAndLFs&delimiters
	// A byte is inside quotes if an odd number of them come up to and including it.
	inside := quotes
	for shift := 1; shift < groupSize; shift *= 2 {
		inside ^= inside << shift
	}
	inside ^= s.inside
	opening, closing := quotes&inside, quotes&^inside
	delimiters &^= inside
	irregular := opening&^((delimiters|closing)<<1|s.mayOpen) | lineFeeds&inside
	for after := (closing<<1 | s.closed) &^ (delimiters | opening); after != 0; after &= after - 1 {
		if group[bits.TrailingZeros64(after)] != '\r' {
			irregular |= after & -after
		}
	}
	const last = groupSize - 1
	*s = quoteState{-(inside >> last), (delimiters | closing) >> last, closing >> last, irregular != 0}
	return delimiters & (irregular&-irregular - 1)
}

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
