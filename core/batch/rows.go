package batch

import (
	"encoding/binary"
	"net/netip"
	"reflect"
	"time"
	"unsafe"
)

// Values that do not suit columns are written one by one. A slice, map or pointer starts with one of these marks.
const (
	markNil = iota
	markNew
	markSeen // plus the number of the earlier one, within the same element
)

type rowWriter struct {
	out       []byte
	seen      map[origin]int // only for types that may be cyclic
	locations map[*time.Location]int
}

func (w *rowWriter) number(n int) { w.out = binary.AppendVarint(w.out, int64(n)) }

func (w *rowWriter) text(s string) {
	w.number(len(s))
	w.out = append(w.out, s...)
}

func (w *rowWriter) column(t *Type, c Column) {
	if t.cyclic {
		w.seen = map[origin]int{}
	}
	for i := range c.Len {
		if len(w.seen) > 0 {
			w.seen = map[origin]int{}
		}
		w.value(t, c.At(i))
	}
}

// mark writes the mark for what p points at, and reports whether its content must follow.
func (w *rowWriter) mark(p unsafe.Pointer, size uintptr, shape reflect.Kind) bool {
	o := origin{uintptr(*(*unsafe.Pointer)(p)), size, shape}
	if o.at == 0 {
		w.number(markNil)
		return false
	}
	if earlier, ok := w.seen[o]; ok {
		w.number(markSeen + earlier)
		return false
	}
	if w.seen != nil {
		w.seen[o] = len(w.seen)
	}
	w.number(markNew)
	return true
}

func (w *rowWriter) each(t *Type, s Slice) {
	if t.kind == kindFlat {
		w.out = append(w.out, bytesAt(s.Data, uintptr(s.Len)*t.Size)...)
		return
	}
	for i := range s.Len {
		w.value(t, t.At(s, i))
	}
}

func (w *rowWriter) value(t *Type, p unsafe.Pointer) {
	switch t.kind {
	case kindFlat:
		w.each(t, One(p))
	case kindString:
		w.text(*(*string)(p))
	case kindArray:
		w.each(t.elem, Slice{Data: p, Len: t.Reflect.Len()})
	case kindStruct:
		for _, f := range t.fields {
			w.value(f.Type, unsafe.Add(p, f.Offset))
		}
	case kindSlice:
		s := *(*Slice)(p)
		w.number(s.Len)
		if w.mark(p, uintptr(s.Len)*t.elem.Size, reflect.Slice) {
			w.each(t.elem, s)
		}
	case kindPointer:
		if w.mark(p, t.elem.Size, reflect.Pointer) {
			w.value(t.elem, *(*unsafe.Pointer)(p))
		}
	case kindMap:
		if w.mark(p, 0, reflect.Map) {
			keys, values := t.entries(p)
			w.number(keys.Len)
			w.each(t.mapKey, keys)
			w.each(t.elem, values)
		}
	case kindInterface:
		w.boxed(t.value(p).Elem())
	case kindTime:
		w.time(*(*time.Time)(p))
	case kindAddr:
		raw, _ := (*netip.Addr)(p).MarshalBinary() // it cannot fail
		w.text(string(raw))
	case kindShared:
		w.shared(t, *(*unsafe.Pointer)(p))
	case kindFunc, kindRefused:
		if err := (&Copier{elements: true}).deepen(t, p); err != nil {
			panic(codecFailure{err})
		}
	case kindCleared:
	}
}

func (w *rowWriter) boxed(value reflect.Value) {
	if !value.IsValid() {
		w.text("")
		return
	}
	w.text(Register(value.Type()))
	copied := reflect.New(value.Type())
	copied.Elem().Set(value)
	w.value(TypeOf(value.Type()), copied.UnsafePointer())
}

type rowReader struct {
	in        []byte
	seen      []unsafe.Pointer
	locations []*time.Location
}

