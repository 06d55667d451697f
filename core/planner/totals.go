package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// totalGroups spares the making of groups that a function only counts and totals. A Combine keeps the totals instead,
// and a Project works out the function's result from them.
//
// That Combine comes after the shuffle, so it meets each key's values in the order of its group, and even the last bits
// of a floating-point sum agree.
func totalGroups(job Job) *plan.Node {
	if !job.MayNarrow || !anywhere(job.Root, plan.Is[plan.Group]) {
		return job.Root
	}
	isPrivate := privateNodes(job.Root)
	return rewrite(job.Root, func(n, _ *plan.Node) {
		result, ok := resultOfPair(n)
		if !ok {
			return
		}
		group, unpacking := n.Parents[0], []kernel.Flow{{}}
		if unpack, isUnpack := group.Op.(plan.UnpackGroups); isUnpack && isPrivate(group) {
			group, unpacking = group.Parents[0], unpack.Flows
		}
		if !plan.Is[plan.Group](group) || !isPrivate(group) || len(group.Parents) > 1 ||
			!plan.Is[plan.Exchange](group.Parents[0]) {
			return
		}
		totals := &groupTotals{unpacking: unpacking}
		if result, ok = totals.takeFrom(result); !ok {
			return
		}
		combine := totals.combine(group)
		facts := kernel.Facts{Harmless: true, Uses: []use{{Passes: result.Flows}}, Computes: result.Computes}
		if combine != nil && formula.OfMap(facts, combine.Type, n.Type) != nil {
			n.Op, n.Closures, n.Formula, n.Parents[0] = result, nil, nil, combine
		}
	})
}

// resultOfPair says how a Map or MapValues fills its result from a Pair, as far as the facts of its function tell.
func resultOfPair(n *plan.Node) (_ plan.Project, ok bool) {
	if !plan.Is[plan.Map](n) && !plan.Is[plan.MapValues](n) {
		return plan.Project{}, false
	}
	facts := kernel.FactsOf(n.Closures[0])
	isSafe := facts.Harmless || len(facts.Panics) > 0 && len(facts.Decimals) == 0 && onlyIfEmpty(facts.Panics, n)
	function := &formula.Formula{Copies: facts.Use(0).Passes, Computes: facts.Computes}
	if plan.Is[plan.Map](n) {
		return placed(function, nil, nil), isSafe
	}
	return placed(function, value, value, kernel.Flow{From: key, To: key, Exact: true}), isSafe
}

// onlyIfEmpty reports whether the function of n could panic only on an empty group, as one that takes a mean could.
// There is no such group.
func onlyIfEmpty(panics []kernel.Panic, n *plan.Node) bool {
	group := kernel.Path{}
	if plan.Is[plan.Map](n) {
		group = value
	}
	isEmpty := append(formula.LengthSteps(0, group.Then(kernel.Length)),
		kernel.IntConstant(0), kernel.Step{Op: kernel.Compare, Gives: kernel.Bool, Comparison: scan.Equal})
	return !slices.ContainsFunc(panics, func(conditions kernel.Panic) bool {
		return !slices.EqualFunc(conditions[0], isEmpty, kernel.Step.Equal)
	})
}

// groupTotals is the accumulator that stands in for a group, with a field for each total.
type groupTotals struct {
	unpacking []kernel.Flow // from a value in the shuffle to one in the group
	totals    [][]kernel.Step
}

// lengthOfGroup is len of a Pair's value, as a total.
var lengthOfGroup = []kernel.Step{
	kernel.IntConstant(0), kernel.IntConstant(1), {Op: kernel.Total, Field: value, Combines: kernel.Add},
}

