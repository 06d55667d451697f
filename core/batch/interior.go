package batch

import (
	"iter"
	"reflect"
)

// Some values are pointed into from within. The elements of a container/list point at a field of their list, and the
// nodes of a tree may point at their parent inside a slice. A copy is only right if those pointers lead into the copy
// of the whole. So whatever copies or encodes an element also notes the structs inside it that such a pointer could
// lead to.

// part is a struct that lies at an offset within a value.
type part struct{ offset, size uintptr }

// findPointedParts lists the structs within a value of t, itself included, whose pointer types t can reach.
func (t *Type) findPointedParts() {
	if !t.scattered {
		return
	}
	pointedTo := map[*Type]bool{}
	t.addPointees(pointedTo, map[*Type]bool{})
	var visit func(inner *Type, offset uintptr)
	visit = func(inner *Type, offset uintptr) {
		if inner.Reflect.Kind() == reflect.Struct && inner.Size > 0 && pointedTo[inner] {
			t.pointedParts = append(t.pointedParts, part{offset, inner.Size})
		}
		for _, f := range inner.fields {
			visit(f.Type, offset+f.Offset)
		}
	}
	visit(t, 0)
}

func (t *Type) addPointees(pointedTo, seen map[*Type]bool) {
	if t == nil || seen[t] {
		return
	}
	seen[t] = true
	if t.kind == kindPointer {
		pointedTo[t.elem] = true
	}
	t.elem.addPointees(pointedTo, seen)
	t.mapKey.addPointees(pointedTo, seen)
	for _, f := range t.fields {
		f.addPointees(pointedTo, seen)
	}
}

// partsPointedTo yields the offset and size of each struct, within n adjacent values, that those values may point to.
func (t *Type) partsPointedTo(n int) iter.Seq2[uintptr, uintptr] {
	return func(yield func(offset, size uintptr) bool) {
		for _, p := range t.pointedParts {
			for i := range uintptr(n) {
				if !yield(i*t.Size+p.offset, p.size) {
					return
				}
			}
		}
	}
}
