package planner

import "github.com/ferro/ferro/core/plan"

// maxTop is the most rows that topN selects. Each task holds twice as many, and cannot spill them.
const maxTop = 20_000

// topN serves a Take from a sorted RDD without sorting. Each map task keeps its first rows, and one task picks the
// first of those. Both steps are stable, as the sort is, so equal keys come in the same order.
//
// A later action must then compute the sort's input again, so that has to be repeatable.
func topN(job Job) *plan.Node {
	if job.Limit == 0 || job.Limit > maxTop {
		return job.Root
	}
	var after []*plan.Node // from the root down to the sort
	sorted := job.Root
	for ; isOneToOne(sorted) && sorted.Cache == nil; sorted = sorted.Parents[0] {
		after = append(after, sorted)
	}
	sort, isSort := sorted.Op.(plan.Sort)
	if !isSort || sorted.Cache != nil {
		return job.Root
	}
	shuffled := sorted.Parents[0]
	exchange, isExchange := shuffled.Op.(plan.Exchange)
	if !isExchange || exchange.Rule != plan.ByRange || job.Shuffles.Started(shuffled.ID) ||
		anywhere(job.Root, unrepeatable) {
		return job.Root
	}
	job.Shuffles.Replace(shuffled.ID)
	top := plan.Top{N: job.Limit, Descending: sort.Descending}
	gather := plan.Exchange{Shuffle: plan.Shuffle{Partitioner: plan.Partitioner{Rule: plan.ByHash, N: 1}, Parts: 1}}
	root := inOneTask(shuffled, gather, above(shuffled.Parents[0], top))
	root = inOneTask(sorted, top, root)
	for i := len(after) - 1; i >= 0; i-- {
		root = inOneTask(after[i], after[i].Op, root)
	}
	return root
}

// isOneToOne reports whether n gives one row for each of its parent's, wherever that is.
func isOneToOne(n *plan.Node) bool {
	switch n.Op.(type) {
	case plan.Map, plan.MapValues, plan.KeyBy, plan.Keys, plan.Values:
		return true
	}
	return false
}

func inOneTask(original *plan.Node, op plan.Op, parent *plan.Node) *plan.Node {
	n := *original
	n.Op, n.Partitions, n.Parents = op, 1, []*plan.Node{parent}
	return &n
}
