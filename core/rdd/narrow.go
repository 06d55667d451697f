package rdd

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

func stepTo(op plan.Op, result reflect.Type) plan.Step {
	return plan.Step{Op: op, Type: batch.TypeOf(result)}
}

// Map applies f, a func(T) U, to each element.
func (r *RDD) Map(site CallSite, f kernel.Function, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.Map, result), samePartitions).running(f, kernel.Map), nil
}

// FlatMap gives the elements of what f, a func(T) []U, returns for each element.
func (r *RDD) FlatMap(site CallSite, f kernel.Function, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.FlatMap, result), samePartitions).running(f, kernel.FlatMap), nil
}

// Filter keeps the elements that f, a func(T) bool, accepts.
func (r *RDD) Filter(site CallSite, f kernel.Function) (*RDD, error) {
	return r.derive(site, plan.Step{Op: plan.Filter, Type: r.v.typ}, samePartitioner).running(f, kernel.Filter), nil
}

// MapPartitions applies f, a func([]T) []U, to each partition.
func (r *RDD) MapPartitions(site CallSite, f kernel.Function, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.MapPartitions, result), samePartitions).running(f, kernel.Map), nil
}

// MapPartitionsWithIndex is MapPartitions with a func(int, []T) []U.
func (r *RDD) MapPartitionsWithIndex(site CallSite, f kernel.Function, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.MapPartitionsWithIndex, result), samePartitions).running(f, kernel.Zip), nil
}

// MapPartitionsWithTask is MapPartitions with a func(TaskInfo, []T) []U.
func (r *RDD) MapPartitionsWithTask(site CallSite, f kernel.Function, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.MapPartitionsWithTask, result), samePartitions).running(f, kernel.Zip), nil
}

// Glom turns each partition into one element, a []T.
func (r *RDD) Glom(site CallSite, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.Glom, result), samePartitions), nil
}

// KeyBy pairs f(element) with each element. Result is Pair[K, T].
func (r *RDD) KeyBy(site CallSite, f kernel.Function, result reflect.Type) (*RDD, error) {
	return r.keyBy(site, f, batch.TypeOf(result), samePartitions), nil
}

func (r *RDD) keyBy(site CallSite, f kernel.Function, pair *batch.Type, layout func(*vertex) error) *RDD {
	return r.derive(site, plan.Step{Op: plan.KeyBy, Type: pair}, layout).running(f, kernel.Map)
}

// Keys gives the key of each Pair.
func (r *RDD) Keys(site CallSite) (*RDD, error) {
	return r.derive(site, plan.Step{Op: plan.Keys, Type: r.v.typ.Key.Type}, samePartitions), nil
}

// Values gives the value of each Pair.
func (r *RDD) Values(site CallSite) (*RDD, error) { return r.values(site, samePartitions), nil }

func (r *RDD) values(site CallSite, layout func(*vertex) error) *RDD {
	return r.derive(site, plan.Step{Op: plan.Values, Type: r.v.typ.Value.Type}, layout)
}

// MapValues applies f, a func(V) W, to each value. Result is Pair[K, W].
func (r *RDD) MapValues(site CallSite, f kernel.Function, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.MapValues, result), samePartitioner).running(f, kernel.Map), nil
}

// FlatMapValues pairs each key with everything that f, a func(V) []W, returns for its value. Result is Pair[K, W].
func (r *RDD) FlatMapValues(site CallSite, f kernel.Function, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.FlatMapValues, result), samePartitioner).running(f, kernel.FlatMap), nil
}

// Union gives the partitions of r and then those of the others.
// If all have one partitioner, it joins like partitions instead.
func (r *RDD) Union(site CallSite, others ...*RDD) (*RDD, error) {
	return r.derive(site, plan.Step{Op: plan.Union, Type: r.v.typ}, func(v *vertex) error {
		v.parents = slices.DeleteFunc(v.parents, func(parent *vertex) bool { return parent.partitions == 0 })
		if len(v.parents) > 0 && v.parents[0].partitioner.Rule != plan.Unknown &&
			!slices.ContainsFunc(v.parents,
				func(parent *vertex) bool { return parent.partitioner != v.parents[0].partitioner }) {
			v.step.Op = plan.UnionAligned
			return samePartitioner(v)
		}
		for _, parent := range v.parents {
			v.partitions += parent.partitions
		}
		return nil
	}, others...), nil
}

// Coalesce joins neighbouring partitions, without a shuffle, so that there are at most n.
func (r *RDD) Coalesce(site CallSite, n int) (*RDD, error) {
	if _, err := partitionCount(site, []int{n}); err != nil {
		return nil, err
	}
	return r.derive(site, plan.Step{Op: plan.Coalesce, Type: r.v.typ}, func(v *vertex) error {
		v.partitions = min(n, v.parents[0].partitions)
		return nil
	}), nil
}

// Cartesian pairs every element of r with every element of other. Result is Pair[T, U].
func (r *RDD) Cartesian(site CallSite, other *RDD, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.Cartesian, result), func(v *vertex) error {
		v.partitions = v.parents[0].partitions * v.parents[1].partitions
		return nil
	}, other), nil
}

func zipped(v *vertex) error {
	if left, right := v.parents[0].partitions, v.parents[1].partitions; left != right {
		return fmt.Errorf("%s: cannot zip RDDs with unequal numbers of partitions: %d and %d", v.site, left, right)
	}
	return samePartitions(v)
}

// Zip pairs the elements of two RDDs that have the same partitions of the same sizes. Result is Pair[T, U].
func (r *RDD) Zip(site CallSite, other *RDD, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.Zip, result), zipped, other), nil
}

// ZipPartitions applies f, a func([]T, []U) []V, to like partitions of two RDDs.
func (r *RDD) ZipPartitions(site CallSite, other *RDD, f kernel.Function, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.ZipPartitions, result), zipped, other).running(f, kernel.Zip), nil
}

// ZipWithIndex pairs each element with its position. Result is Pair[T, int].
// An action on it first counts the partitions.
func (r *RDD) ZipWithIndex(site CallSite, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.ZipWithIndex, result), samePartitions), nil
}

// ZipWithUniqueID pairs element k of partition i, of n, with k*n+i. Result is Pair[T, int].
func (r *RDD) ZipWithUniqueID(site CallSite, result reflect.Type) (*RDD, error) {
	return r.derive(site, stepTo(plan.ZipWithUniqueID, result), samePartitions), nil
}

// Pipe runs a command for each partition, with the elements as its input, and gives the lines that it prints.
func (r *RDD) Pipe(site CallSite, command string, args ...string) (*RDD, error) {
	step := plan.Step{Op: plan.Pipe, Type: stringType, Command: append([]string{command}, args...)}
	lines := r.derive(site, formatStep, samePartitions)
	lines.v.functions = r.methods
	return lines.derive(site, step, samePartitions), nil
}

var formatStep = plan.Step{Op: plan.Format, Type: stringType}
