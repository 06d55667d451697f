package compute

import (
	"github.com/ferro/ferro/core/memory"
	"github.com/ferro/ferro/core/plan"
)

// reserve starts the operator's reservation. It borrows idle memory only in ways that keep a job's rows in the same
// order on every run: by the shape of the stage, or in a sort, whose result is the same whether it spills or not.
func (o *operator) reserve() *memory.Reservation {
	r := o.env.Memory.Reserve(&o.Metrics.PeakMemory)
	switch {
	case o.stage.holders == 1:
		r.TakeTaskShare()
	case plan.Is[plan.Join](o.node):
		r.Divide(joinsInLine(o.node))
	}
	if plan.Is[plan.Sort](o.node) {
		r.Borrow()
	}
	return r
}

// countHolders counts the operators of a stage that may hold many rows.
func countHolders(last *plan.Node) (count int) {
	for n := range last.Lineage {
		switch n.Op.(type) {
		case plan.Combine, plan.Aggregate, plan.Group, plan.Join, plan.Sort, plan.Save,
			plan.MapPartitions, plan.Glom, plan.Cartesian, plan.Zip:
			count++
		}
	}
	return count
}

// joinsInLine counts n and the joins on its left side in the same stage, all of which hold their tables at once.
func joinsInLine(n *plan.Node) (count int) {
	const most = 16
	for ; len(n.Parents) > 0 && count < most; n = n.Parents[0] {
		if plan.Is[plan.Join](n) {
			count++
		}
	}
	return count
}
