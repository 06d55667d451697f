package planner

import (
	"slices"

	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// maxLanedPartitions is the most partitions of which one can be expected to outlast all the others together.
const maxLanedPartitions = 256

// markLanes finds the functions that a task may run on several cores, if it turns out to have much of its stage's
// input. That happens to the reader of a file that cannot be split, and to a join that has a hot key. Such functions
// must take one row at a time and have no effects, so that nothing shows but their results, which keep their order.
// The lanes of a join also probe its table.
func markLanes(job Job) *plan.Node {
	if !anywhere(job.Root, mayBeLopsided) {
		return job.Root
	}
	type chain struct {
		steps        int
		isWorthwhile bool
		marked       *plan.Node // the node of the chain that has Lanes so far, if any
	}
	chains := map[*plan.Node]chain{} // by their last nodes
	return rewrite(job.Root, func(n, _ *plan.Node) {
		n.Lanes = nil
		c, isChained := chain{isWorthwhile: probesInLanes(n)}, mayBeLopsided(n)
		if isRowByRow(n) && !unrepeatable(n) {
			c, isChained = chains[n.Parents[0]]
			c.steps++
			c.isWorthwhile = c.isWorthwhile || callsFunctions(n)
		}
		if !isChained {
			return
		}
		if c.isWorthwhile && !onlyWidens(n) {
			if c.marked != nil {
				c.marked.Lanes = nil
			}
			n.Lanes, c.marked = &plan.Lanes{Steps: c.steps, MinBytes: job.MinFiltered}, n
		}
		if n.Cache == nil {
			chains[n] = c
		}
	})
}

// onlyWidens reports whether n unpacks rows. Lanes should not end there, since their results are copied.
func onlyWidens(n *plan.Node) bool {
	return plan.Is[plan.Project](n) && !callsFunctions(n) && n.Type.Size > n.Parents[0].Type.Size
}

// probesInLanes reports whether n is a join that need not note which of its right rows have found a match.
func probesInLanes(n *plan.Node) bool {
	join, isJoin := n.Op.(plan.Join)
	return isJoin && join.Kind != plan.RightOuter && join.Kind != plan.FullOuter
}

// callsFunctions reports whether n does more for a row than lanes would cost.
func callsFunctions(n *plan.Node) bool {
	project, _ := n.Op.(plan.Project)
	return len(n.Closures) > 0 || slices.ContainsFunc(project.Computes, kernel.Computed.Calls)
}

func mayBeLopsided(n *plan.Node) bool {
	scan, isScan := n.Op.(plan.Scan)
	join, isJoin := n.Op.(plan.Join)
	return n.Partitions <= maxLanedPartitions && n.Cache == nil &&
		(isScan && scan.Input.Format != files.Parquet || isJoin && !join.Broadcast)
}

// isRowByRow reports whether what n gives for a row depends on no other row.
func isRowByRow(n *plan.Node) bool {
	switch n.Op.(type) {
	case plan.Filter, plan.Filtered, plan.FlatMap, plan.FlatMapValues, plan.Project:
		return true
	}
	return isOneToOne(n)
}
