package planner

import (
	"slices"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// bypassFunctions replaces the simplest functions after a scan by operators of the engine's own: a filter that only
// compares fields with constants, and a Map that only picks fields. A job that is too short to be compiled, such as a
// look-up, then spends no time in the interpreter.
func bypassFunctions(job Job) *plan.Node {
	if !anywhere(job.Root, scansRecords) {
		return job.Root
	}
	return rewrite(job.Root, func(n, _ *plan.Node) {
		if len(n.Closures) != 1 || len(n.Parents) != 1 ||
			!scansRecords(n.Parents[0]) && !plan.Is[plan.Select](n.Parents[0]) {
			return
		}
		switch facts := kernel.FactsOf(n.Closures[0]); {
		case plan.Is[plan.Filter](n) && onlyCompares(n, facts):
			n.Op, n.Closures = plan.Select{Bounds: facts.Bounds}, nil
		case plan.Is[plan.Map](n) && onlyPicks(n, facts):
			n.Op, n.Closures = plan.Project{Flows: facts.Use(0).Passes}, nil
		}
	})
}

func onlyCompares(n *plan.Node, facts kernel.Facts) bool {
	return facts.IsOnlyBounds &&
		!slices.ContainsFunc(facts.Bounds, func(b scan.Bound) bool { return b.RowSieve(n.Type) == nil })
}

// maxPicked is the most fields that a Project, which takes one at a time, copies as fast as a compiled function.
const maxPicked = 2

// onlyPicks reports whether each part of a Map's result is a copy of a field that has been read.
func onlyPicks(n *plan.Node, facts kernel.Facts) bool {
	parent, flows := n.Parents[0], facts.Use(0).Passes
	if !facts.Harmless || len(flows) > maxPicked || len(n.Unread) > 0 {
		return false
	}
	var filled Fields
	for _, flow := range flows {
		from, to := parent.Type.FieldAt(flow.From), n.Type.FieldAt(flow.To)
		if !flow.Exact || from == nil || to == nil || from.Type != to.Type {
			return false
		}
		filled = append(filled, field{path: flow.To})
	}
	_, empty := filled.split(n.Type)
	return len(empty) == 0
}
