package compute

import (
	"sync"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// combiner folds the values of each key into an accumulator. Keys come out in the order that they first came in.
type combiner struct {
	*operator
	plan.Combine
	key          *batch.Field
	acc          *batch.Type // nil if there are only keys
	fold, create kernel.Kernel
	folder       *formula.Folder       // in place of fold, if that is plain arithmetic
	aggregator   *aggregate.Aggregator // in place of them all, for built-in aggregates
	merges       bool                  // The aggregator is given states, and not rows.
	values       argument
	detachFirst  bool // a new accumulator must share no memory with anything

	table      *batch.Table
	memo       *batch.Memo
	indexMemo  *indexMemo
	hasIndexes bool        // for the batch that is being added
	accs       batch.Array // by slot
	rows       int         // folded into the table
	reached    int64       // what the accumulators pointed to when they were last measured
	measuredAt int         // rows at that time
	measured   int         // keys at that time

	hasSpilled     bool
	quantileSpills []*spill

	slots, rest, found        []int32
	picked, keys, out, before batch.Slice
}

// finishedCombiners holds zero combiners, with the buffers that suit any type.
var finishedCombiners = sync.Pool{New: func() any { return new(combiner) }}

func (o *operator) combineByKey(op plan.Combine) (err error) {
	n := o.node
	c := finishedCombiners.Get().(*combiner)
	c.operator, c.Combine, c.key = o, op, plan.Key(o.in(), op.WholeKey)
	if op.Start != plan.KeysOnly {
		c.acc = n.Type.Value.Type
	}
	if op.Start < plan.KeysOnly && len(n.Closures) == 0 {
		c.folder = n.Formula.Folder()
	} else if op.Start < plan.KeysOnly {
		c.fold, err = o.openFirst()
		if err != nil {
			return err
		}
		if !o.isProfiled && !o.rule.splits {
			c.folder = n.Formula.QuickFolder()
		}
		c.values = o.foldArgument(sparse(n.Parents[0]).Value.Type)
		c.detachFirst = c.acc.Mutable() && (n.Closures[0].Access(0) == kernel.Writes || o.rule.splits)
	}
	if op.Start == plan.FromCreate {
		c.create, err = o.open(n.Closures[1])
		if err != nil {
			return err
		}
	}
	if err := c.run(); err != nil {
		return err
	}
	c.table.Close()
	*c = combiner{slots: c.slots[:0], rest: c.rest[:0]}
	finishedCombiners.Put(c)
	return nil
}

func (c *combiner) run() error {
	c.table, c.memo, c.accs.Type = c.newTable(c.key), batch.NewMemo(c.key.Type), c.acc
	if c.Partial {
		return c.partly()
	}
	if c.folder != nil && c.fold == nil {
		return c.wholly(nil, c.parentInRuns(0, c.foldRuns), 0)
	}
	return c.wholly(nil, c.each, 0)
}

// foldArgument readies the elements for a fold. One that the accumulator keeps may be written to by a later call.
func (o *operator) foldArgument(typ *batch.Type) argument {
	f := o.node.Closures[0]
	detach := o.node.Parents[0].Shared && typ.Mutable() &&
		(f.Access(1) == kernel.Writes || f.Access(1) == kernel.Shares && f.Access(0) == kernel.Writes)
	return argument{typ: typ, detach: detach}
}

func (c *combiner) reset() {
	c.table.Reset()
	c.memo.Forget()
	c.indexMemo.forget()
	c.accs.Release()
	c.rows, c.reached, c.measuredAt, c.measured = 0, 0, 0, 0
}

// When keys hardly repeat, a table costs more than shuffling the rows as they are.
const (
	firstTrial    = 32 << 10 // keys in the table when it is first judged
	worthwhile    = 1.5      // rows for each key
	skipPerKey    = 32       // rows that pass uncombined, for each key of the failed trial, before the next
	trialIncrease = 4
	// The table is judged only after whole multiples of this many rows. So what is combined, and with it the last bits
	// of a floating-point sum, does not depend on how the rows came in batches, which the planner may change.
	judgeEvery = 8 << 10
)

// hasFewKeys reports whether the repeats so far suggest that new keys will soon stop coming. Among n random draws from
// k keys, about n²/2k are repeats.
func hasFewKeys(rows, keys int) bool {
	const few = 512 << 10 // A usual task has more rows than this, so combining them about pays for itself.
	return rows*rows < 2*few*(rows-keys)
}

// partly is the map side of a shuffle in which any row can stand as an accumulator.
// It never spills: a full table is passed on.
func (c *combiner) partly() error {
	trial, seen, skipTo := firstTrial, 0, 0
	c.indexMemo = c.newIndexMemo()
	take := func(rows batch.Slice) error {
		seen += rows.Len
		c.hasIndexes = c.indexMemo.take(rows.Len)
		if seen <= skipTo {
			return c.passUncombined(rows)
		}
		fits, err := c.add(rows)
		if err != nil {
			return err
		}
		keys := c.table.Len()
		if seen%judgeEvery == 0 && keys >= trial && !c.table.Dense() || !fits {
			switch {
			case float64(c.rows) >= worthwhile*float64(keys):
				trial = batch.MaxSlots
			case fits && hasFewKeys(c.rows, keys):
				trial *= trialIncrease
			default:
				skipTo, trial = ((seen+skipPerKey*keys)/judgeEvery+1)*judgeEvery, trialIncrease*trial
				return c.flush(c.yield)
			}
		}
		if !fits || seen%judgeEvery == 0 && c.hasLongLists() {
			return c.flush(c.yield)
		}
		return nil
	}
	err := c.each(func(rows batch.Slice) error {
		if first := judgeEvery - seen%judgeEvery; first < rows.Len {
			if err := take(c.in().Sub(rows, 0, first)); err != nil {
				return err
			}
			rows = c.in().Sub(rows, first, rows.Len)
		}
		return take(rows)
	})
	if err != nil {
		return err
	}
	return c.flush(c.yield)
}

// wholly gives each key once. When the table fills, it and the remaining rows are cut up by key, and each part carries
// on from its saved accumulators. So a key's values are folded in the same order, from one zero, whatever the budget.
func (c *combiner) wholly(saved, rows source, depth int) error {
	if saved != nil {
		if err := saved(c.restore); err != nil {
			return err
		}
	}
	var accs, rest *spill
	defer func() { accs.remove(); rest.remove() }()
	err := rows(func(rows batch.Slice) error {
		if rest != nil {
			return rest.scatter(rows, c.key, depth)
		}
		if fits, err := c.add(rows); fits || err != nil || depth == maxDepth {
			return err
		}
		if c.table.Len() == 1 {
			return c.growSingleGroup()
		}
		c.hasSpilled = true
		accs, rest = c.newSpill(c.node.Type, c.fanOut()), c.newSpill(c.in(), c.fanOut())
		key := c.outKey()
		if err := c.flush(func(rows batch.Slice) error { return accs.scatter(rows, key, depth) }); err != nil {
			return err
		}
		return accs.seal()
	})
	if err != nil {
		return err
	}
	if rest == nil {
		return c.flushWhole()
	}
	if err := rest.seal(); err != nil {
		return err
	}
	// Values that were decoded from a spill point into its chunks.
	c.values.detach = c.values.detach ||
		c.fold != nil && c.values.typ.Mutable() && c.node.Closures[0].Access(1) != kernel.Reads
	for part := range c.fanOut() {
		if err := c.wholly(accs.part(part), rest.part(part), depth+1); err != nil {
			return err
		}
	}
	return nil
}

// maxDepth ends the cutting of keys that no hash tells apart.
const maxDepth = 8

// outKey is the key in the rows that flush gives.
func (c *combiner) outKey() *batch.Field { return plan.Key(c.node.Type, c.acc == nil) }

// restore puts back rows that flush gave.
func (c *combiner) restore(rows batch.Slice) error {
	typ := c.node.Type
	c.slots = sized(c.slots, rows.Len)
	c.table.Insert(typ.Column(rows).Field(c.outKey()), c.slots)
	if c.acc == nil {
		return nil
	}
	added := c.acc.Column(c.accs.Extend(rows.Len))
	c.acc.Move(added, typ.Column(rows).Field(typ.Value))
	return c.acc.Own(added)
}

func (c *combiner) add(in batch.Slice) (fits bool, err error) {
	if c.rule.splits {
		return c.addOneByOne(in)
	}
	return c.addBatch(in)
}

func (c *combiner) addBatch(in batch.Slice) (fits bool, err error) {
	rows := c.in().Column(in)
	fresh := c.findSlots(rows.Field(c.key))
	c.rows += rows.Len
	switch {
	case c.aggregator != nil:
		if err := c.aggregateIn(rows, len(fresh)); err != nil {
			return false, err
		}
	case c.Start == plan.KeysOnly:
	case c.Start == plan.CountRows:
		clear(batch.As[int](c.accs.Extend(len(fresh))))
		aggregate.CountRows(c.accs.Column(), c.slots)
	default:
		if err := c.foldIn(rows.Field(c.in().Value), fresh); err != nil {
			return false, err
		}
		if err := c.unpin(c.acc, c.accs.Column(), c.reached); err != nil {
			return false, err
		}
	}
	fits, err = c.hold(c.bytes())
	return fits && c.table.Len() < batch.MaxSlots/2, err
}

func (c *combiner) foldIn(values batch.Column, fresh []int32) error {
	if len(fresh) > 0 {
		if err := c.start(values, fresh); err != nil {
			return err
		}
		if c.Start != plan.FromZero {
			values = c.without(values, fresh)
		}
	}
	if c.folder != nil {
		c.accs.Column().Prefetch(c.slots)
		if c.folder.Fold(c.accs.Column(), c.slots, values) {
			return nil
		}
	}
	in, err := c.values.from(values)
	switch {
	case err != nil || in.Len == 0:
	case c.rule.splits:
		c.foldDetached(in)
	default:
		c.accs.Column().Prefetch(c.slots)
		c.fold.FoldSlots(c.accs.Slice, c.slots, in)
	}
	return err
}

// without keeps the rows that started accumulators from being folded. The kernel skips a row whose slot is negative,
// but mispredicts each. So unless they are few, they are dropped from values and c.slots.
func (c *combiner) without(values batch.Column, fresh []int32) batch.Column {
	slots := c.slots
	for _, row := range fresh {
		slots[row] = -1
	}
	if 8*len(fresh) < len(slots) && !c.values.detach {
		return values
	}
	c.rest = sized(c.rest, len(slots))
	rest, n := c.rest, 0
	for row, slot := range slots {
		rest[n], slots[n] = int32(row), slot
		n += int(uint32(^slot) >> 31)
	}
	c.slots, c.picked.Len = slots[:n], 0
	c.picked = c.values.typ.AppendRows(c.picked, values, rest[:n])
	return c.values.typ.Column(c.picked)
}

// start makes the accumulators of the keys that are new.
func (c *combiner) start(values batch.Column, fresh []int32) error {
	added := c.accs.Extend(len(fresh))
	accs, value := c.acc.Column(added), c.values.typ
	switch c.Start {
	case plan.FromZero:
		c.acc.Move(accs, c.Zero.First().Repeat(accs.Len))
		return c.acc.Detach(accs)
	case plan.FromCreate:
		c.picked.Len = 0
		c.picked = value.AppendRows(c.picked, values, fresh)
		if c.node.Closures[1].Access(0) == kernel.Writes {
			if err := value.Detach(value.Column(c.picked)); err != nil {
				return err
			}
		}
		c.create.Map(c.picked, added)
	default:
		c.acc.Gather(accs, values, fresh)
	}
	if c.detachFirst || c.acc.HasStrings() && c.acc.Viewable() {
		return c.acc.Own(accs)
	}
	return nil
}

// bytes measures what the accumulators point to only when the rows have grown by a quarter, which keeps that linear.
// While they are far from their share of memory, it waits until the rows have doubled.
func (c *combiner) bytes() int64 {
	if c.acc == nil || c.accs.Len == 0 {
		return c.table.Bytes()
	}
	interval := c.measuredAt / 4
	if c.reached < c.env.Memory.Share()/16 {
		interval = c.measuredAt
	}
	if c.rows >= c.measuredAt+interval {
		c.reached = c.acc.Bytes(c.accs.Column()) - int64(c.accs.Len)*int64(c.acc.Size)
		c.measuredAt, c.measured = c.rows, c.accs.Len
	}
	return c.table.Bytes() + int64(c.accs.Cap)*int64(c.acc.Size) + c.reached/int64(c.measured)*int64(c.accs.Len)
}

// flush empties the table into yield.
func (c *combiner) flush(yield sink) error {
	keys := c.table.Keys()
	for start := 0; start < keys.Len; start += batch.Rows {
		end := min(start+batch.Rows, keys.Len)
		rows := keys.Sub(start, end).Slice()
		if c.acc != nil {
			c.out = pairs(c.node.Type, c.out, keys.Sub(start, end), c.accs.Column().Sub(start, end))
			rows = c.out
		}
		if err := c.inBatches(c.node.Type, rows, yield); err != nil {
			return err
		}
		if c.acc != nil && c.acc.Mutable() { // The buffer would keep a whole table's lists alive.
			c.node.Type.Clear(c.node.Type.Column(c.out))
		}
	}
	c.reset()
	_, err := c.hold(0)
	return err
}
