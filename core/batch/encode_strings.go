package batch

import (
	"encoding/binary"
	"unique"
	"unsafe"
)

// A column of strings is a uint32 length for each, and then the bytes. If it has only a few different ones, as a
// status or a country does, it is instead dictionaryMark and their number, then those as such a column, and then a
// byte for each row. Which form it takes depends on the values alone, so equal rows have equal checksums.
const (
	dictionaryMark = nilLength // No string has this length.

	minDictionaryRows = 256
	maxEntries        = 256
	maxEntryLength    = 64
	// A column gets no dictionary if its first trialRows rows have more than trialEntries different strings.
	trialRows, trialEntries = 32, 24
	usualDictionaryBytes    = 512
	// Interning a string that is new takes as long as decoding many rows.
	rowsPerInterned = 32
)

func encodeStrings(out []byte, c Column) []byte {
	if c.Len >= minDictionaryRows && totalLen(c.Sub(0, trialRows)) <= trialRows*maxEntryLength {
		if encoded, ok := encodeWithDictionary(out, c); ok {
			return encoded
		}
	}
	return encodeEachString(out, c)
}

func encodeEachString(out []byte, c Column) []byte {
	out, total := encodeLengths(out, c, false)
	out, room := extend(out, total)
	for i := range c.Len {
		room = room[copy(room, *(*string)(c.At(i))):]
	}
	return out
}

// encodeWithDictionary reports false if the strings are too many or too long.
func encodeWithDictionary(out []byte, c Column) (_ []byte, ok bool) {
	coder := newStringCoder(c)
	defer coder.close()
	table := coder.table
	if coder.add(c.Sub(0, trialRows)); table.Len() > trialEntries {
		return nil, false
	}
	for start := trialRows; start < c.Len; start += codedAtOnce {
		if coder.add(c.Sub(start, min(start+codedAtOnce, c.Len))); table.Len() > min(maxEntries, c.Len/4) {
			return nil, false
		}
	}
	if totalLen(table.Keys()) > table.Len()*maxEntryLength {
		return nil, false
	}
	out = binary.LittleEndian.AppendUint32(out, dictionaryMark)
	out = binary.LittleEndian.AppendUint32(out, uint32(table.Len()))
	out, room := extend(encodeEachString(out, table.Keys()), c.Len)
	copy(room, coder.codes)
	return out, true
}

func decodeStrings(in *source, c Column) {
	if len(in.rest) < 4 || binary.LittleEndian.Uint32(in.rest) != dictionaryMark {
		decodeEachString(in, c)
		return
	}
	count := int(binary.LittleEndian.Uint32(in.take(8)[4:]))
	if count == 0 || count > maxEntries {
		panic(codecFailure{errTruncated})
	}
	entries := make([]string, count)
	decodeEachString(in, For[string]().Column(Of(entries)))
	// With one address in every batch, a string stays in the processor's cache, and a Memo knows it again.
	if count*rowsPerInterned <= c.Len {
		for i, entry := range entries {
			entries[i] = unique.Make(entry).Value()
		}
	}
	for i, code := range in.take(c.Len) {
		if int(code) >= len(entries) {
			panic(codecFailure{errTruncated})
		}
		*(*string)(c.At(i)) = entries[code]
	}
}

func decodeEachString(in *source, c Column) {
	lengths, total := in.lengths(c.Len)
	raw := in.take(total)
	all := unsafe.String(unsafe.SliceData(raw), total)
	for i, length := range lengths {
		if int(length) > len(all) {
			panic(codecFailure{errTruncated})
		}
		*(*string)(c.At(i)), all = all[:length], all[length:]
	}
}
