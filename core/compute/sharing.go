package compute

import (
	"maps"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// A task must give what it would if each row went through all its functions before the next row did. Running a batch
// through one function at a time gives the same, unless captured memory is written to. Then it can differ in two ways:
//
//   - Two functions conflict: both use a region, and one of them writes to it.
//   - A row is volatile: it points into a region that is overwritten, such as a buffer that a function reuses.
//
// This file finds the operators of a stage for which either holds, from what closures say of themselves.
// Only those take one row at a time (rowwise.go). Their rows become batches again as soon as no conflict is left, and a
// volatile row is deep-copied before it reaches an operator that may keep it.

// sharing is how the tasks of one stage treat captured memory. It does not change once it is made.
type sharing struct {
	private map[kernel.Region]bool // what each task has a copy of
	rules   map[*plan.Node]rowRule
}

// noCopies serves every task that has nothing to copy.
var noCopies kernel.Copies

func (s *sharing) newCopies() *kernel.Copies {
	if len(s.private) == 0 {
		return &noCopies
	}
	return &kernel.Copies{Private: s.private}
}

// rowRule is what one operator must do. The zero value lets it work in batches.
type rowRule struct {
	splits   bool // it takes one row at a time
	detaches bool // its output is deep-copied
	rejoins  bool // its output is gathered into batches again
}

// regions is a set of regions, each with whether it is written to.
type regions map[kernel.Region]bool

func (r regions) add(other regions) {
	for region, isWritten := range other {
		r[region] = r[region] || isWritten
	}
}

func (r regions) conflictsWith(other regions) bool {
	for region, isWritten := range r {
		if otherWrites, ok := other[region]; ok && (isWritten || otherWrites) {
			return true
		}
	}
	return false
}

// sharingNode is what the analysis knows of one node.
type sharingNode struct {
	*plan.Node
	rowRule
	parents, consumers []*sharingNode

	touches     []regions      // by closure
	readsRowsOf []*sharingNode // the parents whose rows bring its function captured memory
	escapes     regions        // what its own functions may make its rows point into
	points      regions        // what its rows may point into
	downstream  regions        // what the functions touch that may run before it has finished
	upstream    regions        // what its own functions touch, and those that feed it
	isVolatile  bool
	trickles    bool // it gives the few rows that come of one row, and not batches
}

type sharingAnalysis struct {
	order                []*sharingNode // parents first
	written, overwritten map[kernel.Region]bool
}

func findSharing(stage *plan.Stage) *sharing {
	last := stage.Node
	if stage.Shuffle != nil && stage.Shuffle.Function != nil {
		last = &plan.Node{
			Op: plan.Exchange{}, Type: last.Type, Closures: []kernel.Closure{stage.Shuffle.Function},
			Parents: []*plan.Node{last},
		}
	}
	if sharesNothing(last) {
		return &sharing{}
	}
	a := &sharingAnalysis{written: map[kernel.Region]bool{}, overwritten: map[kernel.Region]bool{}}
	known := map[*plan.Node]*sharingNode{}
	for node := range last.Lineage {
		n := &sharingNode{Node: node}
		for _, parent := range node.Parents {
			n.parents = append(n.parents, known[parent])
			known[parent].consumers = append(known[parent].consumers, n)
		}
		a.trace(n)
		known[node], a.order = n, append(a.order, n)
	}
	a.findDownstream()
	found := &sharing{private: a.written, rules: map[*plan.Node]rowRule{}}
	for _, n := range a.order {
		a.decide(n)
		// A Take computes no more rows than it needs, so it cannot wait for a batch to fill.
		n.rejoins = n.rejoins && stage.Limit == 0
		if n.rowRule != (rowRule{}) {
			found.rules[n.Node] = n.rowRule
		}
	}
	return found
}

// sharesNothing reports whether no function writes to captured memory or lets a row point into it, and none writes to
// rows that may share memory with each other. That is so of most stages, which then need no analysis.
func sharesNothing(last *plan.Node) bool {
	rowsMayOverlap := false
	for node := range last.Lineage {
		for _, closure := range node.Closures {
			if slices.ContainsFunc(closure.Uses(), func(use kernel.Use) bool { return use.Writes || use.Escapes }) {
				return false
			}
		}
		n := sharingNode{Node: node}
		for i := range node.Parents {
			if rowsMayOverlap && n.access(i) == kernel.Writes {
				return false
			}
		}
		rowsMayOverlap = rowsMayOverlap || n.givesSeveralRows() && node.Type.Mutable()
	}
	return true
}

// givesSeveralRows reports whether one call of the node's function gives many rows, which may point to the same memory.
func (n *sharingNode) givesSeveralRows() bool {
	return plan.Is[plan.FlatMap](n.Node) || plan.Is[plan.FlatMapValues](n.Node) || plan.Is[plan.MapPartitions](n.Node)
}

// trace finds what a node's functions touch, and what its rows may point into.
func (a *sharingAnalysis) trace(n *sharingNode) {
	n.escapes, n.points = regions{}, regions{}
	for _, closure := range n.Closures {
		touched := regions{}
		for _, use := range closure.Uses() {
			touched[use.Region] = false
			if use.Writes {
				a.write(touched, use.Region, use.Overwrites)
			}
			if use.Escapes {
				n.escapes[use.Region] = false
			}
		}
		n.touches = append(n.touches, touched)
	}
	if n.givesSeveralRows() {
		// New memory that such rows share is a region too, if a later function writes to it.
		n.escapes[kernel.Region(-1-len(a.order))] = false
	}
	if n.folds() && n.Closures[0].Access(0) == kernel.Writes { // its result comes back as its accumulator
		for region := range n.escapes {
			a.write(n.touches[0], region, true)
		}
	}
	for i, parent := range n.parents {
		a.traceArgument(n, parent, n.access(i))
		if n.keeps(i) && !parent.detaches && parent.Cache == nil {
			n.points.add(parent.points)
		}
	}
	n.points.add(n.escapes)
	if !n.Type.Mutable() {
		n.points = nil
	}
}

// traceArgument notes what a node's function does to the captured memory that a parent's rows point into.
func (a *sharingAnalysis) traceArgument(n, parent *sharingNode, access kernel.Access) {
	if len(n.Closures) == 0 || len(parent.points) == 0 || parent.Cache != nil {
		return
	}
	// A broadcast may be too large to copy for each task, and a function of whole partitions has no order to keep.
	_, inBroadcast := parent.points[kernel.Broadcasts]
	if access == kernel.Writes && (inBroadcast || plan.Is[plan.MapPartitions](n.Node) || plan.Is[plan.MapSeq](n.Node)) {
		parent.detaches = true
		return
	}
	n.readsRowsOf = append(n.readsRowsOf, parent)
	if access == kernel.Writes {
		for region := range parent.points {
			a.write(n.touches[0], region, true)
		}
	}
}

func (a *sharingAnalysis) write(touched regions, region kernel.Region, overwrites bool) {
	touched[region], a.written[region] = true, true
	a.overwritten[region] = a.overwritten[region] || overwrites
}

func (n *sharingNode) folds() bool {
	return len(n.Closures) > 0 && (plan.Is[plan.Fold](n.Node) || plan.Is[plan.Combine](n.Node))
}

// access is what the node's function may do to the rows of parent i.
func (n *sharingNode) access(i int) kernel.Access {
	switch op := n.Op.(type) {
	case plan.MapPartitions:
		return n.Closures[0].Access(op.Argument(i))
	case plan.MapSeq: // Its function is given a stream, and says nothing of the rows in that.
		return kernel.Writes
	case plan.Format, plan.Save, plan.Insert: // their closures only bring the variables of methods
		return kernel.Reads
	}
	switch {
	case n.folds():
		return n.Closures[0].Access(1)
	case len(n.Closures) > 0:
		return n.Closures[0].Access(0)
	}
	return kernel.Reads
}

// keeps reports whether the node's rows may point where those of parent i do.
func (n *sharingNode) keeps(i int) bool {
	switch n.Op.(type) {
	case plan.Map, plan.FlatMap, plan.MapPartitions:
		return n.access(i) != kernel.Reads
	}
	return true
}

// streams reports whether the node is done with each row before it takes the next.
func (n *sharingNode) streams() bool {
	return plan.ElementWise(n.Op) || plan.Is[plan.Foreach](n.Node) || plan.Is[plan.Count](n.Node)
}

// blocks reports whether the node takes all its input before it calls a function or gives a row.
func (n *sharingNode) blocks() bool {
	switch n.Op.(type) {
	case plan.MapPartitions, plan.Glom, plan.Sort, plan.Group:
		return true
	}
	return false
}

// touched is what the node's functions touch of the regions that anything writes to.
func (a *sharingAnalysis) touched(n *sharingNode) regions {
	all := regions{}
	for _, touched := range n.touches {
		all.add(touched)
	}
	for _, parent := range n.readsRowsOf {
		all.add(a.changing(parent.points, parent.Type))
	}
	maps.DeleteFunc(all, func(region kernel.Region, _ bool) bool { return !a.written[region] })
	return all
}

func (a *sharingAnalysis) findDownstream() {
	for _, n := range slices.Backward(a.order) {
		n.downstream = regions{}
		for _, consumer := range n.consumers {
			if !consumer.blocks() {
				n.downstream.add(a.touched(consumer))
				n.downstream.add(consumer.downstream)
			}
		}
	}
}

// decide gives a node its rule. Its parents have theirs.
func (a *sharingAnalysis) decide(n *sharingNode) {
	own := a.touched(n)
	n.upstream, n.isVolatile = maps.Clone(own), len(a.changing(n.escapes, n.Type)) > 0
	for i, parent := range n.parents {
		n.upstream.add(parent.upstream)
		n.isVolatile = n.isVolatile || parent.isVolatile && !parent.detaches && n.keeps(i) && n.Type.Mutable()
		n.trickles = n.trickles || parent.trickles && !parent.rejoins && !n.blocks()
	}
	switch {
	case plan.Is[plan.Combine](n.Node):
		n.splits = n.isVolatile || len(n.touches) == 2 && n.touches[0].conflictsWith(n.touches[1])
	case plan.Is[plan.MapSeq](n.Node):
		n.splits = own.conflictsWith(n.downstream)
		n.trickles = n.trickles || n.splits
	case plan.ElementWise(n.Op) && len(n.Closures) > 0:
		n.splits = n.isVolatile || own.conflictsWith(n.downstream)
		n.trickles = n.trickles || n.splits
	}
	mayBeKept := n.Cache != nil || len(n.consumers) == 0 ||
		slices.ContainsFunc(n.consumers, func(consumer *sharingNode) bool { return !consumer.streams() })
	n.detaches = n.detaches || n.isVolatile && mayBeKept
	n.rejoins = n.trickles && (n.detaches || !n.isVolatile) && !n.upstream.conflictsWith(n.downstream)
}

// changing picks the regions through which a row of that type may change after it was made.
func (a *sharingAnalysis) changing(pointedInto regions, row *batch.Type) regions {
	found := regions{}
	for region := range pointedInto {
		if row.Mutable() && (a.overwritten[region] || a.written[region] && row.MayHoldMaps()) {
			found[region] = false
		}
	}
	return found
}
