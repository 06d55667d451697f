package fields

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

// computed is a number with the arithmetic that gives it. Its inputs have been read, so to all but package formula it
// is as good as unknown.
type computed []kernel.Step

func (computed) isValue() {}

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
	}
	if steps == nil || steps[len(steps)-1].IsFloat != isFloat {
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
	left, right := stepsOf(x, kind), stepsOf(y, kind)
	if !isComputable(kind) || left == nil || right == nil || len(left)+len(right) >= maxComputedSteps {
		return nil
	}
	return slices.Concat(left, right, computed{{Op: op, IsFloat: kind == types.Float64}})
}

// computeConversion converts v from one kind to another.
func computeConversion(v value, from, to types.BasicKind) value {
	steps := stepsOf(v, from)
	switch {
	case !isComputable(from) || !isComputable(to) || steps == nil || len(steps) >= maxComputedSteps:
		return nil
	case (from == types.Float64) == (to == types.Float64):
		return steps
	}
	return slices.Concat(steps, computed{{Op: kernel.Convert, IsFloat: to == types.Float64}})
}
