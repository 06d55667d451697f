package batch

import (
	"slices"
	"time"
	"unsafe"
)

// probeKeys runs a probe that assumes equal hashes mean equal keys, and then verifies the whole batch, a leaf at a
// time. That is several times faster than comparing keys one by one. If two keys do share a hash, it undoes the probe's
// insertions and probes again, and from then on the table compares keys as it probes.
//
// It reports whether the probe was certain by itself. If it was not, no key is left unlisted.
func (t *Table) probeKeys(keys Column, slots []int32, probe func() (isCertain bool)) bool {
	if probe() {
		return true
	}
	t.listKeys()
	if t.collides || t.confirm(keys, slots) {
		return false
	}
	if len(t.fresh) > 0 { // A Finder inserts nothing, and must leave the index alone.
		t.words.truncate(t.keys.Len)
		t.pairs.truncate(t.keys.Len)
		t.wides.truncate(t.keys.Len)
	}
	t.fresh, t.collides = t.fresh[:0], true
	probe()
	return false
}

// cachedKeys is about how many keys fit in the processor's cache.
const cachedKeys = 8 << 10

// confirm reports whether each key that was given a slot equals the key of that slot.
func (t *Table) confirm(keys Column, slots []int32) bool {
	known := t.keys.Len
	t.key.Gather(t.key.Column(t.keys.Extend(len(t.fresh))), keys, t.fresh)
	defer func() { t.keys.Len = known }()
	for _, l := range t.key.leaves {
		keys, stored := keys.shift(l.offset), t.Keys().shift(l.offset)
		if l.class == text && known > cachedKeys {
			prefetchTexts(stored, slots)
		}
		if !l.allEqual(keys, stored, slots) {
			return false
		}
	}
	return true
}

// prefetchTexts asks for the bytes of the stored strings that have some slots.
func prefetchTexts(stored Column, slots []int32) {
	var texts [64]string
	for some := range slices.Chunk(slots, len(texts)) {
		for i, slot := range some {
			texts[i] = *(*string)(stored.At(int(max(slot, 0))))
		}
		touchStrings(Column{unsafe.Pointer(&texts), unsafe.Sizeof(""), len(some)})
	}
}

// allEqual compares the leaves at keys[i] and stored[slots[i]], for each slot that is not negative.
func (l leaf) allEqual(keys, stored Column, slots []int32) bool {
	switch {
	case l.class == text:
		return allTextsEqual(keys, stored, slots)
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

// allTextsEqual compares short strings by their digests, which takes no call and no branch on the length.
func allTextsEqual(keys, stored Column, slots []int32) bool {
	for i, slot := range slots {
		if slot < 0 {
			continue
		}
		x, y := *(*string)(keys.At(i)), *(*string)(stored.At(int(slot)))
		xa, xb, xIsShort := digestQuickly(x)
		ya, yb, yIsShort := digestQuickly(y)
		if (!xIsShort || !yIsShort || (xa^ya)|(xb^yb)|uint64(len(x)^len(y)) != 0) && x != y {
			return false
		}
	}
	return true
}
