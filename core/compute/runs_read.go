package compute

import (
	"cmp"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// This file reads the runs that runs_write.go has put in a shuffle.

// runSink takes a chunk of runs, whose values it may keep. It reports false if it wants them as single rows instead.
// If the values have strings, they are coded by their places in the dictionary.
type runSink func(runs batch.Slice, dictionary []string) (isTaken bool, err error)

// runReader passes on the chunks of runs in a shuffle of Pairs.
type runReader struct {
	*operator
	typ   *batch.Type
	take  runSink // It may be nil.
	yield sink

	runType      *batch.Type
	buffer, rows batch.Slice

	coder      *coder
	dictionary []string
}

// receiveDictionary readies the reader for the coded runs that follow.
func (r *runReader) receiveDictionary(encoded []byte) error {
	if r.coder == nil {
		r.coder = newCoder(r.typ)
		yield := r.yield
		r.typ, r.yield = r.coder.coded, func(rows batch.Slice) error {
			return r.inBatches(r.coder.whole, r.coder.decodeRows(rows, r.dictionary), yield)
		}
	}
	lists, err := batch.For[[]string]().Decode(encoded, 1, new(batch.Slice))
	if err == nil {
		r.dictionary = batch.As[[]string](lists)[0]
	}
	return err
}

func (r *runReader) receive(encoded []byte, count int) error {
	if r.runType == nil {
		r.runType = runTypeOf(r.typ)
	}
	runs, err := r.runType.Decode(encoded, count, &r.buffer)
	if err != nil {
		return err
	}
	r.Metrics.ShuffleReadRecords += int64(countValues(r.runType.Column(runs), r.runType))
	if r.take != nil {
		if isTaken, err := r.take(runs, r.dictionary); isTaken || err != nil {
			return cmp.Or(err, r.interrupted())
		}
	}
	return r.expand(r.runType.Column(runs))
}

func countValues(runs batch.Column, runType *batch.Type) (count int) {
	for i := range runs.Len {
		count += valuesOf(runs, runType, i).Len
	}
	return count
}

// expand gives each value of some runs as a row.
func (r *runReader) expand(runs batch.Column) error {
	key, value := r.typ.Key, r.typ.Value
	flush := func() error {
		rows := r.rows
		r.rows.Len = 0
		return r.inBatches(r.typ, rows, r.yield)
	}
	for i := range runs.Len {
		for rest := value.Column(*valuesOf(runs, r.runType, i)); rest.Len > 0; {
			var added batch.Slice
			r.rows, added = r.typ.Extend(r.rows, min(rest.Len, batch.Rows-r.rows.Len))
			key.Move(r.typ.Column(added).Field(key), runs.Ref(i).Field(r.runType.Key).Repeat(added.Len))
			value.Move(r.typ.Column(added).Field(value), rest.Sub(0, added.Len))
			rest = rest.Sub(added.Len, rest.Len)
			if r.rows.Len < batch.Rows {
				continue
			}
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

// parentInRuns is the source of a parent's rows, but offers take those that have been shuffled as runs.
func (o *operator) parentInRuns(i int, take runSink) source {
	parent := o.node.Parents[i]
	if !plan.Is[plan.Exchange](parent) || parent.Cache != nil {
		return o.parent(i)
	}
	return func(yield sink) error { return o.readParts(parent, yield, take, func() error { return nil }) }
}

// foldRuns is the runSink of a combiner that has a formula and no function. It takes runs while there is ample room.
func (c *combiner) foldRuns(in batch.Slice, _ []string) (isTaken bool, err error) {
	runType := runTypeOf(c.in())
	runs := runType.Column(in)
	keys := runs.Field(runType.Key)
	if fits, err := c.hold(2 * (c.bytes() + c.node.Type.Key.Bytes(keys))); !fits || c.hasSpilled || err != nil {
		return false, err
	}
	c.slots = sized(c.slots, runs.Len)
	if fresh := c.table.Insert(keys, c.slots); len(fresh) > 0 {
		if err := c.start(batch.Column{}, fresh); err != nil {
			return false, err
		}
	}
	for i, slot := range c.slots {
		values := c.in().Value.Column(*valuesOf(runs, runType, i))
		for start := 0; start < values.Len; start += batch.Rows {
			c.folder.FoldRun(c.accs.Column().Ref(int(slot)), values.Sub(start, min(start+batch.Rows, values.Len)))
		}
		c.rows += values.Len
	}
	_, err = c.hold(c.bytes())
	return true, err
}
