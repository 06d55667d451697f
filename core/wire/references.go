package wire

import (
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

// This file writes slices and pointers, so that those which share memory in the writer share it in the reader.

// A slice, map or pointer starts with one of these marks.
const (
	markNil = iota
	markNew
	markSeen // plus the number of the earlier one
)

// origin names something that has been written. A slice's is where its capacity ends, which its subslices share.
type origin struct {
	at, size uintptr
	kind     reflect.Kind
}

type written struct {
	number, capacity int
	original         unsafe.Pointer // kept alive, or its address could be given to another value
}

// mark writes the mark for a slice, map or pointer. It reports whether the content is new, and so must be written next.
func (e *Encoder) mark(data unsafe.Pointer, o origin, capacity int) bool {
	if data == nil {
		e.Int(markNil)
		return false
	}
	if earlier, ok := e.seen[o]; ok && earlier.capacity >= capacity && capacity > 0 {
		e.Int(markSeen + earlier.number)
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

// mark returns what the mark stands for, and whether its content follows.
func (d *Decoder) mark(allocate func() batch.Slice) (target batch.Slice, isNew bool) {
	switch mark := d.Int(); mark {
	case markNil:
		return batch.Slice{}, false
	case markNew:
		target = allocate()
		d.seen = append(d.seen, target)
		return target, true
	default:
		return d.seen[mark-markSeen], false
	}
}

func (e *valueWriter) slice(elem *batch.Type, s batch.Slice) {
	e.Int(s.Len)
	e.Int(s.Cap)
	if !e.partOfWhole(s.Data, uintptr(s.Cap)*elem.Size) {
		e.array(elem, batch.Slice{Data: s.Data, Len: s.Cap})
	}
}

func (d *valueReader) slice(elem *batch.Type) batch.Slice {
	length, capacity := d.Int(), d.Int()
	data := d.partOfWhole()
	if data == nil {
		data, _ = d.array(elem, capacity)
	}
	return batch.Slice{Data: data, Len: length, Cap: capacity}
}

func (e *valueWriter) array(elem *batch.Type, values batch.Slice) {
	end := uintptr(values.Data) + uintptr(values.Len)*elem.Size
	if e.mark(values.Data, origin{end, elem.Size, reflect.Slice}, values.Len) {
		e.follow(func() { e.each(codingOf(elem.Reflect), values) })
	}
}

func (d *valueReader) array(elem *batch.Type, n int) (data unsafe.Pointer, isNew bool) {
	values, isNew := d.mark(func() batch.Slice { return elem.Make(n) })
	if isNew {
		d.follow(func() { d.each(codingOf(elem.Reflect), values) })
	}
	return elem.At(values, values.Len-n), isNew
}

func (e *valueWriter) pointer(t reflect.Type, p unsafe.Pointer) {
	to, plan, size := *(*unsafe.Pointer)(p), batch.TypeOf(t), t.Elem().Size()
	if e.Bool(to != nil && plan.IsSentinel(to)) {
		e.Rows(plan, batch.One(p))
	} else if !e.partOfWhole(to, size) && e.mark(to, origin{uintptr(to), size, reflect.Pointer}, 1) {
		e.follow(func() { e.each(codingOf(t.Elem()), batch.One(to)) })
	}
}

func (d *valueReader) pointer(t reflect.Type) unsafe.Pointer {
	if isSentinel := d.Bool(); isSentinel {
		return *(*unsafe.Pointer)(d.Rows(batch.TypeOf(t)).Data)
	}
	if part := d.partOfWhole(); part != nil {
		return part
	}
	to, isNew := d.mark(func() batch.Slice { return batch.One(reflect.New(t.Elem()).UnsafePointer()) })
	if isNew {
		d.follow(func() { d.each(codingOf(t.Elem()), to) })
	}
	return to.Data
}

// partOfWhole reports whether size bytes at p lie in one of the wholes. If so, it writes that whole and their offset.
func (e *valueWriter) partOfWhole(p unsafe.Pointer, size uintptr) bool {
	whole, offset, found := e.wholes.Find(p, size)
	if e.Bool(found) {
		e.Layout(whole.Elem.Reflect)
		e.Int(whole.Values.Len)
		e.Int(int(offset))
		e.array(whole.Elem, whole.Values)
	}
	return found
}

// partOfWhole returns nil if the writer's reported false.
func (d *valueReader) partOfWhole() unsafe.Pointer {
	if !d.Bool() {
		return nil
	}
	elem, n, offset := batch.TypeOf(d.Type()), d.Int(), d.Int()
	data, isNew := d.array(elem, n)
	if isNew {
		d.newWholes = append(d.newWholes, batch.Whole{Elem: elem, Values: batch.Slice{Data: data, Len: n, Cap: n}})
	}
	return unsafe.Add(data, offset)
}
