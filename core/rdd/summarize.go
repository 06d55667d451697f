package rdd

import (
	"cmp"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// summarization computes built-in aggregates for each value of a field. It gives Pairs of that and the results.
type summarization struct {
	key   batch.Field
	calls []aggregate.Call
	n     int
	// isPairKey says that the key is the one that the input's partitioner, if it has one, is about.
	isPairKey bool
}

func (o summarization) resolve(b builder, inputs []*vertex) (recipe, error) {
	p := byHash(cmp.Or(o.n, b.defaultPartitions(inputs)))
	switch {
	case o.isPairKey:
		p = b.choosePartitioner(inputs, o.n)
	case o.key.Size == 0: // There is only one group.
		p.N = cmp.Or(o.n, 1)
	}
	states := batch.PairOf(o.key.Type, aggregate.New(o.calls).State)
	isInPlace := o.isPairKey && inputs[0].partitioner == p
	add := plan.Aggregate{Calls: o.calls, Key: o.key, Partial: !isInPlace}
	groups := b.step(states, add, nil, inputs[0])
	if !isInPlace {
		merge := plan.Aggregate{Calls: o.calls, Key: *states.Key, Merges: true}
		groups = b.step(states, merge, nil, b.shuffled(groups, p, false))
	}
	return recipe{op: plan.Finish{Calls: o.calls}, parents: []*vertex{groups}, partitions: p.N, partitioner: p}, nil
}

func (r *RDD) summarize(site CallSite, op summarization, result *batch.Type, n []int) (_ *RDD, err error) {
	op.n, err = partitionCount(site, n)
	for _, call := range op.calls {
		err = cmp.Or(err, call.Check())
	}
	return r.deriveIf(cmp.Or(err, checkKey(site, op.key.Type)), site, result, op)
}

// Summarization is a Summarize that the type checker has taken apart.
type Summarization struct {
	// Split, a func(T) Pair[K, A], gives a row's key and a struct of the arguments of all requests.
	Split     kernel.Function
	Arguments *batch.Type // Pair[K, A]
	Requests  []aggregate.Request
	Quantiles []float64 // There is one for each request.
	// Assemble, a func(Pair[K, R]) S, makes a summary from a key and a struct with a result for each request.
	Assemble         kernel.Function
	Results, Summary *batch.Type // Pair[K, R] and S
}

// Summarize gives one summary for each group of rows.
func (r *RDD) Summarize(site CallSite, s Summarization, n ...int) (*RDD, error) {
	arguments, results := s.Arguments, s.Results
	split := r.derive(site, arguments, narrow{op: plan.Map{}, functions: one(s.Split, kernel.Map)})
	calls := aggregate.Calls(s.Requests, s.Quantiles, *arguments.Value, results.Value.Type)
	groups, err := split.summarize(site, summarization{key: *arguments.Key, calls: calls}, results, n)
	if err != nil {
		return nil, err
	}
	return groups.Map(site, s.Assemble, s.Summary)
}

// summarizeValues gives each key of an RDD of Pairs with the result of one call.
func (r *RDD) summarizeValues(site CallSite, call aggregate.Call, result *batch.Type, n []int) (*RDD, error) {
	op := summarization{key: *r.v.typ.Key, calls: []aggregate.Call{call}, isPairKey: true}
	return r.summarize(site, op, result, n)
}

// SumByKey adds the values of each key. It fails if a sum of integers does not fit their type.
func (r *RDD) SumByKey(site CallSite, n ...int) (*RDD, error) {
	value := r.v.typ.Value
	sum := aggregate.Call{Func: aggregate.Sum, Name: site.Operation, X: *value, Result: *value.Whole()}
	return r.summarizeValues(site, sum, r.v.typ, n)
}

// CountBy counts the elements for each key that f, a func(T) K, gives. Result is Pair[K, int].
func (r *RDD) CountBy(site CallSite, f kernel.Function, result *batch.Type, n ...int) (*RDD, error) {
	counts := result
	keys := r.derive(site, counts.Key.Type, narrow{op: plan.Map{}, functions: one(f, kernel.Map)})
	count := aggregate.Call{Func: aggregate.Count, Name: site.Operation, Result: *intType.Whole()}
	return keys.summarize(site, summarization{key: *counts.Key.Whole(), calls: []aggregate.Call{count}}, counts, n)
}

// DistinctBy keeps the first element for each key that f, a func(T) K, gives. Key is K.
func (r *RDD) DistinctBy(site CallSite, f kernel.Function, key *batch.Type, n ...int) (*RDD, error) {
	pair := batch.PairOf(key, r.v.typ)
	first := aggregate.Call{Func: aggregate.First, Name: site.Operation, X: *pair.Value, Result: *r.v.typ.Whole()}
	firsts, err := r.keyBy(site, f, pair, false).summarizeValues(site, first, pair, n)
	if err != nil {
		return nil, err
	}
	return firsts.values(site, false), nil
}

// TopByKey gives each key with the count values to which f, a func(V) R, gives the largest ranks. Rank is R, and result
// is Pair[K, []V].
func (r *RDD) TopByKey(
	site CallSite, count int, f kernel.Function, rank, result *batch.Type, n ...int,
) (*RDD, error) {
	tops := result
	pair := batch.PairOf(r.v.typ.Key.Type, batch.PairOf(rank, r.v.typ.Value.Type))
	ranked := r.derive(site, pair, narrow{op: plan.RankValues{}, functions: one(f, kernel.Map), keepsKeys: true})
	top := aggregate.Call{
		Func: aggregate.Top, Name: site.Operation, N: count, Result: *tops.Value.Whole(),
		X: pair.Value.Then(pair.Value.Value), By: pair.Value.Then(pair.Value.Key),
	}
	return ranked.summarizeValues(site, top, tops, n)
}
