// Package formula carries out the simplest functions without their code, a column at a time.
//
// Many functions only pick fields, do some arithmetic, compare values, or call a library for a number. The interpreter
// runs those fifty times slower than compiled code, and compiling them takes longer than most queries. A Formula is
// nearly as fast as compiled code, and is ready at once.
//
// The planner makes a formula from a function's kernel.Facts, and only if the function is harmless. So a formula never
// fails, and nobody can tell which of the two has run. Each operation is done in Go on the same types, in the same
// order, so even the last bits of a floating-point sum agree. Decimals can overflow, so a formula that has some leaves
// to the function each batch in which they might.
package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Formula is a function as plain data, which travels to executors. It is immutable.
type Formula struct {
	In, Out *batch.Type // of the last argument, and of the result

	// Together these fill the result. In a fold, each number's first step loads the part of the accumulator that it
	// replaces, its last step combines that with the rest, and the accumulator's other parts stay as they are.
	Copies            []kernel.Flow
	Numbers, Decimals []kernel.Computed
	Folds             bool

	// Test gives the result instead, if that is a bool. In a fold it says whether the element replaces the accumulator.
	Test []kernel.Step
}

// maxPasses bounds the passes over a batch. A function that needs more is worth compiling, since that makes one.
const maxPasses = 8

// OfMap returns the formula of a func(in) out, or nil.
func OfMap(facts kernel.Facts, in, out *batch.Type) *Formula {
	if !isSafe(facts) {
		return nil
	}
	if out == batch.For[bool]() {
		return ofTest(facts.Test, in)
	}
	f, passes := &Formula{In: in, Out: out, Copies: facts.Use(0).Passes, Numbers: facts.Computes}, 0
	for _, flow := range f.Copies {
		if !flow.IsCopy(in, out) {
			return nil
		}
		const bytesPerPass = 32
		passes += (int(out.FieldAt(flow.To).Size) + bytesPerPass - 1) / bytesPerPass
	}
	for _, number := range f.Numbers {
		if !fits(number, out, in) {
			return nil
		}
		passes += max(operations(number.Steps), 1)
	}
	if !f.takeDecimals(facts, in) || !f.isWorth(passes) || !f.fills(out, nil) {
		return nil
	}
	return f
}

func ofTest(steps []kernel.Step, in *batch.Type) *Formula {
	if len(steps) == 0 || operations(steps) > maxPasses || !canRead(steps, in) {
		return nil
	}
	return &Formula{In: in, Test: steps}
}

// OfFold returns the formula of a func(acc, in) acc, or nil.
func OfFold(facts kernel.Facts, acc, in *batch.Type) *Formula {
	if test := facts.PicksSecond; len(test) > 0 && facts.Harmless && acc == in && canRead(test, acc, in) {
		return &Formula{In: in, Out: acc, Folds: true, Test: test}
	}
	if !isSafe(facts) || len(facts.Use(1).Passes) > 0 {
		return nil
	}
	f, passes := &Formula{In: in, Out: acc, Copies: facts.Use(0).Passes, Numbers: facts.Computes, Folds: true}, 0
	for _, flow := range f.Copies {
		if !flow.IsCopy(acc, acc) || !slices.Equal(flow.From, flow.To) {
			return nil
		}
	}
	for _, number := range f.Numbers {
		if !fits(number, acc, acc, in) || !accumulates(number) {
			return nil
		}
		passes += operations(number.Steps) + 1 // Finding each row's accumulator costs as much as a pass.
	}
	if !f.takeDecimals(facts, acc, in) || !f.isWorth(passes) || !f.fills(acc, nil) {
		return nil
	}
	return f
}

func isSafe(facts kernel.Facts) bool { return facts.Harmless || len(facts.Decimals) > 0 }

// isWorth reports whether a formula of so many passes keeps up with compiled code. That is slow at Decimals.
func (f *Formula) isWorth(passes int) bool { return passes <= maxPasses || len(f.Decimals) > 0 }

