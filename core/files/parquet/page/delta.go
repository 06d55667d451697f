package page

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"
)

// deltas decodes DELTA_BINARY_PACKED: a first value, and then blocks of differences. Each block has its least
// difference, and miniblocks that pack the excess over that, each at a width of its own.
type deltas struct {
	data         []byte
	miniblocks   int // in a block
	perMiniblock int
	left         int // values that have not been unpacked

	least  int64
	widths []byte // of the current block's remaining miniblocks
	last   int64
	buffer []int64
	ready  []int64 // unpacked, and not yet read
}

// maxDeltaBlock is far above the 128 to 2,048 values that writers put in a block.
const maxDeltaBlock = 1 << 20

func newDeltas(data []byte, most int) *deltas {
	d := &deltas{data: data}
	if len(data) == 0 { // a page of nulls
		return d
	}
	block, miniblocks, count := d.unsigned(), d.unsigned(), d.unsigned()
	if block > maxDeltaBlock || miniblocks == 0 || block < miniblocks || block%miniblocks != 0 ||
		block/miniblocks%8 != 0 || count > uint64(most) {
		Damaged("a page of differences has an impossible header")
	}
	d.miniblocks, d.perMiniblock, d.last = int(miniblocks), int(block/miniblocks), d.signed()
	if count > 0 {
		d.ready, d.left = []int64{d.last}, int(count)-1
	}
	return d
}

func (d *deltas) unsigned() uint64 {
	value, n := binary.Uvarint(d.data)
	if n <= 0 {
		Damaged("a page has fewer values than it says")
	}
	d.data = d.data[n:]
	return value
}

func (d *deltas) signed() int64 {
	zigzag := d.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// next returns from 1 to most values. Those of 32 bits must be truncated, since their sums wrap around.
func (d *deltas) next(most int) []int64 {
	if len(d.ready) == 0 {
		d.unpackMiniblock()
	}
	values := d.ready[:min(most, len(d.ready))]
	d.ready = d.ready[len(values):]
	return values
}

func (d *deltas) unpackMiniblock() {
	if d.left == 0 {
		Damaged("a page has fewer values than it says")
	}
	if len(d.widths) == 0 {
		d.least = d.signed()
		d.widths, d.data = cut(d.data, d.miniblocks)
	}
	width, n := int(d.widths[0]), min(d.left, d.perMiniblock)
	if width > 64 {
		Damaged("a page has numbers of %d bits", width)
	}
	packed, _ := cut(d.data, (n*width+7)/8)
	d.buffer = Resize(d.buffer, n)
	if width == 0 {
		clear(d.buffer)
	} else {
		bitpack.Unpack(d.buffer, packed, uint(width))
	}
	last := d.last
	for i, excess := range d.buffer {
		last += d.least + excess
		d.buffer[i] = last
	}
	d.data = d.data[min(d.perMiniblock*width/8, len(d.data)):] // some writers do not pad the last miniblock
	d.widths, d.left, d.ready, d.last = d.widths[1:], d.left-n, d.buffer, last
}

// length reads one length of a byte array.
func (d *deltas) length() int {
	length := int32(d.next(1)[0])
	if length < 0 {
		Damaged("a value has a negative length")
	}
	return int(length)
}

// sumLengths reads all the lengths at the front of data, and returns their sum and what follows them.
func sumLengths(data []byte, most int) (sum int, rest []byte) {
	d := newDeltas(data, most)
	for d.left > 0 || len(d.ready) > 0 {
		sum += d.length()
	}
	return sum, d.data
}

func deltaIntegers(d *deltas, width int, buffer *Buffer) valueDecoder {
	return func(n int) Values {
		values := buffer.Fixed(n, width)
		if width == 4 {
			readDeltas(d, As[int32](values))
		} else {
			readDeltas(d, As[int64](values))
		}
		return values
	}
}

func readDeltas[T int32 | int64](d *deltas, dst []T) {
	for len(dst) > 0 {
		values := d.next(len(dst))
		for i, value := range values {
			dst[i] = T(value)
		}
		dst = dst[len(values):]
	}
}

// deltaLengthByteArrays decodes a page that has all its values' lengths, and then all their bytes.
func deltaLengthByteArrays(data []byte, most int, buffer *Buffer) valueDecoder {
	lengths := newDeltas(data, most)
	_, rest := sumLengths(data, most)
	return func(n int) Values {
		buffer.spans = Resize(buffer.spans, n)
		end := 0
		for i := range buffer.spans {
			start := end
			end += lengths.length()
			buffer.spans[i] = Span{uint32(start), uint32(end)}
		}
		values := Values{Len: n, Spans: buffer.spans}
		values.Data, rest = cut(rest, end)
		return values
	}
}

// deltaByteArrays decodes a page in which each value is a prefix of the one before, and a suffix of its own.
func deltaByteArrays(data []byte, most, width int, buffer *Buffer) (_ valueDecoder, size int) {
	prefixes := newDeltas(data, most)
	shared, rest := sumLengths(data, most)
	suffixes := deltaLengthByteArrays(rest, most, &Buffer{})
	var last []byte
	return func(n int) Values {
		own := suffixes(n)
		buffer.data, buffer.spans = buffer.data[:0], Resize(buffer.spans, n)
		previous := last
		for i := range n {
			start := len(buffer.data)
			prefix, _ := cut(previous, prefixes.length())
			buffer.data = append(append(buffer.data, prefix...), own.At(i)...)
			previous = buffer.data[start:]
			if width > 0 && len(previous) != width || len(buffer.data) > math.MaxInt32 {
				Damaged("a value has an impossible length")
			}
			buffer.spans[i] = Span{uint32(start), uint32(len(buffer.data))}
		}
		last = append(last[:0], previous...)
		return Values{Len: n, Width: width, Data: buffer.data, Spans: buffer.spans}
	}, shared + len(rest)
}
