package batch

import (
	"slices"
	"sync"
	"unsafe"
)

// Table numbers distinct keys 0, 1, 2… in the order that it first sees them. A key's number is its slot.
// It is a dense batch of the keys, and one of four indexes, none of which holds pointers.
type Table struct {
	key      *Type
	keys     Array
	keyBytes int64 // The bytes in the keys' strings.
	// unlisted counts the latest keys, which are short strings that only the index has so far. See listKeys.
	unlisted int
	fresh    []int32

	direct directIndex             // for numbers that lie close together
	pairs  hashedIndex[pairDigest] // for strings, and other keys whose digests have two words
	wides  hashedIndex[wideDigest] // for keys whose digests have four
	words  hashedIndex[wordDigest] // for the rest
	exact  bool                    // The key is one number, so equal words mean equal keys.
	// collides is set once two keys have had the same word, so that probing must compare them.
	collides bool
	// packs is set if keys that fit are packed into their words, and allPacked if those of the latest batch all were.
	packs, allPacked bool

	// digestWords is 0 unless pairs or wides is the index. LeafWords then says how many of those each leaf has.
	digestWords int
	leafWords   []int

	spare int // The bytes that the index may take beyond its need, for speed.

	scratch []uint64
	digests []uint64
	misses  []int32
	widths  []int // of packed keys, in bits
}

// MaxSlots is the most keys that a Table may be given.
const MaxSlots = 1 << 30

// closedTables holds zero tables, with what buffers they had. A tiny task would otherwise spend much of its time
// allocating those.
var closedTables = sync.Pool{New: func() any { return new(Table) }}

// NewTable returns an empty table for keys of type key, which must pass CheckKey.
func NewTable(key *Type) *Table {
	t := closedTables.Get().(*Table)
	t.key, t.keys.Type, t.direct.low, t.spare = key, key, ^uint64(0), maxSpare
	t.exact = len(key.leaves) == 1 && key.leaves[0].isNumber()
	return t
}

const maxSpare = 4 << 20

// Within tells the table its memory limit, so that it does not allocate far ahead of its keys. It returns t.
func (t *Table) Within(bytes int64) *Table {
	t.spare = int(min(bytes/4, maxSpare))
	return t
}

// Reset empties the table and lets others use its memory. Nothing may still point into Keys.
func (t *Table) Reset() {
	t.keys.Release()
	recycle(t.direct.next)
	t.pairs.release()
	t.wides.release()
	t.words.release()
	t.keyBytes, t.unlisted, t.direct = 0, 0, directIndex{low: ^uint64(0)}
}

// Close is Reset for a table that will not be used again. It need not be called.
func (t *Table) Close() {
	t.Reset()
	*t = Table{fresh: t.fresh[:0], scratch: t.scratch[:0]}
	closedTables.Put(t)
}

// Finder returns a table that can only Find, and shares t's keys. Each goroutine may use one while t does not change.
func (t *Table) Finder() *Table {
	t.listKeys()
	finder := *t
	finder.fresh, finder.scratch, finder.digests, finder.misses, finder.widths = nil, nil, nil, nil, nil
	return &finder
}

// Len is the number of keys.
func (t *Table) Len() int { return t.keys.Len + t.unlisted }

// Keys lists the keys by slot. Their strings are the table's own and their times are in UTC.
func (t *Table) Keys() Column {
	t.listKeys()
	return t.keys.Column()
}

// Bytes is the memory that the table takes.
func (t *Table) Bytes() int64 {
	return t.words.bytes() + t.pairs.bytes() + t.wides.bytes() + 4*int64(len(t.direct.next)) +
		int64(max(t.keys.Cap, t.Len()))*int64(t.key.Size) + t.keyBytes + int64(t.unlisted)*inlineText
}

