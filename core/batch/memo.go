package batch

import (
	"slices"
	"unsafe"
)

// Memo remembers a number for each of some long strings, by their addresses. The strings that come from a Parquet
// dictionary repeat their addresses, so most then need not be looked at. The zero value is ready.
//
// An entry keeps its string alive, so that no other can come to have that address. Forget lets them go.
type Memo struct {
	entries       []memoEntry
	tried, missed int // rows, since the memo was last judged
	resting       int // batches for which it is yet to be left out

	misses, slots []int32
	texts         []string
}

type memoEntry struct {
	data   *byte
	length uint32
	next   int32 // the number plus one
}

const (
	// Long strings lie more than inlineText bytes apart, so those of a dictionary of 1 MiB each have their own entry.
	memoEntries = 64 << 10
	memoTrial   = 8 * Rows
	memoRest    = 2048
	// minMemoKeys is how many keys a table must have before finding one is slower than asking the memo.
	minMemoKeys = 256
)

func memoPlace(s string) uintptr {
	return uintptr(unsafe.Pointer(unsafe.StringData(s))) / inlineText % memoEntries
}

// Forget empties the memo.
func (m *Memo) Forget() { m.entries, m.texts = nil, nil }

// Rests reports whether the next batch should do without the memo, because hardly any address has repeated.
func (m *Memo) Rests() bool {
	m.resting = max(m.resting-1, 0)
	return m.resting > 0
}

// Recall sets the number of each string that it knows, and lists the other rows. Remember must be called next.
func (m *Memo) Recall(texts Column, numbers []int32) (misses []int32) {
	if m.entries == nil {
		m.entries = make([]memoEntry, memoEntries)
	}
	entries, numbers := (*[memoEntries]memoEntry)(m.entries), numbers[:texts.Len]
	for i := range numbers {
		s := *(*string)(texts.At(i))
		e := &entries[memoPlace(s)]
		numbers[i] = (e.next - 1) | -int32(bit(e.data != unsafe.StringData(s))|bit(int(e.length) != len(s)))
	}
	m.misses, m.texts = negatives(m.misses, numbers), m.texts[:0]
	for _, row := range m.misses {
		m.texts = append(m.texts, *(*string)(texts.At(int(row))))
	}
	m.tried, m.missed = m.tried+texts.Len, m.missed+len(m.misses)
	return m.misses
}

// Remember takes a number, which is not negative, for each row that Recall listed, and completes numbers with them.
func (m *Memo) Remember(found, numbers []int32) {
	for i, s := range m.texts {
		numbers[m.misses[i]] = found[i]
		m.entries[memoPlace(s)] = memoEntry{unsafe.StringData(s), uint32(len(s)), found[i] + 1}
	}
	if m.tried < memoTrial {
		return
	}
	if m.missed > m.tried-m.tried/16 {
		m.Forget()
		m.resting = memoRest
	}
	m.tried, m.missed = 0, 0
}

// Insert is t.Insert, which remembers the slots of long string keys. Forget must be called when the table is reset.
func (m *Memo) Insert(t *Table, keys Column, slots []int32) (fresh []int32) {
	if !t.key.hasStrings || t.key.Size != unsafe.Sizeof("") || t.Len() < minMemoKeys ||
		t.keyBytes <= inlineText*int64(t.Len()) || m.Rests() {
		return t.Insert(keys, slots)
	}
	misses := m.Recall(keys, slots)
	m.slots = slices.Grow(m.slots[:0], len(misses))[:len(misses)]
	fresh = t.Insert(Column{Of(m.texts).Data, unsafe.Sizeof(""), len(misses)}, m.slots)
	for i, miss := range fresh {
		fresh[i] = misses[miss]
	}
	m.Remember(m.slots, slots)
	return fresh
}
