package fields

import (
	"go/token"
	"go/types"
	"reflect"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/api"
)

// computed is a value with the steps that give it. Its inputs have been read, so to all but package formula it is as
// good as unknown.
type computed []kernel.Step

func (computed) isValue() {}

func (c computed) gives() kernel.Primitive { return c[len(c)-1].Gives }

// orUnknown keeps a nil list of steps from passing for a value.
func (c computed) orUnknown() value {
	if c == nil {
		return nil
	}
	return c
}

// combine returns the steps of an operation on some operands, or nil if one is not known or they are too many.
func combine(operation kernel.Step, operands ...computed) (steps computed) {
	for _, operand := range operands {
		if operand == nil || len(steps)+len(operand) >= maxComputedSteps {
			return nil
		}
		steps = append(steps, operand...)
	}
	return append(steps, operation)
}

const (
	// maxComputedSteps keeps a chain of x = x + x from doubling the work at each link.
	maxComputedSteps = 64
	// maxConstantText keeps a long captured string out of the plan, which travels with every stage.
	maxConstantText = 256
)

var primitives = map[types.BasicKind]kernel.Primitive{
	types.Int: kernel.Int, types.Int64: kernel.Int, types.Float64: kernel.Float, types.Bool: kernel.Bool,
	types.String: kernel.Text, types.Float32: kernel.Float32,
	types.Int8: kernel.Int8, types.Int16: kernel.Int16, types.Int32: kernel.Int32,
	types.Uint8: kernel.Uint8, types.Uint16: kernel.Uint16, types.Uint32: kernel.Uint32,
}

// isComputable reports whether steps can give values of a kind.
func isComputable(kind types.BasicKind) bool {
	_, ok := primitives[kind]
	return ok
}

// primitiveOfType reports false if steps cannot give values of a type.
func primitiveOfType(typ types.Type) (_ kernel.Primitive, ok bool) {
	switch named, isNamed := types.Unalias(typ).(*types.Named); {
	case api.Is(typ, "Date"):
		return kernel.Date, true
	case api.Is(typ, "Decimal"):
		return kernel.Decimal, true
	case isNamed && named.Obj().Name() == "Time" && named.Obj().Pkg().Path() == "time":
		return kernel.Time, true
	}
	primitive, ok := primitives[basicKind(typ)]
	return primitive, ok
}

// isWide reports whether a kind is one of the numbers that steps do arithmetic on.
func isWide(kind types.BasicKind) bool { return isWideInt(kind) || kind == types.Float64 }

func isWideInt(kind types.BasicKind) bool { return kind == types.Int || kind == types.Int64 }

// stepsOf returns the steps that give v, which is of a kind. It returns nil if they are not known.
func stepsOf(v value, kind types.BasicKind) computed {
	if !isComputable(kind) {
		return nil
	}
	return stepsAs(v, primitives[kind])
}

// stepsAs is stepsOf for a primitive. An input does not say what it is, so package formula checks that.
func stepsAs(v value, primitive kernel.Primitive) (steps computed) {
	switch v := v.(type) {
	case input:
		if steps = formula.LengthSteps(v.argument, v.path); steps == nil {
			steps = computed{{Op: kernel.Load, Gives: primitive, Argument: v.argument, Field: v.path}}
		}
	case record:
		if primitive == kernel.Date && len(v) == 1 {
			steps = dateSteps(v)
		}
	default:
		steps = ownSteps(v)
	}
	if steps == nil || steps.gives() != primitive {
		return nil
	}
	return steps
}

// ownSteps returns the steps of a value that knows its type, or nil.
func ownSteps(v value) computed {
	switch v := v.(type) {
	case computed:
		return v
	case known:
		return v.steps()
	case condition:
		return v.steps
	case yearOf:
		return v.steps
	case ordering:
		return v.steps
	}
	return nil
}

func (k known) steps() computed {
	primitive, ok := primitiveOf(k.Type())
	if !ok || primitive == kernel.Text && k.Len() > maxConstantText {
		return nil
	}
	return computed{{Op: kernel.Constant, Gives: primitive, Value: scan.ValueOf(k.Value)}}
}

func primitiveOf(t reflect.Type) (_ kernel.Primitive, ok bool) {
	if !scan.Comparable(t) {
		return 0, false
	}
	return kernel.PrimitiveOf(batch.TypeOf(t))
}

// integerOf converts an integer, or a bool as 1 or 0.
func integerOf(v reflect.Value) int64 {
	number := scan.ValueOf(v)
	return number.Int + int64(number.Uint)
}

func boolSteps(b bool) computed { return known{reflect.ValueOf(b)}.steps() }

