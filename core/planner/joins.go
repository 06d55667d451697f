package planner

import (
	"slices"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// filterJoins puts a KeyFilter before the shuffle of a join's larger side, if the join drops that side's unmatched
// rows. The driver fills it with the smaller side's keys. The join gives the same rows in the same order, but shuffles
// fewer, and holds fewer if the larger side is on the right.
//
// The smaller side is read once more for its keys, and must have the same keys whenever it is computed.
func filterJoins(job Job) *plan.Node {
	if !anywhere(job.Root, plan.Is[plan.Join]) {
		return job.Root
	}
	sizes, noticed, varying := estimateSizes(job.Root), downstreamOf(job.Root, unrepeatable), mayVary(job.Root)
	return rewrite(job.Root, func(n, original *plan.Node) {
		join, ok := n.Op.(plan.Join)
		if !ok || join.WholeKey || join.Broadcast || n.Parents[0] == n.Parents[1] {
			return
		}
		for side, large := range original.Parents {
			small := original.Parents[1-side]
			if dropsUnmatched(join.Kind, side) && plan.Is[plan.Exchange](large) && !noticed[small] && !varying[small] &&
				sizes[large] >= float64(job.MinFiltered) && sizes[large] > 2*sizes[small] {
				exchange := *n.Parents[side] // no other node reads it
				exchange.Parents = []*plan.Node{above(exchange.Parents[0], plan.KeyFilter{})}
				n.Parents[side] = &exchange
			}
		}
	})
}

// mayVary finds the nodes that may give other rows in a later action, which would reuse the filtered shuffle. They run
// a function that has captured variables, and no shuffle after it has fixed their values.
func mayVary(root *plan.Node) map[*plan.Node]bool {
	varying := map[*plan.Node]bool{}
	for n := range root.Lineage {
		// A Combine that reads a shuffle has its function from the map side.
		if plan.Is[plan.Exchange](n) || plan.Is[plan.Combine](n) && plan.Is[plan.Exchange](n.Parents[0]) {
			continue
		}
		varying[n] = slices.ContainsFunc(n.Parents, func(parent *plan.Node) bool { return varying[parent] }) ||
			slices.ContainsFunc(n.Closures, func(c kernel.Closure) bool { return len(c.Uses()) > 0 })
	}
	return varying
}

func dropsUnmatched(kind plan.JoinKind, side int) bool {
	switch kind {
	case plan.Inner:
		return true
	case plan.LeftOuter, plan.Anti:
		return side == 1
	case plan.RightOuter:
		return side == 0
	}
	return false
}

// selectivity is the share of its input that a filter or an aggregation is guessed to give.
const selectivity = 0.25

// estimateSizes guesses the bytes that each node gives. A wrong guess costs only time.
func estimateSizes(root *plan.Node) map[*plan.Node]float64 {
	sizes := map[*plan.Node]float64{}
	for n := range root.Lineage {
		size := 0.0
		for _, parent := range n.Parents {
			size += sizes[parent]
		}
		switch op := n.Op.(type) {
		case plan.Scan:
			for _, split := range op.Splits {
				size += float64(split.Size())
			}
		case plan.Parallelize:
			size = float64(op.Rows.Len) * float64(n.Type.Size)
		case plan.Range:
			size = max(float64(op.End)-float64(op.Start), 0) * float64(n.Type.Size)
		case plan.Filter:
			size *= selectivity
		case plan.Exchange:
			if len(op.SiftedBy) > 0 {
				size *= selectivity
			}
		case plan.Combine, plan.Aggregate:
			if !plan.Is[plan.Exchange](n.Parents[0]) {
				size *= selectivity
			}
		}
		sizes[n] = size
	}
	return sizes
}
