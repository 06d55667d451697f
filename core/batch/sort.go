package batch

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/scalar"
)

// textStep is how many bytes of a string go in one prefix. The eighth byte says how many were left, up to eight.
const textStep = 7

// prefix returns a word that sorts as the leaf at p does, except that unequal leaves may have equal words. For a string
// it starts after skip bytes.
func (l leaf) prefix(p unsafe.Pointer, skip int) uint64 {
	p = unsafe.Add(p, l.offset)
	switch l.class {
	case text:
		s := (*(*string)(p))[skip:]
		if len(s) > textStep {
			return binary.BigEndian.Uint64(unsafe.Slice(unsafe.StringData(s), 8))&^0xff | (textStep + 1)
		}
		word := uint64(len(s))
		for i := range len(s) {
			word |= uint64(s[i]) << (56 - 8*i)
		}
		return word
	case instant:
		return uint64((*time.Time)(p).Unix()) ^ signBit
	case decimal:
		return uint64((*scalar.Decimal)(p).SortPrefix()) ^ signBit
	case address:
		return 0
	}
	return l.word(p)
}

// Prefix summarises a key: of two keys whose prefixes differ, the one with the smaller prefix comes first.
func (t *Type) Prefix(key Ref) uint64 {
	if len(t.leaves) == 0 {
		return 0
	}
	return t.leaves[0].prefix(key.p, 0)
}

// Prefixes sets out[i] to the Prefix of keys[i].
func (t *Type) Prefixes(keys Column, out []uint64) {
	out = out[:keys.Len]
	switch {
	case len(t.leaves) == 0:
		clear(out)
	case t.leaves[0].isNumber():
		t.leaves[0].words(keys, out)
	case t.leaves[0].class == instant:
		times := keys.shift(t.leaves[0].offset)
		for i := range out {
			out[i] = uint64((*time.Time)(times.At(i)).Unix()) ^ signBit
		}
	default:
		for i := range out {
			out[i] = t.leaves[0].prefix(keys.At(i), 0)
		}
	}
}

// SortBytesPerRow is the memory that Order needs for each key.
const SortBytesPerRow = 2*int64(unsafe.Sizeof(ranked{})) + 4

// Order returns the rows of keys in natural order, or its reverse. Equal keys stay in the order that they had.
// None comes last in both directions.
func (t *Type) Order(keys Column, descending bool) []int32 {
	s := sorter{keys: keys}
	if descending {
		s.flip = ^uint64(0)
	}
	room := borrowStale[ranked](2 * keys.Len)
	defer recycle(room)
	entries := room[:keys.Len]
	s.spare = room[keys.Len:]
	for i := range entries {
		entries[i].row = int32(i)
	}
	s.sort(entries, t.ForDirection(descending).leaves, 0)
	rows := make([]int32, keys.Len)
	for i, e := range entries {
		rows[i] = e.row
	}
	return rows
}

type ranked struct {
	prefix uint64
	row    int32
}

type sorter struct {
	keys   Column
	flip   uint64
	spare  []ranked
	counts []int32 // a stack of the buckets of each pass that is under way
}

// fewRows is the size up to which an insertion sort is faster than another radix pass.
const fewRows = 24

// sort orders entries whose keys are equal before byte skip of leaves[0]. It sorts them by the prefix at that place,
// and then sorts each run of equal prefixes by what follows.
func (s *sorter) sort(entries []ranked, leaves []leaf, skip int) {
	if len(leaves) == 0 {
		return
	}
	l := leaves[0]
	for i := range entries {
		entries[i].prefix = l.prefix(s.keys.At(int(entries[i].row)), skip) ^ s.flip
	}
	s.radix(entries)
	if l.isNumber() && len(leaves) == 1 {
		return
	}
	for len(entries) > 1 {
		prefix, n := entries[0].prefix, 1
		for n < len(entries) && entries[n].prefix == prefix {
			n++
		}
		switch tie := entries[:n]; {
		case n == 1:
		case l.class == instant || l.class == address || l.class == decimal || n <= 4:
			s.byComparing(tie, leaves)
		case l.class == text && byte(prefix^s.flip) > textStep:
			s.sort(tie, leaves, skip+textStep)
		default:
			s.sort(tie, leaves[1:], 0)
		}
		entries = entries[n:]
	}
}

func (s *sorter) byComparing(entries []ranked, leaves []leaf) {
	slices.SortFunc(entries, func(a, b ranked) int {
		order := compareLeaves(leaves, s.keys.At(int(a.row)), s.keys.At(int(b.row)))
		switch {
		case order == 0:
			return int(a.row - b.row)
		case s.flip != 0:
			return -order
		}
		return order
	})
}

const maxRadixBits = 15

// radix is a stable most-significant-digit sort. It leaves small buckets to one insertion sort at the end, which
// spares a mispredicted branch for each of them.
func (s *sorter) radix(entries []ranked) {
	if len(entries) > fewRows {
		s.distribute(entries, 0)
	}
	insertion(entries)
}

// distribute orders entries until none is more than fewRows from its place. Its digit is the top bits of each prefix's
// distance from the smallest, so no pass is wasted on bits that all prefixes share. The passes around this one
// are using s.counts up to inUse.
func (s *sorter) distribute(entries []ranked, inUse int) {
	low, high := prefixRange(entries)
	if low == high {
		return
	}
	width := min(bits.Len(uint(len(entries)))+1, maxRadixBits)
	shift := uint(max(bits.Len64(high-low)-width, 0))
	digits := int((high-low)>>shift + 1)
	s.counts = slices.Grow(s.counts[:inUse], digits)
	ends := s.counts[inUse : inUse+digits]
	largest := countDigits(ends, entries, low, shift)
	scatterByDigit(s.spare, entries, ends, low, shift)
	copy(entries, s.spare)
	if shift == 0 || largest <= fewRows {
		return
	}
	var start int32
	for _, end := range ends {
		if end-start > fewRows {
			s.distribute(entries[start:end], inUse+digits)
		}
		start = end
	}
}

func prefixRange(entries []ranked) (low, high uint64) {
	low = ^uint64(0)
	for i := range entries {
		low, high = min(low, entries[i].prefix), max(high, entries[i].prefix)
	}
	return low, high
}

// countDigits sets where the entries with each digit are to start, and returns the most that any digit has.
func countDigits(starts []int32, entries []ranked, low uint64, shift uint) (largest int32) {
	clear(starts)
	for i := range entries {
		starts[(entries[i].prefix-low)>>(shift&63)]++
	}
	var total int32
	for i, n := range starts {
		starts[i], total, largest = total, total+n, max(largest, n)
	}
	return largest
}

// scatterByDigit copies entries to their buckets in out, which turns starts into ends.
func scatterByDigit(out, entries []ranked, starts []int32, low uint64, shift uint) {
	for _, e := range entries {
		digit := (e.prefix - low) >> (shift & 63)
		at := starts[digit]
		out[at], starts[digit] = e, at+1
	}
}

func insertion(entries []ranked) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].prefix > e.prefix; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
