package rdd

import (
	"cmp"
	"fmt"
	"reflect"
	"unsafe"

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

// wide makes an RDD that needs the rows with equal keys together. Count is 0 if the user gave no number of partitions.
func (r *RDD) wide(
	site CallSite, step plan.Step, n []int, layout func(v *vertex, count int), others ...*RDD,
) (*RDD, error) {
	count, err := partitionCount(site, n)
	if err = cmp.Or(err, checkKey(site, plan.Key(r.v.typ, step.WholeKey).Type)); err != nil {
		return nil, err
	}
	return r.derive(site, step, func(v *vertex) error {
		layout(v, count)
		return nil
	}, others...), nil
}

// byKey is the usual layout of a wide step.
func byKey(v *vertex, count int) { v.partitionParents(v.choosePartitioner(count)) }

// combine folds with own, and after a shuffle merges with merge. If that is nil, the one function of own does both.
func (r *RDD) combine(site CallSite, step plan.Step, n []int, merge kernel.Function, own ...function) (*RDD, error) {
	step.Op = plan.CombineByKey
	return r.wide(site, step, n, func(v *vertex, count int) {
		p := v.choosePartitioner(count)
		v.partitions, v.partitioner = p.N, p
		if v.parents[0].partitioner == p {
			v.functions = own
			return
		}
		step.Partial = step.Combine == plan.FromFirst
		v.lender = v.hidden(step, v.parents[0])
		if v.lender.functions = own; merge != nil {
			v.lender.functions = append(own, function{merge, kernel.Fold})
		}
		v.step = plan.Step{Op: plan.CombineByKey, Type: v.typ, Combine: plan.FromFirst}
		v.parents[0] = v.shuffled(v.lender, p, false)
	})
}

// ReduceByKey merges the values of each key with f, a func(V, V) V.
func (r *RDD) ReduceByKey(site CallSite, f kernel.Function, n ...int) (*RDD, error) {
	return r.combine(site, plan.Step{Type: r.v.typ, Combine: plan.FromFirst}, n, nil, function{f, kernel.Fold})
}

// FoldByKey is ReduceByKey that starts from the V at zero for each key in each partition.
func (r *RDD) FoldByKey(site CallSite, zero unsafe.Pointer, f kernel.Function, n ...int) (*RDD, error) {
	return r.AggregateByKey(site, zero, f, nil, r.Elem(), n...)
}

// AggregateByKey folds the values of each key into the A at zero with add, a func(A, V) A, and merges
// across partitions with merge, a func(A, A) A. Result is Pair[K, A].
func (r *RDD) AggregateByKey(
	site CallSite, zero unsafe.Pointer, add, merge kernel.Function, result reflect.Type, n ...int,
) (*RDD, error) {
	t := batch.TypeOf(result)
	data, err := copyOne(site, t.Value.Type, zero)
	if err != nil {
		return nil, err
	}
	return r.combine(site, plan.Step{Type: t, Combine: plan.FromZero, Data: data}, n, merge, function{add, kernel.Fold})
}

// CombineByKey is AggregateByKey that starts from create, a func(V) A, of the first value.
func (r *RDD) CombineByKey(
	site CallSite, create, add, merge kernel.Function, result reflect.Type, n ...int,
) (*RDD, error) {
	step := plan.Step{Type: batch.TypeOf(result), Combine: plan.FromCreate}
	return r.combine(site, step, n, merge, function{add, kernel.Fold}, function{create, kernel.Map})
}

// GroupByKey gives each key with its values, in their order. Result is Pair[K, []V].
func (r *RDD) GroupByKey(site CallSite, result reflect.Type, n ...int) (*RDD, error) {
	return r.wide(site, stepTo(plan.Group, result), n, byKey)
}

// GroupBy groups the elements by f, a func(T) K. Result is Pair[K, []T].
func (r *RDD) GroupBy(site CallSite, f kernel.Function, result reflect.Type, n ...int) (*RDD, error) {
	keyed := r.keyBy(site, f, batch.PairOf(batch.TypeOf(result).Key.Type, r.v.typ), samePartitions)
	return keyed.GroupByKey(site, result, n...)
}

// Cogroup gives each key of either RDD with its values in both. Result is Pair[K, Pair[[]V, []W]].
func (r *RDD) Cogroup(site CallSite, other *RDD, result reflect.Type, n ...int) (*RDD, error) {
	return r.wide(site, stepTo(plan.Group, result), n, byKey, other)
}

func (r *RDD) join(site CallSite, kind plan.Join, other *RDD, result reflect.Type, n []int) (*RDD, error) {
	return r.wide(site, plan.Step{Op: plan.HashJoin, Type: batch.TypeOf(result), Join: kind}, n, byKey, other)
}

// Join pairs the values that have the same key. Result is Pair[K, Pair[V, W]].
func (r *RDD) Join(site CallSite, other *RDD, result reflect.Type, n ...int) (*RDD, error) {
	return r.join(site, plan.Inner, other, result, n)
}

// LeftOuterJoin is Join that keeps unmatched rows of r. Result is Pair[K, Pair[V, Option[W]]].
func (r *RDD) LeftOuterJoin(site CallSite, other *RDD, result reflect.Type, n ...int) (*RDD, error) {
	return r.join(site, plan.LeftOuter, other, result, n)
}

// RightOuterJoin is Join that keeps unmatched rows of other. Result is Pair[K, Pair[Option[V], W]].
func (r *RDD) RightOuterJoin(site CallSite, other *RDD, result reflect.Type, n ...int) (*RDD, error) {
	return r.join(site, plan.RightOuter, other, result, n)
}

// FullOuterJoin is Join that keeps all unmatched rows. Result is Pair[K, Pair[Option[V], Option[W]]].
func (r *RDD) FullOuterJoin(site CallSite, other *RDD, result reflect.Type, n ...int) (*RDD, error) {
	return r.join(site, plan.FullOuter, other, result, n)
}

// SubtractByKey keeps the Pairs whose key is not in other.
func (r *RDD) SubtractByKey(site CallSite, other *RDD, n ...int) (*RDD, error) {
	return r.wide(site, plan.Step{Op: plan.HashJoin, Type: r.v.typ, Join: plan.Anti}, n, func(v *vertex, count int) {
		left := v.parents[0]
		if count == 0 && left.partitioner.Rule != plan.Unknown {
			v.partitionParents(v.usable(left.partitioner))
			return
		}
		v.partitionParents(byHash(cmp.Or(count, left.partitions)))
	}, other)
}

func distinctStep(t *batch.Type, partial bool) plan.Step {
	return plan.Step{Op: plan.CombineByKey, Type: t, Combine: plan.KeysOnly, WholeKey: true, Partial: partial}
}

// thinned shuffles the elements of parent by their whole value, dropping most repeats on the way.
func (v *vertex) thinned(parent *vertex, n int) *vertex {
	return v.shuffled(v.hidden(distinctStep(parent.typ, true), parent), byHash(n), true)
}

// Distinct drops repeated elements.
func (r *RDD) Distinct(site CallSite, n ...int) (*RDD, error) {
	return r.wide(site, distinctStep(r.v.typ, false), n, func(v *vertex, count int) {
		parent := v.parents[0]
		if v.partitions = cmp.Or(count, parent.partitions); parent.partitioner.Rule != plan.Unknown &&
			v.partitions == parent.partitions {
			v.partitioner = parent.partitioner
			return
		}
		v.parents[0] = v.thinned(parent, v.partitions)
	})
}

// Subtract keeps the elements, repeats included, that are not in other.
func (r *RDD) Subtract(site CallSite, other *RDD, n ...int) (*RDD, error) {
	return r.wide(site, plan.Step{Op: plan.HashJoin, Type: r.v.typ, Join: plan.Anti, WholeKey: true},
		n, func(v *vertex, count int) {
			v.partitions = cmp.Or(count, v.parents[0].partitions)
			v.parents = []*vertex{v.shuffled(v.parents[0], byHash(v.partitions), true), v.thinned(v.parents[1], v.partitions)}
		}, other)
}

// Intersection gives, once each, the elements that are in both RDDs.
func (r *RDD) Intersection(site CallSite, other *RDD, n ...int) (*RDD, error) {
	return r.wide(site, distinctStep(r.v.typ, false), n, func(v *vertex, count int) {
		v.partitions = cmp.Or(count, v.defaultPartitions())
		both := v.hidden(plan.Step{Op: plan.HashJoin, Type: v.typ, Join: plan.Semi, WholeKey: true},
			v.thinned(v.parents[0], v.partitions))
		both.parents = append(both.parents, v.thinned(v.parents[1], v.partitions))
		v.parents = []*vertex{both}
	}, other)
}

// passStep gives what its parent does. Users get one in front of a bare shuffle, which can then be cached or cut off
// like any RDD.
func (r *RDD) passStep() plan.Step { return plan.Step{Op: plan.UnionAligned, Type: r.v.typ} }

// PartitionBy deals the Pairs to n partitions by the hash of their key.
func (r *RDD) PartitionBy(site CallSite, n int) (*RDD, error) {
	return r.wide(site, r.passStep(), []int{n}, byKey)
}

// PartitionByFunc deals the Pairs to n partitions by f, a func(K) int.
func (r *RDD) PartitionByFunc(site CallSite, n int, f kernel.Function) (*RDD, error) {
	return r.wide(site, r.passStep(), []int{n}, func(v *vertex, _ int) {
		v.partitionParents(plan.Partitioner{Rule: plan.ByFunction, N: n, Owner: v.id})
		v.parents[0].functions = []function{{f, kernel.Map}}
	})
}

// Repartition deals the elements evenly to n partitions.
func (r *RDD) Repartition(site CallSite, n int) (*RDD, error) {
	if _, err := partitionCount(site, []int{n}); err != nil {
		return nil, err
	}
	return r.derive(site, r.passStep(), func(v *vertex) error {
		v.parents[0] = v.shuffled(v.parents[0], plan.Partitioner{Rule: plan.RoundRobin, N: n}, true)
		return samePartitions(v)
	}), nil
}
