package batch

import (
	"reflect"
	"unsafe"
)

// mover copies values of one shape. Pointer words must be stored as pointers, for the garbage collector's write
// barrier.
type mover interface {
	set(dst, src unsafe.Pointer)
	move(dst, src Column)
	gather(dst, src Column, rows []int32)
	scatter(dst Column, rows []int32, src Column)
}

const wordSize = unsafe.Sizeof(uintptr(0))

type (
	// headed is a pointer and the plain words that follow it.
	headed[Rest any] struct {
		_ unsafe.Pointer
		_ Rest
	}
	both[A, B any] struct {
		_ A
		_ B
	}
	ps  = headed[[1]uintptr]
	pss = headed[[2]uintptr]
)

// commonShapes has compiled movers, by the shape's words: p for a pointer, s for a scalar.
var commonShapes = map[string]mover{
	"s": shape[uintptr]{}, "ss": shape[[2]uintptr]{}, "sss": shape[[3]uintptr]{}, "ssss": shape[[4]uintptr]{},
	"p": shape[unsafe.Pointer]{}, "ps": shape[ps]{}, "pss": shape[pss]{}, "psss": shape[headed[[3]uintptr]]{},
	"sps": shape[both[uintptr, ps]]{}, "spss": shape[both[uintptr, pss]]{},
	"spsss": shape[both[uintptr, headed[[3]uintptr]]]{},
	"psps":  shape[both[ps, ps]]{}, "pspss": shape[both[ps, pss]]{}, "ssp": shape[both[[2]uintptr, unsafe.Pointer]]{},
}

func moverFor(r reflect.Type) mover {
	size := r.Size()
	if !hasPointers(r) && (size == 0 || size%wordSize != 0 || size > 4*wordSize) {
		switch size {
		case 1:
			return shape[[1]byte]{}
		case 2:
			return shape[[2]byte]{}
		case 4:
			return shape[[4]byte]{}
		}
		return anyShape{size: size}
	}
	words := make([]byte, size/wordSize)
	for i := range words {
		words[i] = 's'
	}
	markPointers(r, words)
	if m, ok := commonShapes[string(words)]; ok {
		return m
	}
	return anyShape{size: size, words: words}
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
		words[0], words[1] = 'p', 'p'
	default:
		words[0] = 'p'
	}
}

type shape[T any] struct{}

func (shape[T]) set(dst, src unsafe.Pointer) { *(*T)(dst) = *(*T)(src) }

func (shape[T]) move(dst, src Column) {
	for i := range src.Len {
		*(*T)(dst.At(i)) = *(*T)(src.At(i))
	}
}

func (shape[T]) gather(dst, src Column, rows []int32) {
	for i, row := range rows {
		*(*T)(dst.At(i)) = *(*T)(src.At(int(row)))
	}
}

func (shape[T]) scatter(dst Column, rows []int32, src Column) {
	for i, row := range rows {
		*(*T)(dst.At(int(row))) = *(*T)(src.At(i))
	}
}

// anyShape copies word by word, or as bytes when there are no pointers and so no words.
type anyShape struct {
	size  uintptr
	words []byte
}

func (s anyShape) set(dst, src unsafe.Pointer) {
	if s.words == nil {
		copy(bytesAt(dst, s.size), bytesAt(src, s.size))
		return
	}
	for i, word := range s.words {
		to, from := unsafe.Add(dst, uintptr(i)*wordSize), unsafe.Add(src, uintptr(i)*wordSize)
		if word == 'p' {
			*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(from)
		} else {
			*(*uintptr)(to) = *(*uintptr)(from)
		}
	}
}

func (s anyShape) move(dst, src Column) {
	for i := range src.Len {
		s.set(dst.At(i), src.At(i))
	}
}

func (s anyShape) gather(dst, src Column, rows []int32) {
	for i, row := range rows {
		s.set(dst.At(i), src.At(int(row)))
	}
}

func (s anyShape) scatter(dst Column, rows []int32, src Column) {
	for i, row := range rows {
		s.set(dst.At(int(row)), src.At(i))
	}
}