var (
	operations = map[token.Token]kernel.Op{
		token.ADD: kernel.Add, token.SUB: kernel.Subtract, token.MUL: kernel.Multiply, token.QUO: kernel.Divide,
		token.REM: kernel.Remainder,
	}
	extremes = map[string]kernel.Op{"min": kernel.Min, "max": kernel.Max}

	textOperations = map[kernel.Op]string{
		kernel.Add: "string + string", kernel.Min: "min(string, string)", kernel.Max: "max(string, string)",
	}
)

func isNarrowInt(kind types.BasicKind) bool { return primitives[kind].IsNarrowInteger() }

// widened converts v, which is of a kind, to a wide number if it is a narrow one. It also returns the new kind.
func widened(v value, kind types.BasicKind) (value, types.BasicKind) {
	switch k, isKnown := v.(known); {
	case kind == types.Float32:
		return computeCall("float64(float32)", v).orUnknown(), types.Float64
	case !isNarrowInt(kind):
		return v, kind
	case isKnown: // A divisor must stay a constant, which no row can make zero.
		return knownAs(integerOf(k.Value)), types.Int
	}
	return computeCall("int("+types.Typ[kind].Name()+")", v).orUnknown(), types.Int
}

// narrowed converts an int to a narrow kind. After arithmetic, that gives what the narrow operation would have.
func narrowed(v value, kind types.BasicKind) value {
	return computeCall(types.Typ[kind].Name()+"(int)", v).orUnknown()
}

// throughInts does an operation on two integers of a narrow kind, by a function that can do it on ints.
func throughInts[Op any](
	operate func(value, Op, value, types.BasicKind) value, x value, op Op, y value, kind types.BasicKind,
) value {
	x, _ = widened(x, kind)
	y, _ = widened(y, kind)
	return narrowed(operate(x, op, y, types.Int), kind)
}

// compute is an operation on two operands, which are of the same kind as its result.
func compute(x value, op kernel.Op, y value, kind types.BasicKind) value {
	if name, ok := textOperations[op]; ok && kind == types.String {
		return computeCall(name, x, y).orUnknown()
	}
	if isNarrowInt(kind) {
		return throughInts(compute, x, op, y, kind)
	}
	if !isWide(kind) {
		return nil
	}
	return combine(kernel.Step{Op: op, Gives: primitives[kind]}, stepsOf(x, kind), stepsOf(y, kind)).orUnknown()
}

// computeBits is an operation such as & or <<, whose result is of a kind. A shift must be by a constant.
func computeBits(x value, operator token.Token, y value, kind types.BasicKind) value {
	if k, isKnown := y.(known); isKnown && (k.CanInt() || k.CanUint()) { // A shift's may be of any type.
		y = knownAs(integerOf(k.Value))
	}
	if isNarrowInt(kind) {
		return throughInts(computeBits, x, operator, y, kind)
	}
	if !isWideInt(kind) {
		return nil
	}
	return computeCall("int "+operator.String()+" int", x, y).orUnknown()
}

// negate is -x.
func negate(x value, kind types.BasicKind) value {
	if !isWide(kind) {
		return nil
	}
	return combine(kernel.Step{Op: kernel.Negate, Gives: primitives[kind]}, stepsOf(x, kind)).orUnknown()
}

// computeComparison returns the steps of `x op y`, for operands of a kind, or nil.
func computeComparison(x value, op scan.Op, y value, kind types.BasicKind) computed {
	if kind == types.String {
		return computeComparison(computeCall("strings.Compare", x, y).orUnknown(), op, knownAs(0), types.Int)
	}
	x, _ = widened(x, kind)
	if y, kind = widened(y, kind); !isWide(kind) {
		return nil
	}
	return combine(kernel.Step{Op: kernel.Compare, Gives: kernel.Bool, Comparison: op}, stepsOf(x, kind), stepsOf(y, kind))
}

// computeBound returns the steps that test a bound.
func computeBound(b scan.Bound) computed {
	return computed{{Op: kernel.Test, Gives: kernel.Bool, Field: kernel.Path(b.Field), Comparison: b.Op, Values: b.Values}}
}

// computeConversion converts v from one kind to another.
func computeConversion(v value, from, to types.BasicKind) value {
	if (from == types.Byte || from == types.Rune) && to == types.String {
		return computeCall("string(int32)", computeConversion(v, from, types.Int32)).orUnknown()
	}
	v, from = widened(v, from)
	if isNarrowInt(to) && isWideInt(from) {
		return narrowed(v, to)
	}
	steps := stepsOf(v, from)
	switch {
	case !isWide(from) || !isWide(to) || steps == nil:
		return nil
	case primitives[from] == primitives[to]:
		return steps
	}
	return combine(kernel.Step{Op: kernel.Convert, Gives: primitives[to]}, steps).orUnknown()
}
