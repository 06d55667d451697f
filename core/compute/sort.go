package compute

import (
	"container/heap"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/storage"
)

// sorter is a stable sort of one partition. It writes what does not fit as sorted runs, all to one spill, and merges
// them.
type sorter struct {
	*operator
	plan.Sort

	held  batch.Slice
	bytes int64 // What sorting the held rows takes.
	runs  *spill
	count int // of runs
}

// run sorts each part of a shuffle by range by itself, since the parts follow each other in order.
func (o *sorter) run() error {
	defer func() { o.runs.remove() }()
	if parent := o.node.Parents[0]; plan.Is[plan.Exchange](parent) {
		return o.readParts(parent, o.add, nil, o.finishPart)
	}
	if err := o.each(o.add); err != nil {
		return err
	}
	return o.finishPart()
}

func (o *sorter) add(rows batch.Slice) (err error) {
	typ := o.node.Type
	o.held, err = o.keep(0, o.in(), o.held, o.in().Column(rows))
	if err != nil {
		return err
	}
	o.bytes += typ.Bytes(typ.Column(rows)) + int64(rows.Len)*batch.SortBytesPerRow
	fits, err := o.hold(o.bytes + int64(o.held.Cap-o.held.Len)*int64(typ.Size))
	if err != nil || fits && o.held.Len < batch.MaxSlots {
		return err
	}
	return o.writeRun()
}

func (o *sorter) writeRun() error {
	if o.runs == nil {
		o.runs = o.newSpill(o.node.Type, 0)
	}
	err := o.inOrder(o.held, func(rows batch.Slice) error { return o.runs.writer.Write(o.count, rows) })
	o.held, o.bytes, o.count = batch.Slice{}, 0, o.count+1
	return err
}

// finishPart gives in order the rows that have been added, and leaves the sorter empty.
func (o *sorter) finishPart() error {
	if o.runs == nil {
		sorted := o.held
		o.held.Len, o.bytes = 0, 0
		return o.inOrder(sorted, o.yield)
	}
	if err := o.writeRun(); err != nil {
		return err
	}
	if err := o.runs.seal(); err != nil {
		return err
	}
	err := o.merge(o.runs, o.count)
	o.runs.remove()
	o.runs, o.count = nil, 0
	return err
}

func (o *sorter) inOrder(all batch.Slice, yield sink) error {
	typ := o.node.Type
	order := typ.Key.Order(typ.Column(all).Field(typ.Key), o.Descending)
	var out batch.Slice
	for start := 0; start < len(order); start += batch.Rows {
		out.Len = 0
		out = typ.AppendRows(out, typ.Column(all), order[start:min(start+batch.Rows, len(order))])
		typ.PrefetchStrings(typ.Column(out))
		if err := o.inBatches(typ, out, yield); err != nil {
			return err
		}
	}
	return nil
}

// head is the next row of one run.
type head struct {
	run    int
	cursor storage.Cursor
	rows   batch.Slice
	row    int
	key    batch.Ref
	prefix uint64
}

// heads is a heap. Of equal keys, that of the earlier run comes first.
type heads struct {
	list       []*head
	key        *batch.Type
	descending bool
}

func (h *heads) Len() int      { return len(h.list) }
func (h *heads) Swap(i, j int) { h.list[i], h.list[j] = h.list[j], h.list[i] }
func (h *heads) Push(x any)    { h.list = append(h.list, x.(*head)) }

func (h *heads) Pop() any {
	last := h.list[len(h.list)-1]
	h.list = h.list[:len(h.list)-1]
	return last
}

func (h *heads) Less(i, j int) bool {
	a, b := h.list[i], h.list[j]
	if a.prefix != b.prefix {
		return (a.prefix < b.prefix) != h.descending
	}
	if order := h.key.Compare(a.key, b.key); order != 0 {
		return (order < 0) != h.descending
	}
	return a.run < b.run
}

// advance moves to the run's next row, and reports whether there is one.
func (h *head) advance(typ, key *batch.Type) (more bool, err error) {
	h.row++
	if h.row >= h.rows.Len {
		h.rows, err = h.cursor.Next()
		if err != nil || h.rows.Len == 0 {
			return false, err
		}
		h.row = 0
	}
	h.key = typ.Ref(h.rows, h.row).Field(typ.Key)
	h.prefix = key.Prefix(h.key)
	return true, nil
}

func (o *sorter) merge(runs *spill, count int) error {
	typ := o.node.Type
	queue := &heads{key: typ.Key.ForDirection(o.Descending), descending: o.Descending}
	var held int64
	for run := range count {
		h := &head{run: run, cursor: runs.reader.Cursor(run)}
		if more, err := h.advance(typ, queue.key); err != nil {
			return err
		} else if more {
			heap.Push(queue, h)
			held += typ.Bytes(typ.Column(h.rows))
		}
	}
	if _, err := o.hold(held); err != nil {
		return err
	}
	mostRows := batch.RowsWithin(max(runs.writer.Bytes/max(runs.writer.Rows, 1), 1))
	out := typ.Make(mostRows)
	for queue.Len() > 0 {
		for out.Len = 0; out.Len < mostRows && queue.Len() > 0; out.Len++ {
			h := queue.list[0]
			typ.Assign(typ.Ref(out, out.Len), typ.Ref(h.rows, h.row))
			if more, err := h.advance(typ, queue.key); err != nil {
				return err
			} else if more {
				heap.Fix(queue, 0)
			} else {
				heap.Pop(queue)
			}
		}
		if err := o.emit(out); err != nil {
			return err
		}
	}
	return nil
}
