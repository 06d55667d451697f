package batch

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// CopyError says that a value holds something that cannot be given to a task.
type CopyError struct {
	What string // such as "a channel"
	Path string // from the value to it, such as ".jobs[2].done"; empty for the value itself
}

func (e *CopyError) Error() string {
	if e.Path == "" {
		return e.What + " cannot be copied to or from a task"
	}
	return fmt.Sprintf("%s (at %s) cannot be copied to or from a task", e.What, e.Path)
}

func within(step string, err error) error {
	if refused := (*CopyError)(nil); errors.As(err, &refused) {
		refused.Path = step + refused.Path
	}
	return err
}

// Copier deep-copies variables. Whatever two of them share, their copies share, and cycles stay cycles. If one points
// into the middle of what another holds, that takes a second pass (whole.go).
// Immutable values of the standard library are not copied. Nor are errors, which become sentinels.
// It is not safe for concurrent use.
type Copier struct {
	// Func is given the address of each non-nil func in a copy and may store another there.
	// If it is nil, funcs are copied as they are.
	Func func(p unsafe.Pointer) error
	// Overlap, if set, is told when a variable reaches memory that an earlier one did. Variables are numbered from 0, in
	// the order of the calls of Variable that succeeded.
	Overlap func(earlier int)
	// Wholes lists the memory that must be copied in one piece, whichever part of it is reached.
	Wholes Wholes

	runs         []Whole // All memory that pointers and slices have led to.
	copiedWholes Wholes

	copies    map[origin]knownCopy
	originals []original
	variables int // copied so far

	descent Descent
	failure error // The first error of a postponed part of the walk.
	inKeys  int   // the number of maps whose keys are being copied
	wrapped int   // the number of sentinels that the values lie inside

	elements   bool // The values are RDD elements, so funcs are refused and strings are copied too.
	fromDriver bool // The values come from the driver, so the errors in them become sentinels.
	untracked  bool // The values cannot be cyclic, so sharing inside them is not tracked.
}

type knownCopy struct {
	Slice
	variable int // the one that reached it first
}

type original struct {
	origin
	data unsafe.Pointer // kept alive, or its address could be given to another value
}

// origin identifies a piece of memory that has been copied.
type origin struct {
	at    uintptr
	size  uintptr
	shape reflect.Kind
}

// spareLimit is the most unused capacity, in bytes, that is copied along with a slice that is less than half full.
const spareLimit = 64 << 10

// Variable returns the address of a deep copy of the variable of type t at p.
// Its error is a *CopyError or one that Func returned. After an error the Copier can go on with other variables.
func (c *Copier) Variable(t reflect.Type, p unsafe.Pointer) (unsafe.Pointer, error) {
	c.fromDriver = true
	before, runsBefore := len(c.originals), len(c.runs)
	copied, err := c.pointee(TypeOf(t), p)
	err = c.finish(err)
	if err != nil {
		// These copies are partly shallow, so no other variable may come to share them.
		for _, half := range c.originals[before:] {
			delete(c.copies, half.origin)
		}
		c.originals, c.runs = c.originals[:before], c.runs[:runsBefore]
		return nil, err
	}
	c.variables++
	return copied, nil
}

// deepenAll runs deepen and then everything that it has postponed.
func (c *Copier) deepenAll(t *Type, p unsafe.Pointer) error { return c.finish(c.deepen(t, p)) }

// finish runs the postponed parts of a walk. It returns err, or else their first error.
func (c *Copier) finish(err error) error {
	c.descent.Finish()
	err, c.failure = cmp.Or(err, c.failure), nil
	return err
}

func (c *Copier) postpone(walk func() error) {
	c.descent.Postpone(func() { c.failure = cmp.Or(c.failure, walk()) })
}

// follow deepens the value that a pointer or interface leads to, now or later.
func (c *Copier) follow(t *Type, p unsafe.Pointer) error {
	if !c.descent.Enter() {
		c.postpone(func() error { return c.deepen(t, p) })
		return nil
	}
	defer c.descent.Leave()
	return c.deepen(t, p)
}