// takeFrom moves the totals out of a function's result. It returns the same result for a Pair of a key and the
// accumulator, and reports false if the function needs more of a group than that.
func (g *groupTotals) takeFrom(result plan.Project) (rest plan.Project, ok bool) {
	parts := slices.Clone(result.Computes)
	for _, flow := range result.Flows {
		switch {
		case key.Contains(flow.From):
			rest.Flows = append(rest.Flows, flow)
		case flow.Exact && slices.Equal(flow.From, value.Then(kernel.Length)):
			parts = append(parts, kernel.Computed{To: flow.To, Steps: lengthOfGroup})
		default:
			return rest, false
		}
	}
	for _, part := range parts {
		if part.Steps, ok = g.replaceTotals(part.Steps); !ok {
			return rest, false
		}
		rest.Computes = append(rest.Computes, part)
	}
	return rest, len(g.totals) > 0
}

// replaceTotals returns some steps with a Load from the accumulator in place of each total.
func (g *groupTotals) replaceTotals(steps []kernel.Step) (replaced []kernel.Step, ok bool) {
	last := steps[len(steps)-1]
	switch {
	case slices.EqualFunc(steps, formula.LengthSteps(0, value.Then(kernel.Length)), kernel.Step.Equal):
		return g.replaceTotals(lengthOfGroup)
	case last.Op == kernel.Total:
		isSame := func(own []kernel.Step) bool { return slices.EqualFunc(own, steps, kernel.Step.Equal) }
		i := slices.IndexFunc(g.totals, isSame)
		if i < 0 {
			i, g.totals = len(g.totals), append(g.totals, steps)
		}
		return []kernel.Step{{Op: kernel.Load, Gives: last.Gives, Field: value.Then(i)}}, slices.Equal(last.Field, value)
	case last.ReadsField():
		return steps, key.Contains(last.Field)
	}
	for _, operand := range kernel.Operands(steps) {
		inner, ok := g.replaceTotals(operand)
		if !ok {
			return nil, false
		}
		replaced = append(replaced, inner...)
	}
	return append(replaced, last), true
}

// combine returns the node that takes the place of a Group, or nil if some total is not a simple one.
func (g *groupTotals) combine(group *plan.Node) *plan.Node {
	facts := kernel.Facts{Harmless: true, Uses: make([]use, 2)}
	var types []*batch.Type
	var starts []kernel.Computed
	for i, steps := range g.totals {
		last, operands, place := steps[len(steps)-1], kernel.Operands(steps), kernel.Path{i}
		term, ok := g.ofShuffledValue(operands[1])
		if !ok || len(operands[0]) > 1 || operands[0][0].Op != kernel.Constant {
			return nil
		}
		before := kernel.Step{Op: kernel.Load, Gives: last.Gives, Field: place}
		after := slices.Concat([]kernel.Step{before}, term, []kernel.Step{{Op: last.Combines, Gives: last.Gives}})
		facts.Computes = append(facts.Computes, kernel.Computed{To: place, Steps: after})
		starts, types = append(starts, kernel.Computed{To: place, Steps: operands[0]}), append(types, last.Gives.Type())
	}
	accumulator, rows := batch.StructOf(types), group.Parents[0].Type
	zero := accumulator.Make(1)
	formula.NewProjection(accumulator, accumulator, nil, starts).Fill(accumulator.Column(zero), accumulator.Column(zero))

	n := *group
	n.Op = plan.Combine{Start: plan.FromZero, Zero: plan.Rows{Type: accumulator, Slice: zero}}
	n.Type, n.Unread = batch.PairOf(rows.Key.Type, accumulator), nil
	n.DeriveShared()
	if n.Formula = formula.OfFold(facts, accumulator, rows.Value.Type); n.Formula == nil {
		return nil
	}
	return &n
}

// ofShuffledValue turns a term of a group's element into one of a fold's second argument.
func (g *groupTotals) ofShuffledValue(term []kernel.Step) (_ []kernel.Step, ok bool) {
	term, element := slices.Clone(term), value.Then(kernel.Elements)
	for i, step := range term {
		if !step.ReadsField() {
			continue
		}
		if step.Op == kernel.Total || !element.Contains(step.Field) {
			return nil, false
		}
		term[i].Argument = 1
		if term[i].Field, ok = sourceOfField(step.Field[len(element):], g.unpacking); !ok {
			return nil, false
		}
	}
	return term, true
}
