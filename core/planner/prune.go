package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// pruneFields works back from the root to find which fields each node must give, and narrows scans and shuffles to
// those. A cached node gives every field, since later jobs read it too.
func pruneFields(job Job) *plan.Node {
	fromRecords, fixed := downstreamOf(job.Root, scansRecords), downstreamOf(job.Root, unrepeatable)
	needs, ops := map[*plan.Node]Fields{job.Root: wantedOfRoot(job)}, map[*plan.Node]plan.Op{}
	for _, n := range childrenFirst(job.Root) {
		need := needs[n]
		if n.Cache != nil {
			need = All
		}
		switch op := n.Op.(type) {
		case plan.Scan:
			ops[n] = pruneScan(n, op, need)
		case plan.Exchange:
			// A later job that needs more fields runs the map stage again, which nobody must be able to tell.
			if !fromRecords[n] || fixed[n] {
				need = need.Union(All)
			}
			ops[n], need = pruneShuffle(n, op, need, job.Shuffles)
			needs[n] = need
		}
		for i, parent := range n.Parents {
			needs[parent] = needs[parent].Union(neededOf(n, i, need))
		}
	}
	packed := packedCalls(job.Root, needs)
	return rewrite(job.Root, func(n, original *plan.Node) {
		if op := ops[original]; op != nil {
			n.Op = op
		}
		if calls := packed[original]; calls != nil {
			setCalls(n, calls)
		} else if plan.Is[plan.Exchange](n) {
			packShuffle(n, needs[original])
		}
	})
}

func wantedOfRoot(job Job) (wanted Fields) {
	if len(job.Wanted) == 0 {
		return All
	}
	for _, path := range job.Wanted {
		wanted = wanted.Union(Fields{{path: path}})
	}
	return wanted
}

// scansRecords reports whether n reads files that have columns. A type's own UnmarshalText may have effects, and so
// must see every value.
func scansRecords(n *plan.Node) bool {
	op, ok := n.Op.(plan.Scan)
	return ok && slices.Contains([]files.Format{files.CSV, files.JSON, files.Parquet}, op.Input.Format) &&
		!op.Input.MayCallMethods()
}

// scansColumns reports whether n reads each field of its rows from Parquet columns of its own, and heeds its scan.Spec.
func scansColumns(n *plan.Node) bool {
	op, _ := n.Op.(plan.Scan)
	return scansRecords(n) && op.Input.Format == files.Parquet && !op.Input.DropsMalformed() &&
		op.Input.Elem.IsRecord() && op.Input.Elem.OK == nil
}

// neededOf returns the fields of a parent that n needs, in order to give the wanted fields itself.
func neededOf(n *plan.Node, parent int, wanted Fields) (needed Fields) {
	u := useOf(n, parent)
	for _, read := range u.Reads {
		needed = append(needed, field{read.Field, plan.Reader{Site: n.Site, Line: read.At}})
	}
	for _, flow := range u.Passes {
		for _, f := range wanted {
			if path, overlaps := f.path.Move(flow.To, flow.From); overlaps {
				needed = append(needed, field{path, f.reader})
			}
		}
	}
	return needed
}

func pruneScan(n *plan.Node, op plan.Scan, need Fields) plan.Scan {
	op.Input.Scan.Pruned, op.Input.Scan.Fields = false, nil // cutOffTop has a part of a plan planned again
	switch {
	case !scansRecords(n):
	case need.Covers(All):
		op.WholeFor = need[0].reader
	default:
		used, unused := need.split(n.Type)
		op.Input.Scan.Pruned = len(unused) > 0
		for _, path := range used {
			op.Input.Scan.Fields = append(op.Input.Scan.Fields, path)
		}
	}
	return op
}

// A narrow shuffle risks being run again, so it must spare a third of the row, and at least this many bytes.
const minSpared = 24

// pruneShuffle chooses the shuffle that an Exchange reads, and returns the fields which that carries.
func pruneShuffle(n *plan.Node, op plan.Exchange, need Fields, shuffles Shuffles) (plan.Exchange, Fields) {
	need = need.Union(neededOf(n, 0, nil))
	writer := n.Parents[0]
	if plan.Is[plan.NormalizeKeys](writer) {
		writer = writer.Parents[0]
	}
	spared, sparesText := 0, false
	for _, field := range need.unusedTypes(n.Type, plan.Is[plan.Aggregate](writer) || plan.Is[plan.Combine](writer)) {
		spared, sparesText = spared+weight(field), sparesText || field.HasStrings()
	}
	wanted := need
	// The output of a Combine is small beside the work of making it. Only its strings are worth leaving out: they mostly
	// come from columns that then need not be read.
	if spared < minSpared || 3*spared < weight(n.Type) || plan.Is[plan.Combine](writer) && !sparesText {
		wanted = All
	}
	var carried Fields
	op.ID, carried = shuffles.Carry(n.ID, op.IsSifted, wanted)
	return op, need.Union(carried)
}

// markUnread follows the fields that scans and shuffles leave out, so that an error does not show them as zeros.
func markUnread(job Job) *plan.Node {
	return rewrite(job.Root, func(n, _ *plan.Node) {
		unread := omittedBy(n)
		for i, parent := range n.Parents {
			if len(parent.Unread) > 0 {
				unread = unread.Union(passedOn(parent.Unread, useOf(n, i)))
			}
		}
		for _, f := range unread {
			n.Unread = append(n.Unread, f.path)
		}
	})
}

func omittedBy(n *plan.Node) (omitted Fields) {
	var paths [][]int
	switch op := n.Op.(type) {
	case plan.Project:
		paths = unfilled(n.Type, op.Flows)
	case plan.UnpackGroups:
		for _, path := range unfilled(n.Type.Value.Elem(), op.Flows) {
			paths = append(paths, value.Then(kernel.Elements).Then(path...))
		}
	case plan.Finish:
		paths = omittedByCalls(n.Type, op.Calls)
	case plan.Scan:
		var read Fields
		for _, path := range op.Input.Scan.Fields {
			read = append(read, field{path: kernel.Path(path)})
		}
		if op.Input.Scan.Pruned {
			_, paths = read.split(n.Type)
		}
	}
	for _, path := range paths {
		omitted = append(omitted, field{path: path})
	}
	return omitted
}

// unfilled returns the fields of a row that no flow leads to.
func unfilled(row *batch.Type, flows []kernel.Flow) [][]int {
	var filled Fields
	for _, flow := range flows {
		filled = append(filled, field{path: flow.To})
	}
	_, empty := filled.split(row)
	return empty
}

func passedOn(paths []kernel.Path, u use) (passed Fields) {
	for _, flow := range u.Passes {
		for _, path := range paths {
			if moved, overlaps := path.Move(flow.From, flow.To); overlaps {
				passed = append(passed, field{path: moved})
			}
		}
	}
	return passed
}
