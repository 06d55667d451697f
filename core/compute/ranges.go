package compute

import (
	"math/bits"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// ranges finds the first bound that is not below a key. It never changes, so the tasks of a stage share one.
type ranges struct {
	ordered  *batch.Type
	bounds   batch.Column
	prefixes []uint64 // of the bounds
}

// byRange sends each key to its range.
func byRange(key *batch.Field, spec *plan.Shuffle) router {
	r := ranges{ordered: key.ForDirection(spec.Descending), bounds: key.Column(spec.Bounds.Slice)}
	r.prefixes = make([]uint64, r.bounds.Len)
	r.ordered.Prefixes(r.bounds, r.prefixes)
	return func(rows batch.Column, targets []int32) error {
		for start := 0; start < len(targets); start += searchedAtOnce {
			end := min(start+searchedAtOnce, len(targets))
			r.find(rows.Field(key).Sub(start, end), targets[start:end])
		}
		if spec.Descending {
			for i, target := range targets {
				targets[i] = int32(r.bounds.Len) - target
			}
		}
		return nil
	}
}

const searchedAtOnce = 256

func (r *ranges) find(keys batch.Column, targets []int32) {
	var room [searchedAtOnce]uint64
	prefixes := room[:keys.Len]
	r.ordered.Prefixes(keys, prefixes)
	countBelow(r.prefixes, prefixes, targets)
	for i, target := range targets {
		if int(target) < len(r.prefixes) && r.prefixes[target] == prefixes[i] {
			targets[i] = int32(r.breakTie(keys.Ref(i), int(target)))
		}
	}
}

// breakTie compares a key with the bounds from low on that have the same prefix as it.
func (r *ranges) breakTie(key batch.Ref, low int) int {
	prefix := r.prefixes[low]
	for high := len(r.prefixes); low < high && r.prefixes[low] == prefix; {
		if middle := (low + high) / 2; r.ordered.Compare(r.bounds.Ref(middle), key) < 0 {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// countBelow sets counts[i] to how many of sorted are below words[i]. It is a binary search without branches, which
// random keys would mispredict. All words take each step together, so that no load waits for the one before.
func countBelow(sorted, words []uint64, counts []int32) {
	counts = counts[:len(words)]
	clear(counts)
	for n := len(sorted); n > 0; n /= 2 {
		middles, step := sorted[n/2:], int32(n-n/2)
		for i, word := range words {
			_, below := bits.Sub64(middles[counts[i]], word, 0)
			counts[i] += step & -int32(below)
		}
	}
}
