package compute

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// sparse is the type of a node's rows for copying them, which leaves out the fields that hold no data.
func sparse(n *plan.Node) *batch.Type { return batch.Without(n.Type, n.Unread) }

func (o *operator) repack(op plan.Project) error {
	var from, to []*batch.Field
	for _, flow := range op.Flows {
		from, to = append(from, o.in().FieldAt(flow.From)), append(to, o.node.Type.FieldAt(flow.To))
	}
	var out batch.Slice
	return o.each(func(rows batch.Slice) error {
		out = o.node.Type.Resize(out, rows.Len)
		for i, field := range to {
			field.Move(o.node.Type.Column(out).Field(field), o.in().Column(rows).Field(from[i]))
		}
		return o.yield(out)
	})
}

// maxNarrowRow is the most bytes in a row that a filter's own loop copies well.
const maxNarrowRow = 32

// filterWide first tests all rows, and then copies the fields in use of those that passed. If all did, as is usual when
// the reader has applied the filter's bounds, it copies nothing.
func (o *operator) filterWide() error {
	var (
		passes []uint8 // bools, as numbers to spare a branch
		kept   []int32
		out    batch.Slice
	)
	typ := sparse(o.node)
	return o.apply(o.in().Whole(), func(k kernel.Kernel, _ batch.Column, in batch.Slice) error {
		passes, kept = sized(passes, in.Len), sized(kept, in.Len)
		k.Map(in, batch.Of(passes))
		count := 0
		for row, passed := range passes {
			kept[count] = int32(row)
			count += int(passed)
		}
		switch count {
		case 0:
			return nil
		case in.Len:
			return o.yield(in)
		}
		out.Len = 0
		out = typ.AppendRows(out, typ.Column(in), kept[:count])
		return o.yield(out)
	})
}
