package batch

import (
	"encoding/binary"
	"slices"
	"time"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Most keys that are not one number are a few numbers, times and short strings. Each of those fits in a word or two,
// and the words side by side are the key's digest. It identifies the key, so the index alone finds it and nothing is
// compared afterwards. A leaf that does not fit has its hash there instead, in a form that no leaf which fits can have.

// maxDigestWords is the length of a wideDigest.
const maxDigestWords = len(wideDigest{})

// chooseIndex settles, from the first batch, how the keys of an empty table are found.
func (t *Table) chooseIndex(keys Column) {
	leaves := t.key.leaves
	t.leafWords, t.digestWords, t.packs = t.leafWords[:0], 0, false
	switch {
	case t.exact:
		return
	case len(leaves) == 1 && leaves[0].class == text:
		t.leafWords, t.digestWords = append(t.leafWords, 2), 2
		return
	}
	// Packed keys take the least memory, but strings are slow to pack.
	t.scratch = slices.Grow(t.scratch[:0], keys.Len)[:keys.Len]
	t.packs = t.pack(keys, t.scratch)
	if t.packs && !t.key.hasStrings {
		return
	}
	total := 0
	for _, l := range leaves {
		words := l.wordsNeeded(keys.shift(l.offset))
		t.leafWords, total = append(t.leafWords, words), total+words
	}
	if total <= maxDigestWords {
		t.digestWords = max(total+total%2, 2)
	}
}

// wordsNeeded returns how many words identify each value of a leaf, or more than a digest has.
func (l leaf) wordsNeeded(c Column) int {
	longest := 0
	for i := 0; l.class == text && i < c.Len; i++ {
		longest = max(longest, len(*(*string)(c.At(i))))
	}
	switch {
	case l.class > instant || longest >= inlineText:
		return maxDigestWords + 1
	case longest >= int(wordSize):
		return 2
	}
	return 1
}

// probeDigests reports whether its matches are certain, or only have equal hashes.
func (t *Table) probeDigests(keys Column, slots []int32, insert bool) (isCertain bool) {
	t.digests = slices.Grow(t.digests[:0], keys.Len*t.digestWords)[:keys.Len*t.digestWords]
	all := Slice{Of(t.digests).Data, keys.Len, keys.Len}
	out, used := Column{all.Data, uintptr(t.digestWords) * wordSize, keys.Len}, 0
	isCertain = true
	for i, l := range t.key.leaves {
		fits := t.digestLeaf(l, t.leafWords[i], keys, out.shift(uintptr(used)*wordSize))
		isCertain, used = isCertain && fits, used+t.leafWords[i]
	}
	for i := used; used < t.digestWords && i < len(t.digests); i += t.digestWords {
		t.digests[i] = 0
	}
	if t.digestWords == maxDigestWords {
		t.wides.probe(t, keys, As[wideDigest](all), slots, insert)
	} else {
		t.pairs.probe(t, keys, As[pairDigest](all), slots, insert)
	}
	return isCertain
}

// digestLeaf stores one leaf of each key in so many words, and reports whether those identify every one.
func (t *Table) digestLeaf(l leaf, words int, keys, out Column) (fits bool) {
	switch {
	case words == 2:
		return digestTexts(keys.shift(l.offset), out)
	case l.class == text:
		return digestShortTexts(keys.shift(l.offset), out)
	case l.class == instant:
		return digestTimes(keys.shift(l.offset), out)
	}
	t.scratch = slices.Grow(t.scratch[:0], keys.Len)[:keys.Len]
	l.words(keys, t.scratch)
	for i, word := range t.scratch {
		*(*uint64)(out.At(i)) = word
	}
	return true
}

const lastByte = 56 // its place in a word

// digestTexts gives each string two words. The last byte is the length of a string that leaves it free.
// It is inlineText in a hash, so a string that fills the words must end in a greater byte, as text does.
func digestTexts(texts, out Column) (fits bool) {
	fits = true
	for i := 0; i < texts.Len; i++ {
		if len(*(*string)(texts.At(i))) < inlineText {
			if i = digestUsualTexts(texts, out, i); i == texts.Len {
				break
			}
		}
		s := *(*string)(texts.At(i))
		a, b, ok := digestQuickly(s)
		if !ok {
			a, b = digestSlowly(s)
		}
		if len(s) >= inlineText && b>>lastByte <= inlineText {
			a, b, fits = a^fold(b, prime1), inlineText<<lastByte, false
		} else {
			b |= uint64(len(s)%inlineText) << lastByte
		}
		*(*pairDigest)(out.At(i)) = pairDigest{a, b}
	}
	return fits
}

// listKeys makes the strings of the unlisted keys from their digests. That waits until they are wanted, because the
// garbage collector would otherwise follow a pointer for each key in every cycle.
func (t *Table) listKeys() {
	if t.unlisted == 0 {
		return
	}
	digests := t.pairs.digests[1+t.keys.Len:][:t.unlisted]
	texts, arena := As[string](t.keys.Extend(t.unlisted)), StaleBytes(t.unlisted*inlineText)
	for i, d := range digests {
		length := min(int(d[1]>>lastByte), inlineText)
		binary.LittleEndian.PutUint64(arena, d[0])
		binary.LittleEndian.PutUint64(arena[wordSize:], d[1])
		texts[i], arena = unsafe.String(&arena[0], length), arena[length:]
		t.keyBytes += int64(length)
	}
	t.unlisted = 0
}

// digestUsualTexts is digestTexts from a row on, up to the first string that is long, empty or at the end of a page.
// It returns that one's row. A loop that calls nothing keeps all its variables in registers.
//
//go:noinline
func digestUsualTexts(texts, out Column, row int) int {
	for ; row < texts.Len; row++ {
		s := *(*string)(texts.At(row))
		a, b, ok := digestQuickly(s)
		if !ok || len(s) == inlineText {
			break
		}
		*(*pairDigest)(out.At(row)) = pairDigest{a, b | uint64(len(s))<<lastByte}
	}
	return row
}

// digestShortTexts gives each string one word, whose last byte is its length, or has its top bit set in a hash.
func digestShortTexts(texts, out Column) (fits bool) {
	fits = true
	for i := range texts.Len {
		s := *(*string)(texts.At(i))
		word, _, ok := digestQuickly(s)
		switch {
		case len(s) >= int(wordSize):
			word, fits = xxh3.HashString(s)|signBit, false
		case !ok:
			word, _ = digestSlowly(s)
		}
		*(*uint64)(out.At(i)) = word | uint64(len(s))<<lastByte
	}
	return fits
}

// digestTimes gives each time one word. The years from 1834 to 2106 fit, and so does the zero time.
func digestTimes(times, out Column) (fits bool) {
	const nanosecondBits, secondBits = 30, 33
	fits = true
	for i := range times.Len {
		at := (*time.Time)(times.At(i))
		seconds, nanoseconds := uint64(at.Unix()+1<<(secondBits-1)), uint64(at.Nanosecond())
		word := seconds<<nanosecondBits | nanoseconds
		switch {
		case seconds < 1<<secondBits:
		case at.IsZero():
			word = 1<<nanosecondBits - 1 // No second has so many nanoseconds.
		default:
			word, fits = Mix(seconds, nanoseconds)|signBit, false
		}
		*(*uint64)(out.At(i)) = word
	}
	return fits
}
