package emit

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
)

// mapType returns the unnamed real type of a map.
func (f *frame) mapType(t types.Type) reflect.Type {
	f.noteKey(t)
	return f.types.Real(t.Underlying())
}

// onMap calls a helper that takes the map first.
func (f *frame) onMap(
	name string, helper func(reflect.Type) reflect.Value, args []ssa.Value, out ...reflect.Type,
) []operand {
	t, operands := f.mapType(args[0].Type()), f.valueList(args)
	callee := f.helperFor(name, t, func() any {
		return support.View(helper(t), append([]reflect.Type{support.ThreadType}, shapesOf(operands)...), out)
	})
	return f.callGuarded(callee, operands, out...)
}

func (f *frame) makeMap(v *ssa.MakeMap) operand {
	t := f.mapType(v.Type())
	return f.set(layout.Pointer, "%s(%s)",
		f.helperFor("MakeMap", t, func() any { return support.MapMaker(t) }), f.bound(v.Reserve, "0"))
}

func (f *frame) lookup(v *ssa.Lookup) []operand {
	results := f.onMap("Get", support.MapGetter, []ssa.Value{v.X, v.Index}, f.shape(elem(v.X.Type())), boolShape)
	if !v.CommaOk {
		return results[:1]
	}
	return results
}

func (f *frame) update(i *ssa.MapUpdate) {
	f.onMap("Set", support.MapSetter, []ssa.Value{i.Map, i.Key, i.Value})
}

// startRange returns a map's iterator, or a string and the offset in it.
func (f *frame) startRange(v *ssa.Range) []operand {
	if !is[*types.Map](v.X.Type()) {
		return []operand{f.variable(v.X), f.set(intShape, "0")}
	}
	t := f.mapType(v.X.Type())
	return []operand{
		f.set(layout.Pointer, "%s(%s)", f.helperFor("Range", t, func() any { return support.MapRanger(t) }), f.value(v.X)),
	}
}

func (f *frame) next(v *ssa.Next) []operand {
	state := f.values[v.Iter]
	if v.IsString {
		s, offset := state[0], state[1]
		at, r := f.set(intShape, "%s", offset), f.register(runeShape)
		more := f.set(boolShape, "%s < %s", at, f.set(intShape, "len(%s)", s))
		f.line("%s, %s = %s(%s, %s)", r, offset, f.helper("RuneAt", support.RuneAt), s, at)
		return []operand{more, at, r}
	}
	m := v.Iter.(*ssa.Range).X.Type().Underlying().(*types.Map)
	t, out := f.mapType(m), []reflect.Type{boolShape, f.shape(m.Key()), f.shape(m.Elem())}
	stepper := f.helperFor("Next", t, func() any { return support.View(support.MapStepper(t), shapesOf(state), out) })
	return f.callPlain(stepper, state, out...)
}

func (f *frame) makeChan(v *ssa.MakeChan) operand {
	shape := f.shape(elem(v.Type()))
	maker := f.helperFor("MakeChan", shape, func() any { return support.ChanMaker(shape) })
	return f.callGuarded(maker, []operand{f.asInt(v.Size)}, layout.Pointer)[0]
}

func (f *frame) send(i *ssa.Send) {
	shape := f.shape(elem(i.Chan.Type()))
	f.callGuarded(f.helperFor("Send", shape, func() any { return support.Sender(shape) }),
		[]operand{f.value(i.Chan), f.value(i.X)})
}

func (f *frame) receive(v *ssa.UnOp) []operand {
	shape := f.shape(elem(v.X.Type()))
	results := f.callPlain(f.helperFor("Receive", shape, func() any { return support.Receiver(shape) }),
		[]operand{f.value(v.X)}, shape, boolShape)
	if !v.CommaOk {
		return results[:1]
	}
	return results
}

func (f *frame) choose(v *ssa.Select) []operand {
	var cases []support.Case
	var args []operand
	for _, state := range v.States {
		cases = append(cases, support.Case{Elem: f.shape(elem(state.Chan.Type())), Sends: state.Send != nil})
		args = append(args, f.value(state.Chan))
		if state.Send != nil {
			args = append(args, f.value(state.Send))
		}
	}
	selector := f.helperFor("Select", v, func() any { return support.Selector(cases, v.Blocking) })
	return f.callGuarded(selector, args, f.types.Shapes(v.Type().(*types.Tuple))...)
}
