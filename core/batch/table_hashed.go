package batch

import (
	"math/bits"
	"time"
)

// The hashed indexes use open addressing with linear probing. An entry's next is its slot plus one, so zero means free.
// Homes are the top bits of hashes, so growing goes through memory in order.
type (
	wordEntry struct {
		word uint64
		next int32
	}
	// textEntry identifies a short string by itself, so that finding one touches no other memory.
	textEntry struct {
		a, b   uint64
		length uint32
		next   int32
	}
)

// These differ from the partitioner's hash, because the keys that reach one table already agree on bits of that.
func wordHash(word uint64) uint64 { return fold(word^prime0, prime2) * 0x9e3779b97f4a7c15 }

func (e *textEntry) hash() uint64 {
	return fold(e.a^prime0, e.b^prime1^uint64(e.length)) * 0x9e3779b97f4a7c15
}

// cachedEntries is about how many stay in the processor's cache. A larger index is touched in a pass of its own
// before it is probed: those loads do not depend on each other or on branches, so their misses overlap.
const cachedEntries = 16 << 10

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
	for _, e := range old { // packing first spares a branch that could not be predicted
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

// probeKeys finds keys that are not numbers or strings. It first takes equal hashes for equal keys, and then checks
// the whole batch a leaf at a time, which is several times faster than comparing keys one by one. If two keys do turn
// out to share a hash, it takes back what it inserted, and the table compares as it probes from then on.
func (t *Table) probeKeys(keys Column, hashes []uint64, slots []int32, insert bool) {
	t.probeWords(keys, hashes, slots, insert)
	if t.exact || t.collides || t.confirm(keys, slots) {
		return
	}
	for i, e := range t.words {
		if int(e.next) > t.keys.Len {
			t.words[i] = wordEntry{}
		}
	}
	t.fresh, t.collides = t.fresh[:0], true
	t.probeWords(keys, hashes, slots, insert)
}

// confirm reports whether each key that was given a slot equals the key of that slot.
func (t *Table) confirm(keys Column, slots []int32) bool {
	known := t.keys.Len
	t.key.Gather(t.key.Column(t.keys.Extend(len(t.fresh))), keys, t.fresh)
	defer func() { t.keys.Len = known }()
	for _, l := range t.key.leaves {
		if !l.allEqual(keys, t.Keys(), slots) {
			return false
		}
	}
	return true
}

// allEqual compares one leaf of keys[i] and stored[slots[i]], for each slot that is not negative.
func (l leaf) allEqual(keys, stored Column, slots []int32) bool {
	keys, stored = keys.shift(l.offset), stored.shift(l.offset)
	switch {
	case l.class == text:
		return allEqual[string](keys, stored, slots)
	case l.class < floating && l.size == 8:
		return allEqual[uint64](keys, stored, slots)
	case l.class < floating && l.size == 4:
		return allEqual[uint32](keys, stored, slots)
	case l.class == instant && allEqual[time.Time](keys, stored, slots): // the same bits are the same instant
		return true
	}
	alone := []leaf{{class: l.class, size: l.size}}
	for i, slot := range slots {
		if slot >= 0 && compareLeaves(alone, keys.At(i), stored.At(int(slot))) != 0 {
			return false
		}
	}
	return true
}

func allEqual[T comparable](keys, stored Column, slots []int32) bool {
	for i, slot := range slots {
		if slot >= 0 && *(*T)(keys.At(i)) != *(*T)(stored.At(int(slot))) {
			return false
		}
	}
	return true
}

func (t *Table) probeWords(keys Column, words []uint64, slots []int32, insert bool) {
	entries, shift := t.words, t.shift&63
	mask := uint32(len(entries) - 1)
	for i, word := range words {
		slots[i] = int32(wordHash(word) >> shift)
	}
	if len(entries) > cachedEntries {
		var sum int32
		for _, home := range slots {
			sum += entries[home].next
		}
		t.touched = sum
	}
	for i, word := range words {
		for at := uint32(slots[i]); ; at = (at + 1) & mask {
			e := &entries[at]
			if e.next == 0 {
				if insert {
					*e = wordEntry{word, t.add(i)}
				}
			} else if e.word != word || t.collides && t.key.Compare(t.stored(e.next, keys), keys.At(i)) != 0 {
				continue
			}
			slots[i] = e.next - 1
			break
		}
	}
}

// digestAll returns an entry for each key, with its home as next.
func (t *Table) digestAll(keys Column) []textEntry {
	if cap(t.digests) < keys.Len {
		t.digests = make([]textEntry, keys.Len)
	}
	digests, shift := t.digests[:keys.Len], t.shift&63
	for i := range digests {
		s, d := *(*string)(keys.At(i)), &digests[i]
		var ok bool
		if d.a, d.b, ok = digestQuickly(s); !ok {
			d.a, d.b = digestSlowly(s)
		}
		d.length = uint32(len(s))
		d.next = int32(d.hash() >> shift)
	}
	if entries := t.texts; len(entries) > cachedEntries {
		var sum int32
		for i := range digests {
			e := &entries[digests[i].next]
			sum += e.next + int32(e.a) // an entry may lie across two cache lines
		}
		t.touched = sum
	}
	return digests
}

func (t *Table) probeTexts(keys Column, slots []int32, insert bool) {
	entries, digests := t.texts, t.digestAll(keys)
	mask := uint32(len(entries) - 1)
	for i := range digests {
		d := &digests[i]
		for at := uint32(d.next); ; at = (at + 1) & mask {
			e := &entries[at]
			if e.next == 0 {
				if insert {
					*e = textEntry{d.a, d.b, d.length, t.add(i)}
				}
			} else if (e.a^d.a)|(e.b^d.b)|uint64(e.length^d.length) != 0 ||
				d.length > inlineText && *(*string)(keys.At(i)) != *(*string)(t.stored(e.next, keys)) {
				continue
			}
			slots[i] = e.next - 1
			break
		}
	}
}
