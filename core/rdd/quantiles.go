package rdd

import (
	"context"
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// Quantiles returns exact quantiles, which are NaN if there are no elements. It shuffles the numbers as a sort does,
// counts each range, and sorts only the ranges that hold a wanted rank.
func (r *RDD) Quantiles(ctx context.Context, site CallSite, qs []float64) ([]float64, error) {
	for _, q := range qs {
		if err := aggregate.CheckQuantile(q); err != nil {
			return nil, fmt.Errorf("%s: %w", site.Operation, err)
		}
	}
	pair := batch.For[plan.FloatKey]()
	sorted, err := r.derive(site, pair, narrow{op: plan.FloatKeys{}}).SortByKey(site)
	if err != nil {
		return nil, err
	}
	return perform(ctx, sorted, site, func(a *action) ([]float64, error) {
		counts, err := a.counts(a.final.node.Parents[0], nil)
		if err != nil {
			return nil, err
		}
		count := total(counts)
		ranks := ranksOf(qs, count)
		picked, err := a.pick(counts, ranks)
		if err != nil {
			return nil, err
		}
		quantiles := make([]float64, len(qs))
		for i, q := range qs {
			quantiles[i] = aggregate.Interpolate(q, count, func(rank int) float64 {
				position, _ := slices.BinarySearch(ranks, rank)
				return batch.As[plan.FloatKey](picked)[position].Key
			})
		}
		return quantiles, nil
	})
}

// ranksOf lists, in ascending order, the positions among count sorted values that some quantiles depend on.
func ranksOf(qs []float64, count int) (ranks []int) {
	if count == 0 {
		return nil
	}
	for _, q := range qs {
		below, above := aggregate.Ranks(q, count)
		ranks = append(ranks, below, above)
	}
	slices.Sort(ranks)
	return slices.Compact(ranks)
}
