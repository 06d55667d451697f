package rdd

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/planner"
)

func checkFraction(site CallSite, withReplacement bool, fraction float64) error {
	switch {
	case !(fraction >= 0) || math.IsInf(fraction, 1):
		return fmt.Errorf("%s: the fraction must be a number that is not negative, but is %v", site.Operation, fraction)
	case !withReplacement && fraction > 1+1e-6:
		return fmt.Errorf("%s: without replacement the fraction must be at most 1, but is %v", site.Operation, fraction)
	}
	return nil
}

func (r *RDD) sampled(site CallSite, op plan.Sample) *RDD {
	return r.derive(site, r.v.typ, narrow{op: op, keepsKeys: true})
}

// Sample keeps each element with the given probability or, with replacement, that many times on average.
func (r *RDD) Sample(site CallSite, withReplacement bool, fraction float64, seed int) (*RDD, error) {
	if err := checkFraction(site, withReplacement, fraction); err != nil {
		return nil, err
	}
	return r.sampled(site, plan.Sample{Seed: seed, WithReplacement: withReplacement, High: fraction}), nil
}

// SampleByKey is Sample with the fraction fractions[i] for the key keys[i]. Any other key fails the task.
func (r *RDD) SampleByKey(
	site CallSite, withReplacement bool, keys batch.Slice, fractions []float64, seed int,
) (*RDD, error) {
	for _, fraction := range fractions {
		if err := checkFraction(site, withReplacement, fraction); err != nil {
			return nil, err
		}
	}
	if err := checkKey(site, r.v.typ.Key.Type); err != nil {
		return nil, err
	}
	keys, err := copyIn(site, r.v.typ.Key.Type, keys)
	return r.sampled(site, plan.Sample{Seed: seed, WithReplacement: withReplacement,
		ByKey: true, Keys: plan.Rows{Type: r.v.typ.Key.Type, Slice: keys}, Fractions: slices.Clone(fractions)}), err
}

// RandomSplit puts each element in one of several RDDs, in proportion to the weights.
func (r *RDD) RandomSplit(site CallSite, weights []float64, seed int) ([]*RDD, error) {
	total := 0.0
	for _, weight := range weights {
		if !(weight >= 0) {
			return nil, fmt.Errorf("%s: the weights must not be negative, but are %v", site.Operation, weights)
		}
		total += weight
	}
	if total == 0 || math.IsInf(total, 1) {
		return nil, fmt.Errorf("%s: the weights must have a positive, finite sum, but are %v", site.Operation, weights)
	}
	parts, passed := make([]*RDD, len(weights)), 0.0
	for i, weight := range weights {
		parts[i] = r.sampled(site, plan.Sample{Seed: seed, Low: passed / total, High: (passed + weight) / total})
		passed += weight
	}
	return parts, nil
}

// TakeSample returns n elements in random order, or without replacement all of them if there are fewer.
func (r *RDD) TakeSample(ctx context.Context, site CallSite, withReplacement bool, n, seed int) (batch.Slice, error) {
	typ := r.v.typ
	if n < 0 {
		return batch.Slice{}, fmt.Errorf("%s: cannot take %d elements", site.Operation, n)
	}
	if n == 0 {
		return typ.Make(0), nil
	}
	return perform(ctx, r, site, func(a *action) (batch.Slice, error) {
		// Planning the whole RDD makes shuffles carry every field from the first job on.
		a.sc.plan(planner.Job{Root: a.final.node, Shuffles: shuffles{a}})
		counts, err := a.counts(a.final.node, nil)
		if err != nil {
			return batch.Slice{}, err
		}
		random := rand.New(rand.NewPCG(uint64(seed), batch.Mix(uint64(seed), 0)))
		picked, err := a.pick(counts, choosePositions(random, total(counts), n, withReplacement))
		order := make([]int32, picked.Len)
		for i, row := range random.Perm(picked.Len) {
			order[i] = int32(row)
		}
		return typ.AppendRows(typ.Make(0), typ.Column(picked), order), err
	})
}

// pick returns the elements at some ascending positions, given how many each partition has.
func (a *action) pick(counts, positions []int) (batch.Slice, error) {
	picks, partitions, first := make([][]int, len(counts)), []int{}, 0
	for partition, count := range counts {
		for ; len(positions) > 0 && positions[0] < first+count; positions = positions[1:] {
			picks[partition] = append(picks[partition], positions[0]-first)
		}
		first += count
		if picks[partition] != nil {
			partitions = append(partitions, partition)
		}
	}
	node := a.final.node
	return a.gather(job{node: a.then(node, node.Type, plan.Pick{Positions: picks}), partitions: partitions})
}

// choosePositions returns ascending numbers below size.
func choosePositions(random *rand.Rand, size, n int, withReplacement bool) (positions []int) {
	if withReplacement {
		for size > 0 && len(positions) < n {
			positions = append(positions, random.IntN(size))
		}
	} else { // Floyd's method
		taken := map[int]bool{}
		for limit := size - min(n, size); limit < size; limit++ {
			position := random.IntN(limit + 1)
			if taken[position] {
				position = limit
			}
			taken[position], positions = true, append(positions, position)
		}
	}
	slices.Sort(positions)
	return positions
}
