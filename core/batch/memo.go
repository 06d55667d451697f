package batch

import (
	"bytes"
	"math/bits"
	"slices"
	"unsafe"
)

// Memo remembers a number for each of some values, by the words that they consist of. It never looks at the bytes of a
// string: those that come from a Parquet dictionary or a constant repeat their addresses. So it is several times faster
// than a Table, but may miss a value that it has seen, and tells apart values that a Table takes for one key.
//
// A memo keeps its values alive, so that no other string can come to have one of their addresses. Forget lets them go.
type Memo struct {
	typ *Type
	// mostMissed is the share of rows that may miss before the memo costs more than it saves.
	mostMissed float64

	places  []int32 // an index in values, by the hash of a value's words
	factors [MaxMemoWords]uint64
	values  Slice   // The first is a zero, which every free place leads to.
	numbers []int32 // of each value; -1 for the first

	tried, missed int // rows, since the memo was last judged
	resting       int // rows for which it is yet to be left out

	misses, slots []int32
	repeats       []repeat
}

// repeat is a row whose value is not known yet, but is that of an earlier row of its batch.
type repeat struct{ row, first int32 }

// The values of a Memo have from MinMemoWords to MaxMemoWords words.
const (
	MinMemoWords = 2
	MaxMemoWords = 6
)

const (
	memoPlaceBits = 16
	maxMemoValues = 2 << memoPlaceBits
	memoTrial     = 16 * Rows
	// A memo rests for its first rows, which spares small tasks its cost, and for many more after a failed trial.
	memoFirstRest, memoRest = Rows / 2, 2048 * Rows
)

// NewMemo returns nil if values of type t have too few or too many words. A nil Memo always rests.
func NewMemo(t *Type) *Memo {
	if t.mutable || t.Size%wordSize != 0 || t.Size < MinMemoWords*wordSize || t.Size > MaxMemoWords*wordSize {
		return nil
	}
	return &Memo{typ: t, mostMissed: 15.0 / 16, resting: memoFirstRest}
}

// Forget empties the memo.
func (m *Memo) Forget() {
	if m != nil {
		recycle(m.places)
		m.places, m.values, m.numbers = nil, Slice{}, nil
	}
}

// Rest empties the memo, and has the next batches do without it.
func (m *Memo) Rest() {
	m.Forget()
	m.resting, m.tried, m.missed = memoRest, 0, 0
}

// Rests reports whether the next batch, which has so many rows, should do without the memo.
func (m *Memo) Rests(rows int) bool {
	if m == nil {
		return true
	}
	m.resting = max(m.resting-rows, 0)
	return m.resting > 0
}

// IsEmpty reports whether the memo holds no number, so that whatever its numbers stood for can be dropped.
func (m *Memo) IsEmpty() bool { return m.places == nil }

// start readies an empty memo for values like those of a batch.
func (m *Memo) start(values Column) {
	m.places = borrowZeros[int32](1 << memoPlaceBits)
	m.values, m.numbers = m.typ.Make(1), []int32{-1}
	if len(m.typ.leaves) != 1 || m.typ.leaves[0].class != text {
		for i := range m.factors {
			m.factors[i] = Mix(uint64(i), 0) | 1
		}
		return
	}
	// The strings of a dictionary lie one after another. Placing them by address, in steps of the shortest, gives each
	// its own place.
	shortest := inlineText
	for i := range values.Len {
		if length := len(*(*string)(values.At(i))); length > 0 {
			shortest = min(shortest, length)
		}
	}
	stepBits := bits.Len(uint(shortest)) - 1
	m.factors = [MaxMemoWords]uint64{1 << (64 - memoPlaceBits - stepBits)}
}

// Recall sets the number of each value that it knows, and lists a row for each of the others. Remember or Rest must be
// called next.
func (m *Memo) Recall(values Column, numbers []int32) (misses []int32) {
	if m.places == nil {
		m.start(values)
	}
	numbers = numbers[:values.Len]
	var foundAll bool
	switch m.typ.Size / wordSize {
	case 2:
		foundAll = recall[[2]uint64](m, values, numbers)
	case 3:
		foundAll = recall[[3]uint64](m, values, numbers)
	case 4:
		foundAll = recall[[4]uint64](m, values, numbers)
	case 5:
		foundAll = recall[[5]uint64](m, values, numbers)
	default:
		foundAll = recall[[MaxMemoWords]uint64](m, values, numbers)
	}
	m.misses, m.repeats = m.misses[:0], m.repeats[:0]
	if !foundAll {
		m.add(values, numbers)
	}
	m.tried, m.missed = m.tried+values.Len, m.missed+len(m.misses)
	return m.misses
}

