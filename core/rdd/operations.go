package rdd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/plan"
)

// This file has the logical operators, and the physical plan that each resolves to. Numbers of partitions and
// partitioners follow Spark's rules. A field n is the number of partitions that the user asked for, or 0.

// narrow computes each partition from the partition of the same number in each input.
type narrow struct {
	op        plan.Op
	functions []function
	keepsKeys bool // so the input's partitioner still holds
}

func (o narrow) resolve(b builder, inputs []*vertex) (recipe, error) {
	r := recipe{op: o.op, functions: o.functions, parents: inputs, partitions: inputs[0].partitions}
	if last := inputs[len(inputs)-1]; last.partitions != r.partitions {
		return r, fmt.Errorf("%s: cannot zip RDDs with unequal numbers of partitions: %d and %d",
			b.site, r.partitions, last.partitions)
	}
	if o.keepsKeys {
		r.partitioner = inputs[0].partitioner
	}
	return r, nil
}

type union struct{}

func (union) resolve(b builder, inputs []*vertex) (recipe, error) {
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(input *vertex) bool { return input.partitions == 0 })
	if len(inputs) > 0 && inputs[0].partitioner.Rule != plan.Unknown && allHave(inputs[0].partitioner, inputs) {
		return narrow{op: plan.UnionAligned{}, keepsKeys: true}.resolve(b, inputs)
	}
	r := recipe{op: plan.Union{}, parents: inputs}
	for _, input := range inputs {
		r.partitions += input.partitions
	}
	return r, nil
}

type coalesce struct{ n int }

func (o coalesce) resolve(_ builder, inputs []*vertex) (recipe, error) {
	return recipe{op: plan.Coalesce{}, parents: inputs, partitions: min(o.n, inputs[0].partitions)}, nil
}

type cartesian struct{}

func (cartesian) resolve(_ builder, inputs []*vertex) (recipe, error) {
	return recipe{op: plan.Cartesian{}, parents: inputs, partitions: inputs[0].partitions * inputs[1].partitions}, nil
}

// passThrough stands in front of a bare shuffle, so that users can cache or checkpoint it like any RDD.
var passThrough = plan.UnionAligned{}

// byKey runs an operator that needs the Pairs with equal keys in one partition.
type byKey struct {
	op plan.Op
	n  int
}

func (o byKey) resolve(b builder, inputs []*vertex) (recipe, error) {
	return b.partitioned(o.op, inputs, b.choosePartitioner(inputs, o.n)), nil
}

// aggregation folds the values of each key with functions, and after a shuffle merges the partial results with merge.
// If that is empty, the one function does both.
type aggregation struct {
	op               plan.Combine
	functions, merge []function
	n                int
}

func (o aggregation) resolve(b builder, inputs []*vertex) (recipe, error) {
	p := b.choosePartitioner(inputs, o.n)
	if inputs[0].partitioner == p {
		return narrow{o.op, o.functions, true}.resolve(b, inputs)
	}
	o.op.Partial = o.op.Start == plan.FromFirst
	mapSide := b.step(b.typ, o.op, slices.Concat(o.functions, o.merge), inputs[0])
	r := b.partitioned(plan.Combine{Start: plan.FromFirst}, []*vertex{mapSide}, p)
	r.mapSide = mapSide
	return r, nil
}

// broadcastJoin shuffles its second input into one partition, which every task reads.
type broadcastJoin struct{ kind plan.JoinKind }

func (o broadcastJoin) resolve(b builder, inputs []*vertex) (recipe, error) {
	left, small := inputs[0], b.shuffled(inputs[1], byHash(1), false)
	if left.typ.Key.HasTimes() {
		left = b.step(left.typ, plan.NormalizeKeys{}, nil, left)
	}
	return recipe{
		op: plan.Join{Kind: o.kind, Broadcast: true}, parents: []*vertex{left, small},
		partitions: left.partitions, partitioner: inputs[0].partitioner,
	}, nil
}

type sortByKey struct {
	descending bool
	n          int
}

func (o sortByKey) resolve(b builder, inputs []*vertex) (recipe, error) {
	p := plan.Partitioner{
		Rule: plan.ByRange, N: cmp.Or(o.n, inputs[0].partitions, 1), Descending: o.descending, Owner: b.id,
	}
	return b.partitioned(plan.Sort{Descending: o.descending}, inputs, p), nil
}

type subtractByKey struct{ n int }

func (o subtractByKey) resolve(b builder, inputs []*vertex) (recipe, error) {
	p := byHash(cmp.Or(o.n, inputs[0].partitions))
	if own := inputs[0].partitioner; o.n == 0 && own.Rule != plan.Unknown {
		p = usable(own, inputs)
	}
	return b.partitioned(plan.Join{Kind: plan.Anti}, inputs, p), nil
}

var dropRepeats = plan.Combine{Start: plan.KeysOnly, WholeKey: true}

// shuffledOnce shuffles the elements of parent by their whole value, and drops most repeats on the way.
func (b builder) shuffledOnce(parent *vertex, n int) *vertex {
	partly := dropRepeats
	partly.Partial = true
	return b.shuffled(b.step(parent.typ, partly, nil, parent), byHash(n), true)
}

type distinct struct{ n int }

func (o distinct) resolve(b builder, inputs []*vertex) (recipe, error) {
	input := inputs[0]
	n := cmp.Or(o.n, input.partitions)
	if input.partitioner.Rule != plan.Unknown && n == input.partitions {
		return narrow{op: dropRepeats, keepsKeys: true}.resolve(b, inputs)
	}
	return narrow{op: dropRepeats}.resolve(b, []*vertex{b.shuffledOnce(input, n)})
}

type subtract struct{ n int }

func (o subtract) resolve(b builder, inputs []*vertex) (recipe, error) {
	n := cmp.Or(o.n, inputs[0].partitions)
	sides := []*vertex{b.shuffled(inputs[0], byHash(n), true), b.shuffledOnce(inputs[1], n)}
	return narrow{op: plan.Join{Kind: plan.Anti, WholeKey: true}}.resolve(b, sides)
}

type intersection struct{ n int }

func (o intersection) resolve(b builder, inputs []*vertex) (recipe, error) {
	n := cmp.Or(o.n, b.defaultPartitions(inputs))
	join := plan.Join{Kind: plan.Semi, WholeKey: true}
	both := b.step(b.typ, join, nil, b.shuffledOnce(inputs[0], n), b.shuffledOnce(inputs[1], n))
	return narrow{op: dropRepeats}.resolve(b, []*vertex{both})
}

type partitionByFunc struct {
	choose function
	n      int
}

func (o partitionByFunc) resolve(b builder, inputs []*vertex) (recipe, error) {
	p := plan.Partitioner{Rule: plan.ByFunction, N: o.n, Owner: b.id}
	dealt := b.shuffled(inputs[0], p, false, o.choose)
	return recipe{op: passThrough, parents: []*vertex{dealt}, partitions: o.n, partitioner: p}, nil
}

type repartition struct{ n int }

func (o repartition) resolve(b builder, inputs []*vertex) (recipe, error) {
	dealt := b.shuffled(inputs[0], plan.Partitioner{Rule: plan.RoundRobin, N: o.n}, true)
	return narrow{op: passThrough}.resolve(b, []*vertex{dealt})
}
