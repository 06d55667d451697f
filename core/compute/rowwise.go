package compute

import "github.com/ferro/ferro/core/batch"

// This file carries out the rules that sharing.go finds.

// oneByOne passes each row to yield as a batch of its own.
func oneByOne(typ *batch.Type, yield sink) sink {
	return func(rows batch.Slice) error {
		for i := range rows.Len {
			if err := yield(typ.Sub(rows, i, i+1)); err != nil {
				return err
			}
		}
		return nil
	}
}

// maxRejoinedBytes ends a batch of rows that are large.
const maxRejoinedBytes = 1 << 20

// rejoiner stands between an operator and its consumer, to deep-copy the rows, to gather them into batches, or both.
type rejoiner struct {
	rowRule
	typ   *batch.Type
	yield sink

	rows  batch.Slice
	bytes int64
}

// runRejoined is run for an operator whose output needs a rejoiner.
func (o *operator) runRejoined() error {
	r := &rejoiner{rowRule: o.rule, typ: o.node.Type, yield: o.yield}
	o.yield = r.add
	if err := o.run(); err != nil {
		return err
	}
	return r.flush()
}

func (r *rejoiner) add(rows batch.Slice) error {
	if r.rows.Len+rows.Len > batch.Rows {
		if err := r.flush(); err != nil {
			return err
		}
	}
	r.rows = r.typ.Append(r.rows, r.typ.Column(rows))
	added := r.typ.Column(r.rows).Sub(r.rows.Len-rows.Len, r.rows.Len)
	if r.detaches {
		// What cannot be copied, such as a func, is passed on as it is. An operator that must store it will refuse it.
		_ = r.typ.Detach(added)
	}
	r.bytes += r.typ.Bytes(added)
	if r.rejoins && r.bytes < maxRejoinedBytes {
		return nil
	}
	return r.flush()
}

func (r *rejoiner) flush() error {
	rows := r.rows
	r.rows.Len, r.bytes = 0, 0
	if rows.Len == 0 {
		return nil
	}
	return r.yield(rows)
}

// addOneByOne is add for functions that conflict with each other, or whose results may change afterwards.
func (c *combiner) addOneByOne(rows batch.Slice) (fits bool, err error) {
	err = oneByOne(c.in(), func(row batch.Slice) (err error) {
		fits, err = c.addBatch(row)
		return err
	})(rows)
	return fits, err
}

// foldDetached folds one value, and copies the result if it is new memory: that may be a buffer which the function will
// fill again for another key.
func (c *combiner) foldDetached(value batch.Slice) {
	acc := c.acc.Ref(c.accs.Slice, int(c.slots[0]))
	c.before = c.acc.Resize(c.before, 1)
	c.acc.Assign(c.before.First(), acc)
	c.fold.FoldSlots(c.accs.Slice, c.slots, value)
	_ = c.acc.DetachChanged(c.before.First(), acc) // as in rejoiner.add
}
