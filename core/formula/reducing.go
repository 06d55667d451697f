package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// This file finds the formula of a reducing function. It sorts the parts of the accumulator into totals, which a
// Folder keeps in one pass each, and the rest, which an updater changes only for the rows that call for it.

// OfFold returns the formula of a func(acc, in) acc, or nil.
func OfFold(facts kernel.Facts, acc, in *batch.Type) *Formula {
	f := &Formula{In: in, Out: acc, Folds: true}
	if test := facts.PicksSecond; len(test) > 0 && facts.Harmless && acc == in && canRead(test, acc, in) {
		f.Test = test
		return f
	}
	if !isSafe(facts) || len(facts.Use(1).Passes) > 0 {
		return nil
	}
	f.Copies = facts.Use(0).Passes
	for _, flow := range f.Copies {
		if !flow.IsCopy(acc, acc) || !slices.Equal(flow.From, flow.To) {
			return nil
		}
	}
	// A Folder does a whole batch at once, so no other part may look at one of its totals.
	isSeen := func(part kernel.Computed) bool { return isReadByOthers(part.To, facts.Computes) }
	for _, part := range facts.Computes {
		if !fits(part, acc, acc, in) {
			return nil
		}
		f.takePart(part, !isSeen(part))
	}
	f.Passes += passesOf(f.Test)
	if slices.ContainsFunc(facts.Decimals, isSeen) || !f.takeDecimals(facts, acc, in) || !f.takePanics(facts, nil, in) ||
		!f.isWorthRunning() || !f.fills(acc, nil) {
		return nil
	}
	return f
}

// takePart adds a part of the accumulator to the totals, or else to the updates.
func (f *Formula) takePart(part kernel.Computed, mayBeTotal bool) {
	gives := part.Steps[len(part.Steps)-1].Gives
	old := kernel.Step{Op: kernel.Load, Gives: gives, Field: part.To}
	total := part
	op, term := Accumulation(part.Steps, old)
	if term == nil {
		op, term = earliestOrLatest(part.Steps, old)
	}
	combine := kernel.Step{Op: op, Gives: gives}
	if term == nil {
		combine, term = earliestOrLatestFromZero(part.Steps, old)
	}
	if term != nil {
		total.Steps = slices.Concat([]kernel.Step{old}, term, []kernel.Step{combine})
	}
	if mayBeTotal && accumulates(total) {
		f.Computes = append(f.Computes, total)
		f.Passes += passesOf(total.Steps) + 1 // Finding each row's accumulator costs as much as a pass.
		return
	}
	test := changes(part.Steps, old)
	if len(f.Test) > 0 && !slices.EqualFunc(test, f.Test, kernel.Step.Equal) {
		test = slices.Concat(f.Test, test, []kernel.Step{{Op: kernel.Or, Gives: kernel.Bool}})
	}
	f.Updates, f.Test = append(f.Updates, part), test
}

var timeComparisons = map[string]scan.Op{
	"(time.Time).Before": scan.Less, "(time.Time).After": scan.Greater,
	"Date.Before": scan.Less, "Date.After": scan.Greater,
}

// earliestOrLatest is Accumulation for `if t.Before(first) { first = t }` and its like.
func earliestOrLatest(steps []kernel.Step, old kernel.Step) (op kernel.Op, term []kernel.Step) {
	if steps[len(steps)-1].Op != kernel.Select {
		return op, nil
	}
	operands := kernel.Operands(steps)
	test, then := slices.Clone(operands[0]), operands[1]
	comparison, isOrder := timeComparisons[test[len(test)-1].Function]
	if !isOrder || !isOnly(operands[2], old) {
		return op, nil
	}
	test[len(test)-1] = kernel.Step{Op: kernel.Compare, Comparison: comparison}
	if op, ok := keepsBest(test, then, old); ok {
		return op, then
	}
	return op, nil
}

// earliestOrLatestFromZero does the same for `if first.IsZero() || t.Before(first) { first = t }`.
func earliestOrLatestFromZero(steps []kernel.Step, old kernel.Step) (combine kernel.Step, term []kernel.Step) {
	choice, operands := steps[len(steps)-1], kernel.Operands(steps)
	if choice.Op != kernel.Select || operands[0][len(operands[0])-1].Op != kernel.Or {
		return combine, nil
	}
	either := kernel.Operands(operands[0])
	isZero := []kernel.Step{old, {Op: kernel.CallOfOne, Gives: kernel.Bool, Function: "(time.Time).IsZero"}}
	if !slices.EqualFunc(either[0], isZero, kernel.Step.Equal) {
		return combine, nil
	}
	op, term := earliestOrLatest(slices.Concat(either[1], operands[1], operands[2], []kernel.Step{choice}), old)
	combine = kernel.Step{Op: kernel.CallOfTwo, Gives: kernel.Time, Function: "earlier time, or any if zero"}
	if op == kernel.Greater {
		combine.Function = "later time, or any if zero"
	}
	return combine, term
}

// accumulates reports whether a part is what it was in the accumulator, combined with something that depends on the
// element alone.
func accumulates(part kernel.Computed) bool {
	last, operands := part.Steps[len(part.Steps)-1], kernel.Operands(part.Steps)
	if !slices.Contains(kernel.Accumulations, last.Op) && last.Op != kernel.CallOfTwo {
		return false
	}
	old := kernel.Step{Op: kernel.Load, Gives: last.Gives, Field: part.To}
	return isOnly(operands[0], old) && !slices.ContainsFunc(operands[1], readsAccumulator)
}

func readsAccumulator(step kernel.Step) bool { return step.ReadsField() && step.Argument == 0 }

// changes returns the steps that say whether some others may give anything but the old value.
func changes(steps []kernel.Step, old kernel.Step) []kernel.Step {
	if steps[len(steps)-1].Op == kernel.Select {
		operands, choice := kernel.Operands(steps), kernel.Step{Op: kernel.Select, Gives: kernel.Bool}
		return slices.Concat(operands[0], changes(operands[1], old), changes(operands[2], old), []kernel.Step{choice})
	}
	mayDiffer := scan.Value{Int: int64(bit(!isOnly(steps, old)))}
	return []kernel.Step{{Op: kernel.Constant, Gives: kernel.Bool, Value: mayDiffer}}
}

// isReadByOthers reports whether one of the parts reads a field of the accumulator, other than the part that gives it.
func isReadByOthers(field kernel.Path, parts []kernel.Computed) bool {
	readsField := func(step kernel.Step) bool {
		_, overlaps := step.Field.Move(field, nil)
		return readsAccumulator(step) && overlaps
	}
	return slices.ContainsFunc(parts, func(part kernel.Computed) bool {
		return !slices.Equal(part.To, field) && slices.ContainsFunc(part.Steps, readsField)
	})
}