// add gives places to the values that recall did not know, and sorts their rows into misses and repeats.
func (m *Memo) add(values Column, numbers []int32) {
	rows := Negatives(m.misses, numbers)
	bytesOf := func(row int32) []byte { return bytesAt(values.At(int(row)), m.typ.Size) }
	known, misses := m.values.Len, rows[:0]
	for _, row := range rows {
		place := &m.places[^numbers[row]]
		if earlier := int(*place) - known; earlier >= 0 && bytes.Equal(bytesOf(misses[earlier]), bytesOf(row)) {
			m.repeats = append(m.repeats, repeat{row, misses[earlier]})
			continue
		}
		*place, misses = int32(known+len(misses)), append(misses, row)
	}
	m.misses, m.values = misses, m.typ.AppendRows(m.values, values, misses)
}

type memoWords interface {
	[2]uint64 | [3]uint64 | [4]uint64 | [5]uint64 | [MaxMemoWords]uint64
}

// recall sets the numbers of values, and reports whether it knew them all. An unknown value gets the complement of its
// place. The compiler makes a loop for each W, without the words that W lacks. It would not unroll one over the words.
func recall[W memoWords](m *Memo, values Column, numbers []int32) bool {
	places, factors := (*[1 << memoPlaceBits]int32)(m.places), &m.factors
	stored, known := m.values.Data, unsafe.Pointer(&m.numbers[0])
	var all int32
	for i := range numbers {
		v := (*W)(values.At(i))
		words := len(*v)
		hash := (*v)[0]*factors[0] + (*v)[1]*factors[1]
		if words > 2 {
			hash += (*v)[words-1] * factors[2]
		}
		if words > 3 {
			hash += (*v)[words-2] * factors[3]
		}
		if words > 4 {
			hash += (*v)[words-3] * factors[4]
		}
		if words > 5 {
			hash += (*v)[words-4] * factors[5]
		}
		home := hash >> (64 - memoPlaceBits)

		index := uintptr(uint32(places[home]))
		s := (*W)(unsafe.Add(stored, index*unsafe.Sizeof(*v)))
		difference := ((*v)[0] ^ (*s)[0]) | ((*v)[1] ^ (*s)[1])
		if words > 2 {
			difference |= (*v)[words-1] ^ (*s)[words-1]
		}
		if words > 3 {
			difference |= (*v)[words-2] ^ (*s)[words-2]
		}
		if words > 4 {
			difference |= (*v)[words-3] ^ (*s)[words-3]
		}
		if words > 5 {
			difference |= (*v)[words-4] ^ (*s)[words-4]
		}
		number := *(*int32)(unsafe.Add(known, 4*index))
		if difference != 0 {
			number = ^int32(home)
		}
		numbers[i], all = number, all|number
	}
	return all >= 0
}

// Remember takes a number, which is not negative, for each row that Recall listed, and completes numbers with them.
func (m *Memo) Remember(found, numbers []int32) {
	for i, row := range m.misses {
		numbers[row] = found[i]
	}
	for _, r := range m.repeats {
		numbers[r.row] = numbers[r.first]
	}
	m.numbers = append(m.numbers, found[:len(m.misses)]...)
	if len(m.numbers) > maxMemoValues {
		m.Forget()
	}
	if m.tried < memoTrial {
		return
	}
	if float64(m.missed) > m.mostMissed*float64(m.tried) {
		m.Rest()
	}
	m.tried, m.missed = 0, 0
}

// Insert is t.Insert, which remembers the slots of keys. Forget must be called when the table is reset.
func (m *Memo) Insert(t *Table, keys Column, slots []int32) (fresh []int32) {
	if m.Rests(keys.Len) {
		return t.Insert(keys, slots)
	}
	// A table finds short keys so fast that nearly all must be remembered for the memo to gain.
	m.mostMissed = 1.0 / 4
	if t.keyBytes > inlineText*int64(t.Len()) {
		m.mostMissed = 15.0 / 16
	}
	misses := m.Recall(keys, slots)
	m.slots = slices.Grow(m.slots[:0], len(misses))[:len(misses)]
	fresh = t.Insert(m.typ.Column(m.values).Sub(m.values.Len-len(misses), m.values.Len), m.slots)
	for i, miss := range fresh {
		fresh[i] = misses[miss]
	}
	m.Remember(m.slots, slots)
	return fresh
}
