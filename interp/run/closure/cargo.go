package closure

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Cargo is what a closure takes to an executor, in bytes.
type Cargo struct {
	Code     int // its units' text
	Captures []Captured
}

// Captured is one variable of a Cargo.
type Captured struct {
	Name  string
	Bytes int // encoded; -1 for what is not plain data, such as a function or a broadcast
}

// CargoOf weighs a closure that this package made. It reports false for one of the engine's own.
func CargoOf(given kernel.Closure) (cargo Cargo, ok bool) {
	c, ok := given.(*closure)
	if !ok {
		return cargo, false
	}
	var seen []unsafe.Pointer
	add := func(name string, t reflect.Type, p unsafe.Pointer) {
		if p != nil && (t.Size() == 0 || !slices.Contains(seen, p)) {
			seen, cargo.Captures = append(seen, p), append(cargo.Captures, Captured{name, encodedSize(t, p)})
		}
	}
	for _, n := range c.snapshot.nodes {
		cargo.Code += len(n.code.text)
		layouts, locals := n.code.entry.Load().layouts, n.code.site.Shape.Captures
		for i, local := range locals {
			add(local.Name, layouts[i], n.relay.Value.captures[i])
		}
		for i, v := range n.code.variables {
			add(v.Name, layouts[len(locals)+i], c.snapshot.lookup(v.ID))
		}
	}
	return cargo, true
}

func encodedSize(t reflect.Type, p unsafe.Pointer) int {
	typ := batch.TypeOf(t)
	encoded, err := typ.Encode(typ.Column(batch.Slice{Data: p, Len: 1, Cap: 1}))
	if err != nil {
		return -1
	}
	return len(encoded)
}
