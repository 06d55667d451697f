package rdd

import (
	"math"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

const (
	samplesPerRange = 300
	minSamples      = 10_000
	maxSamples      = 1_000_000

	// A part of this size is sorted within the processor's cache. More parts make smaller reads,
	// so for the cache's sake a shuffle has more than a few only if its map tasks are large.
	// It never has more than so many.
	cachedPartSize = 6 << 20
	fewParts       = 128
	worthReading   = 48 << 10
	maxParts       = 1024
)

// ranges samples the keys and cuts them into at most n ranges of about equal size, each of the same number of parts.
func (a *action) ranges(parent *plan.Node, n int, descending bool) (prepass, error) {
	if n <= 1 || parent.Partitions == 0 {
		return prepass{parts: 1}, nil
	}
	key := parent.Type.Key.Type
	typ := batch.PairOf(key, batch.For[plan.Weight]())
	wanted := min(max(samplesPerRange*float64(n), minSamples), maxSamples)
	op := plan.SampleKeys{N: int(math.Ceil(wanted / float64(parent.Partitions))), Ranges: n}
	sample, err := a.gather(job{node: a.then(parent, typ, op)})
	if err != nil || sample.Len == 0 {
		return prepass{parts: 1}, err
	}
	keys, weights := typ.Column(sample).Field(typ.Key), typ.Column(sample).Field(typ.Value)
	order := key.ForDirection(descending).Order(keys, false)
	// reach[i] is the rows up to and including the key order[i].
	reach := make([]float64, len(order))
	var total plan.Weight
	for i, row := range order {
		weight := batch.Deref[plan.Weight](weights.Ref(int(row)))
		total.Rows, total.Bytes = total.Rows+weight.Rows, total.Bytes+weight.Bytes
		reach[i] = total.Rows
	}
	parts := partsPerRange(total.Bytes, parent.Partitions, n, a.sc.env.Memory.Share())
	ends := rangeEnds(reach, n, func(i, j int) bool {
		return key.Compare(keys.Ref(int(order[i])), keys.Ref(int(order[j]))) == 0
	})
	var bounds []int32
	start := 0
	for _, end := range append(ends, len(order)-1) {
		for part := 1; part <= parts; part++ { // a bound may repeat, which leaves a part empty
			bounds = append(bounds, order[start+(end-start)*part/parts])
		}
		start = end
	}
	return prepass{bounds: key.AppendRows(batch.Slice{}, keys, bounds[:len(bounds)-1]), parts: parts}, nil
}

// rangeEnds returns the last sample of every range but the last. As in Spark, no two of them are the same key.
func rangeEnds(reach []float64, n int, same func(i, j int) bool) (ends []int) {
	for i, passed := range reach {
		share := reach[len(reach)-1] * float64(len(ends)+1) / float64(n)
		if len(ends) < n-1 && passed >= share && (len(ends) == 0 || !same(ends[len(ends)-1], i)) {
			ends = append(ends, i)
		}
	}
	return ends
}

// partsPerRange aims for parts well within an operator's share, since their sizes are only estimates.
func partsPerRange(total float64, maps, ranges int, share int64) int {
	size, affordable := total/float64(ranges), min(max(int(total/float64(maps)/worthReading), fewParts), maxParts)
	forCache := min(math.Ceil(size/cachedPartSize), float64(affordable/ranges))
	forMemory := min(math.Ceil(2*size/float64(max(share, 1))), float64(maxParts/ranges))
	return int(max(forCache, forMemory, 1))
}
