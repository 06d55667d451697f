package rdd

import (
	"context"
	"fmt"
	"math"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// treeWidth is the most partial results that the driver merges in a tree action, unless there are more cores than that.
const treeWidth = 64

// aggregate folds each partition with the first function and merges with the last, in partition order.
// Zero may be empty.
func (r *RDD) aggregate(
	ctx context.Context, site CallSite, typ *batch.Type, zero batch.Slice, tree bool, functions ...kernel.Function,
) (batch.Slice, error) {
	fold := plan.Fold{Zero: plan.Rows{Type: typ}}
	if zero.Len > 0 {
		var err error
		fold.Zero.Slice, err = copyIn(site, typ, zero)
		if err != nil {
			return batch.Slice{}, err
		}
	}
	var own []function
	for _, f := range functions {
		own = append(own, function{f, kernel.Fold})
	}
	merged, err := perform(ctx, r, site, func(a *action) (batch.Slice, error) {
		merge := a.closures[len(a.closures)-1]
		j := job{node: a.then(a.final.node, typ, fold, a.closures[0])}
		if tree {
			j = a.mergedInTasks(j, merge)
		}
		partials, err := a.gather(j)
		if err != nil {
			return batch.Slice{}, err
		}
		all, err := typ.Clone(typ.Column(fold.Zero.Slice))
		all = typ.Append(all, typ.Column(partials))
		if err != nil || all.Len < 2 {
			return all, err
		}
		if err := onDriver(a.ctx, merge,
			func(k kernel.Kernel) { k.Fold(typ.Sub(all, 0, 1), typ.Sub(all, 1, all.Len)) }); err != nil {
			return batch.Slice{}, fmt.Errorf("%s failed while the driver merged the results of its tasks: %w", site, err)
		}
		return typ.Append(batch.Slice{}, typ.Column(all).Sub(0, 1)), nil
	}, own...)
	return only(site, merged, err)
}

// mergedInTasks has each task fold several partitions and merge their results.
// A shuffle would do too, but would fix the captured values.
func (a *action) mergedInTasks(j job, merge kernel.Closure) job {
	folded := j.node
	tasks := max(treeWidth, 4*a.sc.DefaultParallelism(), int(math.Sqrt(float64(folded.Partitions))))
	if folded.Partitions <= tasks {
		return j
	}
	joined := a.then(folded, folded.Type, plan.Coalesce{})
	joined.ID, joined.Partitions = next(&a.sc.rdds), tasks // the scheduler must know of its partitions
	j.node = a.then(joined, folded.Type, plan.Fold{}, merge)
	return j
}

// Reduce merges the elements with f, a func(T, T) T, and returns the result.
func (r *RDD) Reduce(ctx context.Context, site CallSite, f kernel.Function) (batch.Slice, error) {
	return r.aggregate(ctx, site, r.v.typ, batch.Slice{}, false, f)
}

// TreeReduce is Reduce that sends the driver fewer partial results when there are many partitions.
func (r *RDD) TreeReduce(ctx context.Context, site CallSite, f kernel.Function) (batch.Slice, error) {
	return r.aggregate(ctx, site, r.v.typ, batch.Slice{}, true, f)
}

// Fold is Reduce that starts from the T in zero in each partition, and once more on the driver.
func (r *RDD) Fold(ctx context.Context, site CallSite, zero batch.Slice, f kernel.Function) (batch.Slice, error) {
	return r.aggregate(ctx, site, r.v.typ, zero, false, f)
}

// Aggregate is Fold with add, a func(A, T) A, in partitions, and merge, a func(A, A) A, on the driver. Acc is A.
func (r *RDD) Aggregate(
	ctx context.Context, site CallSite, zero batch.Slice, add, merge kernel.Function, acc *batch.Type,
) (batch.Slice, error) {
	return r.aggregate(ctx, site, acc, zero, false, add, merge)
}

// TreeAggregate is to Aggregate as TreeReduce is to Reduce.
func (r *RDD) TreeAggregate(
	ctx context.Context, site CallSite, zero batch.Slice, add, merge kernel.Function, acc *batch.Type,
) (batch.Slice, error) {
	return r.aggregate(ctx, site, acc, zero, true, add, merge)
}

func (a *action) foreachIn(node *plan.Node) (struct{}, error) {
	_, err := a.run(job{node: a.then(node, intType, plan.Foreach{}, a.closures...), effects: true})
	return struct{}{}, err
}

func (a *action) foreach() (struct{}, error) { return a.foreachIn(a.final.node) }

// Foreach calls f, a func(T), with each element, in tasks.
func (r *RDD) Foreach(ctx context.Context, site CallSite, f kernel.Function) error {
	_, err := perform(ctx, r, site, (*action).foreach, function{f, kernel.Each})
	return err
}

// ForeachPartition calls f, a func([]T), with each partition, in tasks.
func (r *RDD) ForeachPartition(ctx context.Context, site CallSite, f kernel.Function) error {
	_, err := perform(ctx, r, site, func(a *action) (struct{}, error) {
		return a.foreachIn(a.then(a.final.node, batch.SliceOf(r.v.typ), plan.Glom{}))
	}, function{f, kernel.Each})
	return err
}

// CountByValue returns each distinct element, in a []T, and how often it occurs.
func (r *RDD) CountByValue(ctx context.Context, site CallSite) (values batch.Slice, counts []int, err error) {
	return r.countBy(ctx, site, true)
}

// CountByKey returns each distinct key, in a []K, and how many Pairs have it.
func (r *RDD) CountByKey(ctx context.Context, site CallSite) (keys batch.Slice, counts []int, err error) {
	return r.countBy(ctx, site, false)
}

// countBy merges on the driver, which has to hold the result anyway. A shuffle would fix the captured values.
func (r *RDD) countBy(ctx context.Context, site CallSite, wholeKey bool) (keys batch.Slice, counts []int, err error) {
	key := plan.Key(r.v.typ, wholeKey).Type
	if err := checkKey(site, key); err != nil {
		return keys, nil, err
	}
	pair := batch.PairOf(key, intType)
	parts, err := perform(ctx, r, site, func(a *action) ([]batch.Slice, error) {
		return a.run(job{node: a.then(a.final.node, pair, plan.Combine{Start: plan.CountRows, WholeKey: wholeKey})})
	})
	table := batch.NewTable(key)
	for _, part := range parts {
		slots, rows := make([]int32, part.Len), pair.Column(part)
		counts = append(counts, make([]int, len(table.Insert(rows.Field(pair.Key), slots)))...)
		for row, slot := range slots {
			counts[slot] += *batch.Deref[int](rows.Field(pair.Value).Ref(row))
		}
	}
	return key.Append(key.Make(0), table.Keys()), counts, err
}
