// Package formula carries out the simplest functions without their code, a column at a time.
//
// Many functions only pick fields, do some arithmetic, compare values, cut strings, or call a library. The interpreter
// runs those fifty times slower than compiled code, and compiling them takes longer than most queries. A Formula is
// nearly as fast as compiled code, and is ready at once.
//
// The planner makes a formula from a function's kernel.Facts, and only if the function has no effects. Nobody can tell
// which of the two has run. Each operation is done in Go on the same types, in the same order, so even the last bits of
// a floating-point sum agree. A formula never fails: it leaves to the function each batch in which an index may be out
// of range, a divisor zero, or a Decimal too long.
package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Formula is a function as plain data, which travels to executors. It is immutable.
type Formula struct {
	In, Out *batch.Type // of the last argument, and of the result

	// Together these fill the result. In a fold, each computed part's first step loads the part of the accumulator that
	// it replaces, its last step combines that with the rest, and the parts that are copied stay as they are.
	Copies             []kernel.Flow
	Computes, Decimals []kernel.Computed
	Folds              bool

	// Test gives the result instead, if that is a bool. In a fold it says whether the element changes the parts that
	// Updates gives, or replaces the accumulator if there are none of those.
	Test    []kernel.Step
	Updates []kernel.Computed

	Panics []kernel.Panic // These read only the last argument.
	Passes int            // about how many it makes over a batch
}

// Compiled code makes one pass over a batch.
const (
	maxLightPasses = 12 // keep up with it
	maxPasses      = 56 // are still much faster than the interpreter

	passesPerAllocation = 7
)

// IsLight reports whether f is about as fast as its function would be if it were compiled.
func (f *Formula) IsLight() bool { return f.Passes <= maxLightPasses || len(f.Decimals) > 0 }

// OfMap returns the formula of a func(in) out, or nil.
func OfMap(facts kernel.Facts, in, out *batch.Type) *Formula {
	if !isSafe(facts) {
		return nil
	}
	if out == batch.For[bool]() {
		return ofTest(facts, in)
	}
	f := &Formula{In: in, Out: out, Computes: slices.Clip(facts.Computes)}
	for _, flow := range facts.Use(0).Passes {
		if length := LengthSteps(0, flow.From); length != nil && flow.Exact {
			f.Computes = append(f.Computes, kernel.Computed{To: flow.To, Steps: length})
			continue
		}
		if !flow.IsCopy(in, out) {
			return nil
		}
		f.Copies = append(f.Copies, flow)
		const bytesPerPass = 32
		f.Passes += (int(out.FieldAt(flow.To).Size) + bytesPerPass - 1) / bytesPerPass
	}
	for _, part := range f.Computes {
		if !fits(part, out, in) {
			return nil
		}
		f.Passes += max(passesOf(part.Steps), 1)
	}
	if !f.takeDecimals(facts, in) || !f.takePanics(facts, in) || !f.isWorthRunning() || !f.fills(out, nil) {
		return nil
	}
	return f
}

// LengthSteps returns the steps that give a part of an argument, if that is the length of a slice. Otherwise it returns
// nil.
func LengthSteps(argument int, part kernel.Path) []kernel.Step {
	if len(part) == 0 || part[len(part)-1] != kernel.Length {
		return nil
	}
	return []kernel.Step{
		{Op: kernel.Load, Gives: kernel.Slice, Argument: argument, Field: part[:len(part)-1]},
		{Op: kernel.CallOfOne, Function: "len(slice)"},
	}
}

func ofTest(facts kernel.Facts, in *batch.Type) *Formula {
	f := &Formula{In: in, Test: facts.Test, Passes: passesOf(facts.Test)}
	if len(f.Test) == 0 || !canRead(f.Test, in) || !f.takePanics(facts, in) || !f.isWorthRunning() {
		return nil
	}
	return f
}

func isSafe(facts kernel.Facts) bool {
	return facts.Harmless || len(facts.Decimals)+len(facts.Panics) > 0
}

func (f *Formula) isWorthRunning() bool { return f.IsLight() || f.Passes <= maxPasses }

// takePanics gives f those of a function, and reports whether it can foresee them all. Leaving out a condition for
// reaching a place only sends more batches to the function.
func (f *Formula) takePanics(facts kernel.Facts, arguments ...*batch.Type) bool {
	isUnreadable := func(steps []kernel.Step) bool { return !canRead(steps, arguments...) }
	for _, conditions := range facts.Panics {
		if isUnreadable(conditions[0]) {
			return false
		}
		f.Panics = append(f.Panics, slices.DeleteFunc(slices.Clone(conditions), isUnreadable))
		f.Passes += passesOf(conditions[0])
	}
	return true
}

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

// fits reports whether the fields that a part is loaded from and stored in have the types that its steps take.
func fits(part kernel.Computed, result *batch.Type, arguments ...*batch.Type) bool {
	return canRead(part.Steps, arguments...) && holds(result.FieldAt(part.To), part.Steps[len(part.Steps)-1])
}

// canRead reports whether the fields that some steps read have the types that those take. An argument that is nil must
// not be read.
func canRead(steps []kernel.Step, arguments ...*batch.Type) bool {
	return !slices.ContainsFunc(steps, func(step kernel.Step) bool {
		switch {
		case !step.ReadsField():
			return false
		case step.Op == kernel.Total || arguments[step.Argument] == nil:
			return true
		case step.Op == kernel.Test:
			return step.Bound().RowSieve(arguments[step.Argument]) == nil
		}
		return !holds(arguments[step.Argument].FieldAt(step.Field), step)
	})
}

// holds reports whether a field, which may be nil, has the type that a step gives.
func holds(field *batch.Field, step kernel.Step) bool {
	return field != nil && step.Gives.Matches(field.Type)
}

// passesOf counts the passes that some steps take. An And takes none, as its operands sift the same bools.
func passesOf(steps []kernel.Step) (count int) {
	for _, step := range steps {
		switch {
		case step.Function != "" && Library(step.Function).allocates:
			count += passesPerAllocation
		case step.Op != kernel.Load && step.Op != kernel.Constant && step.Op != kernel.And:
			count++
		}
	}
	return count
}

// fills reports whether the formula gives all of the part of its result that has a path and a type.
func (f *Formula) fills(t *batch.Type, path kernel.Path) bool {
	isHere := func(n kernel.Computed) bool { return slices.Equal(n.To, path) }
	if t.Size == 0 || slices.ContainsFunc(f.Copies, func(c kernel.Flow) bool { return slices.Equal(c.To, path) }) ||
		slices.ContainsFunc(slices.Concat(f.Computes, f.Decimals, f.Updates), isHere) {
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
