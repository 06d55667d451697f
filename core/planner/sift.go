package planner

import (
	"slices"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// siftJoins takes the bounds of the filters after a join to the shuffles before it, from where pushBounds takes them
// to the scans. The filters stay.
//
// Such a shuffle serves only the jobs that have those bounds. Any other runs the map stages again, which nobody must
// be able to tell.
func siftJoins(job Job) *plan.Node {
	if !anywhere(job.Root, plan.Is[plan.Join]) {
		return job.Root
	}
	noticed, sifted := downstreamOf(job.Root, unrepeatable), map[*plan.Node]plan.Exchange{}
	followBounds(job.Root, func(n *plan.Node, parent int, above []scan.Bound) []scan.Bound {
		if plan.Is[plan.Join](n) && parent == 0 && !noticed[n] {
			siftJoin(job.Shuffles, n, above, sifted)
		}
		if exchange, ok := sifted[n]; ok {
			return exchange.SiftedBy
		}
		return boundsBelow(n, parent, above)
	})
	return rewrite(job.Root, func(n, original *plan.Node) {
		if exchange, ok := sifted[original]; ok {
			n.Op = exchange
		}
	})
}

// siftJoin records the operators of a join's shuffles, if those may be sifted by some of the bounds on its rows.
// Either all are, by the same bounds, or none is, because a KeyFilter makes one side's rows depend on the other's.
func siftJoin(shuffles Shuffles, join *plan.Node, bounds []scan.Bound, sifted map[*plan.Node]plan.Exchange) {
	if join.Op.(plan.Join).WholeKey || join.Parents[0] == join.Parents[1] {
		return
	}
	wanted := slices.DeleteFunc(slices.Clone(bounds), func(b scan.Bound) bool {
		return b.Op == scan.In || !isWorthSifting(join, 0, b) && !isWorthSifting(join, 1, b)
	})
	if len(wanted) == 0 {
		return
	}
	var ids []int
	for _, parent := range join.Parents {
		if plan.Is[plan.Exchange](parent) {
			ids = append(ids, parent.ID)
		}
	}
	granted := shuffles.Sift(ids, wanted)
	for side, parent := range join.Parents {
		if exchange, ok := parent.Op.(plan.Exchange); ok && len(granted) > 0 {
			exchange.IsSifted, exchange.SiftedBy = true, boundsOnSide(join, side, granted)
			sifted[parent] = exchange
		}
	}
}

// isWorthSifting reports whether a bound on a join's rows gets through one side's shuffle to a scan or another join.
func isWorthSifting(join *plan.Node, side int, b scan.Bound) bool {
	shuffle, moved := join.Parents[side], boundsOnSide(join, side, []scan.Bound{b})
	if !plan.Is[plan.Exchange](shuffle) || len(moved) == 0 {
		return false
	}
	source, _ := sourceOf(shuffle.Parents[0], moved[0])
	return source != nil && (scansRecords(source) || plan.Is[plan.Join](source))
}

// sourceOf follows a bound on the rows of n down to the first node that has no parent, or several.
// It returns nil if the bound cannot get there.
func sourceOf(n *plan.Node, bound scan.Bound) (*plan.Node, scan.Bound) {
	for ; n.Cache == nil && len(n.Parents) == 1; n = n.Parents[0] {
		moved := passBounds(n, 0, []scan.Bound{bound})
		if len(moved) == 0 {
			return nil, bound
		}
		bound = moved[0]
	}
	if n.Cache != nil {
		return nil, bound
	}
	return n, bound
}

// boundsOnSide returns those of the bounds on a join's rows that can be put on the rows of one side instead.
// Dropping a row of an optional side would leave a None in its place, unless the key rules out its matches too.
func boundsOnSide(join *plan.Node, side int, bounds []scan.Bound) []scan.Bound {
	op, flows := join.Op.(plan.Join), []kernel.Flow{{From: key, To: key, Exact: true}}
	if !isOptional(op.Kind, side) {
		flows = append(flows, joinUse(op, side).Passes...)
	}
	bounds = slices.DeleteFunc(slices.Clone(bounds), func(b scan.Bound) bool {
		return key.Contains(kernel.Path(b.Field)) && tellsEqualsApart(b, join.Type)
	})
	return moveBounds(bounds, flows)
}
