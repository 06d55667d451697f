package batch

import (
	"encoding/binary"
	"math/bits"
	"net/netip"
	"runtime"
	"time"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/ferro/ferro/core/scalar"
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

// lowBytes has, for each length, masks that keep that many bytes of two words.
var lowBytes = func() (masks [inlineText + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

const (
	smallestPage = 4096
	// looseLoads is set where words are little-endian and can be loaded from any address.
	looseLoads = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"
)

// digestQuickly reduces a short string to two words that hold its bytes, or reports that digestSlowly is needed, which
// also hashes long strings. It is small enough to be inlined. As the runtime's own hash does, it reads past the end of
// a string when that stays within the page, because a branch on the length cannot be predicted.
//
//go:nocheckptr
//go:norace
func digestQuickly(s string) (a, b uint64, ok bool) {
	words := (*[2]uint64)(unsafe.Pointer(unsafe.StringData(s)))
	if !looseLoads || uint(len(s)-1) >= inlineText ||
		uintptr(unsafe.Pointer(words))%smallestPage > smallestPage-inlineText {
		return 0, 0, false
	}
	return words[0] & lowBytes[len(s)][0], words[1] & lowBytes[len(s)][1], true
}

func digestSlowly(s string) (a, b uint64) {
	if len(s) > inlineText {
		return xxh3.HashString(s), 0
	}
	var bytes [inlineText]byte
	copy(bytes[:], s)
	return binary.LittleEndian.Uint64(bytes[:]), binary.LittleEndian.Uint64(bytes[8:])
}

// Hash sets out[i] to the hash of keys[i]. It is the same for equal keys in every process and on every machine.
func (t *Type) Hash(keys Column, out []uint64) {
	out = out[:keys.Len]
	clear(out)
	for _, l := range t.leaves {
		l.mixInto(out, keys.shift(l.offset))
	}
}

// mixInto adds one leaf of each key to its hash. The common leaves have loops of their own.
func (l leaf) mixInto(hashes []uint64, c Column) {
	switch {
	case l.class == text:
		for i, h := range hashes {
			s := *(*string)(c.At(i))
			a, b, ok := digestQuickly(s)
			if !ok {
				a, b = digestSlowly(s)
			}
			hashes[i] = Mix(fold(a^prime1, b^prime2)+uint64(len(s)), h)
		}
	case l.class == signed && l.size == 8:
		for i, h := range hashes {
			hashes[i] = Mix(*(*uint64)(c.At(i))^signBit, h)
		}
	case l.class == instant:
		for i, h := range hashes {
			at := (*time.Time)(c.At(i))
			hashes[i] = Mix(Mix(uint64(at.Unix()), uint64(at.Nanosecond())), h)
		}
	default:
		for i, h := range hashes {
			hashes[i] = Mix(l.hashWord(c.At(i)), h)
		}
	}
}

func (l leaf) hashWord(p unsafe.Pointer) uint64 {
	switch l.class {
	case address:
		raw := (*netip.Addr)(p).As16()
		return xxh3.Hash(raw[:])
	case decimal:
		high, low, places := (*scalar.Decimal)(p).Words()
		return Mix(low, Mix(high, places))
	}
	return l.word(p)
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
	isPowerOfTwo := n&(n-1) == 0
	if ints := keys.shift(l.offset); isPowerOfTwo && l.size == 8 {
		for i := range out {
			out[i] = int32(*(*uint64)(ints.At(i))) & int32(n-1)
		}
		return
	}
	l.words(keys, scratch)
	switch {
	case isPowerOfTwo:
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
