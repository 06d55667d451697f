package rdd

import (
	"cmp"
	"fmt"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

func checkKey(site CallSite, key *batch.Type) error {
	if err := key.CheckKey(); err != nil {
		return fmt.Errorf("%s: %w", site.Operation, err)
	}
	return nil
}

// checkWide checks the arguments of an operation that needs the rows with equal keys together. It returns the number
// of partitions, or 0 if the user gave none.
func (r *RDD) checkWide(site CallSite, wholeKey bool, n []int) (int, error) {
	count, err := partitionCount(site, n)
	return count, cmp.Or(err, checkKey(site, plan.Key(r.v.typ, wholeKey).Type))
}

func (r *RDD) byKey(site CallSite, result *batch.Type, op plan.Op, n []int, others ...*RDD) (*RDD, error) {
	count, err := r.checkWide(site, false, n)
	return r.deriveIf(err, site, result, byKey{op, count}, others...)
}

// deriveIf is derive for arguments whose check may have failed.
func (r *RDD) deriveIf(err error, site CallSite, result *batch.Type, op operation, others ...*RDD) (*RDD, error) {
	if err != nil {
		return nil, err
	}
	return r.derive(site, result, op, others...), nil
}

func (r *RDD) combine(site CallSite, result *batch.Type, op aggregation, n []int) (_ *RDD, err error) {
	op.n, err = r.checkWide(site, false, n)
	return r.deriveIf(err, site, result, op)
}

// ReduceByKey merges the values of each key with f, a func(V, V) V.
func (r *RDD) ReduceByKey(site CallSite, f kernel.Function, n ...int) (*RDD, error) {
	return r.combine(site, r.v.typ,
		aggregation{op: plan.Combine{Start: plan.FromFirst}, functions: one(f, kernel.Fold)}, n)
}

// FoldByKey is ReduceByKey that starts from the V in zero for each key in each partition.
func (r *RDD) FoldByKey(site CallSite, zero batch.Slice, f kernel.Function, n ...int) (*RDD, error) {
	return r.AggregateByKey(site, zero, f, nil, r.v.typ, n...)
}

// AggregateByKey folds the values of each key into the A in zero with add, a func(A, V) A, and merges
// across partitions with merge, a func(A, A) A. Result is Pair[K, A].
func (r *RDD) AggregateByKey(
	site CallSite, zero batch.Slice, add, merge kernel.Function, result *batch.Type, n ...int,
) (*RDD, error) {
	data, err := copyIn(site, result.Value.Type, zero)
	if err != nil {
		return nil, err
	}
	op := aggregation{
		op:        plan.Combine{Start: plan.FromZero, Zero: plan.Rows{Type: result.Value.Type, Slice: data}},
		functions: one(add, kernel.Fold),
	}
	if merge != nil {
		op.merge = one(merge, kernel.Fold)
	}
	return r.combine(site, result, op, n)
}

// CombineByKey is AggregateByKey that starts from create, a func(V) A, of the first value.
func (r *RDD) CombineByKey(
	site CallSite, create, add, merge kernel.Function, result *batch.Type, n ...int,
) (*RDD, error) {
	return r.combine(site, result, aggregation{
		op:        plan.Combine{Start: plan.FromCreate},
		functions: []function{{add, kernel.Fold}, {create, kernel.Map}}, merge: one(merge, kernel.Fold),
	}, n)
}

// GroupByKey gives each key with its values, in their order. Result is Pair[K, []V].
func (r *RDD) GroupByKey(site CallSite, result *batch.Type, n ...int) (*RDD, error) {
	return r.byKey(site, result, plan.Group{}, n)
}

// GroupBy groups the elements by f, a func(T) K. Result is Pair[K, []T].
func (r *RDD) GroupBy(site CallSite, f kernel.Function, result *batch.Type, n ...int) (*RDD, error) {
	keyed := r.keyBy(site, f, batch.PairOf(result.Key.Type, r.v.typ), false)
	return keyed.GroupByKey(site, result, n...)
}

// Cogroup gives each key of either RDD with its values in both. Result is Pair[K, Pair[[]V, []W]].
func (r *RDD) Cogroup(site CallSite, other *RDD, result *batch.Type, n ...int) (*RDD, error) {
	return r.byKey(site, result, plan.Group{}, n, other)
}

func (r *RDD) join(site CallSite, kind plan.JoinKind, other *RDD, result *batch.Type, n []int) (*RDD, error) {
	return r.byKey(site, result, plan.Join{Kind: kind}, n, other)
}

// Join pairs the values that have the same key. Result is Pair[K, Pair[V, W]].
func (r *RDD) Join(site CallSite, other *RDD, result *batch.Type, n ...int) (*RDD, error) {
	return r.join(site, plan.Inner, other, result, n)
}

// LeftOuterJoin is Join that keeps unmatched rows of r. Result is Pair[K, Pair[V, Option[W]]].
func (r *RDD) LeftOuterJoin(site CallSite, other *RDD, result *batch.Type, n ...int) (*RDD, error) {
	return r.join(site, plan.LeftOuter, other, result, n)
}

// RightOuterJoin is Join that keeps unmatched rows of other. Result is Pair[K, Pair[Option[V], W]].
func (r *RDD) RightOuterJoin(site CallSite, other *RDD, result *batch.Type, n ...int) (*RDD, error) {
	return r.join(site, plan.RightOuter, other, result, n)
}

// FullOuterJoin is Join that keeps all unmatched rows. Result is Pair[K, Pair[Option[V], Option[W]]].
func (r *RDD) FullOuterJoin(site CallSite, other *RDD, result *batch.Type, n ...int) (*RDD, error) {
	return r.join(site, plan.FullOuter, other, result, n)
}

// BroadcastJoin is Join that gives all of small to each task, and so keeps the partitions and the order of r.
func (r *RDD) BroadcastJoin(site CallSite, small *RDD, result *batch.Type) (*RDD, error) {
	return r.deriveIf(checkKey(site, r.v.typ.Key.Type), site, result, broadcastJoin{plan.Inner}, small)
}

// BroadcastLeftOuterJoin is BroadcastJoin that keeps unmatched rows of r.
func (r *RDD) BroadcastLeftOuterJoin(site CallSite, small *RDD, result *batch.Type) (*RDD, error) {
	return r.deriveIf(checkKey(site, r.v.typ.Key.Type), site, result, broadcastJoin{plan.LeftOuter}, small)
}

// SubtractByKey keeps the Pairs whose key is not in other.
func (r *RDD) SubtractByKey(site CallSite, other *RDD, n ...int) (*RDD, error) {
	count, err := r.checkWide(site, false, n)
	return r.deriveIf(err, site, r.v.typ, subtractByKey{count}, other)
}

// Distinct drops repeated elements.
func (r *RDD) Distinct(site CallSite, n ...int) (*RDD, error) {
	count, err := r.checkWide(site, true, n)
	return r.deriveIf(err, site, r.v.typ, distinct{count})
}

// Subtract keeps the elements, repeats included, that are not in other.
func (r *RDD) Subtract(site CallSite, other *RDD, n ...int) (*RDD, error) {
	count, err := r.checkWide(site, true, n)
	return r.deriveIf(err, site, r.v.typ, subtract{count}, other)
}

// Intersection gives, once each, the elements that are in both RDDs.
func (r *RDD) Intersection(site CallSite, other *RDD, n ...int) (*RDD, error) {
	count, err := r.checkWide(site, true, n)
	return r.deriveIf(err, site, r.v.typ, intersection{count}, other)
}

// PartitionBy deals the Pairs to n partitions by the hash of their key.
func (r *RDD) PartitionBy(site CallSite, n int) (*RDD, error) {
	return r.byKey(site, r.v.typ, passThrough, []int{n})
}

// PartitionByFunc deals the Pairs to n partitions by f, a func(K) int.
func (r *RDD) PartitionByFunc(site CallSite, n int, f kernel.Function) (*RDD, error) {
	_, err := r.checkWide(site, false, []int{n})
	return r.deriveIf(err, site, r.v.typ, partitionByFunc{function{f, kernel.Map}, n})
}

// Repartition deals the elements evenly to n partitions.
func (r *RDD) Repartition(site CallSite, n int) (*RDD, error) {
	_, err := partitionCount(site, []int{n})
	return r.deriveIf(err, site, r.v.typ, repartition{n})
}
