package compute

import (
	"errors"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// keyHashes gives the driver what it needs to fill a KeyFilter.
func (o *operator) keyHashes(op plan.KeyHashes) error {
	var hashes []uint64
	key, given := o.in().Key, 0
	err := o.each(func(rows batch.Slice) error {
		hashes = sized(hashes, rows.Len)
		key.Hash(o.in().Column(rows).Field(key), hashes)
		distinct := slices.Compact(hashes)
		if err := o.yield(batch.Of(distinct)); err != nil {
			return err
		}
		given += len(distinct)
		if given > op.Limit {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// A filter that keeps nearly all of a batch costs more than it saves, so that many batches then pass untested.
const (
	uselessShare  = 0.8
	untestedAfter = 32
)

func (o *operator) filterKeys(op plan.KeyFilter) error {
	if len(op.Keys) == 0 {
		return o.each(o.yield)
	}
	var (
		hashes   []uint64
		kept     []int32
		out      batch.Slice
		untested int
	)
	typ := sparse(o.node)
	return o.each(func(rows batch.Slice) error {
		if untested > 0 {
			untested--
			return o.yield(rows)
		}
		hashes = sized(hashes, rows.Len)
		typ.Key.Hash(typ.Column(rows).Field(typ.Key), hashes)
		kept = op.Keys.Select(hashes, sized(kept, rows.Len))
		if rows.Len > untestedAfter && float64(len(kept)) > uselessShare*float64(rows.Len) {
			untested = untestedAfter
			return o.yield(rows)
		}
		out.Len = 0
		out = typ.AppendRows(out, typ.Column(rows), kept)
		return o.emit(out)
	})
}
