package emit

import (
	"go/constant"
	"go/types"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
)

// operand is what is known of an SSA value.
type operand struct {
	// text is a register or a constant. It is empty if the value has not been needed yet: see place and fn.
	text     string
	shape    reflect.Type
	constant reflect.Value
	// For a pointer, place is the expression for what it points to. isLocal says that this lies within a register.
	place   string
	isLocal bool
	// addressable, if set, returns another form of place that & can be applied to.
	addressable func() string
	// fn is the function that a func value runs, with its free variables.
	fn     *ssa.Function
	free   []operand
	nonNil bool
	view   view
}

func (o operand) String() string { return o.text }

// integer returns the value of an integer constant that an int can hold.
func (o operand) integer() (int, bool) {
	switch {
	case !o.constant.IsValid():
	case o.constant.CanInt():
		return int(o.constant.Int()), true
	case o.constant.CanUint():
		return int(o.constant.Uint()), o.constant.Uint() <= math.MaxInt
	}
	return 0, false
}

var (
	boolShape    = reflect.TypeFor[bool]()
	intShape     = reflect.TypeFor[int]()
	runeShape    = reflect.TypeFor[rune]()
	stringShape  = reflect.TypeFor[string]()
	uintptrShape = reflect.TypeFor[uintptr]()
	floatShape   = reflect.TypeFor[float64]()
	complexShape = reflect.TypeFor[complex128]()
)

// known returns what is known of v, which may have no text.
func (f *frame) known(v ssa.Value) operand {
	switch v := v.(type) {
	case *ssa.Const:
		return f.ssaConstant(v)
	case *ssa.Function:
		return operand{shape: layout.Pointer, fn: v, nonNil: true}
	case *ssa.Global:
		return f.global(v)
	}
	return f.values[v][0]
}

// value returns v as a register or a constant.
func (f *frame) value(v ssa.Value) operand { return f.realise(f.known(v)) }

func (f *frame) valueList(list []ssa.Value) []operand {
	operands := make([]operand, len(list))
	for i, v := range list {
		operands[i] = f.value(v)
	}
	return operands
}

func (f *frame) realise(o operand) operand {
	switch {
	case o.text != "":
	case o.fn != nil:
		o.text = f.funcValue(o.fn, o.free).text
	case o.isLocal:
		panic("the address of a local variable is taken")
	case o.addressable != nil:
		o.text = f.set(layout.Pointer, "%s(&%s)", f.typeName(layout.Pointer), o.addressable()).text
	default:
		o.text = f.set(layout.Pointer, "%s(&%s)", f.typeName(layout.Pointer), o.place).text
	}
	return o
}

// inRegister copies a constant into a register. yaegi folds, or rejects, many operations on constants.
func (f *frame) inRegister(o operand) operand {
	o = f.realise(o)
	if o.text[0] != registerMark {
		return f.set(o.shape, "%s", o)
	}
	return o
}

func (f *frame) variable(v ssa.Value) operand { return f.inRegister(f.known(v)) }

func (e *emitter) ssaConstant(c *ssa.Const) operand {
	value := reflect.New(e.shape(c.Type())).Elem()
	switch {
	case c.Value == nil, value.Kind() == reflect.UnsafePointer && c.Uint64() == 0:
	case value.CanInt():
		value.SetInt(c.Int64())
	case value.CanUint():
		value.SetUint(c.Uint64())
	case value.Kind() == reflect.Float32:
		rounded, _ := constant.Float32Val(constant.ToFloat(c.Value))
		value.SetFloat(float64(rounded) + 0) // constants have no negative zero
	case value.CanFloat():
		value.SetFloat(c.Float64() + 0)
	case value.CanComplex():
		value.SetComplex(c.Complex128() + 0)
	case value.Kind() == reflect.Bool:
		value.SetBool(constant.BoolVal(c.Value))
	case c.Value.Kind() == constant.String:
		value.SetString(constant.StringVal(c.Value))
	default:
		panic("the constant " + c.String() + " is not understood")
	}
	if c.Value == nil {
		return e.zero(value.Type())
	}
	return e.constant(value.Interface())
}

// constant returns the operand for a number, bool, string or pointer. Only the simplest become literals, because yaegi
// may give a literal the wrong type. The others become symbols.
func (e *emitter) constant(value any) operand {
	o := operand{shape: reflect.TypeOf(value), constant: reflect.ValueOf(value)}
	n, isInteger := o.integer()
	switch {
	case isInteger && n >= 0 && n <= math.MaxInt32:
		o.text = strconv.Itoa(n)
	case o.shape == boolShape:
		o.text = strconv.FormatBool(value.(bool))
	case o.shape == stringShape:
		o.text = strconv.Quote(value.(string))
	default:
		o.text = e.symbol("K", value, func() Symbol { return fixed(value) })
		o.nonNil = o.shape == layout.Pointer && value.(unsafe.Pointer) != nil
	}
	return o
}

func (e *emitter) zero(shape reflect.Type) operand {
	zero := reflect.Zero(shape)
	if shape.Kind() != reflect.Struct && shape.Kind() != reflect.Array {
		return e.constant(zero.Interface())
	}
	return operand{text: e.symbol("Zero", shape, func() Symbol { return fixed(zero) }), shape: shape, constant: zero}
}

// convert changes the shape of a number.
func (f *frame) convert(o operand, to reflect.Type) operand {
	if o.shape == to {
		return o
	}
	if _, ok := o.integer(); ok && isInteger(to) {
		return f.constant(o.constant.Convert(to).Interface())
	}
	return f.set(to, "%s(%s)", f.typeName(to), f.inRegister(o))
}

func (f *frame) asInt(v ssa.Value) operand { return f.convert(f.value(v), intShape) }

func isInteger(shape reflect.Type) bool { return reflect.Zero(shape).CanInt() || isUnsigned(shape) }

func isUnsigned(shape reflect.Type) bool { return reflect.Zero(shape).CanUint() }

func joined(operands []operand) string {
	texts := make([]string, len(operands))
	for i, o := range operands {
		texts[i] = o.text
	}
	return strings.Join(texts, ", ")
}

func shapesOf(operands []operand) []reflect.Type {
	shapes := make([]reflect.Type, len(operands))
	for i, o := range operands {
		shapes[i] = o.shape
	}
	return shapes
}

// elem returns the type that a pointer, slice, array or channel holds.
func elem(t types.Type) types.Type { return t.Underlying().(interface{ Elem() types.Type }).Elem() }

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}
