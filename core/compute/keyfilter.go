package compute

import (
	"errors"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// listKeys gives the driver what it needs to fill a KeyFilter.
func (o *operator) listKeys(op plan.ListKeys) error {
	var words []uint64
	key, given := o.in().Key, 0
	err := o.each(func(rows batch.Slice) error {
		words = sized(words, rows.Len)
		if keys := o.in().Column(rows).Field(key); op.Hashes {
			key.Hash(keys, words)
		} else {
			key.Move(key.Column(batch.Of(words)), keys)
		}
		distinct := slices.Compact(words)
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

func (o *operator) filterKeys(op plan.KeyFilter) error {
	key := o.in().Key
	s, sieve := o.newSifter(), op.Keys.Sieve(key.Type)
	return o.each(func(rows batch.Slice) error {
		sieve(o.in().Column(rows).Field(key), s.passAll(rows.Len))
		return s.pass(rows)
	})
}
