package batch

import (
	"math/bits"
	"slices"
	"time"
)

// Many struct keys are a few flags, codes or small numbers, which together fit in one word. Such a word identifies its
// key, so the key needs neither hashing nor comparing. Each leaf adds its bits and then their count, so that a word
// could be taken apart again from its low end. A key that does not fit has its hash instead, with the top bit set.

const maxPackedBits = 63

// wordsOfKeys sets the words of keys that are not numbers, and notes whether all of them were packed. Whether a table
// packs at all is settled by its first batch, so that one with long keys does not keep trying.
func (t *Table) wordsOfKeys(keys Column, words []uint64) {
	t.allPacked = t.packs && t.pack(keys, words)
	switch {
	case !t.packs:
		t.key.Hash(keys, words)
	case !t.allPacked:
		hashes := make([]uint64, len(words))
		t.key.Hash(keys, hashes)
		for i, width := range t.widths {
			if width > maxPackedBits {
				words[i] = hashes[i] | 1<<maxPackedBits
			}
		}
	}
}

// pack fills words and t.widths, and reports whether every key fits.
func (t *Table) pack(keys Column, words []uint64) bool {
	t.widths = slices.Grow(t.widths[:0], len(words))[:len(words)]
	clear(words)
	clear(t.widths)
	for _, l := range t.key.leaves {
		l.packInto(words, t.widths, keys.shift(l.offset))
	}
	return len(words) == 0 || slices.Max(t.widths) <= maxPackedBits
}

func (l leaf) packInto(words []uint64, widths []int, c Column) {
	const lengthBits, countBits = 3, 6
	widths = widths[:len(words)]
	if l.class == text {
		for i, word := range words {
			s := *(*string)(c.At(i))
			bytes, _, ok := digestQuickly(s)
			if !ok {
				bytes, _ = digestSlowly(s)
			}
			width := 8*len(s) + lengthBits
			words[i] = word<<(width&63) | bytes<<lengthBits | uint64(len(s))
			widths[i] += width
		}
		return
	}
	isWord, isByte := l.class <= unsigned && l.size == 8, l.class <= missing && l.size == 1
	for i, word := range words {
		var n uint64
		switch {
		case isWord:
			n = *(*uint64)(c.At(i))
		case isByte:
			n = uint64(*(*uint8)(c.At(i)))
		default:
			n = l.smallNumber(c, i)
		}
		count := bits.Len64(n)
		words[i] = word<<((count+countBits)&63) | n<<countBits | uint64(count)
		widths[i] += count + countBits
	}
}

// smallNumber maps a leaf to a number that identifies it if it is small, and that is too wide to pack otherwise.
func (l leaf) smallNumber(c Column, i int) uint64 {
	switch {
	case l.class == signed:
		return l.word(c.At(i)) ^ signBit
	case l.isNumber():
		return l.word(c.At(i))
	case l.class == instant && (*time.Time)(c.At(i)).Nanosecond() == 0:
		return uint64((*time.Time)(c.At(i)).Unix())
	}
	return signBit
}
