package emit

import (
	"fmt"
	"go/constant"
	"go/types"
	"reflect"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
)

func builtinName(call *ssa.CallCommon) string {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

func (f *frame) builtin(call *ssa.CallCommon) []operand {
	name, args := builtinName(call), call.Args
	switch name {
	case "clear":
		f.clear(args[0])
	case "close":
		f.callGuarded(f.helper("Close", support.Close), f.valueList(args))
	case "delete":
		f.onMap("Delete", support.MapDeleter, args)
	case "print", "println":
		f.print(args, name == "println")
	case "ssa:deferstack":
		if f.fn.Recover == nil {
			return []operand{f.zero(layout.Pointer)}
		}
		return []operand{f.defers}
	default:
		return []operand{f.builtinValue(name, args, call.Signature().Results().At(0).Type())}
	}
	return nil
}

func (f *frame) builtinValue(name string, args []ssa.Value, result types.Type) operand {
	shape := f.shape(result)
	switch name {
	case "len", "cap":
		return f.measure(name, args[0])
	case "append":
		return f.appendTo(result, args[0], args[1])
	case "copy":
		copier := f.elements("Copy", args[0].Type(), func(e support.Elements) any { return e.Copy })
		return f.set(intShape, "%s(%s, %s)", copier, f.value(args[0]), f.bytesOrSlice(args[1]))
	case "min", "max":
		return f.extreme(name, f.valueList(args))
	case "recover":
		return f.set(layout.Iface, "%s(g, direct)", f.helper("Recover", support.Recover))
	case "complex":
		re, im := f.convert(f.value(args[0]), floatShape), f.convert(f.value(args[1]), floatShape)
		return f.convert(f.set(complexShape, "%s(%s, %s)", f.helper("Complex", support.Complex), re, im), shape)
	case "real":
		return f.convert(f.set(floatShape, "%s(%s)",
			f.helper("Real", support.Real), f.convert(f.value(args[0]), complexShape)), shape)
	case "imag":
		return f.convert(f.set(floatShape, "%s(%s)",
			f.helper("Imag", support.Imag), f.convert(f.value(args[0]), complexShape)), shape)
	case "ssa:wrapnilchk":
		return f.checkReceiver(args)
	}
	return f.unsafeBuiltin(name, args, result)
}

func (f *frame) unsafeBuiltin(name string, args []ssa.Value, result types.Type) operand {
	switch name {
	case "Sizeof": // The operand has a type parameter's type. Other sizes are constants.
		return f.constant(f.shape(args[0].Type()).Size())
	case "Alignof":
		return f.constant(uintptr(f.shape(args[0].Type()).Align()))
	case "Add":
		return f.set(layout.Pointer, "%s(%s, %s)", f.helper("Add", support.Add), f.value(args[0]), f.asInt(args[1]))
	case "Slice":
		maker := f.elements("UnsafeSlice", result, func(e support.Elements) any { return e.Unsafe })
		return f.callGuarded(maker, []operand{f.value(args[0]), f.asInt(args[1])}, layout.Slice)[0]
	case "String":
		return f.callGuarded(f.helper("UnsafeString", support.UnsafeString),
			[]operand{f.value(args[0]), f.asInt(args[1])}, stringShape)[0]
	case "SliceData", "StringData":
		return f.set(layout.Pointer, "%s.Data", f.inRegister(f.bytesOrSlice(args[0])))
	}
	f.refuse("the interpreter does not have this use of "+name, "do without it")
	return operand{}
}

// measure is len or cap.
func (f *frame) measure(name string, v ssa.Value) operand {
	x, isLen := f.variable(v), name == "len"
	switch t := v.Type().Underlying().(type) {
	case *types.Slice:
		if isLen {
			return f.set(intShape, "%s.Len", x)
		}
		return f.set(intShape, "%s.Cap", x)
	case *types.Map:
		return f.set(intShape, "%s(%s)", f.helper("MapLen", support.MapLen), x)
	case *types.Chan:
		if isLen {
			return f.set(intShape, "%s(%s)", f.helper("ChanLen", support.ChanLen), x)
		}
		return f.set(intShape, "%s(%s)", f.helper("ChanCap", support.ChanCap), x)
	case *types.Pointer:
		return f.constant(f.shape(t.Elem()).Len())
	}
	return f.set(intShape, "len(%s)", x)
}

func (f *frame) clear(v ssa.Value) {
	if is[*types.Slice](v.Type()) {
		f.line("%s(%s)", f.elements("Clear", v.Type(), func(e support.Elements) any { return e.Clear }), f.value(v))
		return
	}
	t := f.mapType(v.Type())
	f.line("%s(%s)", f.helperFor("ClearMap", t, func() any { return support.MapClearer(t) }), f.value(v))
}

func (f *frame) print(args []ssa.Value, isLine bool) {
	var items []operand
	for i, arg := range f.valueList(args) {
		if isLine && i > 0 {
			items = append(items, f.constant(" "))
		}
		items = append(items, arg)
	}
	if isLine {
		items = append(items, f.constant("\n"))
	}
	for _, item := range items {
		printer := reflect.ValueOf(support.Printer(item.shape))
		f.line("%s(%s)", f.helperFor("Print", item.shape, func() any { return printer }),
			f.convert(item, printer.Type().In(0)))
	}
}

// checkReceiver guards a call of a value's method through a pointer.
func (f *frame) checkReceiver(args []ssa.Value) operand {
	receiver, method := f.inRegister(f.known(args[0])), constant.StringVal(args[2].(*ssa.Const).Value)
	typ := layout.Text(elem(args[0].Type()))
	if base, _, generic := strings.Cut(typ, "["); generic {
		typ = base + "[...]"
	}
	_, bare, _ := strings.Cut(typ, ".")
	message := fmt.Sprintf("value method %s.%s called using nil *%s pointer", typ, method, bare)
	f.failIf(receiver.text+" == nil", f.raise("NilReceiver", support.NilReceiver, f.constant(message)))
	receiver.nonNil = true
	return receiver
}
