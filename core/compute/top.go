package compute

import (
	"math"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/plan"
)

// top keeps candidates until there are twice as many as wanted.
// From then on only a row that beats the worst kept one is a candidate.
func (o *operator) top(op plan.Top) error {
	typ := o.node.Type
	key := plan.Key(typ, op.WholeKey)
	ordered := key.ForDirection(op.Descending)
	var best batch.Slice
	var worst batch.Ref
	var prefixes []uint64
	var candidates []int32
	err := o.each(func(rows batch.Slice) error {
		keys := typ.Column(rows).Field(key)
		if worst.IsNil() {
			best = typ.Append(best, typ.Column(rows))
		} else {
			prefixes = sized(prefixes, keys.Len)
			ordered.Prefixes(keys, prefixes)
			candidates = appendBetter(candidates[:0], ordered, keys, prefixes, worst, op.Descending)
			candidates = withoutOutranked(candidates, prefixes, op)
			best = typ.AppendRows(best, typ.Column(rows), candidates)
		}
		if best.Len/2 >= op.N {
			best = First(typ, key, best, op.N, op.Descending)
			worst = typ.Column(best).Field(key).Ref(op.N - 1)
			o.worstKept = batch.Value{Type: key.Type, Ref: worst}
		}
		kept := typ.Column(best)
		return o.unpin(typ, kept, typ.RowBytes(kept)*int64(kept.Len))
	})
	if err != nil {
		return err
	}
	return o.emit(First(typ, key, best, op.N, op.Descending))
}

// lastOfTop is the Last of a scan.Ranking.
func (t *task) lastOfTop() (_ scan.Value, isKnown bool) {
	if t.worstKept.Type == nil {
		return scan.Value{}, false
	}
	return scan.Constant(t.worstKept)
}

// appendBetter lists the rows whose keys come before worst. Most are ruled out by their prefixes alone.
func appendBetter(
	rows []int32, ordered *batch.Type, keys batch.Column, prefixes []uint64, worst batch.Ref, descending bool,
) []int32 {
	flip := flipFor(descending)
	limit := ordered.Prefix(worst) ^ flip
	for i, prefix := range prefixes {
		if prefix^flip > limit {
			continue
		}
		if prefix^flip == limit {
			if order := ordered.Compare(keys.Ref(i), worst); order == 0 || (order > 0) != descending {
				continue
			}
		}
		rows = append(rows, int32(i))
	}
	return rows
}

// withoutOutranked drops the candidates that each of the last N beats by its prefix alone. If the rows come in the
// reverse of the wanted order, as for the Max of a sorted column, all of them are candidates and this drops most.
func withoutOutranked(candidates []int32, prefixes []uint64, op plan.Top) []int32 {
	if len(candidates)/2 < op.N {
		return candidates
	}
	flip, limit := flipFor(op.Descending), uint64(0)
	for _, row := range candidates[len(candidates)-op.N:] {
		limit = max(limit, prefixes[row]^flip)
	}
	return slices.DeleteFunc(candidates, func(row int32) bool { return prefixes[row]^flip > limit })
}

// flipFor returns what to XOR prefixes with, so that the least comes first.
func flipFor(descending bool) uint64 {
	if descending {
		return math.MaxUint64
	}
	return 0
}

// First returns the first n of rows, in the order of their keys, in new memory.
func First(typ *batch.Type, key *batch.Field, rows batch.Slice, n int, descending bool) batch.Slice {
	order := key.Order(typ.Column(rows).Field(key), descending)
	return typ.AppendRows(typ.Make(0), typ.Column(rows), order[:min(n, len(order))])
}
