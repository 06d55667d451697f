package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// These passes spare the filters after a scan most of their calls, or all.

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
		source.Op, n.Op, n.Closures = requiring(op, source, facts.Bounds), plan.Filtered{Bounds: facts.Bounds}, nil
	})
}

// beforeFilters returns the nearest node, from n down, that is no filter.
func beforeFilters(n *plan.Node) *plan.Node {
	for plan.Is[plan.Filter](n) || plan.Is[plan.Filtered](n) || plan.Is[plan.TextFilter](n) {
		n = n.Parents[0]
	}
	return n
}

// filterByText finds the filters after a Parquet scan that depend on one string, which is likely to come from a
// dictionary. Those that have bounds are left alone, since the reader has already applied them to the dictionary.
func filterByText(job Job) *plan.Node {
	return rewrite(job.Root, func(n, _ *plan.Node) {
		if !plan.Is[plan.Filter](n) {
			return
		}
		source, isScan := beforeFilters(n).Op.(plan.Scan)
		facts := kernel.FactsOf(n.Closures[0])
		if !isScan || source.Input.Format != files.Parquet || !facts.Repeatable || len(facts.Bounds) > 0 {
			return
		}
		var reads Fields
		for _, read := range consuming(facts.Use(0)).Reads {
			reads = reads.Union(Fields{{path: read.Field}})
		}
		if len(reads) != 1 {
			return
		}
		if read := n.Type.FieldAt(reads[0].path); read != nil && read.Type == batch.For[string]() {
			n.Op = plan.TextFilter{Field: reads[0].path}
		}
	})
}
