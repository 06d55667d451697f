package rdd

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// ErrEmpty is the cause of the error of an action that needs an element, on an RDD that has none.
var ErrEmpty = errors.New("empty collection")

// only passes on a result that must have an element.
func only(site CallSite, elements batch.Slice, err error) (batch.Slice, error) {
	if err == nil && elements.Len == 0 {
		err = fmt.Errorf("%s: %w", site.Operation, ErrEmpty)
	}
	return elements, err
}

// UsingOnly returns a handle whose Collect, Take, First and TopBy need fill only some fields of the elements.
// With no fields it returns r.
func (r *RDD) UsingOnly(fields []kernel.Path) *RDD {
	if len(fields) == 0 {
		return r
	}
	narrow := *r
	narrow.usedFields = fields
	return &narrow
}

// wantedOf returns the fields of a job's rows that the action needs. It returns none if it needs them all.
func (a *action) wantedOf(root *plan.Node) (wanted []kernel.Path) {
	if root == a.final.node {
		return a.usedFields
	}
	if top, isTop := root.Op.(plan.Top); !isTop || top.WholeKey || len(a.usedFields) == 0 {
		return nil
	}
	wanted = []kernel.Path{{0}} // TopBy's rows are Pairs of a key and an element.
	for _, path := range a.usedFields {
		wanted = append(wanted, kernel.Path{1}.Then(path...))
	}
	return wanted
}

func (a *action) collect() (batch.Slice, error) {
	return a.gather(job{node: a.final.node})
}

// Collect returns every element, in partition order.
func (r *RDD) Collect(ctx context.Context, site CallSite) (batch.Slice, error) {
	return perform(ctx, r, site, (*action).collect)
}

// CollectAsMap returns every Pair, with its key's times in UTC. Of equal keys the map should keep the last.
func (r *RDD) CollectAsMap(ctx context.Context, site CallSite) (batch.Slice, error) {
	all, err := r.Collect(ctx, site)
	typ := r.v.typ
	if err == nil && typ.Key.CheckKey() == nil {
		typ.Key.Normalize(typ.Column(all).Field(typ.Key))
	}
	return all, err
}

// ToLocalIterator runs one job for each partition and passes its elements to yield, until that returns false.
func (r *RDD) ToLocalIterator(ctx context.Context, site CallSite, yield func(batch.Slice) bool) error {
	_, err := perform(ctx, r, site, func(a *action) (struct{}, error) {
		for partition := range a.final.node.Partitions {
			elements, err := a.gather(job{node: a.final.node, partitions: []int{partition}})
			if err != nil || !yield(elements) {
				return struct{}{}, err
			}
		}
		return struct{}{}, nil
	})
	return err
}

