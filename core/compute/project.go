package compute

import (
	"bytes"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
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

// filterWide first tests all rows, and then copies those that passed.
func (o *operator) filterWide() error {
	s := o.newSifter()
	return o.apply(o.in().Whole(), func(k kernel.Kernel, _ batch.Column, in batch.Slice) error {
		s.passes = sized(s.passes, in.Len)
		k.Map(in, batch.Of(s.passes))
		return s.pass(in)
	})
}

func (o *operator) selectRows(op plan.Select) error {
	var sieves []scan.Sieve
	for _, b := range op.Bounds {
		sieves = append(sieves, b.RowSieve(o.in()))
	}
	s := o.newSifter()
	return o.each(func(in batch.Slice) error {
		s.passes = sized(s.passes, in.Len)
		for i := range s.passes {
			s.passes[i] = 1
		}
		for _, sieve := range sieves {
			sieve(o.in().Column(in), s.passes)
		}
		return s.pass(in)
	})
}

// sifter gives the rows of a batch that have passed a test.
type sifter struct {
	typ    *batch.Type
	yield  sink
	passes []uint8 // bools, as numbers to spare a branch
	kept   []int32
	out    batch.Slice
}

func (o *operator) newSifter() *sifter { return &sifter{typ: sparse(o.node), yield: o.yield} }

// pass copies only the fields in use. If all rows passed, as is usual when the reader has applied the filter's bounds,
// it copies nothing.
func (s *sifter) pass(in batch.Slice) error {
	if !bytes.Contains(s.passes, []byte{0}) {
		return s.yield(in)
	}
	s.kept = sized(s.kept, in.Len)
	kept, count := s.kept, 0
	for row, passed := range s.passes {
		kept[count] = int32(row)
		count += int(passed)
	}
	if count == 0 {
		return nil
	}
	s.out.Len = 0
	s.out = s.typ.AppendRows(s.out, s.typ.Column(in), kept[:count])
	return s.yield(s.out)
}
