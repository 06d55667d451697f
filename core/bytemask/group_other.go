//go:build !amd64 || purego

package bytemask

// The functions that read a group are not checked for races, because they may read past the end of a text.

const (
	wordSize  = 8
	ones      = 0x0101010101010101 // the same in all eight bytes
	high, low = 0x80 * ones, 0x7f * ones
)

//go:norace
func eitherInGroups(masks []uint64, groups []group, a, b byte) {
	allA, allB := ones*uint64(a), ones*uint64(b)
	for n := range groups {
		var others uint64
		for i := 0; i < GroupSize; i += wordSize {
			word := wordAt(&groups[n], i)
			others |= topBits(nonZero(word^allA)&nonZero(word^allB)) << i
		}
		masks[n] = ^others
	}
}

//go:norace
func equalInGroup(g *group, c byte) uint64 {
	var others uint64
	for i := 0; i < GroupSize; i += wordSize {
		others |= topBits(nonZero(wordAt(g, i)^ones*uint64(c))) << i
	}
	return ^others
}

//go:norace
func maybeSpaceInGroup(g *group) uint64 {
	var others uint64
	for i := 0; i < GroupSize; i += wordSize {
		word := wordAt(g, i)
		pastSpace := word&low + (0x7f-' ')*ones // The sum reaches a byte's top bit if it is above the space.
		others |= topBits(pastSpace&^word) << i
	}
	return ^others
}

// wordAt is binary.LittleEndian.Uint64, which the race detector would check.
//
//go:norace
func wordAt(g *group, i int) uint64 {
	b := (*[wordSize]byte)(g[i:])
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// nonZero sets the top bit of each byte that is not zero. Its other bits mean nothing.
func nonZero(word uint64) uint64 { return word&low + low | word }

// topBits gathers the top bit of each byte, by a product that shifts them all at once.
func topBits(word uint64) uint64 { return word & high * 0x0002040810204081 >> 56 }
