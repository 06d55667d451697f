package batch

import (
	"math/bits"
	"slices"
	"unsafe"
)

// A digest stands for a key in a hashedIndex. It is the key itself where that fits, and otherwise its hash.
type (
	digest interface {
		wordDigest | pairDigest | wideDigest
	}
	wordDigest [1]uint64
	pairDigest [2]uint64
	wideDigest [4]uint64
)

// hashedIndex uses open addressing with linear probing. Its places hold only slots, so it can be sparse and still
// small. The digests are in slot order, which keeps those of frequent keys, which come early, together in the cache.
//
// The bits of a place that no slot needs hold a tag, which is some more bits of the key's hash. A probe passes the
// places whose tags differ without fetching their digests.
type hashedIndex[D digest] struct {
	places  []int32 // a slot plus one with its tag, or zero if the place is free
	digests []D     // by slot plus one; the capacity is for the most keys that places may have
	shift   uint    // A hash is shifted right by this to give its home, the first place that is probed.
	tagMask int32
}

// The table's hashes differ from the partitioner's, because the keys that reach one table already agree on some bits of
// that.
func hashOf[D digest](d *D) uint64 {
	last := len(*d) - 1
	inner := uint64(last/2) * prime2 // It is 0 unless there are words between the first and the last.
	high, low := bits.Mul64((*d)[0]^prime0+(*d)[last/2]*inner, (*d)[last]^prime1+(*d)[last-last/2]*inner)
	return (high ^ low) * prime2
}

func differ[D digest](a, b *D) bool {
	last := len(*a) - 1
	return ((*a)[0]^(*b)[0])|((*a)[last]^(*b)[last])|
		((*a)[last/2]^(*b)[last/2])|((*a)[last-last/2]^(*b)[last-last/2]) != 0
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
	room := 1 << max(bits.Len(uint(keys)), 2)
	if 4*x.bytes() <= int64(spare) {
		room = max(room, 4*cap(x.digests))
	}
	// A key that is not at its home costs a mispredicted branch, so an index is sparser while it fits in the cache.
	places := 2 * room
	if 4*4*room <= spare/8 {
		places = 4 * room
	}
	old := *x
	x.places, x.shift = borrowZeros[int32](places), uint(bits.LeadingZeros64(uint64(places))+1)
	x.tagMask = int32(-room)
	x.digests = borrowStale[D](room)[:max(len(old.digests), 1)]
	copy(x.digests, old.digests)
	old.release()
	x.placeAll()
}

