package batch

import (
	"bytes"
	"reflect"
	"unsafe"
)

// mover copies values of one shape, which is the sequence of pointer words and other words that they consist of. The
// shape matters because pointers must be stored as pointers, for the garbage collector's write barrier.
type mover interface {
	set(dst, src unsafe.Pointer)
	move(dst, src Column)
	gather(dst, src Column, rows []int32)
	scatter(dst Column, rows []int32, src Column)
}

const wordSize = unsafe.Sizeof(uintptr(0))

// The words of a value are described by a letter each.
const (
	pointerWord = 'p'
	scalarWord  = 's'
	skippedWord = '-' // it need not be copied
)

// maxShapeWords is the most words that a compiled mover copies. The compiler keeps that many in registers.
const maxShapeWords = 4

// These compose a struct from its words, for use as the T of a shape.
type (
	two[A, B any] struct {
		_ A
		_ B
	}
	three[A, B, C any]   = two[two[A, B], C]
	four[A, B, C, D any] = two[two[A, B], two[C, D]]
)

// shapes has a compiled mover for every sequence of up to maxShapeWords pointers and scalars.
var shapes = func() map[string]mover {
	all := map[string]mover{}
	addShapes1[unsafe.Pointer](all, "p")
	addShapes1[uintptr](all, "s")
	return all
}()

func addShapes1[A any](all map[string]mover, words string) {
	all[words] = shape[A]{}
	addShapes2[A, unsafe.Pointer](all, words+"p")
	addShapes2[A, uintptr](all, words+"s")
}

func addShapes2[A, B any](all map[string]mover, words string) {
	all[words] = shape[two[A, B]]{}
	addShapes3[A, B, unsafe.Pointer](all, words+"p")
	addShapes3[A, B, uintptr](all, words+"s")
}

func addShapes3[A, B, C any](all map[string]mover, words string) {
	all[words] = shape[three[A, B, C]]{}
	all[words+"p"] = shape[four[A, B, C, unsafe.Pointer]]{}
	all[words+"s"] = shape[four[A, B, C, uintptr]]{}
}

func moverFor(r reflect.Type) mover {
	size := r.Size()
	if hasPointers(r) || size > 0 && size%wordSize == 0 && size <= 2*maxShapeWords*wordSize {
		return moverOfWords(wordsOf(r))
	}
	switch size {
	case 1:
		return shape[[1]byte]{}
	case 2:
		return shape[[2]byte]{}
	case 4:
		return shape[[4]byte]{}
	}
	return flatShape(size)
}

func wordsOf(r reflect.Type) []byte {
	words := bytes.Repeat([]byte{scalarWord}, int(r.Size()/wordSize))
	markPointers(r, words)
	return words
}

// moverOfWords returns a mover for the described words. A long value, or one with skipped words, is copied in pieces.
func moverOfWords(words []byte) mover {
	if whole, ok := shapes[string(words)]; ok {
		return whole
	}
	var all pieces
	for start := 0; start < len(words); {
		run, _, _ := bytes.Cut(words[start:min(start+maxShapeWords, len(words))], []byte{skippedWord})
		if len(run) > 0 {
			all = append(all, piece{shapes[string(run)], uintptr(start) * wordSize})
		}
		start += max(len(run), 1)
	}
	return all
}

func markPointers(r reflect.Type, words []byte) {
	if !hasPointers(r) {
		return
	}
	switch r.Kind() {
	case reflect.Struct:
		for i := range r.NumField() {
			f := r.Field(i)
			markPointers(f.Type, words[f.Offset/wordSize:])
		}
	case reflect.Array:
		for i := range uintptr(r.Len()) {
			markPointers(r.Elem(), words[i*r.Elem().Size()/wordSize:])
		}
	case reflect.Interface:
		words[0], words[1] = pointerWord, pointerWord
	default:
		words[0] = pointerWord
	}
}

// shape is the mover for values that have the same words as T. The compiler makes its loops for each T in shapes.
type shape[T any] struct{}

