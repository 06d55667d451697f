package fields

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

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
	if callee.Pkg() == api.Package() {
		return callee.Name()
	}
	return callee.FullName()
}

// failure is an error, with the steps that say whether it is one or nil.
type failure computed

func (failure) isValue() {}

// nilTest serves x == nil and x != nil.
func (t *translator) nilTest(e *ast.BinaryExpr) expression {
	x, isEqual, at := t.expression(e.X), e.Op == token.EQL, t.frame(e.OpPos)
	return func(f *frame) value {
		v := x(f)
		f.read(v, at)
		fails, _ := v.(failure)
		if isEqual {
			return condition{steps: computed(fails)}.not()
		}
		return condition{steps: computed(fails)}
	}
}

// callableWithResults is callable for a function that may have several.
func callableWithResults(name string, results *types.Tuple, inner model) model {
	if formula.Library(name+" 0") == nil {
		return callable(name, inner)
	}
	count := results.Len()
	endsInError := types.IsInterface(results.At(count - 1).Type())
	return func(a *analysis, arguments []value, at kernel.Frame) value {
		inner(a, arguments, at)
		all := make(record, count)
		for i := range all {
			all[i] = computeCall(fmt.Sprint(name, " ", i), arguments...).orUnknown()
		}
		if endsInError {
			all[count-1] = failure(ownSteps(all[count-1]))
		}
		return all
	}
}

// callable adds steps to what the model of a function gives.
func callable(name string, inner model) model {
	if formula.Library(name) == nil {
		return inner
	}
	return func(a *analysis, arguments []value, at kernel.Frame) value {
		steps := computeCall(name, arguments...)
		switch result := inner(a, arguments, at).(type) {
		case nil:
			return steps.orUnknown()
		case condition:
			return result.orSteps(steps)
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

var callsByOperands = [...]kernel.Op{1: kernel.CallOfOne, 2: kernel.CallOfTwo, 3: kernel.CallOfThree}

// computeCall returns the steps of a call, or nil if the function or the steps of an argument are not known.
func computeCall(name string, arguments ...value) computed {
	function := formula.Library(name)
	if function == nil {
		return nil
	}
	operands := make([]computed, len(arguments))
	for i, argument := range arguments {
		operands[i] = stepsAs(argument, function.Parameters[i])
	}
	return combine(kernel.Step{Op: callsByOperands[len(operands)], Gives: function.Result, Function: name}, operands...)
}
