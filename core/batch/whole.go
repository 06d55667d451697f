package batch

import (
	"cmp"
	"reflect"
	"slices"
	"sort"
	"unsafe"
)

// A variable may point to a field of another, or hold a part of another's slice. Their copies are only right if they
// overlap in the same way. A walk that meets the part first cannot know that, so copying takes two passes when it
// matters: the first finds the memory that is reached in more than one way, and the second copies each such piece of
// memory whole.

// Whole is a run of adjacent values, parts of which are reached by different pointers or slices.
type Whole struct {
	Elem   *Type
	Values Slice
}

func (w Whole) start() uintptr { return uintptr(w.Values.Data) }
func (w Whole) end() uintptr   { return w.start() + uintptr(w.Values.Len)*w.Elem.Size }

// Wholes is ordered by address, and its members do not overlap.
type Wholes []Whole

// With returns a list that has the members of both. No member of one may overlap a member of the other.
func (w Wholes) With(others Wholes) Wholes {
	return slices.SortedFunc(slices.Values(slices.Concat(w, others)), outerFirst)
}

// Find returns the whole that holds size bytes at p, and their offset in it.
func (w Wholes) Find(p unsafe.Pointer, size uintptr) (whole Whole, offset uintptr, found bool) {
	if len(w) == 0 || size == 0 {
		return Whole{}, 0, false
	}
	at := uintptr(p)
	i := sort.Search(len(w), func(i int) bool { return w[i].end() >= at+size })
	if i == len(w) || w[i].start() > at {
		return Whole{}, 0, false
	}
	return w[i], at - w[i].start(), true
}

// outerFirst orders runs by address, with each before those that lie inside it.
func outerFirst(a, b Whole) int {
	return cmp.Or(cmp.Compare(a.start(), b.start()), cmp.Compare(b.end(), a.end()), cmp.Compare(b.Elem.Size, a.Elem.Size))
}

// noteRun records memory that a pointer or slice has led to. An array is taken as a run of its items, as its slices
// are.
func (c *Copier) noteRun(elem *Type, data unsafe.Pointer, n int) {
	if c.elements || n == 0 || elem.Size == 0 {
		return
	}
	for elem.Reflect.Kind() == reflect.Array {
		elem, n = elem.elem, n*elem.Reflect.Len()
	}
	c.runs = append(c.runs, Whole{elem, Slice{data, n, n}})
}

// Overlapping returns the memory of the originals that the variables so far reach in more than one way. If there is
// any, their copies are wrong, and must be made again by a Copier that has the result as its Wholes.
func (c *Copier) Overlapping() (found Wholes) {
	slices.SortFunc(c.runs, outerFirst)
	for i := 0; i < len(c.runs); {
		whole, next := c.runs[i], i+1
		for ; next < len(c.runs) && c.runs[next].start() < whole.end(); next++ {
			// Go's types see to it that a run which reaches further is a slice of the same array.
			n := int((c.runs[next].end() - whole.start()) / whole.Elem.Size)
			whole.Values.Len = max(whole.Values.Len, n)
		}
		if next > i+1 {
			whole.Values.Cap = whole.Values.Len
			found = append(found, whole)
		}
		i = next
	}
	return found
}

// CopiedWholes returns the copies that have been made of c.Wholes. Whatever copies or encodes the variables' copies in
// turn needs them.
func (c *Copier) CopiedWholes() Wholes { return c.copiedWholes.With(nil) }

// partOfWhole returns the copy of size bytes at p, or nil if they lie in none of c.Wholes.
func (c *Copier) partOfWhole(p unsafe.Pointer, size uintptr) (unsafe.Pointer, error) {
	whole, offset, found := c.Wholes.Find(p, size)
	if !found {
		return nil, nil
	}
	copied := whole.Values
	_, isCopied := c.copies[sliceOrigin(whole.Elem, copied)]
	err := c.array(whole.Elem, &copied)
	if !isCopied {
		c.copiedWholes = append(c.copiedWholes, Whole{whole.Elem, copied})
	}
	return unsafe.Add(copied.Data, offset), err
}
