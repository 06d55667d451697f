package batch

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/scalar"
)

// leaf is one number, string, time, address or decimal inside a key. Keys are compared leaf by leaf.
type leaf struct {
	offset uintptr
	class  class
	size   uint8
}

type class uint8

const (
	signed class = iota
	unsigned
	missing // An Option's OK, ordered so that None comes last.
	floating
	text
	instant
	address
	decimal
)

func (l leaf) isNumber() bool { return l.class <= floating }

// CheckKey reports why values of t cannot be keys or be put in order, if they cannot.
func (t *Type) CheckKey() error { return t.keyErr }

func (t *Type) addLeaves(part *Type, offset uintptr) error {
	add := func(c class, offset, size uintptr) { t.leaves = append(t.leaves, leaf{offset, c, uint8(size)}) }
	switch k := part.Reflect.Kind(); {
	case part.kind == kindTime:
		t.hasTimes = true
		add(instant, offset, 0)
	case part.kind == kindAddr:
		add(address, offset, 0)
	case scalar.IsDecimal(part.Reflect):
		add(decimal, offset, 0)
	case part.OK != nil:
		add(missing, offset+part.OK.Offset, part.OK.Size)
		return t.addLeaves(part.Value.Type, offset+part.Value.Offset)
	case k == reflect.String:
		add(text, offset, 0)
	case k >= reflect.Int && k <= reflect.Int64:
		add(signed, offset, part.Size)
	case k >= reflect.Bool && k <= reflect.Uintptr:
		add(unsigned, offset, part.Size)
	case k == reflect.Float32 || k == reflect.Float64:
		add(floating, offset, part.Size)
	case k == reflect.Complex64 || k == reflect.Complex128:
		add(floating, offset, part.Size/2)
		add(floating, offset+part.Size/2, part.Size/2)
	case k == reflect.Array:
		for i := range uintptr(part.Reflect.Len()) {
			if err := t.addLeaves(part.elem, offset+i*part.elem.Size); err != nil {
				return err
			}
		}
	case k == reflect.Struct:
		for _, f := range part.fields {
			if f.Name == "_" {
				continue
			}
			if err := t.addLeaves(f.Type, offset+f.Offset); err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("a value that holds a %s cannot be a key or be put in order: use numbers, strings, times, "+
			"or structs and arrays of those", k)
	}
	return nil
}

const signBit = 1 << 63

// word maps the number at p to a uint64 that is equal and ordered as keys are.
func (l leaf) word(p unsafe.Pointer) uint64 {
	if l.class == floating {
		if l.size == 4 {
			return FloatWord(float64(*(*float32)(p)))
		}
		return FloatWord(*(*float64)(p))
	}
	var bits uint64
	switch l.size {
	case 8:
		bits = *(*uint64)(p)
	case 4:
		bits = uint64(*(*uint32)(p))
	case 2:
		bits = uint64(*(*uint16)(p))
	default:
		bits = uint64(*(*uint8)(p))
	}
	switch l.class {
	case unsigned:
		return bits
	case missing:
		return bits ^ 1
	}
	unused := 64 - 8*l.size
	return uint64(int64(bits<<unused)>>unused) ^ signBit
}

// FloatWord gives words that are in the order of the numbers, with one zero and with NaN last.
func FloatWord(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | signBit // This makes -0 equal to 0.
}

// FloatOfWord undoes FloatWord.
func FloatOfWord(word uint64) float64 {
	if word&signBit == 0 {
		return math.Float64frombits(^word)
	}
	return math.Float64frombits(word &^ signBit)
}

// words sets out[i] to the word of this leaf in value i of c.
func (l leaf) words(c Column, out []uint64) {
	c = c.shift(l.offset)
	out = out[:c.Len]
	if l.class == signed && l.size == 8 {
		for i := range out {
			out[i] = *(*uint64)(c.At(i)) ^ signBit
		}
		return
	}
	if l.class == floating && l.size == 8 {
		for i := range out {
			out[i] = FloatWord(*(*float64)(c.At(i)))
		}
		return
	}
	if l.class == signed && l.size == 4 {
		for i := range out {
			out[i] = uint64(*(*int32)(c.At(i))) ^ signBit
		}
		return
	}
	for i := range out {
		out[i] = l.word(c.At(i))
	}
}

// Compare puts the values a and b in natural order. They are the same key if it returns 0.
func (t *Type) Compare(a, b Ref) int { return compareLeaves(t.leaves, a.p, b.p) }

func compareLeaves(leaves []leaf, a, b unsafe.Pointer) (order int) {
	for _, l := range leaves {
		x, y := unsafe.Add(a, l.offset), unsafe.Add(b, l.offset)
		switch l.class {
		case text:
			order = strings.Compare(*(*string)(x), *(*string)(y))
		case instant:
			order = (*time.Time)(x).Round(0).Compare(*(*time.Time)(y)) // Round drops the monotonic reading
		case address:
			order = (*netip.Addr)(x).Compare(*(*netip.Addr)(y))
		case decimal:
			order = (*scalar.Decimal)(x).Cmp(*(*scalar.Decimal)(y))
		default:
			order = cmp.Compare(l.word(x), l.word(y))
		}
		if order != 0 {
			break
		}
	}
	return order
}

// ForDirection returns the type whose Compare and Prefix a sort in that direction must use. A descending sort reverses
// the order that they give, so for None to come last it has to count as the least value there.
func (t *Type) ForDirection(descending bool) *Type {
	if !descending || !slices.ContainsFunc(t.leaves, func(l leaf) bool { return l.class == missing }) {
		return t
	}
	noneFirst := *t
	noneFirst.leaves = slices.Clone(t.leaves)
	for i, l := range t.leaves {
		if l.class == missing {
			noneFirst.leaves[i].class = unsigned
		}
	}
	return &noneFirst
}

// HasTimes reports whether Normalize changes anything.
func (t *Type) HasTimes() bool { return t.hasTimes }

// Normalize puts the times in a column of keys into UTC.
func (t *Type) Normalize(keys Column) {
	if !t.hasTimes {
		return
	}
	for _, l := range t.leaves {
		if l.class != instant {
			continue
		}
		for i := range keys.Len {
			at := (*time.Time)(unsafe.Add(keys.At(i), l.offset))
			*at = at.UTC()
		}
	}
}
