// Package planner rewrites the plan of a job into a cheaper one that has the same answer.
//
// Users write plain Go functions, and the planner knows them by their kernel.Facts: which fields they read or pass on,
// which bounds a filter implies, and whether leaving out or repeating a call could be noticed. Each pass takes a plan
// and returns another, and changes no node that it was given:
//
//   - topN turns a sort that feeds a Take into a selection of the first rows.
//   - siftJoins takes the bounds of a filter after a join to the shuffles before it.
//   - filterJoins drops, before the shuffle, the rows that a join will find no match for.
//   - pushBounds hands the bounds of filters to the scans below them.
//   - filterInScans leaves to those scans the filters that are nothing but bounds.
//   - testInScans leaves to Parquet scans the filters that are simple formulas.
//   - pruneFields narrows scans and shuffles to the fields in use. For a Count that is none.
//   - cutOffTop finds, by reading the key's columns, which rows a top-N needs the other columns of.
//   - rankInScans lets a reader skip the row groups that cannot hold a column's greatest or least values.
//   - unpackLate lets joins, sorts and groupings work on the packed rows of narrowed shuffles.
//   - markUnread records which fields are then empty, so that operators skip them and errors mark them.
//   - reuseGroups spares those groupings new memory for groups that are only read.
//   - packEarly packs a shuffle's fields straight from the rows that a KeyBy is given.
//   - memoize has a costly function of a few fields run once for each value that those have.
//   - findFormulas lets the engine itself do what the simplest functions do.
//   - totalGroups keeps running totals in place of groups that a function only totals.
//   - narrowRows has the work of formulas, and the packing of shuffles, skip wide rows that no function would see.
//   - computeEarly works out before a join's shuffle what a formula after it takes from that side alone.
//   - shuffleRuns has map tasks gather each key's values for a grouping or a join.
//   - projectInJoins has a join write just the fields that are taken from its rows.
//   - useIndexes lets operators recognize keys by their indexes in a Parquet file's dictionaries.
//   - markLanes lets a task that has most of the input probe a join and run functions on several cores.
//
// No pass may change the rows, their order, their partitions, or what functions do to accumulators and the world.
// Where a fact is missing, a pass leaves the plan alone.
package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// Job is a plan with the facts about its job that the planner needs.
type Job struct {
	Root     *plan.Node
	Limit    int           // if not 0, only the first so many rows are wanted
	Wanted   []kernel.Path // if not empty, only these fields of them are
	Shuffles Shuffles
	// MinFiltered is the least input, in bytes, for which an extra job, or lanes, are worth their cost.
	MinFiltered int64
	// First runs a job for the first rows of a node. It returns none if that fails. It is nil if no job may run.
	First           func(*plan.Node, plan.Top) batch.Slice
	HasAccumulators bool // The application has some.
	// MayNarrow is set unless the plan is to be described or profiled, for which nodes must keep the user's types and
	// functions.
	MayNarrow  bool
	IsProfiled bool
}

// Shuffles is the output that outlives a job. Its methods name a shuffle by the ID of its Exchange node.
type Shuffles interface {
	// Started reports whether some of the output has been written.
	Started(exchange int) bool
	// Carry returns a shuffle that carries at least the wanted fields, and the fields that it does carry.
	Carry(exchange int, isSifted bool, wanted Fields) (shuffleID int, carried Fields)
	// Sift returns those of the bounds on a join's rows by which all of its shuffles may be sifted, which may be none.
	Sift(exchanges []int, wanted []scan.Bound) []scan.Bound
	// Replace says that this job shuffles other rows than the node's own, so Carry must return a new shuffle.
	Replace(exchange int)
	// Derive returns a shuffle for what a Project makes of the rows of one that Carry gave. It reports false if output
	// has been written in another form.
	Derive(exchange, shuffleID int, op plan.Project) (derivedID int, ok bool)
}

