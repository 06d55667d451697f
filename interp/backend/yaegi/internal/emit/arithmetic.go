package emit

import (
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
)

func (f *frame) unary(v *ssa.UnOp) operand {
	if v.Op == token.MUL {
		return f.load(v)
	}
	return f.set(f.shape(v.Type()), "%s%s", v.Op, f.variable(v.X))
}

func (f *frame) binary(v *ssa.BinOp) operand {
	if v.Op == token.EQL || v.Op == token.NEQ {
		return f.equality(v)
	}
	x, y := f.variable(v.X), f.value(v.Y)
	n, isConstant := y.integer()
	switch v.Op {
	case token.QUO, token.REM:
		if !isConstant || n == 0 {
			y = f.inRegister(y)
			if isInteger(y.shape) {
				f.failIf(y.text+" == 0", f.raise("DivideByZero", support.DivideByZero))
			}
		}
	case token.SHL, token.SHR:
		if !isConstant || n < 0 {
			y = f.inRegister(y)
			if !isUnsigned(y.shape) {
				f.failIf(y.text+" < 0", f.raise("NegativeShift", support.NegativeShift))
			}
		}
	}
	return f.set(f.shape(v.Type()), "%s %s %s", x, v.Op, y)
}

func (f *frame) equality(v *ssa.BinOp) operand {
	left, right := v.X, v.Y
	if _, ok := left.(*ssa.Const); ok {
		left, right = right, left
	}
	x := f.variable(left)
	if c, ok := right.(*ssa.Const); ok && c.IsNil() {
		word := map[reflect.Type]string{layout.Slice: ".Data", layout.Iface: ".Type"}[x.shape]
		return f.set(boolShape, "%s%s %s nil", x, word, v.Op)
	}
	var equal operand
	switch y := f.value(right); {
	case x.shape == layout.Iface:
		comparer := f.helper("EqualIface", support.EqualIface)
		if isEmptyInterface(left.Type()) {
			comparer = f.helper("EqualAny", support.EqualAny)
		} else if !types.Identical(left.Type(), right.Type()) { // each interface type has its own method tables
			y = f.convertInterface(right, left.Type())
		}
		equal = f.callGuarded(comparer, []operand{x, y}, boolShape)[0]
	case x.shape.Kind() == reflect.Struct || x.shape.Kind() == reflect.Array:
		t := f.types.Real(left.Type())
		comparer := f.helperFor("Equal", t, func() any {
			return support.View(support.Comparer(t), []reflect.Type{support.ThreadType, x.shape, x.shape},
				[]reflect.Type{boolShape})
		})
		equal = f.callGuarded(comparer, []operand{x, y}, boolShape)[0]
	default:
		return f.set(boolShape, "%s %s %s", x, v.Op, y)
	}
	if v.Op == token.NEQ {
		return f.set(boolShape, "!%s", equal)
	}
	return equal
}

func (f *frame) conversion(v *ssa.Convert) operand {
	x, to := f.value(v.X), f.shape(v.Type())
	hasBytes := func(slice types.Type) bool { return f.shape(elem(slice)).Kind() == reflect.Uint8 }
	var helper string
	switch {
	case x.shape == to:
		x.fn = nil
		x.place = "" // what it points to may now have another shape
		return x
	case to == layout.Slice && hasBytes(v.Type()):
		helper = f.helper("StringToBytes", support.StringToBytes)
	case to == layout.Slice:
		helper = f.helper("StringToRunes", support.StringToRunes)
	case x.shape == layout.Slice && hasBytes(v.X.Type()):
		helper = f.helper("BytesToString", support.BytesToString)
	case x.shape == layout.Slice:
		helper = f.helper("RunesToString", support.RunesToString)
	case to == stringShape:
		helper, x = f.helper("IntToString", support.IntToString), f.convert(x, intShape)
	default:
		return f.convert(x, to)
	}
	return f.set(to, "%s(%s)", helper, x)
}

// extreme is the built-in min or max.
func (f *frame) extreme(name string, args []operand) operand {
	shape := args[0].shape
	if hasFloat(shape) {
		helper := f.helper("Min", support.Min)
		if name == "max" {
			helper = f.helper("Max", support.Max)
		}
		best := f.convert(args[0], floatShape)
		for _, arg := range args[1:] {
			best = f.set(floatShape, "%s(%s, %s)", helper, best, f.convert(arg, floatShape))
		}
		return f.convert(best, shape)
	}
	best, beaten := f.set(shape, "%s", args[0]), map[string]string{"min": ">", "max": "<"}[name]
	for _, arg := range args[1:] {
		f.line("if %s %s %s { %[1]s = %[3]s }", best, beaten, arg)
	}
	return best
}
