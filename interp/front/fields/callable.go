package fields

import (
	"go/types"
	"reflect"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/api"
)

// This file gives steps to the calls of those library functions that a formula can call too.

// libraryName is the name that package formula has for a function.
func libraryName(callee *types.Func) string {
	for _, typ := range []string{"Date", "Decimal"} {
		if receiver := callee.Signature().Recv(); receiver != nil && api.Is(receiver.Type(), typ) {
			return typ + "." + callee.Name()
		}
	}
	return callee.FullName()
}

// callable adds steps to what the model of a function gives.
func callable(name string, inner model) model {
	function := formula.Library(name)
	if function == nil {
		return inner
	}
	return func(a *analysis, arguments []value, at kernel.Frame) value {
		steps := computeCall(name, arguments...)
		switch result := inner(a, arguments, at).(type) {
		case nil:
			if function.Result == batch.For[bool]() {
				return condition{steps: steps}
			}
			return steps.orUnknown()
		case condition:
			if result.steps == nil {
				result.steps = steps
			}
			return result
		case yearOf:
			result.steps = steps
			return result
		case ordering:
			result.steps = steps
			return result
		default:
			return result
		}
	}
}

// computeCall returns the steps of a call, or nil if those of an argument are not known.
func computeCall(name string, arguments ...value) computed {
	function := formula.Library(name)
	call := kernel.Step{Op: kernel.CallOfOne, Function: name, IsFloat: function.Result.IsFloat64()}
	if len(arguments) == 2 {
		call.Op = kernel.CallOfTwo
	}
	operands := make([]computed, len(arguments))
	for i, argument := range arguments {
		switch parameter := function.Parameters[i]; {
		case parameter.IsFloat64():
			operands[i] = stepsOf(argument, types.Float64)
		case parameter.IsInt64():
			operands[i] = stepsOf(argument, types.Int64)
		default:
			operands[i] = operandOf(argument)
		}
	}
	return combine(call, operands...)
}

// operandOf returns the one step that gives a value of another type, which must be a field or a constant.
func operandOf(v value) computed {
	switch v := v.(type) {
	case input:
		return computed{{Op: kernel.Load, Argument: v.argument, Field: v.path}}
	case known:
		if v.Kind() != reflect.Float32 {
			return computed{{Op: kernel.Constant, Values: []scan.Value{scan.ValueOf(v.Value)}}}
		}
	case record: // a Date
		if days, isKnown := v[0].(known); isKnown {
			return operandOf(days)
		}
	}
	return nil
}