// takeDecimals gives f those of a function, and reports whether it can work them all out.
func (f *Formula) takeDecimals(facts kernel.Facts, arguments ...*batch.Type) bool {
	isDecimal := func(field *batch.Field) bool { return field != nil && field.IsDecimal() }
	for _, number := range facts.Decimals {
		if !isDecimal(f.Out.FieldAt(number.To)) || f.Folds && !accumulates(number) {
			return false
		}
		for _, step := range number.Steps {
			if step.Op == kernel.Load && !isDecimal(arguments[step.Argument].FieldAt(step.Field)) {
				return false
			}
		}
	}
	f.Decimals = facts.Decimals
	return true
}

// fits reports whether the fields that a number is loaded from and stored in have the types that its steps take.
func fits(number kernel.Computed, result *batch.Type, arguments ...*batch.Type) bool {
	to := result.FieldAt(number.To)
	if number.Labels != nil {
		return canRead(number.Steps, arguments...) && to != nil && to.IsString()
	}
	return canRead(number.Steps, arguments...) && holds(to, number.Steps[len(number.Steps)-1])
}

// canRead reports whether the fields that some steps read have the types that those take.
func canRead(steps []kernel.Step, arguments ...*batch.Type) bool {
	switch last := steps[len(steps)-1]; last.Op {
	case kernel.Total:
		return false
	case kernel.Load:
		return holds(arguments[last.Argument].FieldAt(last.Field), last)
	case kernel.Test:
		return last.Bound().RowSieve(arguments[last.Argument]) != nil
	}
	function := Library(steps[len(steps)-1].Function)
	for i, operand := range kernel.Operands(steps) {
		if load := operand[0]; function != nil && !isNumber(function.Parameters[i]) && load.Op == kernel.Load {
			if !canPass(arguments[load.Argument].FieldAt(load.Field), function.Parameters[i]) {
				return false
			}
		} else if !canRead(operand, arguments...) {
			return false
		}
	}
	return true
}

// holds reports whether a field, which may be nil, has the type that a step gives.
func holds(field *batch.Field, step kernel.Step) bool {
	return field != nil && (step.IsFloat && field.IsFloat64() || !step.IsFloat && field.IsInt64())
}

// accumulates reports whether a number is its own part of the accumulator, combined with something that depends on the
// element alone.
func accumulates(number kernel.Computed) bool {
	first, last := number.Steps[0], number.Steps[len(number.Steps)-1]
	if first.Op != kernel.Load || first.Argument != 0 || !slices.Equal(first.Field, number.To) ||
		!slices.Contains(kernel.Accumulations, last.Op) && last.Op != kernel.CallOfTwo {
		return false
	}
	depth := 0
	for _, step := range number.Steps[1 : len(number.Steps)-1] {
		if step.Op.Operands() > depth || step.ReadsField() && step.Argument == 0 {
			return false
		}
		depth += 1 - step.Op.Operands()
	}
	return true
}

// operations counts the passes that some steps take. An And takes none, as its operands sift the same bools.
func operations(steps []kernel.Step) (count int) {
	for _, step := range steps {
		if step.Op != kernel.Load && step.Op != kernel.Constant && step.Op != kernel.And {
			count++
		}
	}
	return count
}

// fills reports whether the formula gives all of the part of its result that has a path and a type.
func (f *Formula) fills(t *batch.Type, path kernel.Path) bool {
	isHere := func(n kernel.Computed) bool { return slices.Equal(n.To, path) }
	if t.Size == 0 || slices.ContainsFunc(f.Copies, func(c kernel.Flow) bool { return slices.Equal(c.To, path) }) ||
		slices.ContainsFunc(f.Numbers, isHere) || slices.ContainsFunc(f.Decimals, isHere) {
		return true
	}
	for i := 0; ; i++ {
		member := t.FieldAt([]int{i})
		if member == nil {
			return i > 0
		}
		if !f.fills(member.Type, path.Then(i)) {
			return false
		}
	}
}
