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
	markSeen // The number of the earlier reference, within the same element, is added to this.

	markSentinel = -1 // A sentinel error follows: its number, and then its content.
	// markPostponed is markNew whose content follows the rest of the element, because it lies too deep. It may also
	// precede the name of the type in an interface.
	markPostponed = -2
	markInside    = -3 // A pointer into an earlier reference. That one's number and the offset follow.
)

type rowWriter struct {
	out       []byte
	seen      map[origin]int    // only for types that may be cyclic
	parts     map[origin]inside // Where pointers may lead within what has been seen.
	locations map[*time.Location]int
	descent   Descent
	inKeys    int // the number of maps whose keys are being written
	wrapped   int // the number of sentinels whose content is being written
}

type inside struct{ reference, offset int }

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
			w.seen, w.parts = map[origin]int{}, nil
		}
		w.value(t, c.At(i))
		w.descent.Finish()
	}
}

// reference writes the mark for the slice, pointer or map, and its content if that is new.
func (w *rowWriter) reference(t *Type, target Slice, size uintptr) {
	o := origin{uintptr(target.Data), size, t.Reflect.Kind()}
	if o.at == 0 {
		w.number(markNil)
		return
	}
	if earlier, ok := w.seen[o]; ok {
		w.number(markSeen + earlier)
		return
	}
	if place, ok := w.parts[o]; ok {
		w.number(markInside)
		w.number(place.reference)
		w.number(place.offset)
		return
	}
	w.remember(o)
	w.rememberParts(t, target)
	if w.descent.Enter() {
		w.number(markNew)
		w.content(t, target)
		w.descent.Leave()
	} else {
		w.number(markPostponed)
		w.descent.Postpone(func() { w.content(t, target) })
	}
}

func (w *rowWriter) remember(o origin) {
	if w.seen != nil {
		w.seen[o] = len(w.seen)
	}
}

// rememberParts notes where pointers may lead within the reference that was remembered last.
func (w *rowWriter) rememberParts(t *Type, target Slice) {
	if w.seen == nil || t.kind == kindMap {
		return
	}
	for offset, size := range t.elem.partsPointedTo(target.Len) {
		if t.kind == kindPointer && size == t.elem.Size {
			continue // It is the reference itself.
		}
		if w.parts == nil {
			w.parts = map[origin]inside{}
		}
		w.parts[origin{uintptr(target.Data) + offset, size, reflect.Pointer}] = inside{len(w.seen) - 1, int(offset)}
	}
}

// content writes what a slice, pointer or map of type t refers to.
func (w *rowWriter) content(t *Type, target Slice) {
	if t.kind != kindMap {
		w.each(t.elem, target)
		return
	}
	m := target.Data
	keys, values := t.entries(unsafe.Pointer(&m))
	w.number(keys.Len)
	w.inKeys++
	w.each(t.mapKey, keys)
	w.inKeys--
	w.each(t.elem, values)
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
		w.reference(t, s, uintptr(s.Len)*t.elem.Size)
	case kindPointer:
		if !w.sentinel(t, p) {
			w.reference(t, One(*(*unsafe.Pointer)(p)), t.elem.Size)
		}
	case kindMap:
		w.reference(t, One(*(*unsafe.Pointer)(p)), 0)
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
		if err := (&Copier{elements: true}).deepenAll(t, p); err != nil {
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
	name, dynamic, copied := Register(value.Type()), TypeOf(value.Type()), reflect.New(value.Type())
	copied.Elem().Set(value)
	switch {
	case !dynamic.IsBoxed() || w.inKeys > 0: // a key must be whole before it is hashed
		w.text(name)
		w.value(dynamic, copied.UnsafePointer())
	case w.descent.Enter():
		w.text(name)
		w.value(dynamic, copied.UnsafePointer())
		w.descent.Leave()
	default:
		w.number(markPostponed)
		w.text(name)
		w.descent.Postpone(func() { w.value(dynamic, copied.UnsafePointer()) })
	}
}

type rowReader struct {
	in        []byte
	seen      []unsafe.Pointer
	locations []*time.Location
	descent   Descent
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
		r.descent.Finish()
	}
}

// reference reads a slice of n elements, a pointer or a map, and returns its first word.
func (r *rowReader) reference(t *Type, n int) unsafe.Pointer {
	switch mark := r.number(); {
	case mark == markNil:
		return nil
	case mark == markNew:
		if t.kind == kindMap { // Its number of entries comes next.
			ahead := rowReader{in: r.in}
			n = min(ahead.number(), len(r.in))
		}
		target := r.allocate(t, n)
		r.content(t, target)
		return target.Data
	case mark == markPostponed:
		target := r.allocate(t, n)
		r.descent.Postpone(func() { r.content(t, target) })
		return target.Data
	case mark == markSentinel && t.kind == kindPointer:
		return r.sentinel(t)
	case mark == markInside && t.kind == kindPointer:
		if earlier, offset := r.number(), r.number(); earlier >= 0 && earlier < len(r.seen) && offset >= 0 {
			return unsafe.Add(r.seen[earlier], offset)
		}
	case mark >= markSeen && mark-markSeen < len(r.seen):
		return r.seen[mark-markSeen]
	}
	panic(codecFailure{errTruncated})
}

func (r *rowReader) allocate(t *Type, n int) (target Slice) {
	switch t.kind {
	case kindMap:
		target = One(reflect.MakeMapWithSize(t.Reflect, max(n, 0)).UnsafePointer())
	case kindPointer:
		target = One(reflect.New(t.elem.Reflect).UnsafePointer())
	default:
		target = t.elem.Make(n)
	}
	r.seen = append(r.seen, target.Data)
	return target
}

func (r *rowReader) content(t *Type, target Slice) {
	if t.kind != kindMap {
		r.each(t.elem, target)
		return
	}
	m := target.Data
	r.entries(t, t.value(unsafe.Pointer(&m)))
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
		n := r.number()
		*(*Slice)(p) = Slice{r.reference(t, n), n, n}
	case kindPointer, kindMap:
		*(*unsafe.Pointer)(p) = r.reference(t, 1)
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
	t.fillMap(into, keys, values)
}

func (r *rowReader) boxed(into reflect.Value) {
	length := r.number()
	if length == 0 {
		into.SetZero()
		return
	}
	if length == markPostponed {
		dynamic := registered(r.text())
		if !dynamic.IsBoxed() {
			panic(codecFailure{errTruncated})
		}
		box := Box(into, reflect.New(dynamic.Reflect).Elem())
		r.descent.Postpone(func() { r.value(dynamic, box) })
		return
	}
	raw := r.take(length)
	dynamic := registered(unsafe.String(&raw[0], length))
	value := reflect.New(dynamic.Reflect)
	r.value(dynamic, value.UnsafePointer())
	into.Set(value.Elem())
}
