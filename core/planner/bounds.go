package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// pushBounds hands the bounds of each filter, and the keys of each KeyFilter, to the scan that feeds it. Those stay,
// since a reader need not honour them.
func pushBounds(job Job) *plan.Node {
	bounds, feedsSifted := followBounds(job.Root, boundsBelow), feedersOfSifted(job.Root)
	return rewrite(job.Root, func(n, original *plan.Node) {
		if !scansRecords(n) {
			return
		}
		op := n.Op.(plan.Scan)
		own := slices.DeleteFunc(bounds[original], func(b scan.Bound) bool { return !b.AppliesTo(n.Type) })
		// A scan that already requires some is being planned again, for cutOffTop.
		op.Input.Scan.Bounds = withBounds(own, op.Required...)
		if feedsSifted[original] { // No filter comes before the shuffle to drop the rows that a reader lets through.
			op = requiring(op, n, op.Input.Scan.Bounds)
		}
		n.Op = op
	})
}

// followBounds returns the bounds on the rows of each node, given a function like boundsBelow. They never pass into a
// node whose rows something else reads too: a cache, or a second child.
func followBounds(
	root *plan.Node, below func(n *plan.Node, parent int, above []scan.Bound) []scan.Bound,
) map[*plan.Node][]scan.Bound {
	bounds, children := map[*plan.Node][]scan.Bound{}, map[*plan.Node]int{}
	for _, n := range childrenFirst(root) {
		if n.Cache != nil || children[n] > 1 {
			delete(bounds, n)
		}
		for i, parent := range n.Parents {
			children[parent]++
			bounds[parent] = below(n, i, bounds[n])
		}
	}
	return bounds
}

// feedersOfSifted finds the nodes of the stages that write shuffles which have bounds.
func feedersOfSifted(root *plan.Node) map[*plan.Node]bool {
	feeds := map[*plan.Node]bool{}
	for _, n := range childrenFirst(root) {
		exchange, isExchange := n.Op.(plan.Exchange)
		for _, parent := range n.Parents {
			feeds[parent] = len(exchange.SiftedBy) > 0 || feeds[n] && !isExchange
		}
	}
	return feeds
}

// requiring has the scan of n drop every row that fails one of some bounds, as far as it can test those.
func requiring(op plan.Scan, n *plan.Node, bounds []scan.Bound) plan.Scan {
	for _, b := range bounds {
		if b.Op != scan.In && b.RowSieve(n.Type) != nil {
			op.Required, op.Input.Scan.Bounds = withBounds(op.Required, b), withBounds(op.Input.Scan.Bounds, b)
			op.Input.Scan.WantsSifted = true
		}
	}
	return op
}

// withBounds adds those bounds that a list lacks, and leaves its memory alone.
func withBounds(bounds []scan.Bound, added ...scan.Bound) []scan.Bound {
	for _, b := range added {
		if !slices.ContainsFunc(bounds, b.Equal) {
			bounds = append(slices.Clip(bounds), b)
		}
	}
	return bounds
}

// manyBounds is where a long chain of filters stops adding Conditions, each of which must be carried all the way down.
const manyBounds = 32

// boundsOfFilter returns the comparisons that a filter implies, and its other tests of single fields. Above is how many
// bounds there are on its rows.
func boundsOfFilter(n *plan.Node, above int) []scan.Bound {
	facts := kernel.FactsOf(n.Closures[0])
	if !facts.Harmless || facts.IsOnlyBounds || above >= manyBounds {
		return facts.Bounds
	}
	bounds := facts.Bounds
	for _, p := range formula.Conjuncts(facts.Test) {
		if _, isComparison := p.Comparison(); isComparison || !p.SuitsReader(n.Type) {
			continue
		}
		if b, ok := p.Bound(n.Type); ok {
			bounds = withBounds(bounds, b)
		}
	}
	return bounds
}

// boundsBelow returns the bounds on a parent's rows, given those on the rows of n.
func boundsBelow(n *plan.Node, parent int, above []scan.Bound) []scan.Bound {
	var own []scan.Bound
	switch op := n.Op.(type) {
	case plan.Filter:
		own = boundsOfFilter(n, len(above))
	case plan.Exchange:
		own = op.SiftedBy
	case plan.KeyFilter: // The driver fills in the keys once it has them.
		own = []scan.Bound{{Field: scan.Path(key), Op: scan.In}}
	}
	return slices.Concat(own, passBounds(n, parent, above))
}

// passBounds returns those of the bounds on n's rows that can be put on a parent's rows instead.
// They pass only through operators that could not tell that a row is missing.
func passBounds(n *plan.Node, parent int, above []scan.Bound) []scan.Bound {
	if len(above) == 0 || !isTransparent(n) {
		return nil
	}
	if op, ok := n.Op.(plan.NormalizeKeys); ok {
		above = slices.DeleteFunc(slices.Clone(above), func(b scan.Bound) bool {
			return (op.WholeKey || key.Contains(kernel.Path(b.Field))) && tellsEqualsApart(b, n.Type)
		})
	}
	return moveBounds(above, useOf(n, parent).Passes)
}

// tellsEqualsApart reports whether a bound on a row may pass one key and fail another that is equal to it, such as the
// same time in another zone.
func tellsEqualsApart(b scan.Bound, row *batch.Type) bool {
	if b.Op != scan.Meets {
		return false
	}
	typ := row.FieldAt(b.Field)
	return !typ.IsString() && !typ.IsInteger()
}

// moveBounds turns bounds on the fields that some flows lead to into bounds on the fields that they come from.
func moveBounds(above []scan.Bound, flows []kernel.Flow) (below []scan.Bound) {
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
	case plan.Filtered, plan.KeyFilter, plan.Keys, plan.Values, plan.NormalizeKeys,
		plan.Union, plan.UnionAligned, plan.Coalesce:
		return true
	}
	return false
}
