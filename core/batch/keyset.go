package batch

import "slices"

// KeySet tells which keys are surely not among some. It never misses one that is.
//
// Integers that lie close together have a bit each. Other keys go in a Bloom filter, where all the bits of one key lie
// in one word, so that a test is one load.
type KeySet struct {
	Words    []uint64 // It is empty in the zero value, which may have every key.
	IsBitmap bool
	// If HasRange is set, the keys are ints from Low to High.
	HasRange  bool
	Low, High int
}

const (
	// keysPerWord gives a Bloom filter a false positive rate of about one in two hundred.
	keysPerWord = 4
	// A bitmap may have bitsPerKey bits for each key, within these limits.
	bitsPerKey, smallBitmap, largestBitmap = 256, 1 << 20, 64 << 20
	// A set that keeps nearly all of a batch costs more than it saves, so that many batches then pass untested.
	uselessShare, untestedAfter = 0.8, 32
)

// KeySetOfHashes returns the set of the keys that have some hashes.
func KeySetOfHashes(hashes []uint64) KeySet {
	s := KeySet{Words: make([]uint64, len(hashes)/keysPerWord+1)}
	for _, hash := range hashes {
		word, bits := bloomPlace(s.Words, hash)
		*word |= bits
	}
	return s
}

// KeySetOfInts returns the set of some keys.
func KeySetOfInts(keys []int) (s KeySet) {
	if len(keys) == 0 {
		return KeySet{Words: make([]uint64, 1), IsBitmap: true, HasRange: true, Low: 1}
	}
	low, high := slices.Min(keys), slices.Max(keys)
	if span := uint(high - low); span < uint(min(max(bitsPerKey*len(keys), smallBitmap), largestBitmap)) {
		s = KeySet{Words: make([]uint64, span/64+2), IsBitmap: true} // The last word stays empty.
		for _, key := range keys {
			s.Words[(key-low)/64] |= 1 << ((key - low) % 64)
		}
	} else {
		typ, hashes := For[int](), make([]uint64, len(keys))
		typ.Hash(typ.Column(Of(keys)), hashes)
		s = KeySetOfHashes(hashes)
	}
	s.HasRange, s.Low, s.High = true, low, high
	return s
}

// bloomPlace returns a hash's word and its bits in that word. The word is chosen by the low half of the hash, because
// the keys of one partition already agree on the top bits.
func bloomPlace(words []uint64, hash uint64) (word *uint64, bits uint64) {
	bits = 1<<(hash>>32&63) | 1<<(hash>>38&63) | 1<<(hash>>44&63) | 1<<(hash>>50&63)
	return &words[uint64(uint32(hash))*uint64(len(words))>>32], bits
}

// Sieve returns a function that sets passes[i] to 0 for keys that are not in the set, though not always for all of
// them. The keys are of the type that the set was made from. The function is for one goroutine.
func (s KeySet) Sieve(key *Type) func(keys Column, passes []uint8) {
	var hashes []uint64
	untested := 0
	return func(keys Column, passes []uint8) {
		if len(s.Words) == 0 || untested > 0 {
			untested--
			return
		}
		var kept int
		if s.IsBitmap {
			kept = siftByBitmap(s.Words, s.Low, keys, passes)
		} else {
			hashes = slices.Grow(hashes[:0], keys.Len)[:keys.Len]
			key.Hash(keys, hashes)
			kept = siftByBloom(s.Words, hashes, passes)
		}
		if keys.Len > untestedAfter && float64(kept) > uselessShare*float64(keys.Len) {
			untested = untestedAfter
		}
	}
}

func siftByBitmap(words []uint64, low int, keys Column, passes []uint8) (kept int) {
	for i := range passes {
		place := uint(*(*int)(keys.At(i)) - low)
		word := place / 64
		if word >= uint(len(words)) {
			word = uint(len(words) - 1)
		}
		has := words[word] >> (place % 64) & 1
		passes[i] &= uint8(has)
		kept += int(has)
	}
	return kept
}

func siftByBloom(words, hashes []uint64, passes []uint8) (kept int) {
	passes = passes[:len(hashes)]
	for i, hash := range hashes {
		word, bits := bloomPlace(words, hash)
		has := bit(*word&bits == bits)
		passes[i] &= uint8(has)
		kept += has
	}
	return kept
}
