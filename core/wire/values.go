package wire

import (
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

// Unlike elements, the values of this file keep their sharing and cycles, and may hold functions and handles.

// A slice, map or pointer starts with one of these marks.
const (
	markNil = iota
	markNew
	markInside // A pointer into an earlier one. That one's number and the offset follow.
	markSeen   // plus the number of the earlier one
)

// origin names something that has been written. A slice's is where its capacity ends, which its subslices share.
type origin struct {
	at, size uintptr
	kind     reflect.Kind
}

type written struct {
	number, capacity int
	offset           uintptr        // It is not 0 for a struct that lies inside what has that number.
	original         unsafe.Pointer // kept alive, or its address could be given to another value
}

// Put writes a value whose type the reader knows.
func Put[T any](e *Encoder, value T) { e.Value(reflect.TypeFor[T](), unsafe.Pointer(&value)) }

// Get reads what Put wrote.
func Get[T any](d *Decoder) (value T) {
	d.Value(reflect.TypeFor[T](), unsafe.Pointer(&value))
	return value
}

// valueWriter and valueReader each walk one value. They postpone the same parts, so the message need not say which.
type (
	valueWriter struct {
		*Encoder
		walk
	}
	valueReader struct {
		*Decoder
		walk
	}
)

type walk struct {
	descent batch.Descent
	inKeys  int // the number of maps whose keys are being walked
}

// follow walks what a reference leads to, now or later.
func (w *walk) follow(content func()) {
	if w.descent.Enter() {
		content()
		w.descent.Leave()
	} else {
		w.descent.Postpone(content)
	}
}

// canFillLater reports whether a t in an interface may be postponed. A key must be whole before it is hashed.
func (w *walk) canFillLater(t reflect.Type) bool { return w.inKeys == 0 && batch.TypeOf(t).IsBoxed() }

// Value writes the value of type t at p, and all that it reaches.
func (e *Encoder) Value(t reflect.Type, p unsafe.Pointer) {
	w := &valueWriter{Encoder: e}
	w.each(t, batch.One(p))
	w.descent.Finish()
}

// Value reads into the zero value at p. T need only have the layout of the writer's.
func (d *Decoder) Value(t reflect.Type, p unsafe.Pointer) {
	r := &valueReader{Decoder: d}
	r.each(t, batch.One(p))
	r.descent.Finish()
}

// byKind is like Value, but writes t part by part even if it has a special encoding.
func (e *Encoder) byKind(t reflect.Type, p unsafe.Pointer) {
	w := &valueWriter{Encoder: e}
	w.parts(t, p)
	w.descent.Finish()
}

func (d *Decoder) byKind(t reflect.Type, p unsafe.Pointer) {
	r := &valueReader{Decoder: d}
	r.parts(t, p)
	r.descent.Finish()
}

func (e *valueWriter) each(t reflect.Type, values batch.Slice) {
	plan := batch.TypeOf(t)
	if plan.Flat() {
		e.out = append(e.out, unsafe.Slice((*byte)(values.Data), uintptr(values.Len)*plan.Size)...)
		return
	}
	special := specialFor(t)
	for i := range values.Len {
		if special != nil {
			special.encode(e.Encoder, plan.At(values, i))
		} else {
			e.parts(t, plan.At(values, i))
		}
	}
}

func (d *valueReader) each(t reflect.Type, values batch.Slice) {
	plan := batch.TypeOf(t)
	if plan.Flat() {
		size := values.Len * int(plan.Size)
		copy(unsafe.Slice((*byte)(values.Data), size), d.take(size))
		return
	}
	special := specialFor(t)
	for i := range values.Len {
		if special != nil {
			special.decode(d.Decoder, plan.At(values, i))
		} else {
			d.parts(t, plan.At(values, i))
		}
	}
}

// mark writes the mark for a slice, map or pointer. It reports whether the content is new, and so must be written next.
func (e *Encoder) mark(data unsafe.Pointer, o origin, capacity int) bool {
	if data == nil {
		e.Int(markNil)
		return false
	}
	if earlier, ok := e.seen[o]; ok && earlier.capacity >= capacity && capacity > 0 {
		if earlier.offset == 0 {
			e.Int(markSeen + earlier.number)
		} else {
			e.Int(markInside)
			e.Int(earlier.number)
			e.Int(int(earlier.offset))
		}
		return false
	}
	if e.seen == nil {
		e.seen = map[origin]written{}
	}
	e.seen[o] = written{number: e.marks, capacity: capacity, original: data}
	e.marks++
	e.Int(markNew)
	return true
}

// markParts lets pointers into the values that were marked last find the same places when they are read.
func (e *Encoder) markParts(t reflect.Type, values batch.Slice) {
	for offset, size := range batch.TypeOf(t).PointedParts(values.Len) {
		o := origin{uintptr(values.Data) + offset, size, reflect.Pointer}
		if _, known := e.seen[o]; !known {
			e.seen[o] = written{number: e.marks - 1, capacity: 1, offset: offset, original: values.Data}
		}
	}
}

// mark returns what the mark stands for, and whether its content follows.
func (d *Decoder) mark(allocate func() batch.Slice) (target batch.Slice, isNew bool) {
	switch mark := d.Int(); mark {
	case markNil:
		return batch.Slice{}, false
	case markNew:
		target = allocate()
		d.seen = append(d.seen, target)
		return target, true
	case markInside:
		whole := d.seen[d.Int()]
		return batch.One(unsafe.Add(whole.Data, d.Int())), false
	default:
		return d.seen[mark-markSeen], false
	}
}

func (e *valueWriter) parts(t reflect.Type, p unsafe.Pointer) {
	switch t.Kind() {
	case reflect.String:
		e.Text(*(*string)(p))
	case reflect.Array:
		e.each(t.Elem(), batch.Slice{Data: p, Len: t.Len()})
	case reflect.Struct:
		for _, f := range fieldsOf(t) {
			if at := unsafe.Add(p, f.Offset); f.isHandle {
				e.opaque(t, at)
			} else {
				e.each(f.Type, batch.One(at))
			}
		}
	case reflect.Slice:
		s, size := *(*batch.Slice)(p), t.Elem().Size()
		e.Int(s.Len)
		e.Int(s.Cap)
		if e.mark(s.Data, origin{uintptr(s.Data) + uintptr(s.Cap)*size, size, reflect.Slice}, s.Cap) {
			whole := batch.Slice{Data: s.Data, Len: s.Cap}
			e.markParts(t.Elem(), whole)
			e.follow(func() { e.each(t.Elem(), whole) })
		}
	case reflect.Pointer:
		to, plan := *(*unsafe.Pointer)(p), batch.TypeOf(t)
		if e.Bool(to != nil && plan.IsSentinel(to)) {
			e.Rows(plan, batch.One(p))
		} else if e.mark(to, origin{uintptr(to), t.Elem().Size(), reflect.Pointer}, 1) {
			e.markParts(t.Elem(), batch.One(to))
			e.follow(func() { e.each(t.Elem(), batch.One(to)) })
		}
	case reflect.Map:
		if to := *(*unsafe.Pointer)(p); e.mark(to, origin{at: uintptr(to), kind: reflect.Map}, 1) {
			e.follow(func() { e.entries(mapAt(t, to)) })
		}
	case reflect.Interface:
		e.boxed(reflect.NewAt(t, p).Elem().Elem())
	case reflect.Func:
		e.opaque(t, p)
	default:
		if *(*unsafe.Pointer)(p) != nil {
			Fail(&batch.CopyError{What: "a " + t.String()})
		}
	}
}

func (d *valueReader) parts(t reflect.Type, p unsafe.Pointer) {
	switch t.Kind() {
	case reflect.String:
		*(*string)(p) = d.Text()
	case reflect.Array:
		d.each(t.Elem(), batch.Slice{Data: p, Len: t.Len()})
	case reflect.Struct:
		for _, f := range fieldsOf(t) {
			if at := unsafe.Add(p, f.Offset); f.isHandle {
				d.opaque(at)
			} else {
				d.each(f.Type, batch.One(at))
			}
		}
	case reflect.Slice:
		d.slice(batch.TypeOf(t.Elem()), (*batch.Slice)(p))
	case reflect.Pointer:
		d.pointer(t, p)
	case reflect.Map:
		to, isNew := d.mark(func() batch.Slice { return batch.One(reflect.MakeMap(t).UnsafePointer()) })
		*(*unsafe.Pointer)(p) = to.Data
		if isNew {
			d.follow(func() { d.entries(mapAt(t, to.Data)) })
		}
	case reflect.Interface:
		d.boxed(reflect.NewAt(t, p).Elem())
	case reflect.Func:
		d.opaque(p)
	}
}

func (d *valueReader) slice(elem *batch.Type, s *batch.Slice) {
	length, capacity := d.Int(), d.Int()
	whole, isNew := d.mark(func() batch.Slice { return elem.Make(capacity) })
	*s = batch.Slice{Data: elem.At(whole, whole.Len-capacity), Len: length, Cap: capacity}
	if isNew {
		d.follow(func() { d.each(elem.Reflect, whole) })
	}
}

func (d *valueReader) pointer(t reflect.Type, p unsafe.Pointer) {
	if isSentinel := d.Bool(); isSentinel {
		plan := batch.TypeOf(t)
		plan.Set(p, d.Rows(plan).Data)
		return
	}
	to, isNew := d.mark(func() batch.Slice { return batch.One(reflect.New(t.Elem()).UnsafePointer()) })
	*(*unsafe.Pointer)(p) = to.Data
	if isNew {
		d.follow(func() { d.each(t.Elem(), to) })
	}
}

// mapAt returns the map of type t whose one word is m.
func mapAt(t reflect.Type, m unsafe.Pointer) reflect.Value {
	return reflect.NewAt(t, unsafe.Pointer(&m)).Elem()
}

func (e *valueWriter) entries(m reflect.Value) {
	n, t := m.Len(), m.Type()
	keys, values := reflect.MakeSlice(reflect.SliceOf(t.Key()), n, n), reflect.MakeSlice(reflect.SliceOf(t.Elem()), n, n)
	for i, entries := 0, m.MapRange(); entries.Next(); i++ {
		keys.Index(i).SetIterKey(entries)
		values.Index(i).SetIterValue(entries)
	}
	if e.trial && n > 1 {
		order := fixedOrder(keys)
		keys, values = permuted(keys, order), permuted(values, order)
	}
	e.Int(n)
	e.inKeys++
	e.each(t.Key(), batch.Slice{Data: keys.UnsafePointer(), Len: n})
	e.inKeys--
	e.each(t.Elem(), batch.Slice{Data: values.UnsafePointer(), Len: n})
}

func (d *valueReader) entries(m reflect.Value) {
	n, t := d.Int(), m.Type()
	keys, values := reflect.MakeSlice(reflect.SliceOf(t.Key()), n, n), reflect.MakeSlice(reflect.SliceOf(t.Elem()), n, n)
	d.inKeys++
	d.each(t.Key(), batch.Slice{Data: keys.UnsafePointer(), Len: n})
	d.inKeys--
	d.each(t.Elem(), batch.Slice{Data: values.UnsafePointer(), Len: n})
	for i := range n {
		m.SetMapIndex(keys.Index(i), values.Index(i))
	}
}

func (e *valueWriter) boxed(value reflect.Value) {
	if !value.IsValid() {
		e.Type(nil)
		return
	}
	e.Type(value.Type())
	copied := reflect.New(value.Type())
	copied.Elem().Set(value)
	content := func() { e.each(value.Type(), batch.One(copied.UnsafePointer())) }
	if e.canFillLater(value.Type()) {
		e.follow(content)
	} else {
		content()
	}
}

func (d *valueReader) boxed(holder reflect.Value) {
	dynamic := d.Type()
	if dynamic == nil {
		return
	}
	value := reflect.New(dynamic)
	if d.canFillLater(dynamic) {
		box := batch.Box(holder, value.Elem())
		d.follow(func() { d.each(dynamic, batch.One(box)) })
		return
	}
	d.each(dynamic, batch.One(value.UnsafePointer()))
	holder.Set(value.Elem())
}

func (e *Encoder) opaque(t reflect.Type, p unsafe.Pointer) {
	if pointer := *(*unsafe.Pointer)(p); e.Bool(pointer != nil) {
		e.metOpaque = true
		if e.trial {
			return
		}
		e.codec.code.EncodeOpaque(e, t, pointer)
	}
}

func (d *Decoder) opaque(p unsafe.Pointer) {
	if d.Bool() {
		*(*unsafe.Pointer)(p) = d.codec.code.DecodeOpaque(d)
	}
}
