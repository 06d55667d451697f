package compute

import (
	"context"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/memory"
	"github.com/ferro/ferro/core/plan"
)

type (
	// sink takes a batch that is not empty.
	sink = func(batch.Slice) error
	// source pushes all of its rows into a sink.
	source = func(sink) error
)

// task is one attempt at one partition of a stage.
type task struct {
	*executor.TaskContext
	env           *Env
	stage         *Stage
	output        taskOutput
	contributions []Contribution
	isProfiled    bool
	passed        int64 // An estimate of the bytes that sources and functions have made so far.
	sharing       *sharing
	copies        *kernel.Copies // of captured values, for all its functions

	indexes map[*plan.Node]*scanIndexes // by scan, until that starts

	// For Take: the node whose batches are cut up, and how many elements are still wanted.
	paced  *plan.Node
	wanted int
	// For Top: the key that a row must beat, once enough rows have been kept.
	worstKept batch.Value
	// For sampling: if set, only these windows of the file are read, and accumulators ignore it.
	windows *windows
	// For a lane: the node that it does not compute, and where its rows come from instead.
	fed  *plan.Node
	feed source
}

// interrupted is the reason that the task should stop, if there is one.
func (t *task) interrupted() error {
	if t.Err() != nil {
		return context.Cause(t.Context)
	}
	return nil
}

// iterate pushes a partition of n into yield.
func (t *task) iterate(n *plan.Node, partition int, yield sink) error {
	if n == t.paced {
		yield = t.pace(n.Type, yield)
	}
	if n.Cache != nil {
		return t.throughCache(n, partition, yield)
	}
	return t.compute(n, partition, yield)
}

func (t *task) compute(n *plan.Node, partition int, yield sink) error {
	if n == t.fed {
		return t.feed(yield)
	}
	if count := t.laneCount(n, partition); count > 0 {
		return t.computeInLanes(n, partition, count, yield)
	}
	return t.runOperator(n, partition, yield, nil)
}

// runOperator is given a dealer if n is the source of some lanes.
func (t *task) runOperator(n *plan.Node, partition int, yield sink, d *dealer) error {
	if plan.Is[plan.Fold](n) {
		// A tree action folds several partitions in one task. Each starts afresh, as it would in a task of its own.
		defer func(outer *kernel.Copies) { t.copies = outer }(t.copies)
		t.copies = t.sharing.newCopies()
	}
	o := &operator{task: t, node: n, partition: partition, yield: yield, rule: t.sharing.rules[n], dealer: d}
	o.scope.task, o.scope.node, o.scope.copies, o.scope.muted = t, n, t.copies, t.windows != nil
	defer o.close()
	if o.rule.detaches || o.rule.rejoins {
		return o.runRejoined()
	}
	return o.run()
}

// operator is one node at work on one partition.
type operator struct {
	*task
	node       *plan.Node
	partition  int
	yield      sink
	dealer     *dealer // It is set if yield deals the rows to lanes.
	rule       rowRule
	scope      scope
	kernels    []kernel.Kernel
	memory     *memory.Reservation
	unpinnedAt int64 // What task.passed was when the operator last copied the values that it keeps.
	forgotAt   int64 // What it was when the operator last emptied its memo.
}

func (o *operator) close() {
	for _, k := range o.kernels {
		k.Close()
	}
	if o.memory != nil {
		o.memory.Release()
	}
	o.contributions = append(o.contributions, o.scope.close(o.node.ID, o.partition)...)
}

func (o *operator) open(closure kernel.Closure) (kernel.Kernel, error) {
	k, err := closure.Open(o.Context, &o.scope)
	if err == nil {
		o.kernels = append(o.kernels, k)
	}
	return k, err
}

// openFirst opens the node's first closure, which may have a formula.
func (o *operator) openFirst() (kernel.Kernel, error) {
	k, err := o.open(o.node.Closures[0])
	return o.node.Formula.Kernel(k), err
}

// hold records how many bytes the operator has in hand, and reports whether that is within its share.
func (o *operator) hold(bytes int64) (fits bool, err error) {
	if o.memory == nil {
		o.memory = o.reserve()
	}
	return o.memory.Set(bytes)
}

func (o *operator) newTable(key *batch.Field) *batch.Table {
	return batch.NewTable(key.Type).Within(o.env.Memory.Share())
}

// parent is the same partition of parent i.
func (o *operator) parent(i int) source {
	return func(yield sink) error { return o.iterate(o.node.Parents[i], o.partition, yield) }
}

// each pushes the first parent into yield.
func (o *operator) each(yield sink) error {
	if o.rule.splits {
		yield = oneByOne(o.in(), yield)
	}
	return o.iterate(o.node.Parents[0], o.partition, yield)
}

// in is the type of the first parent's elements.
func (o *operator) in() *batch.Type { return o.node.Parents[0].Type }

// sized returns s with length n, reallocated if need be. Its content is stale.
func sized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, max(n, min(2*cap(s), batch.Rows)))
	}
	return s[:n]
}
