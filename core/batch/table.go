package batch

import (
	"math/bits"
	"unsafe"
)

// Table numbers distinct keys 0, 1, 2… in the order that it first sees them. A key's number is its slot.
// It is an open-addressing index with linear probing, without pointers, beside a dense batch of the keys.
type Table struct {
	key      *Type
	keys     Slice
	keyBytes int64 // of the keys' strings
	fresh    []int32
	scratch  []uint64
	shift    uint // from a hash to its home

	// Strings use texts, and every other key uses words.
	words []wordEntry
	texts []textEntry
	exact bool // a key's word identifies it
}

// In both kinds of entry, next is the slot plus one, so that zero means free.
type (
	wordEntry struct {
		word uint64
		next int32
	}
	textEntry struct {
		a, b   uint64
		length uint32
		next   int32
	}
)

// MaxSlots is the most keys that a Table may be given.
const MaxSlots = 1 << 30

// NewTable returns an empty table for keys of type key, which must pass CheckKey.
func NewTable(key *Type) *Table {
	return &Table{key: key, exact: len(key.leaves) == 1 && key.leaves[0].isNumber()}
}

// Len is the number of keys.
func (t *Table) Len() int { return t.keys.Len }

// Keys lists the keys by slot. Their strings are the table's own and their times are in UTC.
func (t *Table) Keys() Column { return t.key.Column(t.keys) }

// Bytes is the memory that the table takes.
func (t *Table) Bytes() int64 {
	return int64(len(t.words))*int64(unsafe.Sizeof(wordEntry{})) + int64(len(t.texts))*int64(unsafe.Sizeof(textEntry{})) +
		int64(t.keys.Cap)*int64(t.key.Size) + t.keyBytes
}

// Insert sets slots[i] to the slot of keys[i], adding the keys that are new.
// It returns the rows that added one, in slot order; that list is valid until the next call.
func (t *Table) Insert(keys Column, slots []int32) (fresh []int32) {
	if keys.Len == 0 {
		return nil
	}
	t.reserve(t.keys.Len + keys.Len)
	t.fresh = t.fresh[:0]
	t.probe(keys, slots[:keys.Len], true)
	if len(t.fresh) > 0 {
		t.keys = t.key.AppendRows(t.keys, keys, t.fresh)
		added := t.Keys().Sub(t.keys.Len-len(t.fresh), t.keys.Len)
		for _, l := range t.key.leaves {
			if l.class == text {
				ownStrings(added.shift(l.offset))
				t.keyBytes += int64(totalLen(added.shift(l.offset)))
			}
		}
		t.key.Normalize(added)
	}
	return t.fresh
}

// Find sets slots[i] to the slot of keys[i], or to -1.
func (t *Table) Find(keys Column, slots []int32) {
	t.reserve(1)
	t.probe(keys, slots[:keys.Len], false)
}

func (t *Table) probe(keys Column, slots []int32, insert bool) {
	if t.key.kind == kindString {
		t.probeTexts(keys, slots, insert)
		return
	}
	if cap(t.scratch) < keys.Len {
		t.scratch = make([]uint64, keys.Len)
	}
	words := t.scratch[:keys.Len]
	if t.exact {
		t.key.leaves[0].words(keys, words)
	} else {
		t.key.Hash(keys, words)
	}
	entries, shift := t.words, t.shift&63
	mask := uint64(len(entries) - 1)
	for i, word := range words {
		for at := wordHash(word) >> shift; ; at = (at + 1) & mask {
			e := &entries[at]
			if e.next == 0 {
				if insert {
					*e = wordEntry{word, t.add(i)}
				}
			} else if e.word != word || !t.exact && t.key.Compare(t.stored(e.next, keys), keys.At(i)) != 0 {
				continue
			}
			slots[i] = e.next - 1
			break
		}
	}
}

func (t *Table) probeTexts(keys Column, slots []int32, insert bool) {
	entries, shift := t.texts, t.shift&63
	mask := uint64(len(entries) - 1)
	for i := range slots {
		s := *(*string)(keys.At(i))
		a, b := digest(s)
		length := uint32(len(s))
		for at := textHash(a, b, length) >> shift; ; at = (at + 1) & mask {
			e := &entries[at]
			if e.next == 0 {
				if insert {
					*e = textEntry{a, b, length, t.add(i)}
				}
			} else if (e.a^a)|(e.b^b)|uint64(e.length^length) != 0 || len(s) > inlineText && s != *(*string)(t.stored(e.next, keys)) {
				continue
			}
			slots[i] = e.next - 1
			break
		}
	}
}

// add notes that row holds a new key, and returns its entry's next.
func (t *Table) add(row int) int32 {
	t.fresh = append(t.fresh, int32(row))
	return int32(t.keys.Len + len(t.fresh))
}

// stored finds an entry's key, which is still in the batch if that batch added it.
func (t *Table) stored(next int32, batch Column) unsafe.Pointer {
	slot := int(next - 1)
	if slot < t.keys.Len {
		return t.key.At(t.keys, slot)
	}
	return batch.At(int(t.fresh[slot-t.keys.Len]))
}

// These differ from the partitioner's hash, because the keys that reach one table already agree on bits of that.
func wordHash(word uint64) uint64 { return (word ^ word>>32) * 0x9e3779b97f4a7c15 }

func textHash(a, b uint64, length uint32) uint64 {
	return fold(a^prime0, b^prime1^uint64(length)) * 0x9e3779b97f4a7c15
}

// reserve keeps the index at most five eighths full with n keys.
func (t *Table) reserve(n int) {
	if n*8 <= (len(t.words)+len(t.texts))*5 {
		return
	}
	width := uint(max(bits.Len(uint(n*8/5)), 3))
	t.shift = 64 - width
	if t.key.kind == kindString {
		t.texts = rehash(t.texts, width, func(e *textEntry) (uint64, bool) { return textHash(e.a, e.b, e.length), e.next != 0 })
	} else {
		t.words = rehash(t.words, width, func(e *wordEntry) (uint64, bool) { return wordHash(e.word), e.next != 0 })
	}
}

// rehash goes through memory in order, since homes are the top bits of hashes.
func rehash[E comparable](old []E, width uint, hash func(*E) (h uint64, used bool)) []E {
	entries := make([]E, 1<<width)
	var free E
	for i := range old {
		h, used := hash(&old[i])
		if !used {
			continue
		}
		at := h >> (64 - width)
		for entries[at] != free {
			at = (at + 1) & (1<<width - 1)
		}
		entries[at] = old[i]
	}
	return entries
}
