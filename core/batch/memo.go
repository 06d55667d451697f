package batch

import (
	"slices"
	"unsafe"
)

// Memo remembers the slots of a Table's long string keys by their addresses. The strings that come from a Parquet
// dictionary repeat their addresses, so most are then neither hashed nor compared. The zero value is ready.
//
// An entry keeps its string alive, so that no other can come to have that address. Forget lets them go, and must also
// be called when the table is reset.
type Memo struct {
	entries       []memoEntry
	tried, missed int // rows, since the memo was last judged
	resting       int // batches that are yet to go straight to the table

	misses, slots []int32
	texts         []string
}

type memoEntry struct {
	data   *byte
	length uint32
	next   int32 // the slot plus one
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

// Insert is t.Insert.
func (m *Memo) Insert(t *Table, keys Column, slots []int32) (fresh []int32) {
	if !t.isText || t.key.Size != unsafe.Sizeof("") || t.Len() < minMemoKeys ||
		t.keyBytes <= inlineText*int64(t.Len()) || m.resting > 0 {
		m.resting = max(m.resting-1, 0)
		return t.Insert(keys, slots)
	}
	m.lookUp(t, keys, slots[:keys.Len])
	m.slots = slices.Grow(m.slots[:0], len(m.texts))[:len(m.texts)]
	fresh = t.Insert(Column{Of(m.texts).Data, unsafe.Sizeof(""), len(m.texts)}, m.slots)
	for i, s := range m.texts {
		slots[m.misses[i]] = m.slots[i]
		m.entries[memoPlace(s)] = memoEntry{unsafe.StringData(s), uint32(len(s)), m.slots[i] + 1}
	}
	for i, miss := range fresh {
		fresh[i] = m.misses[miss]
	}
	m.judge(keys.Len)
	return fresh
}

// lookUp sets the slots that are known, and lists the other rows and their keys.
func (m *Memo) lookUp(t *Table, keys Column, slots []int32) {
	if m.entries == nil {
		m.entries = make([]memoEntry, memoEntries)
	}
	entries := (*[memoEntries]memoEntry)(m.entries)
	for i := range slots {
		s := *(*string)(keys.At(i))
		e := &entries[memoPlace(s)]
		slots[i] = (e.next - 1) | -int32(bit(e.data != unsafe.StringData(s))|bit(int(e.length) != len(s)))
	}
	m.misses, m.texts = append(m.misses[:0], t.notFound(slots)...), m.texts[:0]
	for _, row := range m.misses {
		m.texts = append(m.texts, *(*string)(keys.At(int(row))))
	}
}

// judge gives the memo a rest if hardly any address has repeated, as with strings that are parsed from text.
func (m *Memo) judge(rows int) {
	m.tried, m.missed = m.tried+rows, m.missed+len(m.misses)
	if m.tried < memoTrial {
		return
	}
	if m.missed > m.tried-m.tried/16 {
		m.Forget()
		m.resting = memoRest
	}
	m.tried, m.missed = 0, 0
}
