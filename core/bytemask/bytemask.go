// Package bytemask finds bytes in text 64 at a time, and gives a mask with a bit for each.
//
// It is for text whose parts are too short to repay a call of strings.IndexByte, and too uneven for the processor to
// predict their ends. On amd64 it uses SSE2, which every such processor has. Elsewhere it works on a word at a time.
package bytemask

import (
	"math/bits"
	"slices"
	"unsafe"
)

// GroupSize is the number of bytes that one mask covers. The first byte has the lowest bit.
const GroupSize = 64

type group = [GroupSize]byte

// Either returns a mask for each group of text, with the bits of the bytes that are a or b. It reuses the memory of
// masks.
func Either(masks []uint64, text string, a, b byte) []uint64 {
	whole := len(text) / GroupSize
	masks = slices.Grow(masks[:0], whole+1)[:whole]
	if whole > 0 {
		eitherInGroups(masks, unsafe.Slice((*group)(unsafe.Pointer(unsafe.StringData(text))), whole), a, b)
	}
	if rest := text[whole*GroupSize:]; rest != "" {
		masks = append(masks, Equal(rest, a)|Equal(rest, b))
	}
	return masks
}

// Equal returns the mask of the bytes that are c, in the first group of text.
func Equal(text string, c byte) uint64 {
	if g := groupInPlace(text); g != nil {
		return equalInGroup(g, c) & bitsOf(text)
	}
	var copied group
	copy(copied[:], text)
	return equalInGroup(&copied, c) & bitsOf(text)
}

// MaybeSpace returns the mask of the bytes that could belong to white space, in the first group of text. Those are the
// space, all bytes below it, and all that are not ASCII.
func MaybeSpace(text string) uint64 {
	if g := groupInPlace(text); g != nil {
		return maybeSpaceInGroup(g) & bitsOf(text)
	}
	var copied group
	copy(copied[:], text)
	return maybeSpaceInGroup(&copied) & bitsOf(text)
}

// bitsOf has a bit for each byte of the first group that is part of text.
func bitsOf(text string) uint64 { return 1<<min(uint(len(text)), GroupSize) - 1 }

// groupInPlace returns the group that starts where text does, or nil if it cannot be read there. As the runtime's own
// searches do, it lets the group pass the end of a short text if it stays within the page.
//
//go:nocheckptr
func groupInPlace(text string) *group {
	const smallestPage = 4096
	start := unsafe.Pointer(unsafe.StringData(text))
	if text == "" || uintptr(start)%smallestPage > smallestPage-GroupSize {
		return nil
	}
	return (*group)(start)
}

// AppendPlaces appends the place of every bit that is set, counting from the start of the first mask's group.
func AppendPlaces(places []int32, masks []uint64) []int32 {
	const step = 4 // Taking a fixed number of bits at a time spares a mispredicted branch for most masks.
	n := len(places)
	places = slices.Grow(places, len(masks)*GroupSize+step)
	places = places[:cap(places)]
	for i, mask := range masks {
		at, next := int32(i*GroupSize), n+bits.OnesCount64(mask)
		for ; mask != 0; n += step { // What is written past next is written again, or cut off.
			four := (*[step]int32)(places[n:])
			four[0], mask = at+int32(bits.TrailingZeros64(mask)), mask&(mask-1)
			four[1], mask = at+int32(bits.TrailingZeros64(mask)), mask&(mask-1)
			four[2], mask = at+int32(bits.TrailingZeros64(mask)), mask&(mask-1)
			four[3], mask = at+int32(bits.TrailingZeros64(mask)), mask&(mask-1)
		}
		n = next
	}
	return places[:n]
}
