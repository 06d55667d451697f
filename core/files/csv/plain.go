package csv

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"
)

// Each has the same in all eight bytes.
const ones, high = 0x0101010101010101, 0x8080808080808080

// allowsPlain reports whether the options leave a line without quotes nothing to do but be split.
func (r *Reader) allowsPlain() bool {
	return r.fields != nil && len(r.Sep) == 1 && r.Sep[0] != 0 && r.Quote != 0 && !r.TrimLeft && !r.TrimRight && r.NullValue == ""
}

// readPlain is the short way through the commonest record: no quotes, the right width, and cells that parse.
// It reports false for any other, having stored nothing that the long way would not.
func (r *Reader) readPlain(line string, element unsafe.Pointer) bool {
	if len(line) < 8 || line[0] <= ' ' || line[0] == r.Sep[0] {
		return false // it may be blank
	}
	ascii, ok := findCells(r.starts, line, r.Sep[0], r.Quote)
	if !ok || !ascii && !utf8.ValidString(line) {
		return false
	}
	for i := range r.fields {
		f := &r.fields[i]
		start, end := r.starts[f.cell], r.starts[f.cell+1]-1
		cell, p := line[start:end], unsafe.Add(element, f.Offset)
		if f.isString && !f.isNullable {
			*(*string)(p) = cell
			continue
		}
		if f.isInt64 {
			if *(*int64)(p), ok = eightDigits(line, start, end); ok {
				continue
			}
		}
		if r.store(f, cell, p) != nil {
			return false
		}
	}
	return true
}

// findCells sets starts to where each cell of a line of eight bytes or more starts, and where another would.
// It fails if the line has a quote or another number of cells. It looks at eight bytes at a time, because
// cells are too short to repay a call of IndexByte for each.
func findCells(starts []int, line string, sep, quote byte) (ascii, ok bool) {
	raw, seps, quotes := unsafe.Slice(unsafe.StringData(line), len(line)), ones*uint64(sep), ones*uint64(quote)
	var all, quoted uint64
	n := 1
	for i := 0; i < len(raw); i += 8 {
		at := min(i, len(raw)-8)
		word := binary.LittleEndian.Uint64(raw[at:]) >> (8 * uint(i-at) % 64) // the last word overlaps the one before
		all, quoted = all|word, quoted|zeroBytes(word^quotes)
		for found := zeroBytes(word ^ seps); found != 0; found &= found - 1 {
			if n >= len(starts) {
				return false, false
			}
			starts[n] = i + bits.TrailingZeros64(found)/8 + 1
			n++
		}
	}
	if quoted != 0 || n != len(starts)-1 {
		return false, false
	}
	starts[n] = len(line) + 1
	return all&high == 0, true
}

// eightDigits reads line[start:end] if it is one to eight digits. It has no loop, whose end the processor
// would mispredict whenever a column's numbers differ in length. The line has eight bytes or more.
func eightDigits(line string, start, end int) (int64, bool) {
	if uint(end-start-1) >= 8 {
		return 0, false
	}
	at := min(start, len(line)-8)
	word := binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(line[at:]), 8)) ^ '0'*ones
	word = word >> (8 * uint(start-at) % 64) << (8 * uint(8-end+start) % 64) // the digits, after leading zeros
	if (word+(0x80-10)*ones|word)&high != 0 {
		return 0, false
	}
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int64((word*10000 + word>>32) & 0xffffffff), true
}

// zeroBytes has the top bit of each byte set where word's byte is zero.
func zeroBytes(word uint64) uint64 {
	const low = 0x7f * ones
	return ^(word&low + low | word | low)
}
