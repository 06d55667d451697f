package closure

import (
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Size is what a closure takes to an executor, in bytes.
type Size struct {
	Code     int // its sites' text
	Captures []Captured
}

// Captured is one variable of a closure.
type Captured struct {
	Name  string
	Bytes int // encoded; -1 for what is not plain data, such as a function or a broadcast
}

// SizeOf measures a closure that this package made. It reports false for one of the engine's own.
func SizeOf(given kernel.Closure) (size Size, ok bool) {
	c, ok := given.(*closure)
	if !ok {
		return size, false
	}
	seen := map[*variable]bool{}
	add := func(name string, v *variable) {
		if v != nil && !seen[v] {
			seen[v] = true
			size.Captures = append(size.Captures, Captured{name, encodedSize(v.layout, v.address)})
		}
	}
	for _, n := range c.nodes {
		size.Code += n.code.TextSize
		for i, name := range n.code.Captures {
			add(name, n.variables[i])
		}
		for _, named := range n.code.Variables {
			add(named.Name, c.lookup(named.ID))
		}
	}
	return size, true
}

func encodedSize(t reflect.Type, p unsafe.Pointer) int {
	typ := batch.TypeOf(t)
	encoded, err := typ.Encode(typ.Column(batch.Slice{Data: p, Len: 1, Cap: 1}))
	if err != nil {
		return -1
	}
	return len(encoded)
}
