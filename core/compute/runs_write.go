package compute

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/storage"
)

// This file shuffles rows as runs, each of which is a key with a slice of its values. A grouping or a join that holds
// the rows then finds each key once for a run and copies its values in one piece. The map task has regrouped them while
// they were in the processor's cache, which costs it no more than dealing them out one by one.
//
// Keys still come in the order in which they first did, and each key's values in theirs. That is all the order that
// such a reader can see.
//
// Values with strings travel with a number in place of each, for as long as there are few different strings. Each part
// gets the list of those before each of its chunks of runs.

// runTypeOf is the type of the runs of some Pairs.
func runTypeOf(pair *batch.Type) *batch.Type {
	return batch.PairOf(pair.Key.Type, batch.SliceOf(pair.Value.Type))
}

func valuesOf(runs batch.Column, runType *batch.Type, i int) *batch.Slice {
	return batch.Deref[batch.Slice](runs.Ref(i).Field(runType.Value))
}

const (
	maxRunBytes = 2 << 20 // of the rows that are regrouped at once
	maxRunKeys  = 32 << 10
	// Runs that are shorter than this on average cost more than single rows.
	minRunLength = 6
	// If there are more than maxRunKeys, fewer than one in sixteen of so many rows are likely to repeat a key.
	firstRunTrial = 4 << 10
	// A larger dictionary would cost the parts more than their runs save.
	maxDictionaryBytes = 32 << 10
)

// runWriter turns a map task's rows into runs, for as long as their keys repeat enough.
type runWriter struct {
	*operator
	typ, runType *batch.Type
	route        router
	writer       *storage.Writer
	isActive     bool
	coder        *coder // If the values have strings, typ is its coded type.

	table  *batch.Table
	memo   *batch.Memo
	slots  batch.Array // an int32 for each staged row
	staged batch.Array // their values

	starts, present, targets []int32
	arranged                 batch.Array
	runs                     batch.Slice
}

// newRunWriter returns one that is not active unless the shuffle may have runs.
func (t *task) newRunWriter(typ *batch.Type, spec *plan.Shuffle, route router, writer *storage.Writer) *runWriter {
	if !spec.InRuns {
		return new(runWriter)
	}
	var c *coder
	if !typ.Value.Flat() {
		if c = newCoder(typ); c == nil {
			return new(runWriter)
		}
		typ = c.coded
	}
	o, values := &operator{task: t}, batch.Array{Type: typ.Value.Type}
	return &runWriter{
		operator: o, typ: typ, runType: runTypeOf(typ), route: route, writer: writer, isActive: true, coder: c,
		table: o.newTable(typ.Key), memo: batch.NewMemo(typ.Key.Type),
		slots: batch.Array{Type: batch.For[int32]()}, staged: values, arranged: values,
	}
}

func (w *runWriter) add(in batch.Slice) error {
	if w.coder != nil {
		w.limitMemo(w.coder.memo)
		in = w.coder.encode(in)
	}
	rows, value := w.typ.Column(in), w.typ.Value
	w.limitMemo(w.memo)
	w.memo.Insert(w.table, rows.Field(w.typ.Key), batch.As[int32](w.slots.Extend(rows.Len)))
	value.Move(value.Column(w.staged.Extend(rows.Len)), rows.Field(value))

	staged, keys := w.slots.Len, w.table.Len()
	failsTrial := w.writer.Rows == 0 && staged >= firstRunTrial && 16*keys > 15*staged
	limit := min(maxRunBytes, w.env.Memory.Share()/4)
	if w.table.Bytes() > w.env.Memory.Share()/4 || w.coder != nil && w.coder.textBytes() > maxDictionaryBytes {
		w.isActive = false
	}
	if !w.isActive || failsTrial || keys >= maxRunKeys || int64(staged)*int64(4+value.Size) >= limit {
		return w.flush()
	}
	return nil
}

// flush writes the staged rows. If their runs are short, it leaves the task's other rows to be written singly.
func (w *runWriter) flush() error {
	rows := w.slots.Len
	if rows == 0 {
		return nil
	}
	runs := w.makeRuns()
	w.targets = sized(w.targets, runs.Len)
	clear(w.targets) // A router for one partition sets none.
	if err := w.route(runs, w.targets); err != nil {
		return err
	}
	if w.coder != nil {
		if err := w.writer.WriteDictionary(w.coder.texts(), distinctParts(w.targets)); err != nil {
			return err
		}
	}
	w.isActive = w.isActive && rows >= minRunLength*runs.Len
	w.slots.Len, w.staged.Len, w.arranged.Len = 0, 0, 0
	err := w.writer.ScatterRuns(w.runType, runs, w.targets, rows)
	if w.table.Len() >= maxRunKeys {
		w.table.Reset()
		w.memo.Forget()
	}
	return err
}

func distinctParts(targets []int32) (parts []int32) {
	isListed := make([]bool, slices.Max(targets)+1)
	for _, part := range targets {
		if !isListed[part] {
			isListed[part], parts = true, append(parts, part)
		}
	}
	return parts
}

// close writes the last rows, and lets other tasks use the writer's memory.
func (w *runWriter) close() error {
	err := w.flush()
	w.slots.Release()
	w.staged.Release()
	w.arranged.Release()
	return err
}

// makeRuns sorts the staged values by slot, and returns a run for each slot that has some.
func (w *runWriter) makeRuns() batch.Column {
	value, slots := w.typ.Value, batch.As[int32](w.slots.Slice)
	w.starts, w.present = sortBySlot(w.starts, w.table.Len(), slots), w.present[:0]
	for slot := range w.table.Len() {
		if w.starts[slot] < w.starts[slot+1] {
			w.present = append(w.present, int32(slot))
		}
	}
	arranged := w.arranged.Extend(len(slots))
	value.Scatter(value.Column(arranged), slots, w.staged.Column())

	w.runs = w.runType.Resize(w.runs, len(w.present))
	runs := w.runType.Column(w.runs)
	w.runType.Key.Gather(runs.Field(w.runType.Key), w.table.Keys(), w.present)
	for i, slot := range w.present {
		*valuesOf(runs, w.runType, i) = value.Sub(arranged, int(w.starts[slot]), int(w.starts[slot+1]))
	}
	return runs
}
