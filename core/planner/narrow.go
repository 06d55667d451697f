package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// narrowRows spares the making of wide rows that no function sees. If a Project, or a Map or KeyBy that has a formula,
// reads a Parquet scan or another Project, it takes its fields from a struct of just those in use.
func narrowRows(job Job) *plan.Node {
	if !job.MayNarrow {
		return job.Root
	}
	isPrivate := privateNodes(job.Root)
	return rewrite(job.Root, func(n, _ *plan.Node) {
		op, isProjection := asProjection(n)
		if !isProjection {
			return
		}
		parent, unpacking := narrowed(n.Parents[0], op, isPrivate)
		if parent == nil {
			return
		}
		if op, ok := composed(op, unpacking); ok {
			n.Op, n.Closures, n.Formula, n.Parents[0] = op, nil, nil, parent
		}
	})
}

// projectInJoins has an inner join fill the rows of the Project after it, and not make its own first.
func projectInJoins(job Job) *plan.Node {
	if !job.MayNarrow || !anywhere(job.Root, plan.Is[plan.Join]) {
		return job.Root
	}
	isPrivate := privateNodes(job.Root)
	return rewrite(job.Root, func(n, _ *plan.Node) {
		op, isProject := n.Op.(plan.Project)
		spansSides := func(flow kernel.Flow) bool { return flow.From.Contains(value) }
		if !isProject || len(op.Flows) == 0 || len(op.Computes) > 0 || slices.ContainsFunc(op.Flows, spansSides) {
			return
		}
		passed, source := innerJoinBelow(n, isPrivate)
		if source == nil {
			return
		}
		join, filling := source.Op.(plan.Join), *source
		join.Flows = op.Flows
		filling.Op, filling.Type, filling.Unread, filling.Shared = join, n.Type, n.Unread, n.Shared
		n.Op, n.Parents[0] = plan.Filtered{}, passingAll(passed, &filling)
	})
}

// innerJoinBelow returns the inner join that gives its own rows to n alone, or nil. It also returns the nodes that pass
// those on, from n down.
func innerJoinBelow(n *plan.Node, isPrivate func(*plan.Node) bool) (passed []*plan.Node, join *plan.Node) {
	for join = n.Parents[0]; plan.Is[plan.Filtered](join) && isPrivate(join); join = join.Parents[0] {
		passed = append(passed, join)
	}
	if op, isJoin := join.Op.(plan.Join); !isJoin || op.Kind != plan.Inner || op.Flows != nil || !isPrivate(join) {
		return nil, nil
	}
	return passed, join
}

// passingAll puts such nodes above another parent.
func passingAll(passed []*plan.Node, parent *plan.Node) *plan.Node {
	for _, idle := range slices.Backward(passed) {
		parent = passing(idle, parent)
	}
	return parent
}

// privateNodes returns a test of whether a node's child may put another in its place. A node that is cached keeps its
// rows, and one that two nodes read must not turn into two with one ID.
func privateNodes(root *plan.Node) func(*plan.Node) bool {
	readers, readersByRDD := map[*plan.Node]int{}, map[int]int{} // A pass asks about copies, which keep only the ID.
	for _, n := range childrenFirst(root) {
		count := 1
		if n.ID < 0 { // Each reader may put a step of its own in the place of this one.
			count = max(readers[n], 1)
		}
		for _, parent := range n.Parents {
			readers[parent] += count
		}
		readersByRDD[n.ID] += readers[n]
	}
	return func(n *plan.Node) bool { return n.Cache == nil && (n.ID < 0 || readersByRDD[n.ID] == 1) }
}

// asProjection returns the Project that does what n does, if there is one.
func asProjection(n *plan.Node) (plan.Project, bool) {
	switch op := n.Op.(type) {
	case plan.Project:
		return op, true
	case plan.Keys, plan.Values:
		return plan.Project{Flows: useOf(n, 0).Passes}, true
	}
	f := n.Formula
	if f == nil || f.Test != nil || f.Decimals != nil || f.Panics != nil || !f.IsLight() {
		return plan.Project{}, false
	}
	switch op := n.Op.(type) {
	case plan.Map: // Remembering results gains more than narrow rows do.
		return placed(f, nil, nil), len(op.Memoized.Reads) == 0
	case plan.KeyBy:
		return placed(f, nil, key, kernel.Flow{To: value}), len(op.Memoized.Reads) == 0
	case plan.RankValues:
		return placed(f, value, value.Then(0), kernel.Flow{From: key, To: key}, kernel.Flow{From: value, To: value.Then(1)}),
			true
	}
	return plan.Project{}, false
}

