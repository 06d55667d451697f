package page

import (
	"encoding/binary"

	"github.com/ferro/ferro/core/files/parquet/meta"
)

// A valueDecoder returns the next n values of a page, which last until its next call.
type valueDecoder func(n int) Values

// newValueDecoder decodes a page that does not use the dictionary. It also returns the most bytes that the page's
// values can take, which few encodings let exceed the page's own size.
func newValueDecoder(c *Column, h *meta.PageHeader, data []byte, buffer *Buffer) (_ valueDecoder, size int) {
	width, integer := c.Width(), c.Physical == meta.Int32 || c.Physical == meta.Int64
	switch {
	case h.Encoding == meta.Plain:
		return plainDecoder(c, data, buffer), len(data)
	case h.Encoding == meta.RLE && c.Physical == meta.Boolean:
		runs, _ := cutPrefixed(data)
		return booleanRuns(runs, buffer), len(data)
	case h.Encoding == meta.ByteStreamSplit && width > 0:
		return byteStreams(data, width, buffer), len(data)
	case h.Encoding == meta.DeltaBinaryPacked && integer:
		return deltaIntegers(newDeltas(data, h.Entries), width, buffer), len(data)
	case h.Encoding == meta.DeltaLengthByteArray && c.Physical == meta.ByteArray:
		return deltaLengthByteArrays(data, h.Entries, buffer), len(data)
	case h.Encoding == meta.DeltaByteArray && c.Physical >= meta.ByteArray:
		return deltaByteArrays(data, h.Entries, width, buffer)
	}
	Damaged("a page has the encoding %d, which its column cannot have", h.Encoding)
	return nil, 0
}

// cutPrefixed splits data after a part that starts with its own length.
func cutPrefixed(data []byte) (part, rest []byte) {
	length, data := cut(data, 4)
	return cut(data, int(binary.LittleEndian.Uint32(length)))
}

func plainDecoder(c *Column, data []byte, buffer *Buffer) valueDecoder {
	switch c.Physical {
	case meta.Boolean:
		return plainBooleans(data, buffer)
	case meta.ByteArray:
		return plainByteArrays(data, buffer)
	}
	width := c.Width()
	return func(n int) (values Values) {
		values.Len, values.Width = n, width
		values.Data, data = cut(data, n*width)
		return values
	}
}

func plainBooleans(data []byte, buffer *Buffer) valueDecoder {
	next := 0
	return func(n int) Values {
		cut(data, (next+n+7)/8)
		values := buffer.Fixed(n, 1)
		for i := range values.Data {
			bit := uint(next + i)
			values.Data[i] = data[bit/8] >> (bit % 8) & 1
		}
		next += n
		return values
	}
}

func plainByteArrays(data []byte, buffer *Buffer) valueDecoder {
	return func(n int) Values {
		cut(data, 4*n)
		buffer.spans = Resize(buffer.spans, n)
		spans, page, end := buffer.spans, data, 0
		for i := range spans {
			start := end + 4
			if start > len(page) {
				cut(page, start)
			}
			end = start + int(binary.LittleEndian.Uint32(page[end:start]))
			spans[i] = Span{uint32(start), uint32(end)}
		}
		page, data = cut(page, end)
		return Values{Len: n, Data: page, Spans: spans}
	}
}

func booleanRuns(data []byte, buffer *Buffer) valueDecoder {
	runs := newHybrid(data, 1, 2)
	var bits []int32
	return func(n int) Values {
		bits = Resize(bits, n)
		runs.read(bits)
		values := buffer.Fixed(n, 1)
		for i, bit := range bits {
			values.Data[i] = byte(bit)
		}
		return values
	}
}

// byteStreams decodes a page that has every value's first byte, then every value's second, and so on.
func byteStreams(data []byte, width int, buffer *Buffer) valueDecoder {
	count, next := len(data)/width, 0
	return func(n int) Values {
		if next+n > count || count*width != len(data) {
			Damaged("a page has fewer values than it says")
		}
		values := buffer.Fixed(n, width)
		for stream := range width {
			for i, b := range data[stream*count+next:][:n] {
				values.Data[i*width+stream] = b
			}
		}
		next += n
		return values
	}
}

// legacyLevels rewrites levels in the deprecated BIT_PACKED encoding, which starts at each byte's top bit, as runs.
func legacyLevels(data []byte, count, width int) (runs, rest []byte) {
	data, rest = cut(data, (count*width+7)/8)
	levels := make([]int32, count)
	for bit := range count * width {
		levels[bit/width] = levels[bit/width]<<1 | int32(data[bit/8]>>(7-bit%8)&1)
	}
	return appendPacked(nil, levels, width), rest
}
