package batch_test

import (
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

// deep can go on by any kind of reference.
type deep struct {
	N       int
	Pointer *deep
	Slice   []deep
	Map     map[int]deep
	Boxed   any
}

func (d deep) next() (next deep, ok bool) {
	switch {
	case d.Pointer != nil:
		return *d.Pointer, true
	case d.Slice != nil:
		return d.Slice[0], true
	case d.Map != nil:
		return d.Map[0], true
	}
	next, ok = d.Boxed.(deep)
	return next, ok
}

func TestDeepValuesNeedLittleStack(t *testing.T) {
	const depth = 20_000
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20)) // a frame for each level would not fit
	for name, wrap := range map[string]func(deep) deep{
		"pointers":   func(d deep) deep { return deep{Pointer: &d} },
		"slices":     func(d deep) deep { return deep{Slice: []deep{d}} },
		"maps":       func(d deep) deep { return deep{Map: map[int]deep{0: d}} },
		"interfaces": func(d deep) deep { return deep{Boxed: d} },
	} {
		t.Run(name, func(t *testing.T) {
			var value deep
			for n := 1; n <= depth; n++ {
				value = wrap(value)
				value.N = n
			}
			typ := batch.For[deep]()
			if size := typ.Bytes(typ.Column(batch.Of([]deep{value}))); size < depth*int64(typ.Size) {
				t.Errorf("its size is only %d", size)
			}
			// The second element shows that what the first postpones does not run into it.
			for way, got := range everyCopy(t, value, deep{N: -1}) {
				n := depth
				for d, ok := got[0], true; ok && d.N == n; d, ok = d.next() {
					n--
				}
				if n != -1 || got[1].N != -1 {
					t.Errorf("%s: level %d is wrong, or the next element is", way, n)
				}
			}
		})
	}
}

// everyCopy returns the values as each way of copying them gives them back.
func everyCopy[T any](t *testing.T, values ...T) map[string][]T {
	t.Helper()
	typ, rows := batch.For[T](), batch.Of(values)
	variable, err := new(batch.Copier).Variable(batch.SliceOf(typ).Reflect, unsafe.Pointer(&values))
	if err != nil {
		t.Fatal(err)
	}
	cloned, err := typ.Clone(typ.Column(rows))
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := typ.Encode(typ.Column(rows))
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := typ.Decode(encoded, len(values), new(batch.Slice))
	if err != nil {
		t.Fatal(err)
	}
	return map[string][]T{"captured": *(*[]T)(variable), "cloned": batch.As[T](cloned), "decoded": batch.As[T](decoded)}
}
