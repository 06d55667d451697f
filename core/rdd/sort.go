package rdd

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

func (r *RDD) sortByKey(site CallSite, descending bool, n []int) (*RDD, error) {
	count, err := r.checkWide(site, false, n)
	return r.deriveIf(err, site, r.v.typ, sortByKey{descending, count})
}

// SortByKey puts Pairs in the order of their keys. Equal keys keep their order.
func (r *RDD) SortByKey(site CallSite, n ...int) (*RDD, error) { return r.sortByKey(site, false, n) }

// SortByKeyDesc is SortByKey from the greatest key down.
func (r *RDD) SortByKeyDesc(site CallSite, n ...int) (*RDD, error) { return r.sortByKey(site, true, n) }

func (r *RDD) sortBy(site CallSite, f kernel.Function, key *batch.Type, descending bool, n []int) (*RDD, error) {
	sorted, err := r.keyBy(site, f, batch.PairOf(key, r.v.typ), false).sortByKey(site, descending, n)
	if err != nil {
		return nil, err
	}
	return sorted.values(site, false), nil
}

// SortBy puts the elements in the order of f, a func(T) K. Key is K.
func (r *RDD) SortBy(site CallSite, f kernel.Function, key *batch.Type, n ...int) (*RDD, error) {
	return r.sortBy(site, f, key, false, n)
}

// SortByDesc is SortBy from the greatest key down.
func (r *RDD) SortByDesc(site CallSite, f kernel.Function, key *batch.Type, n ...int) (*RDD, error) {
	return r.sortBy(site, f, key, true, n)
}

// RepartitionAndSortWithinPartitions is PartitionBy, with each partition in the order of its keys.
func (r *RDD) RepartitionAndSortWithinPartitions(site CallSite, n int) (*RDD, error) {
	return r.byKey(site, r.v.typ, plan.Sort{}, []int{n})
}

// SortWithinPartitions puts each partition in the order of f, a func(T) K. Key is K.
func (r *RDD) SortWithinPartitions(site CallSite, f kernel.Function, key *batch.Type) (*RDD, error) {
	pair := batch.PairOf(key, r.v.typ)
	if err := checkKey(site, pair.Key.Type); err != nil {
		return nil, err
	}
	// The partitioner, which is about the elements' own keys, is handed through steps that nobody else can see.
	keyed := r.keyBy(site, f, pair, true)
	return keyed.derive(site, pair, narrow{op: plan.Sort{}, keepsKeys: true}).values(site, true), nil
}
