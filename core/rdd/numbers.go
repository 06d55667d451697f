package rdd

import (
	"context"
	"fmt"
	"math"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// Summary has the layout of the API's type of that name. Variance is the population's.
type Summary struct {
	Count                                int
	Sum, Mean, Min, Max, Variance, Stdev float64
}

// numeric is perform for an action on numbers.
func numeric[T any](ctx context.Context, r *RDD, site CallSite, body func(*action) (T, error)) (result T, err error) {
	if aggregate.NumberOf(r.v.typ) == nil {
		return result, fmt.Errorf("%s needs an RDD of numbers", site.Operation)
	}
	return perform(ctx, r, site, body)
}

// Sum returns the sum, in the elements' own type. It fails if an integer sum does not fit.
func (r *RDD) Sum(ctx context.Context, site CallSite) (batch.Slice, error) {
	return numeric(ctx, r, site, func(a *action) (batch.Slice, error) {
		parts, err := a.reduceEach(batch.For[aggregate.Total](), plan.Sum{})
		if err != nil {
			return batch.Slice{}, err
		}
		var total aggregate.Total
		for _, part := range batch.As[aggregate.Total](parts) {
			if err := total.Merge(part); err != nil {
				return batch.Slice{}, err
			}
		}
		sum := r.v.typ.Make(1)
		return sum, aggregate.NumberOf(r.v.typ).Store(sum.First(), total)
	})
}

func (r *RDD) summary(a *action) (Summary, error) {
	parts, err := a.reduceEach(batch.For[aggregate.Moments](), plan.Stats{})
	m := aggregate.NoMoments()
	for _, part := range batch.As[aggregate.Moments](parts) {
		m.Merge(part)
	}
	if math.IsInf(m.Min, 0) && m.Count > 0 || math.IsInf(m.Max, 0) && m.Count > 0 {
		m.Mean = m.Sum // deviations from an infinite mean are NaN
	}
	if isExact := float64(m.Count)*max(-m.Min, m.Max) < 1<<53; isExact && m.Count > 0 && r.v.typ.IsInteger() {
		m.Mean = m.Sum / float64(m.Count) // a running mean gathers rounding errors
	}
	variance := m.Squares / float64(m.Count)
	return Summary{m.Count, m.Sum, m.Mean, m.Min, m.Max, variance, math.Sqrt(variance)}, err
}

// Stats summarises the numbers in one pass; Mean, Variance and Stdev are its fields. With no elements Variance is NaN.
func (r *RDD) Stats(ctx context.Context, site CallSite) (Summary, error) {
	return numeric(ctx, r, site, r.summary)
}

// Histogram counts the numbers in buckets of equal width. The last bucket includes its upper edge.
func (r *RDD) Histogram(ctx context.Context, site CallSite, buckets int) (edges []float64, counts []int, err error) {
	if buckets < 1 {
		return nil, nil, fmt.Errorf("%s: the number of buckets must be positive, but is %d", site.Operation, buckets)
	}
	counts, err = numeric(ctx, r, site, func(a *action) ([]int, error) {
		summary, err := r.summary(a)
		if err != nil {
			return nil, err
		}
		width := summary.Max - summary.Min
		if summary.Count == 0 || math.IsNaN(width) || math.IsInf(width, 0) {
			return nil, fmt.Errorf("%s needs at least one element, and none that is infinite or NaN", site.Operation)
		}
		if width == 0 {
			buckets = 1
		}
		for i := range buckets {
			edges = append(edges, summary.Min+float64(i)*width/float64(buckets))
		}
		edges = append(edges, summary.Max)
		parts, err := a.reduceEach(intType, plan.Histogram{Edges: edges})
		sums := make([]int, buckets)
		for i, count := range batch.As[int](parts) {
			sums[i%buckets] += count
		}
		return sums, err
	})
	return edges, counts, err
}

// CountApproxDistinct estimates the number of distinct elements with HyperLogLog, to about that relative standard
// deviation.
func (r *RDD) CountApproxDistinct(ctx context.Context, site CallSite, relativeSD float64) (int, error) {
	const finest = 0.0003 // 16 MB of registers for each partition
	if !(relativeSD >= finest) {
		return 0, fmt.Errorf("%s: the accuracy must be at least %v, but is %v; Distinct and Count give the exact number",
			site.Operation, finest, relativeSD)
	}
	if err := checkKey(site, r.v.typ); err != nil {
		return 0, err
	}
	width := int(max(math.Ceil(2*math.Log2(1.054/relativeSD)), 4))
	return perform(ctx, r, site, func(a *action) (int, error) {
		parts, err := a.reduceEach(batch.For[uint8](), plan.Registers{Bits: width})
		registers := aggregate.NewRegisters(width)
		registers.Merge(batch.As[uint8](parts))
		return registers.Estimate(), err
	})
}
