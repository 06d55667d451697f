package batch

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"
)

// stringCoder numbers the strings of one column as they first come. Those from a Parquet dictionary repeat their
// addresses, by which it knows them again without reading them.
type stringCoder struct {
	table *Table
	codes []byte // They mean nothing once there are more than maxEntries strings.

	byAddress     bool
	seen          [256]seenString // by placeOf
	misses, slots [codedAtOnce]int32
	missed        [codedAtOnce]string
}

type seenString struct {
	data   *byte
	length uint32 // plus one, so that an empty place matches nothing
	code   byte
}

const codedAtOnce = 256

var closedCoders = sync.Pool{New: func() any { return new(stringCoder) }}

func newStringCoder(c Column) *stringCoder {
	sc := closedCoders.Get().(*stringCoder)
	sc.table, sc.byAddress = NewTable(For[string]()), repeatsAddresses(c)
	return sc
}

func (sc *stringCoder) close() {
	sc.table.Close()
	sc.table, sc.codes = nil, sc.codes[:0]
	clear(sc.seen[:])
	clear(sc.missed[:])
	closedCoders.Put(sc)
}

func placeOf(s string) uint8 {
	return uint8(uint64(uintptr(unsafe.Pointer(unsafe.StringData(s)))) * prime2 >> 56)
}

// add appends the codes of at most codedAtOnce strings.
func (sc *stringCoder) add(c Column) {
	known, count := len(sc.codes), 0
	sc.codes = slices.Grow(sc.codes, c.Len)[:known+c.Len]
	codes := sc.codes[known:]
	if !sc.byAddress {
		sc.table.Insert(c, sc.slots[:])
		for i := range codes {
			codes[i] = byte(sc.slots[i])
		}
		return
	}
	for i := range codes {
		s := *(*string)(c.At(i))
		seen := &sc.seen[placeOf(s)]
		codes[i] = seen.code
		if unsafe.StringData(s) != seen.data || len(s)+1 != int(seen.length) {
			sc.misses[count], sc.missed[count] = int32(i), s
			count++
		}
	}
	sc.table.Insert(For[string]().Column(Of(sc.missed[:count])), sc.slots[:])
	for i, s := range sc.missed[:count] {
		code := byte(sc.slots[i])
		codes[sc.misses[i]] = code
		if len(s) <= maxEntryLength {
			sc.seen[placeOf(s)] = seenString{unsafe.StringData(s), uint32(len(s) + 1), code}
		}
	}
}

// repeatsAddresses reports whether the first strings of a column are so often the very same that it is likely to get a
// dictionary.
func repeatsAddresses(c Column) bool {
	if c.Len < minDictionaryRows {
		return false
	}
	var places [4]uint64
	for i := range trialRows {
		place := placeOf(*(*string)(c.At(i)))
		places[place/64] |= 1 << (place % 64)
	}
	count := 0
	for _, word := range places {
		count += bits.OnesCount64(word)
	}
	return count <= trialRows/2
}
