package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// A cutoff costs a second reading of the key's columns. It is worth that if the rows are this many times as wide.
const minWidthForCutoff = 5

// cutOffTop speeds up a top-N of wide rows from Parquet. An extra job reads only the columns that the key's first part
// comes from, and finds the value that the Nth row has there. That becomes a bound or a predicate of the scan, which
// then decodes the other columns for little more than N rows.
func cutOffTop(job Job) *plan.Node {
	if job.First == nil || !anywhere(job.Root, plan.Is[plan.Top]) {
		return job.Root
	}
	cutOff := map[*plan.Node]plan.Scan{}
	for n := range job.Root.Lineage {
		if top, ok := n.Op.(plan.Top); ok && !top.WholeKey {
			findCutoff(job, top, n.Parents[0], cutOff)
		}
	}
	return rewrite(job.Root, func(n, original *plan.Node) {
		if op, ok := cutOff[original]; ok {
			n.Op = op
		}
	})
}

// findCutoff records a new operator for the scan that gives a Top its rows, if it can.
func findCutoff(job Job, top plan.Top, rows *plan.Node, cutOff map[*plan.Node]plan.Scan) {
	path := leadingField(rows.Type)
	typ := rows.Type.FieldAt(path).Type
	from, ok := originOf(rows, path)
	if !ok || !scan.CanBound(typ) || !isWorthCutoff(job, from) {
		return
	}
	comparison := scan.LessOrEqual
	if top.Descending {
		comparison = scan.GreaterOrEqual
	}
	if _, ok := from.scanWithin(typ, comparison, scan.Value{}); !ok {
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
	if op, ok := from.scanWithin(typ, comparison, last); ok && startsWell && endsWell {
		cutOff[from.scan] = op
	}
}

// scanWithin returns a scan that may leave out the rows whose field, which has a type, fails a comparison with a limit.
func (o origin) scanWithin(typ *batch.Type, comparison scan.Op, limit scan.Value) (_ plan.Scan, ok bool) {
	// No bound says what a comparison of a negated integer does, since the least integer is its own negative.
	if column, isNegated, ok := o.column(typ); ok && (!isNegated || !typ.IsInteger()) {
		if isNegated {
			comparison, limit.Float = comparison.Mirrored(), -limit.Float
		}
		op, bound := o.scan.Op.(plan.Scan), scan.Bound{Field: scan.Path(column), Op: comparison, Values: []scan.Value{limit}}
		op.Input.Scan.Bounds = append(slices.Clip(op.Input.Scan.Bounds), bound)
		return op, true
	}
	number := o.steps[len(o.steps)-1].Gives
	if number != kernel.Int && number != kernel.Float || !number.Matches(typ) {
		return plan.Scan{}, false
	}
	return testing(o.scan, append(slices.Clip(o.steps),
		kernel.Step{Op: kernel.Constant, Gives: number, Value: limit},
		kernel.Step{Op: kernel.Compare, Gives: kernel.Bool, Comparison: comparison}))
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

func isWorthCutoff(job Job, from origin) bool {
	source, input := from.scan, from.scan.Op.(plan.Scan).Input
	width, keyWidth := weight(source.Type), 0
	for _, unread := range omittedBy(source) {
		width -= weight(source.Type.FieldAt(unread.path).Type)
	}
	var read Fields
	for _, path := range kernel.FieldsRead(from.steps) {
		if source.Type.FieldAt(path) != nil {
			read = read.Union(Fields{{path: path}})
		}
	}
	for _, f := range read {
		keyWidth += weight(source.Type.FieldAt(f.path).Type)
	}
	return input.Format == files.Parquet && !input.DropsMalformed() && width >= minWidthForCutoff*keyWidth &&
		estimateSizes(source)[source] >= float64(job.MinFiltered)
}
