package planner

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// A join's right side is likely to repeat its keys if it is this many times as large as the left.
const minRatioForRuns = 16

// shuffleRuns lets map tasks gather the values of each key, for a grouping or a join that will hold them. That takes
// values that can be copied in one piece. A task stops if its keys hardly repeat.
func shuffleRuns(job Job) *plan.Node {
	if !anywhere(job.Root, takesGroups) && !anywhere(job.Root, plan.Is[plan.Join]) {
		return job.Root
	}
	sizes := estimateSizes(job.Root)
	return rewrite(job.Root, func(n, original *plan.Node) {
		for side, parent := range original.Parents {
			exchange, isExchange := parent.Op.(plan.Exchange)
			if !isExchange || exchange.Rule != plan.ByHash || exchange.WholeKey || !holdsByKey(original, side, sizes) ||
				!suitsRuns(original, parent.Type.Value.Type) || sizes[parent] < float64(job.MinFiltered) {
				continue
			}
			exchange.InRuns = true
			n.Parents[side].Op = exchange // No other node reads it.
		}
	})
}

// holdsByKey reports whether n regroups all the rows of a parent, and is likely to find many for each key.
func holdsByKey(n *plan.Node, side int, sizes map[*plan.Node]float64) bool {
	join, isJoin := n.Op.(plan.Join)
	if !isJoin {
		return takesGroups(n)
	}
	left, right := n.Parents[0], n.Parents[1]
	return side == 1 && !join.Broadcast && join.Kind != plan.Semi && join.Kind != plan.Anti &&
		sizes[right] > minRatioForRuns*sizes[left]
}

// suitsRuns reports whether values have no pointers, or only strings that an inner join can hold numbers for.
func suitsRuns(reader *plan.Node, value *batch.Type) bool {
	join, isJoin := reader.Op.(plan.Join)
	return value.Flat() || isJoin && join.Kind == plan.Inner && value.HasStrings() && !value.Mutable()
}

// takesGroups reports whether n is a Group, or the Combine that totalGroups has put in the place of one.
func takesGroups(n *plan.Node) bool {
	return plan.Is[plan.Group](n) || plan.Is[plan.Combine](n) && n.Formula != nil && len(n.Closures) == 0
}
