// Package page reads and writes the pages of one Parquet column chunk: their compression, levels and encodings.
//
// A chunk is a sequence of entries. Each has a repetition level and a definition level, which place it in its row,
// and has a value if its definition level is the column's greatest. This package knows only physical types; package
// parquet gives the levels and the values their meaning.
//
// A Reader decodes a page a run of entries at a time, so its memory depends on the page's bytes and never on a count
// that the file states. It checks everything that it hands on: levels are in range, and indexes are in the dictionary.
// Damage is reported by a panic, which keeps error checks out of the decoding loops; callers defer Catch.
package page

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/ferro/ferro/core/files/parquet/meta"
)

// Column is a leaf of a file's schema.
type Column struct {
	meta.Element
	Path          []string
	MaxDefinition int32
	MaxRepetition int32
}

// Values are physical values, with no nulls among them.
type Values struct {
	Len   int
	Width int    // the bytes in each value, which are little-endian numbers or raw bytes; 0 for byte arrays
	Data  []byte // the values one after another, or what Spans refer to
	Spans []Span // of byte arrays
}

// Span is a range of Values.Data.
type Span struct{ Start, End uint32 }

// At returns the bytes of value i.
func (v *Values) At(i int) []byte {
	if v.Width == 0 {
		return v.Data[v.Spans[i].Start:v.Spans[i].End]
	}
	return v.Data[i*v.Width : (i+1)*v.Width]
}

// As views values whose width is the size of a T.
func As[T any](v Values) []T { return view[T](v.Data)[:v.Len] }

func view[T any](data []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data))/unsafe.Sizeof(zero))
}

// Buffer is reusable memory for Values. Each call overwrites the result of the last.
type Buffer struct {
	data  []byte
	spans []Span
}

// Fixed returns room for n values of a width.
func (b *Buffer) Fixed(n, width int) Values {
	b.data = Resize(b.data, n*width)
	return Values{Len: n, Width: width, Data: b.data}
}

// Pick returns the values of from that are at the given positions. Byte arrays are not copied.
func (b *Buffer) Pick(from Values, positions []int32) Values {
	if from.Width == 0 {
		b.spans = Resize(b.spans, len(positions))
		Gather(b.spans, from.Spans, positions)
		return Values{Len: len(positions), Data: from.Data, Spans: b.spans}
	}
	picked := b.Fixed(len(positions), from.Width)
	switch from.Width {
	case 4:
		Gather(As[uint32](picked), As[uint32](from), positions)
	case 8:
		Gather(As[uint64](picked), As[uint64](from), positions)
	default:
		for i, position := range positions {
			copy(picked.At(i), from.At(int(position)))
		}
	}
	return picked
}

// Gather sets dst[i] to src[positions[i]].
func Gather[T any](dst, src []T, positions []int32) {
	dst = dst[:len(positions)]
	for i, position := range positions {
		dst[i] = src[position]
	}
}

// Resize returns n stale elements, in the memory of s if that is large enough.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// failure is the panic that ends the reading of a file.
type failure struct{ err error }

// Fail ends the reading with an error.
func Fail(err error) { panic(failure{err}) }

// Damaged ends the reading because the file breaks the format's rules.
func Damaged(format string, args ...any) { Fail(&DamageError{fmt.Sprintf(format, args...)}) }

// DamageError says how a file breaks the format's rules.
type DamageError struct{ Reason string }

func (e *DamageError) Error() string { return e.Reason }

// Catch must be deferred. It passes the error of Fail or Damaged to report. Other panics go on.
func Catch(report func(error)) {
	switch recovered := recover().(type) {
	case nil:
	case failure:
		report(recovered.err)
	default:
		panic(recovered)
	}
}

// cut splits data after n bytes, which the file has promised.
func cut(data []byte, n int) (front, rest []byte) {
	if n < 0 || n > len(data) {
		Damaged("a page has less data than it says")
	}
	return data[:n], data[n:]
}
