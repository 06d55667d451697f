package batch

import (
	"encoding/binary"
	"math/bits"
	"net/netip"
	"time"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// The constants are wyhash's. Changing anything here moves keys to other partitions.
const (
	prime0 = 0xa0761d6478bd642f
	prime1 = 0xe7037ed1a0b428db
	prime2 = 0x8ebc6af09c88c6e3
)

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// Mix scrambles x with a seed, for a hash that is independent of those made with other seeds.
func Mix(x, seed uint64) uint64 { return fold(fold(x^prime0, prime1)^seed, prime2) }

// inlineText is the longest string that its digest and length identify.
const inlineText = 16

// digest reduces s to two words. Overlapping reads cover 4 to 16 bytes without branching on the length.
func digest(s string) (a, b uint64) {
	n := uintptr(len(s))
	if n-4 > inlineText-4 {
		return digestOdd(s)
	}
	p, step := unsafe.Pointer(unsafe.StringData(s)), n>>3<<2
	return load32(p, 0)<<32 | load32(p, step), load32(p, n-4)<<32 | load32(p, n-4-step)
}

func digestOdd(s string) (a, b uint64) {
	switch n := len(s); {
	case n == 0:
		return 0, 0
	case n < 4:
		return uint64(s[0])<<16 | uint64(s[n>>1])<<8 | uint64(s[n-1]), 0
	}
	return xxh3.HashString(s), 0
}

func load32(p unsafe.Pointer, offset uintptr) uint64 {
	return uint64(binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(p, offset))[:]))
}

func hashText(s string) uint64 {
	a, b := digest(s)
	return fold(a^prime1, b^prime2) + uint64(len(s))
}

// Hash sets out[i] to the hash of keys[i]. It is the same for equal keys in every process and on every machine.
func (t *Type) Hash(keys Column, out []uint64) {
	out = out[:keys.Len]
	clear(out)
	for _, l := range t.leaves {
		c := keys.shift(l.offset)
		for i, h := range out {
			var word uint64
			switch p := c.At(i); l.class {
			case text:
				word = hashText(*(*string)(p))
			case instant:
				word = Mix(uint64((*time.Time)(p).Unix()), uint64((*time.Time)(p).Nanosecond()))
			case address:
				raw := (*netip.Addr)(p).As16()
				word = xxh3.Hash(raw[:])
			default:
				word = l.word(p)
			}
			out[i] = Mix(word, h)
		}
	}
}

// Partition sets out[i] to the partition, of n, that keys[i] belongs to. As in Spark, an integer's is its remainder.
// It overwrites scratch, which is at least as long as keys.
func (t *Type) Partition(keys Column, n int, scratch []uint64, out []int32) {
	out, scratch = out[:keys.Len], scratch[:keys.Len]
	if len(t.leaves) != 1 || t.leaves[0].class > unsigned {
		t.Hash(keys, scratch)
		for i, h := range scratch {
			out[i] = int32(h >> 32 * uint64(n) >> 32)
		}
		return
	}
	l := t.leaves[0]
	l.words(keys, scratch)
	switch {
	case n&(n-1) == 0:
		for i, word := range scratch {
			out[i] = int32(word) & int32(n-1)
		}
	case l.class == unsigned:
		for i, word := range scratch {
			out[i] = int32(word % uint64(n))
		}
	default:
		for i, word := range scratch {
			rest := int64(word^signBit) % int64(n)
			out[i] = int32(rest + rest>>63&int64(n))
		}
	}
}
