package fields

import (
	"go/token"
	"go/types"
	"reflect"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// computed is a number with the arithmetic that gives it. Its inputs have been read, so to all but package formula it
// is as good as unknown.
type computed []kernel.Step

func (computed) isValue() {}

func (c computed) isFloat() bool { return c[len(c)-1].IsFloat }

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

// maxComputedSteps keeps a chain of x = x + x from doubling the work at each link.
const maxComputedSteps = 32

var operations = map[token.Token]kernel.Op{
	token.ADD: kernel.Add, token.SUB: kernel.Subtract, token.MUL: kernel.Multiply, token.QUO: kernel.Divide,
	token.REM: kernel.Remainder,
}

var extremes = map[string]kernel.Op{"min": kernel.Min, "max": kernel.Max}

// isComputable reports whether steps can give numbers of a kind.
func isComputable(kind types.BasicKind) bool {
	return kind == types.Int || kind == types.Int64 || kind == types.Float64
}

// stepsOf returns the steps that give v, which is of a computable kind. It returns nil if they are not known.
func stepsOf(v value, kind types.BasicKind) (steps computed) {
	isFloat := kind == types.Float64
	switch v := v.(type) {
	case computed:
		steps = v
	case input:
		steps = computed{{Op: kernel.Load, IsFloat: isFloat, Argument: v.argument, Field: v.path}}
	case known:
		steps = v.steps()
	case yearOf:
		steps = v.steps
	case ordering:
		steps = v.steps
	}
	if steps == nil || steps.isFloat() != isFloat {
		return nil
	}
	return steps
}

// steps returns nil unless k is of a computable kind.
func (k known) steps() computed {
	switch k.Kind() {
	case reflect.Int, reflect.Int64:
		return computed{{Op: kernel.Constant, Int: k.Int()}}
	case reflect.Float64:
		return computed{{Op: kernel.Constant, IsFloat: true, Float: k.Float()}}
	}
	return nil
}

// compute is an operation on two operands, which are of the same kind as its result.
func compute(x value, op kernel.Op, y value, kind types.BasicKind) value {
	if !isComputable(kind) {
		return nil
	}
	return combine(kernel.Step{Op: op, IsFloat: kind == types.Float64}, stepsOf(x, kind), stepsOf(y, kind)).orUnknown()
}

// negate is -x.
func negate(x value, kind types.BasicKind) value {
	if !isComputable(kind) {
		return nil
	}
	return combine(kernel.Step{Op: kernel.Negate, IsFloat: kind == types.Float64}, stepsOf(x, kind)).orUnknown()
}

// computeComparison returns the steps of `x op y`, for operands of a kind, or nil.
func computeComparison(x value, op scan.Op, y value, kind types.BasicKind) computed {
	if !isComputable(kind) {
		return nil
	}
	return combine(kernel.Step{Op: kernel.Compare, Comparison: op}, stepsOf(x, kind), stepsOf(y, kind))
}

// computeOrder returns the steps of `x op y` for two strings, or nil.
func computeOrder(x value, op scan.Op, y value) computed {
	return computeComparison(computeCall("strings.Compare", x, y).orUnknown(), op, knownAs(0), types.Int)
}

// computeBound returns the steps that test a bound.
func computeBound(b scan.Bound) computed {
	return computed{{Op: kernel.Test, Field: kernel.Path(b.Field), Comparison: b.Op, Values: b.Values}}
}

// computeConversion converts v from one kind to another.
func computeConversion(v value, from, to types.BasicKind) value {
	switch from {
	case types.Int32:
		v, from = computeCall("int32", v).orUnknown(), types.Int
	case types.Float32:
		v, from = computeCall("float32", v).orUnknown(), types.Float64
	}
	steps := stepsOf(v, from)
	switch {
	case !isComputable(from) || !isComputable(to) || steps == nil:
		return nil
	case (from == types.Float64) == (to == types.Float64):
		return steps
	}
	return combine(kernel.Step{Op: kernel.Convert, IsFloat: to == types.Float64}, steps).orUnknown()
}
