package planner

import (
	"slices"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// pushBounds hands the bounds of each filter, and the keys of each KeyFilter, to the scan that feeds it. Those stay,
// since a reader need not honour them.
// Bounds pass only through operators that could not tell that a row is missing, and never into a node
// whose rows something else reads too: a cache, a shuffle, or a second child.
func pushBounds(job Job) *plan.Node {
	bounds, children := map[*plan.Node][]scan.Bound{}, map[*plan.Node]int{}
	for _, n := range childrenFirst(job.Root) {
		if n.Cache != nil || children[n] > 1 {
			delete(bounds, n)
		}
		for i, parent := range n.Parents {
			children[parent]++
			bounds[parent] = boundsBelow(n, i, bounds[n])
		}
	}
	return rewrite(job.Root, func(n, original *plan.Node) {
		if !scansRecords(n) {
			return
		}
		op := n.Op.(plan.Scan)
		op.Input.Scan.Bounds = slices.DeleteFunc(bounds[original], func(b scan.Bound) bool { return !b.AppliesTo(n.Type) })
		n.Op = op
	})
}

// boundsBelow returns the bounds on a parent's rows, given those on the rows of n.
func boundsBelow(n *plan.Node, parent int, above []scan.Bound) []scan.Bound {
	var own []scan.Bound
	switch op := n.Op.(type) {
	case plan.Filter:
		own = kernel.FactsOf(n.Closures[0]).Bounds
	case plan.Filtered:
		own = op.Bounds
	case plan.KeyFilter: // The driver fills in the keys once it has them.
		own = []scan.Bound{{Field: scan.Path(key), Op: scan.In}}
	}
	return slices.Concat(own, passBounds(n, parent, above))
}

// passBounds returns those of the bounds on n's rows that can be put on a parent's rows instead.
func passBounds(n *plan.Node, parent int, above []scan.Bound) (below []scan.Bound) {
	if len(above) == 0 || !isTransparent(n) {
		return nil
	}
	flows := useOf(n, parent).Passes
	for _, b := range above {
		i := slices.IndexFunc(flows, func(f kernel.Flow) bool { return f.Exact && f.To.Contains(kernel.Path(b.Field)) })
		if i < 0 {
			continue
		}
		if path, _ := kernel.Path(b.Field).Move(flows[i].To, flows[i].From); !path.InSlice() {
			b.Field = scan.Path(path)
			below = append(below, b)
		}
	}
	return below
}

// isTransparent reports whether taking a row from n's input does nothing but take that row's results from its output.
func isTransparent(n *plan.Node) bool {
	switch n.Op.(type) {
	case plan.Filter, plan.Map, plan.MapValues, plan.KeyBy:
		return kernel.FactsOf(n.Closures[0]).Harmless
	case plan.Filtered, plan.Keys, plan.Values, plan.NormalizeKeys, plan.Union, plan.UnionAligned, plan.Coalesce:
		return true
	}
	return false
}
