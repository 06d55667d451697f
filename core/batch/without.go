package batch

import (
	"bytes"
	"slices"
)

// Without returns a type with the layout of t that does not encode, decode or measure some fields, and need not copy
// them. Each path is a list of indexes through nested structs. If nothing would be left, it returns t, so that
// encoded values still take up room.
func (t *Type) Without(paths [][]int) *Type {
	if len(paths) == 0 {
		return t
	}
	view := t.without(paths)
	if view == nil {
		return t
	}
	if t.Size%wordSize == 0 {
		all := wordsOf(t.Reflect)
		kept := bytes.Repeat([]byte{skippedWord}, len(all))
		view.keepWords(0, all, kept)
		view.mover = moverOfWords(kept)
	}
	return view
}

// without returns nil if no byte is left.
func (t *Type) without(paths [][]int) *Type {
	switch {
	case t.Size == 0 || slices.ContainsFunc(paths, func(path []int) bool { return len(path) == 0 }):
		return nil
	case len(paths) == 0 || t.fields == nil:
		return t
	}
	view := *t
	view.kind, view.fields, view.isView = kindStruct, nil, true
	for i, f := range t.fields {
		var inside [][]int
		for _, path := range paths {
			if path[0] == i {
				inside = append(inside, path[1:])
			}
		}
		if f.Type = f.without(inside); f.Type != nil {
			view.fields = append(view.fields, f)
		}
	}
	if view.fields == nil {
		return nil
	}
	return &view
}

// keepWords copies from all to kept the letters of the words that a t at an offset uses.
func (t *Type) keepWords(offset uintptr, all, kept []byte) {
	if !t.isView {
		from, to := offset/wordSize, (offset+t.Size+wordSize-1)/wordSize
		copy(kept[from:to], all[from:to])
		return
	}
	for _, f := range t.fields {
		f.keepWords(offset+f.Offset, all, kept)
	}
}
