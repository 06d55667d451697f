package batch

import (
	"math/bits"
	"slices"
	"unsafe"
)

// directIndex is an array with a place for every number from base on. Ids, days and codes need no more than that.
//
// The integers in one partition have one remainder, so they often agree in their lowest bits. The array has places only
// for the numbers that do.
type directIndex struct {
	next  []int32 // the slot plus one, or zero; nil while the table hashes
	base  uint64
	shift int // how many low bits the numbers that have places agree in

	low, high uint64 // the least and greatest words so far
	varying   uint64 // the bits in which those words differ
}

// directPlace rotates, so that a word which differs from base in its low bits is beyond every place.
func directPlace(word, base uint64, shift int) uint64 { return bits.RotateLeft64(word-base, -shift) }

// sharedBits is the greatest shift that suits the words so far.
func (d *directIndex) sharedBits() int { return bits.TrailingZeros64(d.varying | 1<<maxSharedBits) }

// maxSharedBits bounds how often the array is rebuilt because the words turn out to share fewer.
const maxSharedBits = 12

// These limit the direct index. It may have sparseness places for each key. Once there are handful keys, it may instead
// be as large as the table's spare bytes.
const (
	sparseness = 12
	handful    = 256
)

// reserveFor makes room for a batch of so many rows, whose new keys are among some words, in whichever index suits
// them. It reports whether that is the direct one.
func (t *Table) reserveFor(rows int, words []uint64) bool {
	n, d := t.keys.Len+rows, &t.direct
	if !t.exact {
		t.words.reserve(n, t.spare)
		return false
	}
	low, high, varying := d.low, d.high, d.varying
	seen := words[0]
	if t.keys.Len > 0 {
		seen = low
	}
	for _, word := range words {
		low, high, varying = min(low, word), max(high, word), varying|(word^seen)
	}
	d.low, d.high, d.varying = low, high, varying
	if d.next != nil && d.shift == d.sharedBits() && low >= d.base && (high-d.base)>>d.shift < uint64(len(d.next)) {
		return true
	}
	if d.next == nil && t.words.hasRoomFor(n) {
		return false
	}
	limit := uint64(n) * sparseness
	if t.keys.Len >= handful {
		limit = max(limit, uint64(t.spare/4))
	}
	if (high-low)>>d.sharedBits() < limit {
		t.growDirect()
		return true
	}
	t.words.reserve(n, t.spare)
	if d.next != nil {
		recycle(d.next)
		d.next = nil
		t.eachWord(func(word uint64, _ int32) { t.words.digests = append(t.words.digests, wordDigest{word}) })
		t.words.placeAll()
	}
	return false
}

// Dense reports whether the keys are numbers that lie close enough together to be found without hashing, which makes
// even a large table cheap. It depends on the keys alone, and not on the batches that they came in.
func (t *Table) Dense() bool {
	return t.exact && t.direct.high-t.direct.low < max(uint64(t.keys.Len)*sparseness, uint64(t.spare/4))
}

// growDirect rebuilds the direct index for the current range of words. It leaves room on the side that overflowed, so
// that keys which keep rising or falling are rarely copied.
func (t *Table) growDirect() {
	d := &t.direct
	old := *d
	d.shift = d.sharedBits()
	span := (d.high-d.low)>>d.shift + 1
	below, above := span/64, span/64
	if d.next != nil && d.low < d.base {
		below = span / 2
	} else if d.next != nil {
		above = span / 2
	}
	below, above = min(below, d.low>>d.shift), min(above, ^d.high>>d.shift)
	t.words.release()
	d.base, d.next = d.low-below<<d.shift, borrowZeros[int32](int(below+span+above))
	if old.next == nil || old.shift != d.shift {
		t.eachWord(func(word uint64, next int32) { d.next[directPlace(word, d.base, d.shift)] = next })
	} else { // Every key is in both ranges, so whatever of the old one lies outside the new is empty.
		start := max(old.base, d.base)
		copy(d.next[directPlace(start, d.base, d.shift):], old.next[directPlace(start, old.base, d.shift):])
	}
	recycle(old.next)
}

// addMissing completes an Insert for which findDirect has left some slots negative. It reports false, and adds nothing,
// if the new keys do not suit the direct index. It avoids a branch on whether a key has come earlier in the batch,
// which could not be predicted.
func (t *Table) addMissing(keys Column, slots []int32) bool {
	missing := Negatives(t.fresh, slots)
	words := t.wordsAt(keys, missing)
	t.fresh = missing[:0]
	if !t.reserveFor(keys.Len, words) {
		return false
	}
	index, base, shift := t.direct.next, t.direct.base, t.direct.shift
	known, count := int32(t.keys.Len), int32(0)
	for i, row := range missing {
		place := &index[directPlace(words[i], base, shift)]
		next := *place
		isNew := int32(uint32(next-1) >> 31)
		missing[count] = row
		count += isNew
		next |= (known + count) & -isNew
		*place, slots[row] = next, next-1
	}
	t.fresh = missing[:count]
	t.keepFresh(keys)
	return true
}

// wordsAt is wordsOf for some rows of keys that are numbers.
func (t *Table) wordsAt(keys Column, rows []int32) []uint64 {
	t.scratch = slices.Grow(t.scratch[:0], len(rows))[:len(rows)]
	l, words := t.key.leaves[0], t.scratch
	keys = keys.shift(l.offset)
	if l.class == signed && l.size == 8 {
		for i, row := range rows {
			words[i] = *(*uint64)(keys.At(int(row))) ^ signBit
		}
		return words
	}
	for i, row := range rows {
		words[i] = l.word(keys.At(int(row)))
	}
	return words
}

// findDirect is Find for the direct index. It reports whether it found every key.
func (t *Table) findDirect(keys Column, slots []int32) bool {
	// An int is read where it lies. It differs from its word only in the sign bit, so base has that flipped instead.
	words, base := keys.shift(t.key.leaves[0].offset), t.direct.base^signBit
	if l := t.key.leaves[0]; l.class != signed || l.size != 8 {
		words, base = For[uint64]().Column(Of(t.wordsOf(keys))), t.direct.base
	}
	return findPlaces(t.direct.next, base, t.direct.shift, words, slots)
}

// findPlaces is a function of its own so that all of its variables stay in registers.
//
//go:noinline
func findPlaces(index []int32, base uint64, shift int, words Column, slots []int32) (foundAll bool) {
	var all int32
	var offset uintptr
	for i := range slots {
		at := directPlace(*(*uint64)(unsafe.Add(words.Data, offset)), base, shift)
		offset += words.Stride
		if at >= uint64(len(index)) {
			slots[i], all = -1, -1
			continue
		}
		slots[i] = index[at] - 1
		all |= slots[i]
	}
	return all >= 0
}
