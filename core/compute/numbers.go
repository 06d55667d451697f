package compute

import (
	"sort"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/plan"
)

func (o *operator) sum() error {
	var total aggregate.Total
	number := aggregate.NumberOf(o.in())
	err := o.each(func(rows batch.Slice) error {
		if err := number.AddTo(&total, rows); err != nil {
			return executor.Fatal(err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return o.yield(batch.Of([]aggregate.Total{total}))
}

func (o *operator) eachFloats(use func([]float64) error) error {
	var floats []float64
	number := aggregate.NumberOf(o.in())
	return o.each(func(rows batch.Slice) error {
		floats = sized(floats, rows.Len)
		number.Floats(o.in().Column(rows), floats)
		return use(floats)
	})
}

func (o *operator) floatKeys() error {
	var keys []plan.FloatKey
	return o.eachFloats(func(floats []float64) error {
		keys = sized(keys, len(floats))
		for i, x := range floats {
			keys[i].Key = x
		}
		return o.yield(batch.Of(keys))
	})
}

// stats cuts the numbers into blocks by their count alone, so that its result does not depend on how they came in
// batches.
func (o *operator) stats() error {
	total, block, filled := aggregate.NoMoments(), new(aggregate.Block), 0
	err := o.eachFloats(func(floats []float64) error {
		for len(floats) > 0 {
			taken := copy(block[filled:], floats)
			floats, filled = floats[taken:], (filled+taken)%len(block)
			if filled == 0 {
				total.AddBlock(block)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, x := range block[:filled] {
		total.Add(x)
	}
	return o.yield(batch.Of([]aggregate.Moments{total}))
}

func (o *operator) histogram(edges []float64) error {
	counts := make([]int, len(edges)-1)
	low, high, last := edges[0], edges[len(counts)], len(counts)-1
	perUnit := float64(len(counts)) / (high - low)
	err := o.eachFloats(func(floats []float64) error {
		for _, x := range floats {
			if !(x >= low && x <= high) {
				continue
			}
			// The guess is right unless the buckets differ in width, or x is within a rounding error of an edge.
			bucket := min(max(int((x-low)*perUnit), 0), last)
			if x < edges[bucket] || bucket < last && x >= edges[bucket+1] {
				bucket = sort.Search(last, func(i int) bool { return x < edges[i+1] })
			}
			counts[bucket]++
		}
		return nil
	})
	if err != nil {
		return err
	}
	return o.emit(batch.Of(counts))
}

func (o *operator) registers(width int) error {
	registers := aggregate.NewRegisters(width)
	var hashes []uint64
	err := o.each(func(rows batch.Slice) error {
		hashes = sized(hashes, rows.Len)
		o.in().Hash(o.in().Column(rows), hashes)
		for _, hash := range hashes {
			registers.Add(hash)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return o.emit(batch.Of(registers))
}
