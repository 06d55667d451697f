package compute

import (
	"github.com/ferro/ferro/core/batch"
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
	var worstPrefix uint64
	var candidates []int32
	err := o.each(func(rows batch.Slice) error {
		keys := typ.Column(rows).Field(key)
		candidates = candidates[:0]
		for i := range keys.Len {
			if k := keys.Ref(i); !worst.IsNil() {
				if prefix := ordered.Prefix(k); prefix != worstPrefix {
					if (prefix > worstPrefix) != op.Descending {
						continue
					}
				} else if order := ordered.Compare(k, worst); order == 0 || (order > 0) != op.Descending {
					continue
				}
			}
			candidates = append(candidates, int32(i))
		}
		best = typ.AppendRows(best, typ.Column(rows), candidates)
		if best.Len/2 >= op.N {
			best = First(typ, key, best, op.N, op.Descending)
			worst = typ.Column(best).Field(key).Ref(op.N - 1)
			worstPrefix = ordered.Prefix(worst)
		}
		kept := typ.Column(best)
		return o.unpin(typ, kept, typ.RowBytes(kept)*int64(kept.Len))
	})
	if err != nil {
		return err
	}
	return o.emit(First(typ, key, best, op.N, op.Descending))
}

// First returns the first n of rows, in the order of their keys, in new memory.
func First(typ *batch.Type, key *batch.Field, rows batch.Slice, n int, descending bool) batch.Slice {
	order := key.Order(typ.Column(rows).Field(key), descending)
	return typ.AppendRows(typ.Make(0), typ.Column(rows), order[:min(n, len(order))])
}
