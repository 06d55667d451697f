package rdd

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

func one(f kernel.Function, kind kernel.Kind) []function { return []function{{f, kind}} }

// Map applies f, a func(T) U, to each element.
func (r *RDD) Map(site CallSite, f kernel.Function, result *batch.Type) (*RDD, error) {
	return r.derive(site, result, narrow{op: plan.Map{}, functions: one(f, kernel.Map)}), nil
}

// FlatMap gives the elements of what f, a func(T) []U, returns for each element.
func (r *RDD) FlatMap(site CallSite, f kernel.Function, result *batch.Type) (*RDD, error) {
	return r.derive(site, result, narrow{op: plan.FlatMap{}, functions: one(f, kernel.FlatMap)}), nil
}

// Filter keeps the elements that f, a func(T) bool, accepts.
func (r *RDD) Filter(site CallSite, f kernel.Function) (*RDD, error) {
	return r.derive(site, r.v.typ, narrow{op: plan.Filter{}, functions: one(f, kernel.Filter), keepsKeys: true}), nil
}

// MapPartitions applies f, a func([]T) []U, to each partition.
func (r *RDD) MapPartitions(site CallSite, f kernel.Function, result *batch.Type) (*RDD, error) {
	return r.derive(site, result, narrow{op: plan.MapPartitions{}, functions: one(f, kernel.Map)}), nil
}

// MapPartitionsWithIndex is MapPartitions with a func(int, []T) []U.
func (r *RDD) MapPartitionsWithIndex(site CallSite, f kernel.Function, result *batch.Type) (*RDD, error) {
	return r.derive(site, result,
		narrow{op: plan.MapPartitions{WithIndex: true}, functions: one(f, kernel.Zip)}), nil
}

// MapPartitionsWithTask is MapPartitions with a func(TaskInfo, []T) []U.
func (r *RDD) MapPartitionsWithTask(site CallSite, f kernel.Function, result *batch.Type) (*RDD, error) {
	return r.derive(site, result,
		narrow{op: plan.MapPartitions{WithTask: true}, functions: one(f, kernel.Zip)}), nil
}

// MapSeq calls f, a func(stream), once for each partition. Package compute describes a stream.
func (r *RDD) MapSeq(site CallSite, f kernel.Function, result *batch.Type) (*RDD, error) {
	return r.derive(site, result, narrow{op: plan.MapSeq{}, functions: one(f, kernel.Each)}), nil
}

// Present gives the value of each Option that has one. Result is the type of those.
func (r *RDD) Present(site CallSite, result *batch.Type) (*RDD, error) {
	return r.derive(site, result, narrow{op: plan.Present{}}), nil
}

// Glom turns each partition into one element, a []T.
func (r *RDD) Glom(site CallSite, result *batch.Type) (*RDD, error) {
	return r.derive(site, result, narrow{op: plan.Glom{}}), nil
}

// KeyBy pairs f(element) with each element. Result is Pair[K, T].
func (r *RDD) KeyBy(site CallSite, f kernel.Function, result *batch.Type) (*RDD, error) {
	return r.keyBy(site, f, result, false), nil
}

func (r *RDD) keyBy(site CallSite, f kernel.Function, pair *batch.Type, keepsPartitioner bool) *RDD {
	return r.derive(site, pair, narrow{plan.KeyBy{}, one(f, kernel.Map), keepsPartitioner})
}

// Keys gives the key of each Pair.
func (r *RDD) Keys(site CallSite) (*RDD, error) {
	return r.derive(site, r.v.typ.Key.Type, narrow{op: plan.Keys{}}), nil
}

// Values gives the value of each Pair.
func (r *RDD) Values(site CallSite) (*RDD, error) { return r.values(site, false), nil }

func (r *RDD) values(site CallSite, keepsPartitioner bool) *RDD {
	return r.derive(site, r.v.typ.Value.Type, narrow{op: plan.Values{}, keepsKeys: keepsPartitioner})
}

// MapValues applies f, a func(V) W, to each value. Result is Pair[K, W].
func (r *RDD) MapValues(site CallSite, f kernel.Function, result *batch.Type) (*RDD, error) {
	return r.derive(site, result,
		narrow{op: plan.MapValues{}, functions: one(f, kernel.Map), keepsKeys: true}), nil
}

// FlatMapValues pairs each key with everything that f, a func(V) []W, returns for its value. Result is Pair[K, W].
func (r *RDD) FlatMapValues(site CallSite, f kernel.Function, result *batch.Type) (*RDD, error) {
	return r.derive(site, result,
		narrow{op: plan.FlatMapValues{}, functions: one(f, kernel.FlatMap), keepsKeys: true}), nil
}

// Union gives the partitions of r and then those of the others.
// If all have one partitioner, it joins like partitions instead.
func (r *RDD) Union(site CallSite, others ...*RDD) (*RDD, error) {
	return r.derive(site, r.v.typ, union{}, others...), nil
}

// Coalesce joins neighbouring partitions, without a shuffle, so that there are at most n.
func (r *RDD) Coalesce(site CallSite, n int) (*RDD, error) {
	if _, err := partitionCount(site, []int{n}); err != nil {
		return nil, err
	}
	return r.derive(site, r.v.typ, coalesce{n}), nil
}

// Cartesian pairs every element of r with every element of other. Result is Pair[T, U].
func (r *RDD) Cartesian(site CallSite, other *RDD, result *batch.Type) (*RDD, error) {
	return r.derive(site, result, cartesian{}, other), nil
}

// Zip pairs the elements of two RDDs that have the same partitions of the same sizes. Result is Pair[T, U].
func (r *RDD) Zip(site CallSite, other *RDD, result *batch.Type) (*RDD, error) {
	return r.derive(site, result, narrow{op: plan.Zip{}}, other), nil
}

// ZipPartitions applies f, a func([]T, []U) []V, to like partitions of two RDDs.
func (r *RDD) ZipPartitions(site CallSite, other *RDD, f kernel.Function, result *batch.Type) (*RDD, error) {
	zip := narrow{op: plan.MapPartitions{}, functions: one(f, kernel.Zip)}
	return r.derive(site, result, zip, other), nil
}

// ZipWithIndex pairs each element with its position. Result is Pair[T, int].
// An action on it first counts the partitions.
func (r *RDD) ZipWithIndex(site CallSite, result *batch.Type) (*RDD, error) {
	return r.derive(site, result, narrow{op: plan.ZipWithIndex{}}), nil
}

// ZipWithUniqueID pairs element k of partition i, of n, with k*n+i. Result is Pair[T, int].
func (r *RDD) ZipWithUniqueID(site CallSite, result *batch.Type) (*RDD, error) {
	return r.derive(site, result, narrow{op: plan.ZipWithUniqueID{}}), nil
}

// Pipe runs a command for each partition, with the elements as its input, and gives the lines that it prints.
func (r *RDD) Pipe(site CallSite, command string, args ...string) (*RDD, error) {
	lines := r.derive(site, stringType, narrow{op: plan.Format{}, functions: r.methods})
	return lines.derive(site, stringType, narrow{op: plan.Pipe{Command: append([]string{command}, args...)}}), nil
}