func (shape[T]) set(dst, src unsafe.Pointer) { *(*T)(dst) = *(*T)(src) }

// move takes four values in a turn, since finding their addresses costs more than copying them.
func (shape[T]) move(dst, src Column) {
	i := 0
	for ; i+4 <= src.Len; i += 4 {
		to, from := dst.At(i), src.At(i)
		*(*T)(to) = *(*T)(from)
		*(*T)(unsafe.Add(to, dst.Stride)) = *(*T)(unsafe.Add(from, src.Stride))
		to, from = unsafe.Add(to, 2*dst.Stride), unsafe.Add(from, 2*src.Stride)
		*(*T)(to) = *(*T)(from)
		*(*T)(unsafe.Add(to, dst.Stride)) = *(*T)(unsafe.Add(from, src.Stride))
	}
	for ; i < src.Len; i++ {
		*(*T)(dst.At(i)) = *(*T)(src.At(i))
	}
}

// gather and scatter avoid multiplying by strides where they can, since that takes longer than the copying.
func (shape[T]) gather(dst, src Column, rows []int32) {
	var to uintptr
	if size := unsafe.Sizeof(*new(T)); src.Stride == size {
		for _, row := range rows {
			*(*T)(unsafe.Add(dst.Data, to)) = *(*T)(unsafe.Add(src.Data, uintptr(row)*size))
			to += dst.Stride
		}
		return
	}
	for _, row := range rows {
		*(*T)(unsafe.Add(dst.Data, to)) = *(*T)(src.At(int(row)))
		to += dst.Stride
	}
}

func (shape[T]) scatter(dst Column, rows []int32, src Column) {
	var from uintptr
	for _, row := range rows {
		*(*T)(dst.At(int(row))) = *(*T)(unsafe.Add(src.Data, from))
		from += src.Stride
	}
}

// flatShape copies values of that many bytes, which hold no pointers.
type flatShape uintptr

func (s flatShape) set(dst, src unsafe.Pointer) {
	copy(bytesAt(dst, uintptr(s)), bytesAt(src, uintptr(s)))
}

func (s flatShape) move(dst, src Column) {
	for i := range src.Len {
		s.set(dst.At(i), src.At(i))
	}
}

func (s flatShape) gather(dst, src Column, rows []int32) {
	for i, row := range rows {
		s.set(dst.At(i), src.At(int(row)))
	}
}

func (s flatShape) scatter(dst Column, rows []int32, src Column) {
	for i, row := range rows {
		s.set(dst.At(int(row)), src.At(i))
	}
}

// pieces copies wide values a few words at a time, each piece in a tight loop of its own.
type pieces []piece

type piece struct {
	mover
	offset uintptr
}

// blockRows is how many values stay in the processor's cache from their first piece to their last.
const blockRows = 128

func (all pieces) set(dst, src unsafe.Pointer) {
	for _, p := range all {
		p.set(unsafe.Add(dst, p.offset), unsafe.Add(src, p.offset))
	}
}

func (all pieces) move(dst, src Column) {
	for from := 0; from < src.Len; from += blockRows {
		to := min(from+blockRows, src.Len)
		for _, p := range all {
			p.move(dst.Sub(from, to).shift(p.offset), src.Sub(from, to).shift(p.offset))
		}
	}
}

func (all pieces) gather(dst, src Column, rows []int32) {
	for from := 0; from < len(rows); from += blockRows {
		to := min(from+blockRows, len(rows))
		for _, p := range all {
			p.gather(dst.Sub(from, to).shift(p.offset), src.shift(p.offset), rows[from:to])
		}
	}
}

func (all pieces) scatter(dst Column, rows []int32, src Column) {
	for from := 0; from < len(rows); from += blockRows {
		to := min(from+blockRows, len(rows))
		for _, p := range all {
			p.scatter(dst.shift(p.offset), rows[from:to], src.Sub(from, to).shift(p.offset))
		}
	}
}
