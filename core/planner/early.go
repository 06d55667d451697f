package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// computeEarly takes the parts of a formula after an inner join that read only one side, and works them out before that
// side's shuffle, if its rows then get much narrower. So a year crosses in place of a time, and a product in place of
// its factors.
func computeEarly(job Job) *plan.Node {
	if !job.MayNarrow || !anywhere(job.Root, plan.Is[plan.Join]) {
		return job.Root
	}
	isPrivate, noticed := privateNodes(job.Root), downstreamOf(job.Root, unrepeatable)
	isLarge := map[int]bool{} // by RDD
	for n, size := range estimateSizes(job.Root) {
		if plan.Is[plan.Exchange](n) {
			isLarge[n.ID] = size >= float64(job.MinFiltered)
		}
	}
	return rewrite(job.Root, func(n, original *plan.Node) {
		if op, isProject := n.Op.(plan.Project); !isProject || len(op.Computes) == 0 {
			return
		}
		passed, join := innerJoinBelow(n, isPrivate)
		// Another job may have to write the shuffle again, which nobody must be able to tell.
		if join == nil || noticed[original] || join.Op.(plan.Join).Broadcast || join.Parents[0] == join.Parents[1] {
			return
		}
		for side, parent := range join.Parents {
			if !plan.Is[plan.Exchange](parent) || !isLarge[parent.ID] {
				continue
			}
			if narrow := narrowSide(job.Shuffles, n, join, side); narrow != nil {
				join, n.Parents[0] = narrow, passingAll(passed, narrow)
			}
		}
	})
}

// narrowSide returns a join whose rows have the early parts of n's formula on one side, and changes n to read those.
// It returns nil, and leaves n alone, if that does not gain.
func narrowSide(shuffles Shuffles, n, join *plan.Node, side int) *plan.Node {
	shuffled := join.Parents[side]
	exchange := shuffled.Op.(plan.Exchange)
	early := earlyPart{place: value.Then(side), values: shuffled.Type.Value.Type}
	early.op.Flows = []kernel.Flow{{From: key, To: key}}
	late, ok := early.takeFrom(n.Op.(plan.Project))
	narrow := batch.StructOf(early.types)
	if !ok || len(early.op.Computes) == 0 || !isMuchLighter(narrow, early.values) {
		return nil
	}
	if exchange.ID, ok = shuffles.Derive(shuffled.ID, exchange.ID, early.op); !ok {
		return nil
	}
	newShuffle, newJoin := *shuffled, *join
	newShuffle.Op, newShuffle.Type, newShuffle.Unread = exchange, batch.PairOf(shuffled.Type.Key.Type, narrow), nil
	newShuffle.Parents = []*plan.Node{projected(shuffled.Parents[0], newShuffle.Type, early.op)}
	newShuffle.DeriveShared()

	newJoin.Parents, newJoin.Unread = slices.Clone(join.Parents), slices.Clone(join.Unread)
	newJoin.Parents[side], newJoin.Unread = &newShuffle, slices.DeleteFunc(newJoin.Unread, early.place.Contains)
	values := batch.PairOf(newJoin.Parents[0].Type.Value.Type, newJoin.Parents[1].Type.Value.Type)
	newJoin.Type = batch.PairOf(join.Type.Key.Type, values)
	newJoin.DeriveShared()
	n.Op = late
	return &newJoin
}

func isMuchLighter(narrow, wide *batch.Type) bool { return 3*weight(narrow) <= 2*weight(wide) }

// earlyPart is what is worked out before one side's shuffle.
type earlyPart struct {
	place  kernel.Path // of the side's values in the join's rows
	values *batch.Type

	op    plan.Project  // from the side's Pairs to narrower ones
	types []*batch.Type // of the fields of their values
}

// takeFrom returns what is left of a Project of the join's rows. It reports false if that copies both sides at once.
func (e *earlyPart) takeFrom(op plan.Project) (late plan.Project, ok bool) {
	late.Packs = op.Packs
	for _, flow := range op.Flows {
		if flow.From.Contains(value) {
			return late, false
		}
		flow.From = e.carry(flow.From)
		late.Flows = append(late.Flows, flow)
	}
	for _, part := range op.Computes {
		part.Steps = e.replace(part.Steps)
		late.Computes = append(late.Computes, part)
	}
	return late, true
}

// carry has the shuffle carry a field of the join's rows, if that is of this side. It returns the field's new path.
func (e *earlyPart) carry(field kernel.Path) kernel.Path {
	if !e.place.Contains(field) {
		return field
	}
	from := value.Then(field[len(e.place):]...)
	i := slices.IndexFunc(e.op.Flows, func(flow kernel.Flow) bool { return slices.Equal(flow.From, from) })
	if i < 0 {
		i, e.op.Flows = len(e.op.Flows), append(e.op.Flows, kernel.Flow{From: from, To: value.Then(len(e.types))})
		e.types = append(e.types, e.values.FieldAt(from[1:]).Type)
	}
	return e.place.Then(e.op.Flows[i].To[1])
}

// replace returns some steps with a Load in place of each largest part that reads this side alone.
func (e *earlyPart) replace(steps []kernel.Step) (replaced []kernel.Step) {
	last := steps[len(steps)-1]
	readsOther := func(step kernel.Step) bool { return step.ReadsField() && !e.place.Contains(step.Field) }
	isOneSided := slices.ContainsFunc(steps, kernel.Step.ReadsField) && !slices.ContainsFunc(steps, readsOther)
	switch {
	case last.Op == kernel.Load:
		last.Field = e.carry(last.Field)
		return []kernel.Step{last}
	case isOneSided:
		return []kernel.Step{e.compute(steps)}
	}
	for _, operand := range kernel.Operands(steps) {
		replaced = append(replaced, e.replace(operand)...)
	}
	return append(replaced, last)
}

// compute has the shuffle carry the value of some steps, and returns the step that loads it from the join's rows.
func (e *earlyPart) compute(steps []kernel.Step) kernel.Step {
	steps = kernel.Moved(steps, e.place, value)
	isSame := func(c kernel.Computed) bool { return slices.EqualFunc(c.Steps, steps, kernel.Step.Equal) }
	i, last := slices.IndexFunc(e.op.Computes, isSame), steps[len(steps)-1]
	if i < 0 {
		i = len(e.op.Computes)
		e.op.Computes = append(e.op.Computes, kernel.Computed{To: value.Then(len(e.types)), Steps: steps})
		e.types = append(e.types, last.Gives.Type())
	}
	return kernel.Step{Op: kernel.Load, Gives: last.Gives, Field: e.place.Then(e.op.Computes[i].To[1])}
}
