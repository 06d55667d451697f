package batch

import "reflect"

// Without returns a type that is t in every way, except that copying values may leave some of their fields alone.
// Each path is a list of indexes through nested structs. One that leads anywhere else is ignored.
func Without[Path ~[]int](t *Type, paths []Path) *Type {
	if len(paths) == 0 || t.Size == 0 || t.Size%wordSize != 0 {
		return t
	}
	words := wordsOf(t.Reflect)
	var inValue []Path
	for _, path := range paths {
		if f := t.FieldAt(path); f != nil {
			for i := (f.Offset + wordSize - 1) / wordSize; i < (f.Offset+f.Size)/wordSize; i++ {
				words[i] = skippedWord
			}
		}
		if len(path) > 0 && path[0] == 1 {
			inValue = append(inValue, path[1:])
		}
	}
	view := *t
	view.mover, view.skipsWords = moverOfWords(words), true
	if t.IsPair() {
		view.Value = &Field{Without(t.Value.Type, inValue), t.Value.Name, t.Value.Offset}
	}
	return &view
}

// FieldAt returns the field that some indexes lead to through nested structs and arrays, with its offset in a t,
// or else nil.
func (t *Type) FieldAt(path []int) *Field {
	found := t.Whole()
	for _, i := range path {
		if found.Reflect.Kind() == reflect.Array && i >= 0 && i < found.Reflect.Len() {
			found = &Field{Type: found.elem, Offset: found.Offset + uintptr(i)*found.elem.Size}
			continue
		}
		if i < 0 || i >= len(found.fields) {
			return nil
		}
		next := found.fields[i]
		next.Offset += found.Offset
		found = &next
	}
	return found
}