// Plan returns the plan to run.
func Plan(job Job) *plan.Node {
	// A Take runs its last stage's functions on a few more rows than it needs. How many depends on where batches end,
	// which nearly every pass changes, and an accumulator would show that.
	if job.Limit > 0 && job.HasAccumulators && lastStageHasEffects(job.Root) {
		return Plain(job)
	}
	passes := otherPasses
	if anywhere(job.Root, scansRecords) {
		passes = recordPasses
	}
	for _, pass := range passes {
		job.Root = pass(job)
	}
	return job.Root
}

type pass = func(Job) *plan.Node

// Most passes have work only in a plan that reads files with columns.
var (
	recordPasses = []pass{
		topN, siftJoins, filterJoins, pushBounds, filterInScans, testInScans, pruneFields, cutOffTop, rankInScans,
		unpackLate, markUnread, reuseGroups, packEarly, memoize, findFormulas, totalGroups, narrowRows, computeEarly,
		shuffleRuns, projectInJoins, useIndexes, markLanes,
	}
	otherPasses = []pass{topN, filterJoins, Plain, markLanes}
)

// Plain returns the plan as the user wrote it, with shuffles that carry every field.
func Plain(job Job) *plan.Node {
	return rewrite(job.Root, func(n, _ *plan.Node) {
		if exchange, ok := n.Op.(plan.Exchange); ok {
			exchange.ID, _ = job.Shuffles.Carry(n.ID, false, All)
			n.Op = exchange
		}
	})
}

func lastStageHasEffects(root *plan.Node) bool {
	inStage := map[*plan.Node]bool{root: true}
	return slices.ContainsFunc(childrenFirst(root), func(n *plan.Node) bool {
		for _, parent := range n.Parents {
			inStage[parent] = inStage[parent] || inStage[n] && !plan.Is[plan.Exchange](n)
		}
		return inStage[n] && unrepeatable(n)
	})
}

// rewrite copies a plan, parents first. It calls change with each copy, whose parents are already the new ones.
func rewrite(root *plan.Node, change func(n, original *plan.Node)) *plan.Node {
	copies := map[*plan.Node]*plan.Node{}
	for original := range root.Lineage {
		n := *original
		n.Parents = slices.Clone(n.Parents)
		for i, parent := range n.Parents {
			n.Parents[i] = copies[parent]
		}
		change(&n, original)
		copies[original] = &n
	}
	return copies[root]
}

// childrenFirst lists the nodes of a plan so that each comes before its parents.
func childrenFirst(root *plan.Node) []*plan.Node {
	order := slices.Collect(root.Lineage)
	slices.Reverse(order)
	return order
}

// anywhere reports whether some node of a plan passes a test.
func anywhere(root *plan.Node, test func(*plan.Node) bool) bool {
	for n := range root.Lineage {
		if test(n) {
			return true
		}
	}
	return false
}

// downstreamOf returns the nodes that pass a test, and all that are computed from those.
func downstreamOf(root *plan.Node, test func(*plan.Node) bool) map[*plan.Node]bool {
	found := map[*plan.Node]bool{}
	for n := range root.Lineage {
		found[n] = slices.ContainsFunc(n.Parents, func(parent *plan.Node) bool { return found[parent] }) || test(n)
	}
	return found
}

// above makes a node that gives some of the rows of parent.
func above(parent *plan.Node, op plan.Op) *plan.Node {
	n := &plan.Node{
		Op: op, Type: parent.Type, ID: -1, Site: parent.Site, Partitions: parent.Partitions, Parents: []*plan.Node{parent},
	}
	n.DeriveShared()
	return n
}

// unrepeatable reports whether running n's own operator more or less often could be noticed.
func unrepeatable(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case plan.Pipe, plan.Format, plan.Parse, plan.Query, plan.CachedOnly:
		return true
	case plan.Scan:
		return op.Input.MayCallMethods()
	case plan.MapPartitions:
		if op.WithTask {
			return true
		}
	}
	return slices.ContainsFunc(n.Closures, func(c kernel.Closure) bool { return !kernel.FactsOf(c).Repeatable })
}
