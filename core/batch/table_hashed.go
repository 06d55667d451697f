package batch

import (
	"math/bits"
	"slices"
)

// The hashed indexes use open addressing with linear probing. An entry's next is its slot plus one, so zero means free.
// A key's home, the first place that is probed, is the top bits of its hash, so growing goes through memory in order.
type (
	wordEntry struct {
		word uint64
		next int32
	}
	// textEntry holds a string's digest. For a short string that is the string itself, so a look-up touches no other
	// memory.
	textEntry struct {
		a, b   uint64
		length uint32
		next   int32
	}
)

// The table's hashes differ from the partitioner's, because the keys that reach one table already agree on some bits of
// that.
func wordHash(word uint64) uint64 { return fold(word^prime0, prime2) * 0x9e3779b97f4a7c15 }

func (e *textEntry) hash() uint64 {
	return fold(e.a^prime0, e.b^prime1^uint64(e.length)) * 0x9e3779b97f4a7c15
}

func roomFor(keys, entries int) bool { return keys*8 <= entries*5 }

// widen returns the size of an index for n keys, and sets shift for it. A small one grows fourfold.
func (t *Table) widen(n, entries int) int {
	width := max(bits.Len(uint(n*8/5)), 3)
	if entries*32 <= t.spare {
		width = max(width, bits.Len(uint(entries))+1)
	}
	t.shift = uint(64 - width)
	return 1 << width
}

func (t *Table) reserveWords(n int) {
	if roomFor(n, len(t.words)) {
		return
	}
	old := t.words
	t.words = borrowZeros[wordEntry](t.widen(n, len(old)))
	used := 0
	for _, e := range old { // Compacting the entries first avoids an unpredictable branch.
		old[used] = e
		used += int(uint32(-e.next) >> 31)
	}
	for _, e := range old[:used] {
		placeWord(t.words, t.shift, e)
	}
	recycle(old)
}

func placeWord(entries []wordEntry, shift uint, e wordEntry) {
	at := wordHash(e.word) >> (shift & 63)
	for entries[at].next != 0 {
		at = (at + 1) & uint64(len(entries)-1)
	}
	entries[at] = e
}

func (t *Table) reserveTexts(n int) {
	if roomFor(n, len(t.texts)) {
		return
	}
	old, entries := t.texts, borrowZeros[textEntry](t.widen(n, len(t.texts)))
	used := 0
	for _, e := range old {
		old[used] = e
		used += int(uint32(-e.next) >> 31)
	}
	for i := range old[:used] {
		at := old[i].hash() >> (t.shift & 63)
		for entries[at].next != 0 {
			at = (at + 1) & uint64(len(entries)-1)
		}
		entries[at] = old[i]
	}
	t.texts = entries
	recycle(old)
}

// Both probes look at each key's home first, in a loop that has no branches and whose addresses depend on no load, so
// that its cache misses overlap. Only the rows that were not found there are then probed one by one.
// Each probe reports whether its matches are certain, or only have equal hashes.

func (t *Table) probeWords(keys Column, words []uint64, slots []int32, insert bool) (isCertain bool) {
	entries, shift := t.words, t.shift&63
	for i, word := range words {
		e := &entries[wordHash(word)>>shift]
		slots[i] = (e.next - 1) | -int32(bit(e.word != word))
	}
	for _, row := range t.notFound(slots) {
		i, word := int(row), words[row]
		for at := wordHash(word) >> shift; ; at = (at + 1) & uint64(len(entries)-1) {
			e := &entries[at]
			if e.next == 0 {
				if insert {
					*e = wordEntry{word, t.add(i)}
				}
			} else if e.word != word || t.collides && t.key.Compare(Ref{t.stored(e.next, keys)}, keys.Ref(i)) != 0 {
				continue
			}
			slots[i] = e.next - 1
			break
		}
	}
	return t.exact || t.allPacked
}

func bit(set bool) (n int) {
	if set {
		n = 1
	}
	return n
}

// notFound lists the rows whose slot is negative, or all rows if equal hashes cannot be trusted.
func (t *Table) notFound(slots []int32) []int32 {
	t.misses = slices.Grow(t.misses[:0], len(slots))
	rows, count, distrust := t.misses[:len(slots)], 0, bit(t.collides)
	for row, slot := range slots {
		rows[count] = int32(row)
		count += bit(slot < 0) | distrust
	}
	return rows[:count]
}

// digestAll returns an entry for each key, with its home as next, and whether any digest is only a hash.
func (t *Table) digestAll(keys Column) (digests []textEntry, anyLong bool) {
	if cap(t.digests) < keys.Len {
		t.digests = make([]textEntry, keys.Len)
	}
	digests, shift := t.digests[:keys.Len], t.shift&63
	for i := range digests {
		s, d := *(*string)(keys.At(i)), &digests[i]
		var ok bool
		d.a, d.b, ok = digestQuickly(s)
		if !ok {
			d.a, d.b = digestSlowly(s)
			anyLong = anyLong || len(s) > inlineText
		}
		d.length = uint32(len(s))
		d.next = int32(d.hash() >> shift)
	}
	return digests, anyLong
}

func (e *textEntry) differs(d *textEntry) bool {
	return (e.a^d.a)|(e.b^d.b)|uint64(e.length^d.length) != 0
}

func (t *Table) probeTexts(keys Column, slots []int32, insert bool) (isCertain bool) {
	digests, anyLong := t.digestAll(keys)
	entries := t.texts
	for i := range digests {
		e := &entries[digests[i].next]
		slots[i] = (e.next - 1) | -int32(bit(e.differs(&digests[i])))
	}
	for _, row := range t.notFound(slots) {
		i, d := int(row), &digests[row]
		for at := uint32(d.next); ; at = (at + 1) & uint32(len(entries)-1) {
			e := &entries[at]
			if e.next == 0 {
				if insert {
					*e = textEntry{d.a, d.b, d.length, t.add(i)}
				}
			} else if e.differs(d) || t.collides && *(*string)(keys.At(i)) != *(*string)(t.stored(e.next, keys)) {
				continue
			}
			slots[i] = e.next - 1
			break
		}
	}
	return !anyLong
}
