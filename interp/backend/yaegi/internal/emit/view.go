package emit

import (
	"go/types"
	"math"
	"reflect"

	"golang.org/x/tools/go/ssa"
)

// view is a register that holds a pointer, or a slice's data, already converted to the type that yaegi needs for
// selecting a field or an element. It saves a conversion at each access.
type view struct {
	text string
	of   reflect.Type
}

// addView gives a view to a value that has just been set, if its fields or elements are accessed more than once.
func (f *frame) addView(v ssa.Value) {
	uses, target := 0, reflect.Type(nil)
	for _, use := range *v.Referrers() {
		switch use := use.(type) {
		case *ssa.FieldAddr:
			target = f.shape(elem(v.Type()))
		case *ssa.IndexAddr:
			if use.X != v || !is[*types.Slice](v.Type()) {
				continue
			}
			target = endless(f.shape(elem(v.Type())))
		default:
			continue
		}
		uses++
		if use.Block() != f.block && f.repeats[use.Block().Index] {
			uses++
		}
	}
	if uses < 2 {
		return
	}
	o := f.values[v][0]
	if o.text == "" || o.text[0] != registerMark || o.place != "" || o.view.of == target {
		return
	}
	data := o.text
	if is[*types.Slice](v.Type()) {
		data += ".Data"
	}
	o.view = view{f.set(reflect.PointerTo(target), "(*%s)(%s)", f.typeName(target), data).text, target}
	f.values[v] = []operand{o}
}

// endless returns an array type as large as the address space, so that yaegi accepts any index into a slice's data.
func endless(element reflect.Type) reflect.Type {
	length := math.MaxInt
	if element.Size() > 0 {
		length = 1 << 46 / int(element.Size())
	}
	return reflect.ArrayOf(length, element)
}