func (c *Copier) remember(o origin, data unsafe.Pointer, copied Slice) {
	if c.untracked {
		return
	}
	if c.copies == nil {
		c.copies = map[origin]knownCopy{}
	}
	c.copies[o] = knownCopy{copied, c.variables}
	c.originals = append(c.originals, original{o, data})
}

// rememberParts lets pointers into the values at data find the same places in their copy. Only elements need
// that, since they are copied in one pass.
func (c *Copier) rememberParts(t *Type, data unsafe.Pointer, copied Slice) {
	if !c.elements {
		return
	}
	for offset, size := range t.partsPointedTo(copied.Len) {
		o := origin{uintptr(data) + offset, size, reflect.Pointer}
		if _, known := c.copies[o]; !known {
			c.remember(o, data, One(unsafe.Add(copied.Data, offset)))
		}
	}
}

// reuse notes that the present variable shares a copy that has been made.
func (c *Copier) reuse(o origin, known knownCopy) {
	// Values of no size all have one address, without sharing anything.
	if c.Overlap != nil && known.variable != c.variables && (o.size > 0 || o.shape == reflect.Map) {
		c.Overlap(known.variable)
	}
}

func (c *Copier) pointee(t *Type, p unsafe.Pointer) (unsafe.Pointer, error) {
	if part, err := c.partOfWhole(p, t.Size); part != nil {
		return part, err
	}
	o := origin{uintptr(p), t.Size, reflect.Pointer}
	if known, ok := c.copies[o]; ok {
		c.reuse(o, known)
		return known.Data, nil
	}
	copied := reflect.New(t.Reflect).UnsafePointer()
	t.Set(copied, p)
	c.remember(o, p, One(copied))
	c.noteRun(t, p, 1)
	c.rememberParts(t, p, One(copied))
	return copied, c.follow(t, copied)
}

// deepen turns the shallow copy at p into a deep one.
func (c *Copier) deepen(t *Type, p unsafe.Pointer) (err error) {
	if !t.mutable && (!c.elements || !t.hasStrings) {
		return nil
	}
	switch t.kind {
	case kindString:
		*(*string)(p) = strings.Clone(*(*string)(p))
		return nil
	case kindStruct:
		for i := range t.fields {
			f := &t.fields[i]
			if err := c.deepen(f.Type, unsafe.Add(p, f.Offset)); err != nil {
				if f.kind == kindRefused && f.Reflect.Kind() == reflect.UnsafePointer {
					return err // the handle's own field means nothing to the user
				}
				return within("."+f.Name, err)
			}
		}
		return nil
	case kindArray:
		return c.deepenEach(t.elem, Slice{Data: p, Len: t.Reflect.Len()})
	}
	word := (*unsafe.Pointer)(p)
	if *word == nil {
		return nil
	}
	switch t.kind {
	case kindSlice:
		err = c.slice(t.elem, (*Slice)(p))
	case kindPointer:
		if !t.IsSentinel(*word) {
			*word, err = c.pointee(t.elem, *word)
		}
	case kindMap:
		err = c.mapAt(t, p)
	case kindInterface:
		err = c.interfaceAt(t, p)
	case kindCleared:
		*word = nil
	case kindRefused:
		err = &CopyError{What: t.refusal}
	case kindFunc:
		if c.elements {
			err = &CopyError{What: "a function"}
		} else if c.Func != nil {
			err = c.Func(p)
		}
	}
	return err
}

func (c *Copier) deepenEach(t *Type, s Slice) error {
	if t.kind == kindFlat {
		return nil
	}
	for i := range s.Len {
		if err := c.deepen(t, t.At(s, i)); err != nil {
			return within(fmt.Sprintf("[%d]", i), err)
		}
	}
	return nil
}

// slice deep-copies *s.
func (c *Copier) slice(elem *Type, s *Slice) error {
	if spare := s.Cap - s.Len; c.elements || (spare > s.Len && uintptr(spare)*elem.Size > spareLimit) {
		s.Cap = s.Len
	}
	if part, err := c.partOfWhole(s.Data, uintptr(s.Cap)*elem.Size); part != nil {
		s.Data = part
		return err
	}
	return c.array(elem, s)
}

