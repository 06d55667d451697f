package batch

import (
	"slices"
	"unsafe"
)

// A large table or a sorted partition is read at random, and each read would wait for memory. Asking for a batch's
// values ahead of their use lets those waits overlap with each other, and with other work. It never changes a result.

const (
	// cacheBytes is about how much stays in a core's cache beside the batches that stream through it.
	cacheBytes = 256 << 10
	// Beyond farBytes most reads take long. Some processors then ignore most of a batch's hints, since they have room for
	// only a few dozen. Real reads that do not wait for each other always count.
	farBytes = 4 << 20
)

// Prefetch asks for some values of c, unless c is small enough to be in the cache. The values must lie side by side.
// A negative row does no harm.
func (c Column) Prefetch(rows []int32) {
	switch bytes := uintptr(c.Len) * c.Stride; {
	case bytes <= cacheBytes:
		return
	case bytes > farBytes:
		touchRows(c, rows)
		return
	}
	prefetchRows(c.Data, c.Stride, rows)
	if cacheLine%c.Stride != 0 { // A value may end in another line.
		prefetchRows(unsafe.Add(c.Data, c.Stride-1), c.Stride, rows)
	}
}

// touchRows reads the first and the last byte of each row.
func touchRows(c Column, rows []int32) {
	var sum byte
	for _, row := range rows {
		first := c.At(int(max(row, 0)))
		sum += *(*byte)(first) + *(*byte)(unsafe.Add(first, c.Stride-1))
	}
	consume(sum)
}

// Concatenate fills dst with the values of some short slices, which may lie all over memory. T must be Flat.
func (t *Type) Concatenate(dst Slice, parts []Slice) {
	room := bytesAt(dst.Data, uintptr(dst.Len)*t.Size)
	var bytes [64]string
	for some := range slices.Chunk(parts, len(bytes)) {
		for i, part := range some {
			bytes[i] = unsafe.String((*byte)(part.Data), uintptr(part.Len)*t.Size)
		}
		touchStrings(Column{unsafe.Pointer(&bytes), unsafe.Sizeof(""), len(some)})
		for _, part := range bytes[:len(some)] {
			room = room[copy(room, part):]
		}
	}
}

// PrefetchStrings asks for the bytes of the strings in c. Rows that were just reordered have those all over memory.
func (t *Type) PrefetchStrings(c Column) {
	switch t.kind {
	case kindString:
		if !repeatsAddresses(c) {
			touchStrings(c)
		}
	case kindStruct:
		for i := range t.fields {
			t.fields[i].PrefetchStrings(c.Field(&t.fields[i]))
		}
	}
}

// touchStrings reads the first, the middle and the last byte of each string.
func touchStrings(c Column) {
	var sum byte
	for i := range c.Len {
		if s := *(*string)(c.At(i)); len(s) > 0 {
			sum += s[0] + s[len(s)/2] + s[len(s)-1]
		}
	}
	consume(sum)
}

// consume keeps the compiler from dropping the reads that went into a sum.
//
//go:noinline
func consume(byte) {}
