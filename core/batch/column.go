package batch

import (
	"reflect"
	"unsafe"
)

// Rows is how many elements an operator puts in a batch when it can choose.
const Rows = 1024

// Column is Len values, Stride bytes apart: a whole batch, or one field of each of its elements.
type Column struct {
	Data   unsafe.Pointer
	Stride uintptr
	Len    int
}

// At is the address of value i.
func (c Column) At(i int) unsafe.Pointer { return unsafe.Add(c.Data, uintptr(i)*c.Stride) }

// Field is the column of f in each of c's values.
func (c Column) Field(f *Field) Column { return c.shift(f.Offset) }

func (c Column) shift(offset uintptr) Column {
	if c.Len == 0 {
		return Column{Stride: c.Stride}
	}
	return Column{unsafe.Add(c.Data, offset), c.Stride, c.Len}
}

// Sub returns the values from index from up to, but not including, index to.
func (c Column) Sub(from, to int) Column {
	if from == to {
		return Column{Stride: c.Stride} // an address past the end would keep some other object alive
	}
	return Column{c.At(from), c.Stride, to - from}
}

// Slice views c as a batch. Its values must lie side by side, so that Stride is their size.
func (c Column) Slice() Slice { return Slice{c.Data, c.Len, c.Len} }

// Repeat is a column that holds the value at p n times.
func Repeat(p unsafe.Pointer, n int) Column { return Column{Data: p, Len: n} }

// Of views items as a batch.
func Of[T any](items []T) Slice {
	return Slice{unsafe.Pointer(unsafe.SliceData(items)), len(items), cap(items)}
}

// As views s as the []T that it is.
func As[T any](s Slice) []T { return unsafe.Slice((*T)(s.Data), s.Len) }

// Column views s as a column.
func (t *Type) Column(s Slice) Column { return Column{s.Data, t.Size, s.Len} }

// At is the address of s[i].
func (t *Type) At(s Slice, i int) unsafe.Pointer { return unsafe.Add(s.Data, uintptr(i)*t.Size) }

// Sub is s[from:to:to].
func (t *Type) Sub(s Slice, from, to int) Slice {
	if from == to {
		return Slice{}
	}
	return Slice{t.At(s, from), to - from, to - from}
}

// Distance is how many values lie from the start of one slice to that of another in the same array.
func (t *Type) Distance(from, to Slice) int {
	return int((uintptr(to.Data) - uintptr(from.Data)) / max(t.Size, 1))
}

// One views the value at p as a batch.
func One(p unsafe.Pointer) Slice { return Slice{p, 1, 1} }

// Make allocates n zero values. The result is never nil.
func (t *Type) Make(n int) Slice {
	if t.kind == kindFlat {
		words := make([]uint64, (uintptr(n)*t.Size+7)/8)
		return Slice{unsafe.Pointer(unsafe.SliceData(words)), n, n}
	}
	return Slice{reflect.MakeSlice(t.slice, n, n).UnsafePointer(), n, n}
}

// Resize returns a batch of n values, in the memory of s if that is large enough. The values are stale: they hold
// whatever was there before.
func (t *Type) Resize(s Slice, n int) Slice {
	if n > s.Cap {
		s = t.Make(max(n, min(2*s.Cap, Rows)))
	}
	s.Len = n
	return s
}

// Extend lengthens s by n stale values and returns the new part too.
func (t *Type) Extend(s Slice, n int) (whole, added Slice) {
	if s.Len+n > s.Cap {
		grown := t.Make(max(s.Len+n, 2*s.Cap))
		t.Move(t.Column(grown), t.Column(s))
		grown.Len = s.Len
		s = grown
	}
	s.Len += n
	return s, t.Sub(s, s.Len-n, s.Len)
}

// Append appends shallow copies of src to s.
func (t *Type) Append(s Slice, src Column) Slice {
	s, added := t.Extend(s, src.Len)
	t.Move(t.Column(added), src)
	return s
}

// AppendRows appends shallow copies of the given rows of src to s.
func (t *Type) AppendRows(s Slice, src Column, rows []int32) Slice {
	s, added := t.Extend(s, len(rows))
	t.Gather(t.Column(added), src, rows)
	return s
}

// Move sets dst[i] = src[i] for every value of src.
func (t *Type) Move(dst, src Column) {
	dense := dst.Stride == t.Size && src.Stride == t.Size
	switch {
	case src.Len == 0 || t.Size == 0:
	case dense && t.kind == kindFlat:
		size := uintptr(src.Len) * t.Size
		copy(bytesAt(dst.Data, size), bytesAt(src.Data, size))
	case dense && src.Len >= 32 && !t.skipsWords:
		reflect.Copy(reflect.SliceAt(t.Reflect, dst.Data, src.Len), reflect.SliceAt(t.Reflect, src.Data, src.Len))
	default:
		t.mover.move(dst, src)
	}
}

// Set copies the value at one address to another.
func (t *Type) Set(dst, src unsafe.Pointer) { t.mover.set(dst, src) }

// Gather sets dst[i] = src[rows[i]].
func (t *Type) Gather(dst, src Column, rows []int32) {
	if t.Size > 0 {
		t.mover.gather(dst, src, rows)
	}
}

// Scatter sets dst[rows[i]] = src[i].
func (t *Type) Scatter(dst Column, rows []int32, src Column) {
	if t.Size > 0 {
		t.mover.scatter(dst, rows, src)
	}
}

// Clear sets every value of c to zero.
func (t *Type) Clear(c Column) { t.Move(c, Repeat(t.Make(1).Data, c.Len)) }

// Interface returns a copy of the value at p.
func (t *Type) Interface(p unsafe.Pointer) any { return t.value(p).Interface() }

func (t *Type) value(p unsafe.Pointer) reflect.Value { return reflect.NewAt(t.Reflect, p).Elem() }

func bytesAt(p unsafe.Pointer, n uintptr) []byte { return unsafe.Slice((*byte)(p), n) }
