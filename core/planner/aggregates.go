package planner

import (
	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// This file is the part of pruneFields for aggregates that carry whole rows, as those of DistinctBy and TopByKey do.
// Their states hold only the fields in use, in tables as well as in the shuffle.

// packedCalls returns the calls of each node from an aggregation's first Aggregate to its Finish. Needs has the fields
// that each node must give.
func packedCalls(root *plan.Node, needs map[*plan.Node]Fields) map[*plan.Node][]aggregate.Call {
	packed := map[*plan.Node][]aggregate.Call{}
	for finish := range root.Lineage {
		op, isFinish := finish.Op.(plan.Finish)
		if !isFinish {
			continue
		}
		chain, need := []*plan.Node{finish}, needs[finish.Parents[0]]
		for n := finish; !addsRows(n); {
			n = n.Parents[0]
			chain = append(chain, n)
			if plan.Is[plan.Exchange](n) { // It may have been written already, with more fields.
				need = needs[n]
			}
		}
		calls := aggregate.Packed(op.Calls, func(inState kernel.Path, values *batch.Type) (used, unused [][]int) {
			return need.within(value.Then(inState...)).split(values)
		})
		for _, n := range chain {
			packed[n] = calls
		}
	}
	return packed
}

// addsRows reports whether n is the first node of an aggregation.
func addsRows(n *plan.Node) bool {
	op, isAggregate := n.Op.(plan.Aggregate)
	return isAggregate && !op.Merges
}

// setCalls gives a node of an aggregation other calls, and so other states.
func setCalls(n *plan.Node, calls []aggregate.Call) {
	switch op := n.Op.(type) {
	case plan.Finish:
		op.Calls = calls
		n.Op = op
		return
	case plan.Aggregate:
		op.Calls = calls
		n.Op = op
	}
	n.Type = batch.PairOf(n.Type.Key.Type, aggregate.New(calls).State)
	n.DeriveShared()
}

// omittedByCalls returns the fields of a Finish's rows that packing has left empty.
func omittedByCalls(row *batch.Type, calls []aggregate.Call) (paths [][]int) {
	for _, call := range calls {
		if call.Packing == nil {
			continue
		}
		place := value.Then(row.Value.PathTo(call.Result)...)
		if call.Func.GivesList() {
			place = place.Then(kernel.Elements)
		}
		for _, path := range unfilled(call.X.Type, call.Packing.Unpacking()) {
			paths = append(paths, place.Then(path...))
		}
	}
	return paths
}