// sliceOrigin names a slice by where its capacity ends, which its tails have in common with it.
func sliceOrigin(elem *Type, s Slice) origin {
	return origin{uintptr(s.Data) + uintptr(s.Cap)*elem.Size, elem.Size, reflect.Slice}
}

// array deep-copies all of the capacity of *s.
func (c *Copier) array(elem *Type, s *Slice) error {
	o := sliceOrigin(elem, *s)
	known, isKnown := c.copies[o]
	if known.Cap != s.Cap {
		c.noteRun(elem, s.Data, s.Cap)
	}
	if isKnown && s.Cap > 0 && known.Cap >= s.Cap {
		c.reuse(o, known)
		s.Data = elem.At(known.Slice, known.Cap-s.Cap)
		return nil
	}
	copied := elem.Make(s.Cap)
	elem.Move(elem.Column(copied), Column{s.Data, elem.Size, s.Cap})
	if s.Cap > 0 {
		c.remember(o, s.Data, copied)
		c.rememberParts(elem, s.Data, copied)
	}
	s.Data = copied.Data
	if !c.descent.Enter() {
		c.postpone(func() error { return c.deepenEach(elem, copied) })
		return nil
	}
	defer c.descent.Leave()
	return c.deepenEach(elem, copied)
}

func (c *Copier) mapAt(t *Type, p unsafe.Pointer) error {
	word := (*unsafe.Pointer)(p)
	o := origin{at: uintptr(*word), shape: reflect.Map}
	if known, ok := c.copies[o]; ok {
		c.reuse(o, known)
		*word = known.Data
		return nil
	}
	if t.plainMap != nil {
		copied := t.copyPlainMap(p, c.elements)
		c.remember(o, *word, One(copied))
		*word = copied
		return nil
	}
	original := reflect.ValueOf(t.Interface(p))
	copied := reflect.MakeMapWithSize(t.Reflect, original.Len())
	c.remember(o, *word, One(copied.UnsafePointer()))
	*word = copied.UnsafePointer()
	if !c.descent.Enter() {
		c.postpone(func() error { return c.entries(t, original, copied) })
		return nil
	}
	defer c.descent.Leave()
	return c.entries(t, original, copied)
}

func (c *Copier) entries(t *Type, original, copied reflect.Value) (err error) {
	key, value := reflect.New(t.mapKey.Reflect), reflect.New(t.elem.Reflect)
	for entries := original.MapRange(); entries.Next(); {
		key.Elem().SetIterKey(entries)
		value.Elem().SetIterValue(entries)
		c.inKeys++
		keyErr := c.deepen(t.mapKey, key.UnsafePointer())
		c.inKeys--
		// The loop goes on after an error, so that a caller who accepts a partly shallow copy loses no entry.
		err = cmp.Or(err, keyErr, c.deepen(t.elem, value.UnsafePointer()))
		copied.SetMapIndex(key.Elem(), value.Elem())
	}
	if err != nil {
		return within("[…]", err)
	}
	return nil
}

func (c *Copier) interfaceAt(t *Type, p unsafe.Pointer) error {
	holder := t.value(p)
	held := holder.Elem()
	dynamic := TypeOf(held.Type())
	isError := t.Reflect == errorType || dynamic.Reflect == sentinelType
	if c.fromDriver && isError && held.Kind() == reflect.Pointer && !held.IsNil() {
		c.noteSentinel(dynamic, held.UnsafePointer())
	}
	if !dynamic.mutable && (!c.elements || !dynamic.hasStrings) {
		return nil
	}
	copied := reflect.New(dynamic.Reflect)
	copied.Elem().Set(held)
	if dynamic.IsBoxed() && c.inKeys == 0 { // a key must be whole before it is hashed
		return c.follow(dynamic, Box(holder, copied.Elem()))
	}
	err := c.deepen(dynamic, copied.UnsafePointer())
	holder.Set(copied.Elem())
	return err
}
