package wire

import (
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

// Unlike elements, the values of this file keep their sharing and cycles, and may hold functions and handles.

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
		wholes batch.Wholes
	}
	valueReader struct {
		*Decoder
		walk
		newWholes batch.Wholes // Those that this value is the first of the message to reach.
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
	w.each(codingOf(t), batch.One(p))
	w.descent.Finish()
}

// Value reads into the zero value at p. T need only have the layout of the writer's.
func (d *Decoder) Value(t reflect.Type, p unsafe.Pointer) {
	r := &valueReader{Decoder: d}
	r.each(codingOf(t), batch.One(p))
	r.descent.Finish()
}

// byKind is like Value, but writes t part by part even if it has a special encoding.
func (e *Encoder) byKind(t reflect.Type, p unsafe.Pointer) {
	w := &valueWriter{Encoder: e}
	w.parts(codingOf(t), p)
	w.descent.Finish()
}

func (d *Decoder) byKind(t reflect.Type, p unsafe.Pointer) {
	r := &valueReader{Decoder: d}
	r.parts(codingOf(t), p)
	r.descent.Finish()
}

func (e *valueWriter) each(c *coding, values batch.Slice) {
	if c.Flat() {
		e.out = append(e.out, unsafe.Slice((*byte)(values.Data), uintptr(values.Len)*c.Size)...)
		return
	}
	for i := range values.Len {
		if c.special != nil {
			c.special.encode(e.Encoder, c.At(values, i))
		} else {
			e.parts(c, c.At(values, i))
		}
	}
}

func (d *valueReader) each(c *coding, values batch.Slice) {
	if c.Flat() {
		size := values.Len * int(c.Size)
		copy(unsafe.Slice((*byte)(values.Data), size), d.take(size))
		return
	}
	for i := range values.Len {
		if c.special != nil {
			c.special.decode(d.Decoder, c.At(values, i))
		} else {
			d.parts(c, c.At(values, i))
		}
	}
}

func (e *valueWriter) parts(c *coding, p unsafe.Pointer) {
	switch t := c.typ; t.Kind() {
	case reflect.String:
		e.Text(*(*string)(p))
	case reflect.Array:
		e.each(codingOf(t.Elem()), batch.Slice{Data: p, Len: t.Len()})
	case reflect.Struct:
		for _, f := range c.fields {
			if at := unsafe.Add(p, f.offset); f.isHandle {
				e.opaque(t, at)
			} else {
				e.each(f.coding, batch.One(at))
			}
		}
	case reflect.Slice:
		e.slice(batch.TypeOf(t.Elem()), *(*batch.Slice)(p))
	case reflect.Pointer:
		e.pointer(t, p)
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

func (d *valueReader) parts(c *coding, p unsafe.Pointer) {
	switch t := c.typ; t.Kind() {
	case reflect.String:
		*(*string)(p) = d.Text()
	case reflect.Array:
		d.each(codingOf(t.Elem()), batch.Slice{Data: p, Len: t.Len()})
	case reflect.Struct:
		for _, f := range c.fields {
			if at := unsafe.Add(p, f.offset); f.isHandle {
				d.opaque(at)
			} else {
				d.each(f.coding, batch.One(at))
			}
		}
	case reflect.Slice:
		*(*batch.Slice)(p) = d.slice(batch.TypeOf(t.Elem()))
	case reflect.Pointer:
		*(*unsafe.Pointer)(p) = d.pointer(t)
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
	e.each(codingOf(t.Key()), batch.Slice{Data: keys.UnsafePointer(), Len: n})
	e.inKeys--
	e.each(codingOf(t.Elem()), batch.Slice{Data: values.UnsafePointer(), Len: n})
}

func (d *valueReader) entries(m reflect.Value) {
	n, t := d.Int(), m.Type()
	keys, values := reflect.MakeSlice(reflect.SliceOf(t.Key()), n, n), reflect.MakeSlice(reflect.SliceOf(t.Elem()), n, n)
	d.inKeys++
	d.each(codingOf(t.Key()), batch.Slice{Data: keys.UnsafePointer(), Len: n})
	d.inKeys--
	d.each(codingOf(t.Elem()), batch.Slice{Data: values.UnsafePointer(), Len: n})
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
	content := func() { e.each(codingOf(value.Type()), batch.One(copied.UnsafePointer())) }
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
		d.follow(func() { d.each(codingOf(dynamic), batch.One(box)) })
		return
	}
	d.each(codingOf(dynamic), batch.One(value.UnsafePointer()))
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
