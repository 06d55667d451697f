package batch

import (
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

// Copier deep-copies variables. Whatever two of them share, their copies share, and cycles stay cycles.
// Immutable values of the standard library are not copied. It is not safe for concurrent use.
type Copier struct {
	// Func is given the address of each non-nil func in a copy and may store another there.
	// It may call Variable. If it is nil, funcs are copied as they are.
	Func func(p unsafe.Pointer) error

	copies    map[origin]Slice
	originals []unsafe.Pointer // kept alive, or their addresses could be given to other values
	elements  bool             // the values are elements: funcs are refused and strings are copied too
	untracked bool             // the values cannot be cyclic, and sharing inside them is not kept
}

// origin names something that has been copied.
type origin struct {
	at    uintptr
	size  uintptr
	shape reflect.Kind
}

// spareLimit is the most unused capacity, in bytes, that a short slice takes with it.
const spareLimit = 64 << 10

// Variable returns the address of a deep copy of the variable of type t at p.
// Its error is a *CopyError or one that Func returned.
func (c *Copier) Variable(t reflect.Type, p unsafe.Pointer) (unsafe.Pointer, error) {
	return c.pointee(TypeOf(t), p)
}

func (c *Copier) remember(o origin, original unsafe.Pointer, copied Slice) {
	if c.untracked {
		return
	}
	if c.copies == nil {
		c.copies = map[origin]Slice{}
	}
	c.copies[o] = copied
	c.originals = append(c.originals, original)
}

func (c *Copier) pointee(t *Type, p unsafe.Pointer) (unsafe.Pointer, error) {
	o := origin{uintptr(p), t.Size, reflect.Pointer}
	if known, ok := c.copies[o]; ok {
		return known.Data, nil
	}
	copied := reflect.New(t.Reflect).UnsafePointer()
	t.Set(copied, p)
	c.remember(o, p, One(copied))
	return copied, c.deepen(t, copied)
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
		*word, err = c.pointee(t.elem, *word)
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

// slice finds slices of one array by the address at which their capacity ends.
func (c *Copier) slice(elem *Type, s *Slice) error {
	if spare := s.Cap - s.Len; c.elements || (spare > s.Len && uintptr(spare)*elem.Size > spareLimit) {
		s.Cap = s.Len
	}
	o := origin{uintptr(s.Data) + uintptr(s.Cap)*elem.Size, elem.Size, reflect.Slice}
	if known, ok := c.copies[o]; ok && s.Cap > 0 && known.Cap >= s.Cap {
		s.Data = elem.At(known, known.Cap-s.Cap)
		return nil
	}
	copied := elem.Make(s.Cap)
	elem.Move(elem.Column(copied), Column{s.Data, elem.Size, s.Cap})
	if s.Cap > 0 {
		c.remember(o, s.Data, copied)
	}
	s.Data = copied.Data
	return c.deepenEach(elem, copied)
}

func (c *Copier) mapAt(t *Type, p unsafe.Pointer) error {
	word := (*unsafe.Pointer)(p)
	o := origin{at: uintptr(*word), shape: reflect.Map}
	if known, ok := c.copies[o]; ok {
		*word = known.Data
		return nil
	}
	original := t.value(p)
	copied := reflect.MakeMapWithSize(t.Reflect, original.Len())
	c.remember(o, *word, One(copied.UnsafePointer()))
	key, value := reflect.New(t.mapKey.Reflect), reflect.New(t.elem.Reflect)
	for entries := original.MapRange(); entries.Next(); {
		key.Elem().SetIterKey(entries)
		value.Elem().SetIterValue(entries)
		if err := errors.Join(c.deepen(t.mapKey, key.UnsafePointer()), c.deepen(t.elem, value.UnsafePointer())); err != nil {
			return within("[…]", err)
		}
		copied.SetMapIndex(key.Elem(), value.Elem())
	}
	*word = copied.UnsafePointer()
	return nil
}

func (c *Copier) interfaceAt(t *Type, p unsafe.Pointer) error {
	holder := t.value(p)
	dynamic := TypeOf(holder.Elem().Type())
	if !dynamic.mutable && (!c.elements || !dynamic.hasStrings) {
		return nil
	}
	copied := reflect.New(dynamic.Reflect)
	copied.Elem().Set(holder.Elem())
	err := c.deepen(dynamic, copied.UnsafePointer())
	holder.Set(copied.Elem())
	return err
}
