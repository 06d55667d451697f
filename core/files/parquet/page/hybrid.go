package page

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/parquet-go/bitpack"
)

// hybrid decodes the format's mix of run-length encoding and bit-packing, which levels and dictionary indexes use.
type hybrid struct {
	data  []byte // the runs after the current one
	width int    // of a value, in bits
	limit int    // every value must be less

	left   int    // values in the current run
	value  int32  // that it repeats
	packed []byte // or that it holds, in groups of eight
	used   int    // how many of the packed values have been read
}

func newHybrid(data []byte, width, limit int) hybrid {
	if width > 32 {
		Damaged("a page has numbers of %d bits", width)
	}
	return hybrid{data: data, width: width, limit: limit}
}

func (h *hybrid) nextRun() {
	for h.left == 0 {
		header, n := binary.Uvarint(h.data)
		if n <= 0 || header > math.MaxUint32 {
			Damaged("a page has fewer values than it says")
		}
		h.data, h.packed, h.used = h.data[n:], nil, 0
		count := int(header >> 1)
		switch {
		case header&1 == 0:
			h.startRepeat(count)
		case h.width == 0:
			h.startRepeat(8 * count)
		default:
			size := min(count*h.width, len(h.data)) // some writers do not pad the last group
			h.packed, h.data, h.left = h.data[:size], h.data[size:], 8*size/h.width
		}
	}
}

func (h *hybrid) startRepeat(count int) {
	var stored []byte
	var value [4]byte
	stored, h.data = cut(h.data, (h.width+7)/8)
	copy(value[:], stored)
	h.value, h.left = int32(binary.LittleEndian.Uint32(value[:])), count
	if count > 0 && int(uint32(h.value)) >= h.limit {
		outOfRange()
	}
}

// read fills dst with the next values.
func (h *hybrid) read(dst []int32) {
	for len(dst) > 0 {
		h.nextRun()
		n := min(len(dst), h.left)
		if h.packed == nil {
			fill(dst[:n], h.value)
		} else {
			n = h.unpack(dst[:n])
		}
		dst, h.left, h.used = dst[n:], h.left-n, h.used+n
	}
}

// unpack fills the front of dst from the current run, and returns how many values that took.
func (h *hybrid) unpack(dst []int32) int {
	group, within := h.packed[h.used/8*h.width:], h.used%8
	if within == 0 {
		bitpack.Unpack(dst, group, uint(h.width))
	} else {
		var values [8]int32
		dst = dst[:min(len(dst), 8-within)]
		bitpack.Unpack(values[:within+len(dst)], group, uint(h.width))
		copy(dst, values[within:])
	}
	if h.width == 32 && slices.Min(dst) < 0 {
		outOfRange()
	}
	if 1<<h.width > h.limit {
		checkBelow(dst, h.limit)
	}
	return len(dst)
}

// skipRepeats passes the next n values if they are all within one run of value, and reports whether they were.
func (h *hybrid) skipRepeats(value int32, n int) bool {
	h.nextRun()
	if h.packed != nil || h.value != value || h.left < n {
		return false
	}
	h.left -= n
	return true
}

func (h *hybrid) skip(n int) {
	for n > 0 {
		h.nextRun()
		step := min(n, h.left)
		n, h.left, h.used = n-step, h.left-step, h.used+step
	}
}

func fill(dst []int32, value int32) {
	for i := range dst {
		dst[i] = value
	}
}

// checkBelow fails unless every value, none of which may be negative, is below limit.
// Adding 2^31-limit sets the top bit of a value that is too large.
// This is tested without a branch, for two values in each word.
func checkBelow(values []int32, limit int) {
	const topBits = 1<<63 | 1<<31
	bias := uint64(1<<31-limit) * (1<<32 + 1)
	blocks := unsafe.Slice((*[8]uint64)(unsafe.Pointer(unsafe.SliceData(values))), len(values)/16)
	var seen uint64
	for i := range blocks {
		b := &blocks[i]
		seen |= (b[0] + bias) | (b[1] + bias) | (b[2] + bias) | (b[3] + bias) |
			(b[4] + bias) | (b[5] + bias) | (b[6] + bias) | (b[7] + bias)
	}
	for _, value := range values[16*len(blocks):] {
		seen |= uint64(value) + bias
	}
	if seen&topBits != 0 {
		outOfRange()
	}
}

func outOfRange() { Damaged("a page has a level or a dictionary index that is out of range") }

// minRepeat is the shortest run that is worth ending a bit-packed one for.
const minRepeat = 16

// appendHybrid appends values of width bits each.
func appendHybrid(dst []byte, values []int32, width int) []byte {
	start := 0 // of the values that wait to be packed, whose number must stay a multiple of eight
	for i := 0; i+minRepeat <= len(values); {
		end := i + 1
		if values[i] == values[i+minRepeat-1] {
			for end < len(values) && values[end] == values[i] {
				end++
			}
		}
		if end-i < minRepeat {
			i += 8
			continue
		}
		dst = appendPacked(dst, values[start:i], width)
		dst = appendRepeat(dst, values[i], end-i, width)
		start, i = end, end
	}
	return appendPacked(dst, values[start:], width)
}

func appendRepeat(dst []byte, value int32, count, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	return binary.LittleEndian.AppendUint32(dst, uint32(value))[:len(dst)+(width+7)/8]
}

func appendPacked(dst []byte, values []int32, width int) []byte {
	if len(values) == 0 {
		return dst
	}
	groups := (len(values) + 7) / 8
	dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
	start := len(dst)
	dst = slices.Grow(dst, groups*width+padding)[:start+groups*width]
	clear(dst[start:])
	bitpack.Pack(dst[start:], values, uint(width))
	return dst
}