// placed returns the Project that makes some copies, and applies a formula to one part of a row to fill another.
func placed(f *formula.Formula, from, to kernel.Path, copies ...kernel.Flow) plan.Project {
	op := plan.Project{Flows: append(within(use{Passes: f.Copies}, from, to).Passes, copies...)}
	for _, part := range f.Computes {
		part.To, part.Steps = to.Then(part.To...), kernel.Moved(part.Steps, nil, from)
		op.Computes = append(op.Computes, part)
	}
	return op
}

// narrowed returns a node that gives the rows of n in a narrower type, and the flows from that type to n's own.
// The node is nil if there is none. Reader is the operator that will read it.
func narrowed(n *plan.Node, reader plan.Project, isPrivate func(*plan.Node) bool) (*plan.Node, []kernel.Flow) {
	if !isPrivate(n) {
		return nil, nil
	}
	switch op := n.Op.(type) {
	case plan.Scan:
		return packedScan(n, op, reader)
	case plan.Filtered:
		if parent, unpacking := narrowed(n.Parents[0], reader, isPrivate); parent != nil {
			return passing(n, parent), unpacking
		}
	case plan.Project:
		if len(op.Computes) == 0 {
			return passing(n, n.Parents[0]), op.Flows
		}
	}
	return nil, nil
}

// passing returns a node that keeps n's place among the RDDs, but gives a parent's rows as they are.
func passing(n, parent *plan.Node) *plan.Node {
	idle := above(parent, plan.Filtered{})
	idle.ID, idle.Site, idle.Unread = n.ID, n.Site, parent.Unread
	return idle
}

// packedScan is narrowed for a scan. The fields come in the order in which the reader copies them, so that it often
// has nothing left to do.
func packedScan(n *plan.Node, op plan.Scan, reader plan.Project) (_ *plan.Node, unpacking []kernel.Flow) {
	spec := &op.Input.Scan
	if !spec.Pruned || !scansColumns(n) {
		return nil, nil
	}
	var packed []int
	pack := func(path []int) {
		if len(path) > 0 && !slices.Contains(packed, path[0]) {
			packed = append(packed, path[0])
		}
	}
	for _, flow := range reader.Flows {
		pack(flow.From)
	}
	for _, path := range spec.Fields {
		pack(path)
	}
	for i, field := range packed {
		unpacking = append(unpacking, kernel.Flow{From: kernel.Path{i}, To: kernel.Path{field}})
	}
	for _, b := range spec.Bounds {
		pack(b.Field)
	}
	for _, field := range testedFields(op) {
		pack([]int{field})
	}
	spec.Packed = packed
	narrow := *n
	narrow.Op, narrow.Type, narrow.Unread = op, spec.RowType(n.Type), nil
	if len(packed) == 0 || !isMuchNarrower(narrow.Type, n.Type) {
		return nil, nil
	}
	return &narrow, unpacking
}

func isMuchNarrower(narrow, wide *batch.Type) bool { return 3*narrow.Size <= 2*wide.Size }

// composed returns the Project that does op to what some flows would make of its rows. It leaves out the parts that
// those do not fill, which nothing looks at.
func composed(op plan.Project, first []kernel.Flow) (both plan.Project, ok bool) {
	both.Packs = op.Packs
	for _, second := range op.Flows {
		for _, flow := range first {
			if from, overlaps := second.From.Move(flow.To, flow.From); overlaps {
				to, _ := flow.To.Move(second.From, second.To)
				both.Flows = append(both.Flows, kernel.Flow{From: from, To: to})
			}
		}
	}
	for _, part := range op.Computes {
		part.Steps = slices.Clone(part.Steps)
		for i, step := range part.Steps {
			if !step.ReadsField() {
				continue
			}
			if part.Steps[i].Field, ok = sourceOfField(step.Field, first); !ok {
				return plan.Project{}, false
			}
		}
		both.Computes = append(both.Computes, part)
	}
	return both, true
}

// sourceOfField returns the field that one of some flows copies to the given one.
func sourceOfField(field kernel.Path, flows []kernel.Flow) (_ kernel.Path, ok bool) {
	i := slices.IndexFunc(flows, func(flow kernel.Flow) bool { return flow.To.Contains(field) })
	if i < 0 {
		return nil, false
	}
	return field.Move(flows[i].To, flows[i].From)
}
