package batch

import (
	"math/bits"
	"slices"
	"unsafe"
)

// A digest stands for a key in a hashedIndex. It is the key itself where that fits, and otherwise its hash.
type (
	digest     interface{ wordDigest | textDigest }
	wordDigest [1]uint64
	textDigest [2]uint64
)

// hashedIndex uses open addressing with linear probing. Its places hold only slots, so it can be sparse and still
// small. The digests are in slot order, which keeps those of frequent keys, which come early, together in the cache.
type hashedIndex[D digest] struct {
	places  []int32 // a slot plus one, or zero if the place is free
	digests []D     // by slot plus one; the capacity is for the most keys that places may have
	shift   uint    // A hash is shifted right by this to give its home, the first place that is probed.
}

// The table's hashes differ from the partitioner's, because the keys that reach one table already agree on some bits of
// that.
func homeOf[D digest](d *D, shift uint) int32 {
	other := uint64(prime2)
	if last := len(*d) - 1; last > 0 {
		other = (*d)[last] ^ prime1
	}
	return int32(fold((*d)[0]^prime0, other) * 0x9e3779b97f4a7c15 >> (shift & 63))
}

func differ[D digest](a, b *D) bool {
	last := len(*a) - 1
	return ((*a)[0]^(*b)[0])|((*a)[last]^(*b)[last]) != 0
}

func (x *hashedIndex[D]) bytes() int64 {
	return 4*int64(len(x.places)) + int64(cap(x.digests))*int64(unsafe.Sizeof(*new(D)))
}

func (x *hashedIndex[D]) release() {
	recycle(x.places)
	recycle(x.digests[:cap(x.digests)])
	*x = hashedIndex[D]{}
}

func (x *hashedIndex[D]) hasRoomFor(keys int) bool { return keys < cap(x.digests) }

// reserve makes room for so many keys in all. The index grows fourfold while that takes no more than spare bytes.
func (x *hashedIndex[D]) reserve(keys, spare int) {
	if x.hasRoomFor(keys) {
		return
	}
	width := max(bits.Len(uint(2*keys)), 3)
	if 4*x.bytes() <= int64(spare) {
		width = max(width, bits.Len(uint(len(x.places)))+1)
	}
	old := *x
	x.places, x.shift = borrowZeros[int32](1<<width), uint(64-width)
	x.digests = borrowStale[D](1 << (width - 1))[:max(len(old.digests), 1)]
	copy(x.digests, old.digests)
	old.release()
	x.placeAll()
}

// placeAll gives each digest a place. All places must be free.
func (x *hashedIndex[D]) placeAll() {
	places, mask := x.places, int32(len(x.places)-1)
	var homes [256]int32
	for first := 1; first < len(x.digests); first += len(homes) {
		digests := x.digests[first:min(first+len(homes), len(x.digests))]
		for i := range digests {
			homes[i] = homeOf(&digests[i], x.shift)
		}
		for i, at := range homes[:len(digests)] {
			for places[at] != 0 {
				at = (at + 1) & mask
			}
			places[at] = int32(first + i)
		}
	}
}

// truncate forgets all but the first keys.
func (x *hashedIndex[D]) truncate(keys int) {
	if x.places != nil {
		clear(x.places)
		x.digests = x.digests[:keys+1]
		x.placeAll()
	}
}

// probe sets the slot of each key, or -1 for one that is absent and not to be inserted. It looks at every key's home
// first, in short loops that have no branches, so that their cache misses overlap. Only the rows that were not found
// there are then probed one by one.
func (x *hashedIndex[D]) probe(t *Table, keys Column, digests []D, slots []int32, insert bool) {
	places, shift, mask := x.places, x.shift, int32(len(x.places)-1)
	slots = slots[:len(digests)]
	for i := range digests {
		slots[i] = homeOf(&digests[i], shift)
	}
	for i, home := range slots {
		slots[i] = places[home]
	}
	stored := x.digests
	if len(stored) > cachedKeys {
		t.touched = touchDigests(stored, slots)
	}
	for i, next := range slots {
		slots[i] = (next - 1) | -int32(bit(differ(&stored[next], &digests[i])))
	}
	for _, row := range t.notFound(slots) {
		d := &digests[row]
		for at := homeOf(d, shift); ; at = (at + 1) & mask {
			next := places[at]
			if next == 0 && insert {
				next, stored = t.add(int(row)), append(stored, *d)
				places[at] = next
			} else if next != 0 && (differ(&stored[next], d) || t.collides && !t.holds(next, keys, int(row))) {
				continue
			}
			slots[row] = next - 1
			break
		}
	}
	x.digests = stored
}

// touchDigests brings digests into the cache. The shorter a loop is, the more of its loads are under way at once.
func touchDigests[D digest](stored []D, nexts []int32) (sum int32) {
	for _, next := range nexts {
		sum += int32(stored[next][0])
	}
	return sum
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

func bit(set bool) (n int) {
	if set {
		n = 1
	}
	return n
}

// Each of these reports whether its matches are certain, or only have equal hashes.

func (t *Table) probeWords(keys Column, words []uint64, slots []int32, insert bool) (isCertain bool) {
	t.words.probe(t, keys, As[wordDigest](Of(words)), slots, insert)
	return t.exact || t.allPacked
}

func (t *Table) probeTexts(keys Column, slots []int32, insert bool) (isCertain bool) {
	t.digests = slices.Grow(t.digests[:0], keys.Len)[:keys.Len]
	isCertain = digestAll(t.digests, keys)
	t.texts.probe(t, keys, t.digests, slots, insert)
	return isCertain
}

// digestAll reports whether every digest identifies its string.
// The last byte of a digest is the length of a string that leaves it free.
// It is inlineText in a hash, so a string that fills the digest must end in a greater byte, as text does.
func digestAll(digests []textDigest, keys Column) (isCertain bool) {
	const lastByte = 56
	isCertain = true
	for i := range digests {
		s := *(*string)(keys.At(i))
		a, b, ok := digestQuickly(s)
		if !ok {
			a, b = digestSlowly(s)
		}
		if len(s) >= inlineText && b>>lastByte <= inlineText {
			a, b, isCertain = a^fold(b, prime1), inlineText<<lastByte, false
		} else {
			b |= uint64(len(s)%inlineText) << lastByte
		}
		digests[i] = textDigest{a, b}
	}
	return isCertain
}