// Insert sets slots[i] to the slot of keys[i], adding the keys that are new.
// It returns the rows that added one, in slot order; that list is valid until the next call.
func (t *Table) Insert(keys Column, slots []int32) (fresh []int32) {
	if keys.Len == 0 {
		return nil
	}
	t.fresh, slots = t.fresh[:0], slots[:keys.Len]
	if t.direct.next != nil && (t.findDirect(keys, slots) || t.addMissing(keys, slots)) {
		return t.fresh
	}
	if t.Len() == 0 {
		t.chooseIndex(keys)
	}
	isCertain := false
	if t.digestWords > 0 {
		if t.digestWords == maxDigestWords {
			t.wides.reserve(t.Len()+keys.Len, t.spare)
		} else {
			t.pairs.reserve(t.Len()+keys.Len, t.spare)
		}
		isCertain = t.probeKeys(keys, slots, func() bool { return t.probeDigests(keys, slots, true) })
	} else if words := t.wordsOf(keys); t.reserveFor(keys.Len, words) {
		return t.Insert(keys, slots) // The table now has a direct index.
	} else {
		t.probeKeys(keys, slots, func() bool { return t.probeWords(keys, words, slots, true) })
	}
	if isCertain && t.key.kind == kindString {
		t.unlisted += len(t.fresh)
	} else if len(t.fresh) > 0 {
		t.keepFresh(keys)
	}
	return t.fresh
}

// keepFresh appends copies of the keys that a batch has added.
func (t *Table) keepFresh(keys Column) {
	added := t.key.Column(t.keys.Extend(len(t.fresh)))
	t.key.Gather(added, keys, t.fresh)
	for _, l := range t.key.leaves {
		if l.class == text {
			ownStrings(added.shift(l.offset))
			t.keyBytes += int64(totalLen(added.shift(l.offset)))
		}
	}
	t.key.Normalize(added)
}

// Find sets slots[i] to the slot of keys[i], or to -1. It reports whether it has found every key.
func (t *Table) Find(keys Column, slots []int32) (foundAll bool) {
	t.fresh, slots = t.fresh[:0], slots[:keys.Len]
	switch {
	case t.Len() == 0:
		for i := range slots {
			slots[i] = -1
		}
	case t.digestWords > 0:
		t.probeKeys(keys, slots, func() bool { return t.probeDigests(keys, slots, false) })
	case t.direct.next != nil:
		return t.findDirect(keys, slots)
	default:
		t.probeKeys(keys, slots, func() bool { return t.probeWords(keys, t.wordsOf(keys), slots, false) })
	}
	return !slices.Contains(slots, -1)
}

// wordsOf returns a word for each key: the key itself if it is a number, and otherwise its packed form or its hash.
func (t *Table) wordsOf(keys Column) []uint64 {
	if cap(t.scratch) < keys.Len {
		t.scratch = make([]uint64, keys.Len)
	}
	words := t.scratch[:keys.Len]
	if t.exact {
		t.key.leaves[0].words(keys, words)
	} else {
		t.wordsOfKeys(keys, words)
	}
	return words
}

// add notes that row holds a new key, and returns its slot plus one.
func (t *Table) add(row int) int32 {
	t.fresh = append(t.fresh, int32(row))
	return int32(t.Len() + len(t.fresh))
}

// holds reports whether slot next-1 has the key of a row of the current batch. A key that the batch has added is still
// only in the batch.
func (t *Table) holds(next int32, keys Column, row int) bool {
	slot := int(next - 1)
	if slot < t.Len() {
		return t.key.Compare(t.Keys().Ref(slot), keys.Ref(row)) == 0
	}
	return t.key.Compare(keys.Ref(int(t.fresh[slot-t.Len()])), keys.Ref(row)) == 0
}

// eachWord calls use with the word of every key in a table of numbers.
func (t *Table) eachWord(use func(word uint64, next int32)) {
	for slot := range t.keys.Len {
		use(t.key.leaves[0].word(unsafe.Add(t.Keys().At(slot), t.key.leaves[0].offset)), int32(slot+1))
	}
}
