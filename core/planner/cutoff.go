package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// A cutoff costs a second reading of one column. It is worth that if the rows are this many times as wide.
const minWidthForCutoff = 5

// cutOffTop speeds up a top-N of wide rows from Parquet. An extra job reads only the column that leads the key, and
// finds the value that the Nth row has there. That becomes a bound of the scan, which then decodes the other columns
// for little more than N rows.
func cutOffTop(job Job) *plan.Node {
	if job.First == nil || !anywhere(job.Root, plan.Is[plan.Top]) {
		return job.Root
	}
	cutoffs := map[*plan.Node]scan.Bound{}
	for n := range job.Root.Lineage {
		if top, ok := n.Op.(plan.Top); ok && !top.WholeKey {
			findCutoff(job, top, n.Parents[0], cutoffs)
		}
	}
	return rewrite(job.Root, func(n, original *plan.Node) {
		if cutoff, ok := cutoffs[original]; ok {
			op := n.Op.(plan.Scan)
			op.Input.Scan.Bounds = append(slices.Clip(op.Input.Scan.Bounds), cutoff)
			n.Op = op
		}
	})
}

// findCutoff adds a bound for the scan that gives a Top its rows, if it can.
func findCutoff(job Job, top plan.Top, rows *plan.Node, cutoffs map[*plan.Node]scan.Bound) {
	path := leadingField(rows.Type)
	source, bound := sourceOf(rows, scan.Bound{Field: scan.Path(path)})
	if source == nil || !scansRecords(source) || !bound.AppliesTo(source.Type) ||
		!isWorthCutoff(job, source, kernel.Path(bound.Field)) {
		return
	}
	typ := rows.Type.FieldAt(path).Type
	if typ != source.Type.FieldAt(bound.Field).Type {
		return
	}
	top.WholeKey = true
	values := job.First(projected(rows, typ, plan.Project{Flows: []kernel.Flow{{From: path, Exact: true}}}), top)
	if values.Len < top.N {
		return
	}
	// NaN is the greatest key, but meets no bound. If neither end is NaN, no row that is wanted has one.
	_, startsWell := scan.Constant(batch.Value{Type: typ, Ref: typ.Ref(values, 0)})
	last, endsWell := scan.Constant(batch.Value{Type: typ, Ref: typ.Ref(values, top.N-1)})
	bound.Op, bound.Values = scan.LessOrEqual, []scan.Value{last}
	if top.Descending {
		bound.Op = scan.GreaterOrEqual
	}
	if startsWell && endsWell {
		cutoffs[source] = bound
	}
}

// leadingField returns the part of a Pair's key that is compared first. An Option is not taken apart, since None comes
// last in both directions.
func leadingField(pair *batch.Type) kernel.Path {
	path := key
	for t := pair.Key.Type; t.IsRecord() && t.OK == nil && len(t.Fields()) > 0 && t.Fields()[0].Name != "_"; {
		path, t = path.Then(0), t.Fields()[0].Type
	}
	return path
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

func isWorthCutoff(job Job, source *plan.Node, leading kernel.Path) bool {
	input := source.Op.(plan.Scan).Input
	width := weight(source.Type)
	for _, unread := range omittedBy(source) {
		width -= weight(source.Type.FieldAt(unread.path).Type)
	}
	return input.Format == files.Parquet && !input.DropsMalformed() &&
		width >= minWidthForCutoff*weight(source.Type.FieldAt(leading).Type) &&
		estimateSizes(source)[source] >= float64(job.MinFiltered)
}
