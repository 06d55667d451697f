package emit

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
)

// Package ssa spells make with a constant capacity, and variadic arguments, as slices of arrays with these comments.
const (
	madeSlice = "makeslice"
	varargs   = "varargs"
)

// elements names a helper for slices of type t. pick chooses it.
func (f *frame) elements(name string, t types.Type, pick func(support.Elements) any) string {
	shape := f.shape(elem(t))
	return f.helperFor(name, shape, func() any { return pick(support.ElementsOf(shape)) })
}

func (f *frame) makeSlice(t types.Type, length, capacity operand) operand {
	maker := f.elements("Make", t, func(e support.Elements) any { return e.Make })
	return f.callGuarded(maker, []operand{length, capacity}, layout.Slice)[0]
}

func (f *frame) sliceOf(data operand, length int) operand {
	s := f.register(layout.Slice)
	f.line("%s.Data = %s", s, data)
	f.line("%s.Len = %s", s, f.constant(length))
	f.line("%s.Cap = %s", s, f.constant(length))
	return s
}

func (f *frame) slice(v *ssa.Slice) operand {
	if is[*types.Basic](v.Type()) {
		s := f.variable(v.X)
		low := f.bound(v.Low, "0")
		high := f.bound(v.High, "len("+s.text+")")
		return f.callGuarded(f.helper("Substring", support.Substring), []operand{s, low, high}, stringShape)[0]
	}
	var s operand
	flags := 0
	if is[*types.Slice](v.X.Type()) {
		s = f.variable(v.X)
	} else {
		length := int(elem(v.X.Type()).Underlying().(*types.Array).Len())
		array, _ := v.X.(*ssa.Alloc)
		if array != nil && array.Comment == madeSlice {
			return f.makeSlice(v.Type(), f.asInt(v.High), f.constant(length))
		}
		if array != nil && f.isAppended(array) {
			return f.known(array)
		}
		s, flags = f.sliceOf(f.realise(f.nonNil(v.X)), length), support.OfArray
	}
	if v.Low == nil && v.High == nil {
		return s
	}
	if v.Max != nil {
		flags |= support.HasMax
	}
	args := []operand{
		s, f.bound(v.Low, "0"), f.bound(v.High, s.text+".Len"), f.bound(v.Max, s.text+".Cap"),
		f.constant(int(f.shape(elem(v.Type())).Size())), f.constant(flags),
	}
	return f.callGuarded(f.helper("Reslice", support.Reslice), args, layout.Slice)[0]
}

func (f *frame) bound(v ssa.Value, otherwise string) operand {
	if v == nil {
		return f.set(intShape, "%s", otherwise)
	}
	return f.asInt(v)
}

func (f *frame) sliceToArray(v *ssa.SliceToArrayPointer) operand {
	s, length := f.variable(v.X), f.constant(f.shape(elem(v.Type())).Len())
	has := f.set(intShape, "%s.Len", s)
	f.failIf(has.text+" < "+length.text, f.raise("ShortSlice", support.ShortSlice, has, length))
	return f.set(layout.Pointer, "%s.Data", s)
}

// isAppended recognises the array that holds x in append(s, x), which can stay in a register.
func (e *emitter) isAppended(array *ssa.Alloc) bool {
	if array.Comment != varargs || e.shape(elem(array.Type())).Len() != 1 || e.shape(elem(array.Type())).Size() == 0 {
		return false
	}
	call, ok := variadicCall(array).(*ssa.Call)
	return ok && builtinName(&call.Call) == "append"
}

// variadicCall returns the instruction that an array of variadic arguments was made for.
func variadicCall(array *ssa.Alloc) ssa.Instruction {
	for _, use := range *array.Referrers() {
		if all, ok := use.(*ssa.Slice); ok && array.Comment == varargs && len(*all.Referrers()) == 1 {
			return (*all.Referrers())[0]
		}
	}
	return nil
}

func (f *frame) appendTo(t types.Type, slice, more ssa.Value) operand {
	one := f.known(more)
	if !one.isLocal {
		appender := f.elements("Append", t, func(e support.Elements) any { return e.Append })
		return f.callGuarded(appender, []operand{f.value(slice), f.bytesOrSlice(more)}, layout.Slice)[0]
	}
	s := f.set(layout.Slice, "%s", f.value(slice))
	length := f.set(intShape, "%s.Len", s)
	grow := f.elements("Grow", t, func(e support.Elements) any { return e.Grow })
	f.line("if %s == %s.Cap { %[2]s = %s(%[2]s) }", length, s, grow)
	f.line("%s = %s[0]", f.element(s.text+".Data", f.shape(elem(t)), length), one.place)
	f.line("%s.Len = %s", s, f.set(intShape, "%s + 1", length))
	return s
}

// bytesOrSlice returns the last argument of append or copy.
func (f *frame) bytesOrSlice(v ssa.Value) operand {
	o := f.value(v)
	if o.shape.Kind() == reflect.String {
		return f.set(layout.Slice, "%s(%s)", f.helper("BytesOf", support.BytesOf), o)
	}
	return o
}
