package aggregate

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
)

// This file finds the exact quantiles of a group that does not fit in memory.

// Spill holds numbers outside the memory of an operator. Nothing is appended once they have been read.
type Spill interface {
	Append(values []float64) error
	Each(use func(values []float64)) error
}

// overflow is the numbers that a quantileList has given up.
type overflow struct {
	spill Spill
	count int
}

func (o *overflow) take(chunks ...[]float64) error {
	for _, chunk := range chunks {
		o.count += len(chunk)
		if err := o.spill.Append(chunk); err != nil {
			return err
		}
	}
	return nil
}

// KeepsEveryRow reports whether a state grows with each row, so that combining many rows in it saves nothing.
func (a *Aggregator) KeepsEveryRow() bool {
	return slices.ContainsFunc(a.parts, func(p *part) bool { return p.kind == Quantile || p.kind == List })
}

// SpillQuantiles moves most of the numbers that one state keeps for its quantiles to spills. The state can take more
// rows, but cannot be merged into another. It must go through FindSpilledQuantiles before Finish.
func (a *Aggregator) SpillQuantiles(state batch.Column, newSpill func() Spill) (moved bool, err error) {
	for _, p := range a.parts {
		if p.kind != Quantile {
			continue
		}
		list := stateOf[quantileList](p, state.At(0))
		if len(list.Full) == 0 {
			continue
		}
		if list.Overflow == 0 {
			a.overflows = append(a.overflows, &overflow{spill: newSpill()})
			list.Overflow = len(a.overflows)
		}
		if err := a.overflows[list.Overflow-1].take(list.Full...); err != nil {
			return false, err
		}
		list.Full, moved = nil, true
	}
	return moved, nil
}

// FindSpilledQuantiles completes the states that have been through SpillQuantiles, and is done with their spills.
func (a *Aggregator) FindSpilledQuantiles(states batch.Column) error {
	for _, p := range a.parts {
		for i := 0; len(a.overflows) > 0 && p.kind == Quantile && i < states.Len; i++ {
			list := stateOf[quantileList](p, states.At(i))
			if list.Overflow == 0 {
				continue
			}
			o := a.overflows[list.Overflow-1]
			err := o.take(append(list.Full, list.Last)...)
			if err == nil {
				list.Found, err = o.quantiles(p.quantiles)
			}
			if err != nil {
				return err
			}
			list.Full, list.Last = nil, nil
		}
	}
	return nil
}

func (o *overflow) quantiles(qs []float64) (found []foundQuantile, err error) {
	var ranks []int
	for _, q := range qs {
		below, above := Ranks(q, o.count)
		ranks = append(ranks, below, above)
	}
	values, err := o.valuesAt(ranks)
	if err != nil {
		return nil, err
	}
	for _, q := range qs {
		value := Interpolate(q, o.count, func(rank int) float64 { return values[slices.Index(ranks, rank)] })
		found = append(found, foundQuantile{q, value})
	}
	return found, nil
}

// valuesAt is a radix select. Each pass over the numbers counts one more digit of those whose keys start as a wanted
// one does, which shows that key's next digit.
func (o *overflow) valuesAt(ranks []int) (values []float64, err error) {
	const digitBits = 16
	keys, ranks := make([]uint64, len(ranks)), slices.Clone(ranks)
	for shift := 64 - digitBits; shift >= 0; shift -= digitBits {
		starts := slices.Compact(slices.Sorted(slices.Values(keys)))
		counts := make([][1 << digitBits]int, len(starts))
		err := o.spill.Each(func(values []float64) {
			for _, value := range values {
				digits := batch.FloatWord(value) >> shift
				if i := slices.Index(starts, digits>>digitBits); i >= 0 {
					counts[i][uint16(digits)]++
				}
			}
		})
		if err != nil {
			return nil, err
		}
		for i, start := range keys {
			digit, count := 0, &counts[slices.Index(starts, start)]
			for ; ranks[i] >= count[digit]; digit++ {
				ranks[i] -= count[digit]
			}
			keys[i] = start<<digitBits | uint64(digit)
		}
	}
	for _, key := range keys {
		values = append(values, batch.FloatOfWord(key))
	}
	return values, nil
}
