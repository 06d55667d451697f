package support

import (
	"cmp"
	"reflect"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/ferro/ferro/interp/internal/goruntime"
)

// The flags of a slice expression.
const (
	HasMax  = 1 << iota // it has three indices
	OfArray             // The operand is an array, so errors mention a length and not a capacity.
)

// Reslice is s[low:high:limit] for elements of a size.
func Reslice(g *Thread, s Slice, low, high, limit, size, flags int) Slice {
	if low < 0 || low > high || high > limit || limit > s.Cap {
		g.fail(badBounds(s.Cap, low, high, limit, flags))
		return Slice{}
	}
	if low < limit { // an empty result must not point past the end
		s.Data = unsafe.Add(s.Data, low*size)
	}
	return Slice{s.Data, high - low, limit - low}
}

func badBounds(capacity, low, high, limit, flags int) any {
	if flags&OfArray != 0 && (uint(limit) > uint(capacity) || flags&HasMax == 0 && uint(high) > uint(capacity)) {
		var empty [0]int
		x, err := limit, provoke(func() { _ = empty[: 0 : zero+1] })
		if flags&HasMax == 0 {
			x, err = high, provoke(func() { _ = empty[:zero+1] })
		}
		return goruntime.WithBounds(err, x, capacity)
	}
	s := make([]struct{}, capacity)
	if flags&HasMax != 0 {
		return provoke(func() { _ = s[low:high:limit] })
	}
	return provoke(func() { _ = s[low:high] })
}

// Substring is s[low:high].
func Substring(g *Thread, s string, low, high int) string {
	defer g.catch()
	return s[low:high]
}

// Elements has the helpers for slices of one shape of element.
type Elements struct{ slice reflect.Type }

// ElementsOf returns the helpers for slices of elem.
func ElementsOf(elem reflect.Type) Elements { return Elements{reflect.SliceOf(elem)} }

func (e Elements) view(s *Slice) reflect.Value {
	return reflect.NewAt(e.slice, unsafe.Pointer(s)).Elem()
}

// Make is the built-in make.
func (e Elements) Make(g *Thread, length, capacity int) Slice {
	defer g.catch()
	const addressSpace = 1 << 48
	fits := func(n int) bool { return n >= 0 && n <= addressSpace/max(1, int(e.slice.Elem().Size())) }
	if e.slice.Elem().Size() == 0 {
		return as[Slice](make([]struct{}, length, capacity))
	}
	if !fits(length) {
		length = -1
	}
	if length < 0 || length > capacity || !fits(capacity) {
		return as[Slice](make([]byte, length, zero-1))
	}
	return Slice{reflect.MakeSlice(e.slice, length, capacity).UnsafePointer(), length, capacity}
}

// Grow makes room for one more element, as append would.
func (e Elements) Grow(s Slice) Slice {
	e.view(&s).Grow(1)
	return s
}

// Append is append(s, more...).
func (e Elements) Append(g *Thread, s, more Slice) Slice {
	defer g.catch()
	if e.slice.Elem().Size() == 0 {
		return as[Slice](append(as[[]struct{}](s), as[[]struct{}](more)...))
	}
	all := e.view(&s)
	all.Grow(more.Len)
	s.Len += more.Len
	reflect.Copy(all.Slice(s.Len-more.Len, s.Len), e.view(&more))
	return s
}

// Copy is the built-in copy.
func (e Elements) Copy(to, from Slice) int { return reflect.Copy(e.view(&to), e.view(&from)) }

// Clear is the built-in clear.
func (e Elements) Clear(s Slice) { e.view(&s).Clear() }

// Unsafe is unsafe.Slice.
func (e Elements) Unsafe(g *Thread, data unsafe.Pointer, length int) Slice {
	defer g.catch()
	return Slice{reflect.SliceAt(e.slice.Elem(), data, length).UnsafePointer(), length, length}
}

// Sorter returns slices.Sort for an ordered kind.
func Sorter(kind reflect.Kind) func(Slice) {
	return map[reflect.Kind]func(Slice){
		reflect.Int: sortAs[int], reflect.Int8: sortAs[int8], reflect.Int16: sortAs[int16], reflect.Int32: sortAs[int32],
		reflect.Int64: sortAs[int64], reflect.Uint: sortAs[uint], reflect.Uint8: sortAs[uint8],
		reflect.Uint16: sortAs[uint16],
		reflect.Uint32: sortAs[uint32], reflect.Uint64: sortAs[uint64], reflect.Uintptr: sortAs[uint],
		reflect.Float32: sortAs[float32], reflect.Float64: sortAs[float64], reflect.String: sortAs[string],
	}[kind]
}

func sortAs[E cmp.Ordered](s Slice) { slices.Sort(as[[]E](s)) }

// BytesOf returns the bytes of s without copying them.
func BytesOf(s string) Slice { return Slice{unsafe.Pointer(unsafe.StringData(s)), len(s), len(s)} }

// UnsafeString is unsafe.String.
func UnsafeString(g *Thread, data unsafe.Pointer, length int) string {
	defer g.catch()
	return unsafe.String((*byte)(data), length)
}

// Add is unsafe.Add.
func Add(p unsafe.Pointer, n int) unsafe.Pointer { return unsafe.Add(p, n) }

// StringToBytes is []byte(s).
func StringToBytes(s string) Slice { return as[Slice]([]byte(s)) }

// StringToRunes is []rune(s).
func StringToRunes(s string) Slice { return as[Slice]([]rune(s)) }

// BytesToString is string(bytes).
func BytesToString(s Slice) string { return string(as[[]byte](s)) }

// RunesToString is string(runes).
func RunesToString(s Slice) string { return string(as[[]rune](s)) }

// IntToString is string(n).
func IntToString(n int) string {
	if n < 0 || n > utf8.MaxRune {
		n = utf8.RuneError
	}
	return string(rune(n))
}

// RuneAt returns the rune at an offset, and the offset of the next.
func RuneAt(s string, offset int) (rune, int) {
	r, width := utf8.DecodeRuneInString(s[offset:])
	return r, offset + width
}
