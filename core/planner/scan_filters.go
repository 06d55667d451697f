package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// filterInScans leaves to a scan each filter that only compares fields with constants. No row is then tested twice, and
// a field that only the filter looked at need not be stored in the rows.
func filterInScans(job Job) *plan.Node {
	return rewrite(job.Root, func(n, _ *plan.Node) {
		if !plan.Is[plan.Filter](n) {
			return
		}
		source, facts := beforeFilters(n), kernel.FactsOf(n.Closures[0])
		if !facts.IsOnlyBounds || len(facts.Bounds) == 0 || !scansRecords(source) {
			return
		}
		// A scan that has been given the bounds has no other reader, so its copy may be changed.
		op := source.Op.(plan.Scan)
		for _, b := range facts.Bounds {
			if !slices.ContainsFunc(op.Input.Scan.Bounds, b.Equal) || b.RowSieve(n.Type) == nil {
				return
			}
		}
		source.Op, n.Op, n.Closures = requiring(op, source, facts.Bounds), plan.Filtered{}, nil
	})
}

// testInScans does the same for a filter of Parquet rows that is a light formula. The reader tests each entry of a
// dictionary once, and decodes the other columns only for the rows that pass.
func testInScans(job Job) *plan.Node {
	if job.IsProfiled || !anywhere(job.Root, plan.Is[plan.Filter]) {
		return job.Root
	}
	isPrivate := privateNodes(job.Root)
	return rewrite(job.Root, func(n, _ *plan.Node) {
		if !plan.Is[plan.Filter](n) || !isTransparent(n) {
			return
		}
		from, ok := originOfSteps(n.Parents[0], kernel.FactsOf(n.Closures[0]).Test, isPrivate)
		if !ok {
			return
		}
		if op, ok := testing(from.scan, from.steps); ok { // Nothing else reads the scan, so its copy may be changed.
			from.scan.Op, n.Op, n.Closures = op, plan.Filtered{}, nil
		}
	})
}

// testing returns a scan that gives only those rows of n which pass a test. It reports false if no reader could.
func testing(n *plan.Node, test []kernel.Step) (_ plan.Scan, ok bool) {
	op, _ := n.Op.(plan.Scan)
	if !scansColumns(n) {
		return op, false
	}
	for _, p := range formula.Conjuncts(test) {
		if !p.SuitsReader(n.Type) {
			return op, false
		}
		if b, ok := p.Comparison(); ok && slices.ContainsFunc(op.Input.Scan.Bounds, b.Equal) {
			op = requiring(op, n, []scan.Bound{b})
		} else if b, ok := p.Bound(n.Type); ok {
			op = requiring(op, n, []scan.Bound{b})
		} else if slices.ContainsFunc(p.Fields(), func(i int) bool { return !isOneColumn(n.Type.Fields()[i].Type) }) {
			return op, false
		} else {
			op.Predicates, op.Input.Scan.WantsSifted = append(slices.Clip(op.Predicates), p), true
		}
	}
	return op, len(test) > 0
}

func isOneColumn(field *batch.Type) bool {
	if field.OK != nil {
		field = field.Value.Type
	}
	return scan.CanBound(field)
}

// testedFields lists the fields of the row that a scan's predicates read.
func testedFields(op plan.Scan) (fields []int) {
	for _, p := range op.Predicates {
		fields = append(fields, p.Fields()...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// beforeFilters returns the nearest node, from n down, that is no filter.
func beforeFilters(n *plan.Node) *plan.Node {
	for plan.Is[plan.Filter](n) || plan.Is[plan.Filtered](n) {
		n = n.Parents[0]
	}
	return n
}