// placeAll gives each digest a place. All places must be free.
func (x *hashedIndex[D]) placeAll() {
	places, mask := x.places, int32(len(x.places)-1)
	var homes, tags [256]int32
	for first := 1; first < len(x.digests); first += len(homes) {
		digests := x.digests[first:min(first+len(homes), len(x.digests))]
		x.findHomes(digests, homes[:len(digests)], tags[:len(digests)])
		for i, at := range homes[:len(digests)] {
			for places[at] != 0 {
				at = (at + 1) & mask
			}
			places[at] = int32(first+i) | tags[i]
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

// probe sets the slot of each key, or -1 for one that is absent and not to be inserted. It first looks for every key
// where it most likely is. Only the rows that were not found there are then probed one by one.
func (x *hashedIndex[D]) probe(t *Table, keys Column, digests []D, slots []int32, insert bool) {
	slots = slots[:len(digests)]
	switch {
	case t.collides: // Equal digests cannot be trusted.
		for i := range slots {
			slots[i] = -1
		}
	case len(x.digests) > cachedKeys:
		x.lookFar(digests, slots)
	case x.lookNear(digests, slots):
		return
	}
	leastSettled := int32(0)
	if !insert && !t.collides {
		leastSettled = -1
	}
	t.misses = rowsBelow(t.misses, slots, leastSettled)
	places, stored, mask, tagMask := x.places, x.digests, int32(len(x.places)-1), x.tagMask
	for _, row := range t.misses {
		d := &digests[row]
		hash := hashOf(d)
		for at, tag := int32(hash>>(x.shift&63)), int32(hash)&tagMask; ; at = (at + 1) & mask {
			next := places[at] ^ tag
			if next == tag { // The place is free.
				next = 0
				if insert {
					next, stored = t.add(int(row)), append(stored, *d)
					places[at] = next | tag
				}
			} else if next&tagMask != 0 || differ(&stored[next], d) || t.collides && !t.holds(next, keys, int(row)) {
				continue
			}
			slots[row] = next - 1
			break
		}
	}
	x.digests = stored
}

// lookNear sets the slots of the keys that are at their homes, in an index that is in the cache. For the others it sets
// -1 if the home is free, and otherwise -2. It reports whether all of them are at home.
func (x *hashedIndex[D]) lookNear(digests []D, slots []int32) bool {
	var all int32
	places, stored, shift, slotMask := x.places, x.digests, x.shift&63, ^x.tagMask
	slots = slots[:len(digests)]
	for i := range digests {
		next := places[hashOf(&digests[i])>>shift] & slotMask
		slot := next - 1
		if differ(&stored[next], &digests[i]) {
			slot = -2 - slot>>31
		}
		slots[i], all = slot, all|slot
	}
	return all >= 0
}

// lookFar is lookNear for a large index. It takes the keys in groups, each of which goes through three steps. A step
// asks for the memory that the next will read, and that arrives while other groups take their steps.
func (x *hashedIndex[D]) lookFar(digests []D, slots []int32) {
	const size = 64
	var tags [2][size]int32
	group := func(number int) ([]D, []int32) {
		from, to := min(max(number*size, 0), len(digests)), min(max((number+1)*size, 0), len(digests))
		return digests[from:to], slots[from:to]
	}
	for number := 0; (number-2)*size < len(digests); number++ {
		newest, homes := group(number)
		x.findHomes(newest, homes, tags[number&1][:])
		_, homes = group(number - 1)
		x.readPlaces(homes, tags[(number-1)&1][:])
		x.compareDigests(group(number - 2))
	}
}

func (x *hashedIndex[D]) findHomes(digests []D, homes, tags []int32) {
	shift, tagMask := x.shift&63, x.tagMask
	homes, tags = homes[:len(digests)], tags[:len(digests)]
	for i := range digests {
		hash := hashOf(&digests[i])
		homes[i], tags[i] = int32(hash>>shift), int32(hash)&tagMask
	}
	prefetchRows(Of(x.places).Data, unsafe.Sizeof(x.places[0]), homes)
}

// readPlaces replaces each home by the first slot plus one, from there on, that has the key's tag, or else by zero.
// Nine in ten keys are at their home or just after it, and choosing between those takes no branch.
func (x *hashedIndex[D]) readPlaces(homes, tags []int32) {
	places, mask, tagMask := x.places, int32(len(x.places)-1), x.tagMask
	for i, home := range homes[:min(len(homes), len(tags))] {
		tag := tags[i]
		place, second := places[home], places[(home+1)&mask]
		if isOther(place, tag, tagMask) {
			place = second
		}
		for at := home + 2; isOther(place, tag, tagMask); at++ {
			place = places[at&mask]
		}
		homes[i] = place &^ tagMask
	}
	prefetchRows(Of(x.digests).Data, unsafe.Sizeof(x.digests[0]), homes)
}

// isOther reports whether a place is taken by a key that lacks a tag. It multiplies so as to test both at once.
func isOther(place, tag, tagMask int32) bool { return int64((place^tag)&tagMask)*int64(place) != 0 }

// compareDigests replaces what readPlaces found by the key's slot. That is -1 if it was none, and -2 if it was
// another key.
func (x *hashedIndex[D]) compareDigests(digests []D, slots []int32) {
	stored := x.digests
	for i, next := range slots[:len(digests)] {
		slot := next - 1
		if differ(&stored[next], &digests[i]) {
			slot = -2 - slot>>31
		}
		slots[i] = slot
	}
}

// Negatives lists, in the memory of buffer, the rows whose number is negative.
func Negatives(buffer, numbers []int32) []int32 { return rowsBelow(buffer, numbers, 0) }

func rowsBelow(buffer, numbers []int32, limit int32) []int32 {
	rows, count := slices.Grow(buffer[:0], len(numbers))[:len(numbers)], 0
	for i, number := range numbers {
		rows[count] = int32(i)
		count += int(uint32(number-limit) >> 31)
	}
	return rows[:count]
}

func bit(set bool) (n int) {
	if set {
		n = 1
	}
	return n
}

// probeWords reports whether its matches are certain, or only have equal hashes.
func (t *Table) probeWords(keys Column, words []uint64, slots []int32, insert bool) (isCertain bool) {
	t.words.probe(t, keys, As[wordDigest](Of(words)), slots, insert)
	return t.exact || t.allPacked
}