func (r *rowReader) number() int {
	n, used := binary.Varint(r.in)
	if used <= 0 {
		panic(codecFailure{errTruncated})
	}
	r.in = r.in[used:]
	return int(n)
}

func (r *rowReader) take(n int) []byte {
	if n < 0 || n > len(r.in) {
		panic(codecFailure{errTruncated})
	}
	taken := r.in[:n]
	r.in = r.in[n:]
	return taken
}

func (r *rowReader) text() string {
	raw := r.take(r.number())
	return unsafe.String(unsafe.SliceData(raw), len(raw))
}

func (r *rowReader) column(t *Type, c Column) {
	for i := range c.Len {
		r.seen = r.seen[:0]
		r.value(t, c.At(i))
	}
}

// mark reads a mark and sets the pointer at p, with allocate if it is new. It reports whether content follows.
func (r *rowReader) mark(p unsafe.Pointer, allocate func() unsafe.Pointer) bool {
	word := (*unsafe.Pointer)(p)
	switch mark := r.number(); {
	case mark == markNil:
		*word = nil
	case mark == markNew:
		*word = allocate()
		r.seen = append(r.seen, *word)
		return true
	case mark >= markSeen && mark-markSeen < len(r.seen):
		*word = r.seen[mark-markSeen]
	default:
		panic(codecFailure{errTruncated})
	}
	return false
}

func (r *rowReader) each(t *Type, s Slice) {
	if t.kind == kindFlat {
		size := uintptr(s.Len) * t.Size
		copy(bytesAt(s.Data, size), r.take(int(size)))
		return
	}
	for i := range s.Len {
		r.value(t, t.At(s, i))
	}
}

func (r *rowReader) value(t *Type, p unsafe.Pointer) {
	switch t.kind {
	case kindFlat:
		r.each(t, One(p))
	case kindString:
		*(*string)(p) = r.text()
	case kindArray:
		r.each(t.elem, Slice{Data: p, Len: t.Reflect.Len()})
	case kindStruct:
		for _, f := range t.fields {
			r.value(f.Type, unsafe.Add(p, f.Offset))
		}
	case kindSlice:
		s, n := (*Slice)(p), r.number()
		s.Len, s.Cap = n, n
		if r.mark(p, func() unsafe.Pointer { return t.elem.Make(n).Data }) {
			r.each(t.elem, *s)
		}
	case kindPointer:
		if r.mark(p, func() unsafe.Pointer { return reflect.New(t.elem.Reflect).UnsafePointer() }) {
			r.value(t.elem, *(*unsafe.Pointer)(p))
		}
	case kindMap:
		if r.mark(p, func() unsafe.Pointer { return reflect.MakeMap(t.Reflect).UnsafePointer() }) {
			r.entries(t, t.value(p))
		}
	case kindInterface:
		r.boxed(t.value(p))
	case kindTime:
		*(*time.Time)(p) = r.time()
	case kindAddr:
		if err := (*netip.Addr)(p).UnmarshalBinary([]byte(r.text())); err != nil {
			panic(codecFailure{err})
		}
	case kindShared:
		*(*unsafe.Pointer)(p) = r.shared(t)
	case kindFunc, kindRefused, kindCleared:
		*(*unsafe.Pointer)(p) = nil
	}
}

func (r *rowReader) entries(t *Type, into reflect.Value) {
	n := r.number()
	keys, values := t.mapKey.Make(n), t.elem.Make(n)
	r.each(t.mapKey, keys)
	r.each(t.elem, values)
	for i := range n {
		into.SetMapIndex(t.mapKey.value(t.mapKey.At(keys, i)), t.elem.value(t.elem.At(values, i)))
	}
}

func (r *rowReader) boxed(into reflect.Value) {
	name := r.text()
	if name == "" {
		into.SetZero()
		return
	}
	dynamic := registered(name)
	value := reflect.New(dynamic)
	r.value(TypeOf(dynamic), value.UnsafePointer())
	into.Set(value.Elem())
}