func total(counts []int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

func (a *action) count() (int, error) {
	counts, err := a.counts(a.final.node, nil)
	return total(counts), err
}

// Count returns the number of elements.
func (r *RDD) Count(ctx context.Context, site CallSite) (int, error) {
	return perform(ctx, r, site, (*action).count)
}

// takeScaleUp is Spark's: each job of a Take looks at up to this many times the partitions that have been seen.
const takeScaleUp = 4

func (a *action) take(n int) (batch.Slice, error) {
	node := a.final.node
	last, err := a.prepare(node, n)
	if err != nil {
		return batch.Slice{}, err
	}
	taken, count := node.Type.Make(0), last.node.Partitions // a top-N has one partition
	for scanned := 0; taken.Len < n && scanned < count; {
		missing, more := n-taken.Len, max(scanned*takeScaleUp, 1)
		if taken.Len > 0 {
			more = int(min(float64(more), math.Ceil(1.5*float64(missing)*float64(scanned)/float64(taken.Len))))
		}
		partitions := span(scanned, min(scanned+more, count))
		found, err := a.gather(job{node: node, partitions: partitions, limit: missing})
		if err != nil {
			return batch.Slice{}, err
		}
		taken = node.Type.Append(taken, node.Type.Column(found).Sub(0, min(found.Len, missing)))
		scanned += len(partitions)
	}
	return taken, nil
}

// Take returns the first n elements, computing as few partitions as it can.
func (r *RDD) Take(ctx context.Context, site CallSite, n int) (batch.Slice, error) {
	if n <= 0 {
		return r.v.typ.Make(0), nil
	}
	return perform(ctx, r, site, func(a *action) (batch.Slice, error) { return a.take(n) })
}

// First returns the first element.
func (r *RDD) First(ctx context.Context, site CallSite) (batch.Slice, error) {
	first, err := r.Take(ctx, site, 1)
	return only(site, first, err)
}

// IsEmpty reports whether there are no elements.
func (r *RDD) IsEmpty(ctx context.Context, site CallSite) (bool, error) {
	first, err := r.Take(ctx, site, 1)
	return first.Len == 0, err
}

// top returns the first n elements of a node in order.
func (a *action) top(node *plan.Node, op plan.Top) (batch.Slice, error) {
	key := plan.Key(node.Type, op.WholeKey)
	if err := checkKey(a.site, key.Type); err != nil || op.N <= 0 {
		return node.Type.Make(0), err
	}
	candidates, err := a.gather(job{node: a.then(node, node.Type, op)})
	return compute.First(node.Type, key, candidates, op.N, op.Descending), err
}

func (r *RDD) ordered(ctx context.Context, site CallSite, n int, descending bool) (batch.Slice, error) {
	return perform(ctx, r, site, func(a *action) (batch.Slice, error) {
		return a.top(a.final.node, plan.Top{N: n, WholeKey: true, Descending: descending})
	})
}

// Top returns the n greatest elements, the greatest first.
func (r *RDD) Top(ctx context.Context, site CallSite, n int) (batch.Slice, error) {
	return r.ordered(ctx, site, n, true)
}

// TakeOrdered returns the n least elements, the least first.
func (r *RDD) TakeOrdered(ctx context.Context, site CallSite, n int) (batch.Slice, error) {
	return r.ordered(ctx, site, n, false)
}

// Max returns the greatest element.
func (r *RDD) Max(ctx context.Context, site CallSite) (batch.Slice, error) {
	greatest, err := r.Top(ctx, site, 1)
	return only(site, greatest, err)
}

// Min returns the least element.
func (r *RDD) Min(ctx context.Context, site CallSite) (batch.Slice, error) {
	least, err := r.TakeOrdered(ctx, site, 1)
	return only(site, least, err)
}

// TopBy returns the n elements for which f, a func(T) K, is greatest. Key is K.
func (r *RDD) TopBy(
	ctx context.Context, site CallSite, n int, f kernel.Function, key *batch.Type,
) (batch.Slice, error) {
	typ := r.v.typ
	pair := batch.PairOf(key, typ)
	return perform(ctx, r, site, func(a *action) (batch.Slice, error) {
		keyed := a.then(a.final.node, pair, plan.KeyBy{}, a.closures...)
		best, err := a.top(keyed, plan.Top{N: n, Descending: true})
		return typ.Append(typ.Make(0), pair.Column(best).Field(pair.Value)), err
	}, function{f, kernel.Map})
}

// Lookup returns the values, a []V, of the K in key. If the RDD is partitioned by hash it reads one partition.
func (r *RDD) Lookup(ctx context.Context, site CallSite, key batch.Slice) (batch.Slice, error) {
	typ := r.v.typ
	if err := checkKey(site, typ.Key.Type); err != nil {
		return batch.Slice{}, err
	}
	wanted := typ.Key.Append(batch.Slice{}, typ.Key.Column(key))
	return perform(ctx, r, site, func(a *action) (batch.Slice, error) {
		lookup := plan.Lookup{Key: plan.Rows{Type: typ.Key.Type, Slice: wanted}}
		j := job{node: a.then(a.final.node, typ.Value.Type, lookup)}
		if p := r.v.partitioner; p.Rule == plan.ByHash && p.N > 0 {
			var home [1]int32
			typ.Key.Partition(typ.Key.Column(wanted), p.N, make([]uint64, 1), home[:])
			j.partitions = []int{int(home[0])}
		}
		return a.gather(j)
	})
}
