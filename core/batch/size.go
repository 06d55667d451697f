package batch

import (
	"reflect"
	"unsafe"
)

// Bytes estimates the memory that the values of c take, with all that they reach.
func (t *Type) Bytes(c Column) int64 {
	own := int64(c.Len) * int64(t.Size)
	if !t.mutable && !t.hasStrings {
		return own
	}
	var s sizer
	s.column(t, c)
	for len(s.postponed) > 0 {
		last := s.postponed[len(s.postponed)-1]
		s.postponed = s.postponed[:len(s.postponed)-1]
		s.column(last.typ, last.typ.Column(last.values))
	}
	return own + s.total
}

// mapOverhead is what an empty Go map takes.
const mapOverhead = 48

// sizer adds up what values reach. It postpones as a Descent does, but without func values, which would put it on the
// heap for every batch.
type sizer struct {
	total     int64
	seen      map[unsafe.Pointer]bool // only for types that may be cyclic
	depth     int
	postponed []typedValues
}

type typedValues struct {
	typ    *Type
	values Slice
}

func (s *sizer) column(t *Type, c Column) {
	switch {
	case c.Len == 0 || (!t.mutable && !t.hasStrings):
	case t.kind == kindString:
		s.total += int64(totalLen(c))
	case t.kind == kindSlice && t.elem.kind == kindFlat:
		s.total += int64(totalLen(c)) * int64(t.elem.Size)
	case t.kind == kindStruct:
		for i := range t.fields {
			s.column(t.fields[i].Type, c.Field(&t.fields[i]))
		}
	default:
		for i := range c.Len {
			s.value(t, c.At(i))
		}
	}
}

func (s *sizer) value(t *Type, p unsafe.Pointer) {
	if t.kind == kindArray {
		s.column(t.elem, Column{p, t.elem.Size, t.Reflect.Len()})
		return
	}
	target := *(*unsafe.Pointer)(p)
	if target == nil || s.seen[target] && t.kind != kindInterface {
		return
	}
	if t.cyclic && t.kind != kindInterface {
		if s.seen == nil {
			s.seen = map[unsafe.Pointer]bool{}
		}
		s.seen[target] = true
	}
	switch t.kind {
	case kindSlice:
		s.follow(t.elem, *(*Slice)(p))
	case kindPointer:
		s.follow(t.elem, One(target))
	case kindInterface:
		value := t.value(p).Elem()
		copied := reflect.New(value.Type())
		copied.Elem().Set(value)
		s.follow(TypeOf(value.Type()), One(copied.UnsafePointer()))
	case kindMap:
		count, entry := t.value(p).Len(), int64(t.mapKey.Size+t.elem.Size)
		s.total += mapOverhead + int64(max(count, 8))*entry // tables are about half full
		// Listing flat entries would show nothing more.
		if t.mapKey.Flat() && t.elem.Flat() {
			s.total += int64(count) * entry
			return
		}
		keys, values := t.entries(p)
		s.follow(t.mapKey, keys)
		s.follow(t.elem, values)
	}
}

// follow adds the values that a reference leads to.
func (s *sizer) follow(t *Type, values Slice) {
	s.total += int64(values.Len) * int64(t.Size)
	if s.depth == maxDescent {
		s.postponed = append(s.postponed, typedValues{t, values})
		return
	}
	s.depth++
	s.column(t, t.Column(values))
	s.depth--
}
