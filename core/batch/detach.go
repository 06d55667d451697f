package batch

import (
	"cmp"
	"slices"
	"unsafe"
)

// Detach turns the shallow copies in c into deep ones, so that writing through them changes nothing else.
// Strings may go on sharing their bytes. Its error is a *CopyError.
func (t *Type) Detach(c Column) error { return t.detach(c, false) }

// Own is Detach that copies strings too, so that keeping the values does not keep a read buffer alive.
func (t *Type) Own(c Column) error { return t.detach(c, true) }

// Clone returns a deep copy of c that shares no memory with it.
func (t *Type) Clone(c Column) (Slice, error) {
	copied := t.Make(c.Len)
	t.Move(t.Column(copied), c)
	return copied, t.Own(t.Column(copied))
}

// DetachFromDriver is Detach for values that the user's code gives to tasks. The errors in them become sentinels.
func (t *Type) DetachFromDriver(c Column) error {
	if !t.cyclic { // it holds no interface
		return t.Detach(c)
	}
	return t.detachEach(c, true)
}

// detach works a field at a time, so that a whole column's strings or slices take one allocation.
func (t *Type) detach(c Column, withStrings bool) error {
	if c.Len == 0 || (!t.mutable && (!withStrings || !t.hasStrings)) {
		return nil
	}
	switch {
	case t.kind == kindString:
		ownStrings(c)
	case t.kind == kindStruct && !t.cyclic:
		for i := range t.fields {
			f := &t.fields[i]
			if err := f.detach(c.Field(f), withStrings); err != nil {
				return within("."+f.Name, err)
			}
		}
	case t.kind == kindSlice && !t.cyclic:
		all := t.elem.concat(c)
		used := 0
		for i := range c.Len {
			if s := (*Slice)(c.At(i)); s.Data != nil {
				*s = t.elem.window(all, used, s.Len)
				used += s.Len
			}
		}
		return t.elem.detach(t.elem.Column(all), withStrings)
	default:
		return t.detachEach(c, false)
	}
	return nil
}

func (t *Type) detachEach(c Column, fromDriver bool) error {
	copier := Copier{elements: true, fromDriver: fromDriver, untracked: !t.cyclic}
	for i := range c.Len {
		copier.copies, copier.originals = nil, nil
		if err := copier.deepenAll(t, c.At(i)); err != nil {
			return err
		}
	}
	return nil
}

// DetachChanged detaches what a fold has changed in an accumulator: after is its result, and before is a shallow copy
// of its argument. It leaves alone the memory that the two have in common, or a fold that appends would take quadratic
// time.
func (t *Type) DetachChanged(before, after Ref) error {
	switch {
	case !t.mutable || string(bytesAt(before.p, t.Size)) == string(bytesAt(after.p, t.Size)):
		return nil
	case t.kind == kindStruct:
		var err error
		for _, f := range t.fields {
			err = cmp.Or(err, f.DetachChanged(before.Field(&f), after.Field(&f)))
		}
		return err
	case t.kind != kindSlice:
		return t.Detach(t.Column(after.Slice()))
	}
	old, s := *Deref[Slice](before), Deref[Slice](after)
	if s.Data == old.Data {
		return t.elem.Detach(t.elem.Column(*s).Sub(min(old.Len, s.Len), s.Len))
	}
	if s.Data == nil {
		return nil
	}
	// The copy keeps some spare capacity, or the next append would move it again.
	copied := t.elem.Make(min(s.Cap, 2*s.Len))
	copied.Len = s.Len
	t.elem.Move(t.elem.Column(copied), t.elem.Column(*s))
	*s = copied
	return t.elem.Detach(t.elem.Column(copied))
}

// MayHoldMaps reports whether a value may reach a map.
func (t *Type) MayHoldMaps() bool { return t.holdsMaps(map[*Type]bool{}) }

func (t *Type) holdsMaps(seen map[*Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	return t.kind == kindMap || t.kind == kindInterface || t.kind == kindFunc || t.elem.holdsMaps(seen) ||
		slices.ContainsFunc(t.fields, func(f Field) bool { return f.holdsMaps(seen) })
}

var nothing uint64

// window is s[from:from+n:from+n], and is not nil even when it is empty.
func (t *Type) window(s Slice, from, n int) Slice {
	if n == 0 {
		return Slice{Data: unsafe.Pointer(&nothing)}
	}
	return Slice{t.At(s, from), n, n}
}

const cacheLine = 64

// concat joins a column of []t into one new batch.
func (t *Type) concat(slices Column) Slice {
	room := totalLen(slices)
	if slices.Len == 1 && t.Size > 0 {
		// A single value is usually a task's accumulator. Writing to it would slow every core that reads the same cache line.
		room = (room*int(t.Size) + cacheLine - 1) &^ (cacheLine - 1) / int(t.Size)
	}
	all := t.Make(room)
	all.Len = 0
	for i := range slices.Len {
		all = t.Append(all, t.Column(*(*Slice)(slices.At(i))))
	}
	return all
}

// totalLen adds up the lengths in a column of strings or slices, which both keep theirs in the second word.
func totalLen(c Column) (total int) {
	for i := range c.Len {
		total += *(*int)(unsafe.Add(c.At(i), wordSize))
	}
	return total
}

func ownStrings(c Column) {
	arena := make([]byte, totalLen(c))
	for i := range c.Len {
		s := (*string)(c.At(i))
		if n := copy(arena, *s); n > 0 {
			*s, arena = unsafe.String(&arena[0], n), arena[n:]
		} else {
			*s = ""
		}
	}
}
