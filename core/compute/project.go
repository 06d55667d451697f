package compute

import (
	"bytes"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// sparse is the type of a node's rows for copying them, which leaves out the fields that hold no data.
func sparse(n *plan.Node) *batch.Type { return batch.Without(n.Type, n.Unread) }

func (o *operator) repack(op plan.Project) error {
	projection := formula.NewProjection(o.in(), o.node.Type, op.Flows, op.Computes)
	if projection.IsIdentity(o.in(), o.node.Type) {
		return o.each(o.yield)
	}
	var out batch.Slice
	return o.each(func(rows batch.Slice) error {
		out = o.node.Type.Resize(out, rows.Len)
		projection.Fill(o.node.Type.Column(out), o.in().Column(rows))
		return o.yield(out)
	})
}

// unpackedBytes is about how much of whole values is made at once. They are then still in the cache when they are used.
const unpackedBytes = 128 << 10

// unpackGroups gives each group new memory if a function may keep it.
func (o *operator) unpackGroups(op plan.UnpackGroups) error {
	typ := o.node.Type
	packed, whole := o.in().Value.Elem(), typ.Value.Elem()
	fields := kernel.NewProjection(packed, whole, op.Flows)
	var out, values batch.Slice
	return o.each(func(rows batch.Slice) error {
		keys, groups := o.in().Column(rows).Field(o.in().Key), o.in().Column(rows).Field(o.in().Value)
		for start := 0; start < rows.Len; start += out.Len {
			count, total := fittingGroups(groups.Sub(start, rows.Len), unpackedBytes/int(whole.Size))
			if err := o.checkGroup(typ.Key.Type, keys.Ref(start), total, int64(total)*int64(whole.Size)); err != nil {
				return err
			}
			out = typ.Resize(out, count)
			typ.Key.Move(typ.Column(out).Field(typ.Key), keys.Sub(start, start+count))
			if !op.Reuses {
				values = batch.Slice{}
			}
			values = whole.Resize(values, total)
			room := values
			for i := range count {
				group := *batch.Deref[batch.Slice](groups.Ref(start + i))
				own := whole.Sub(room, 0, group.Len)
				room = whole.Sub(room, group.Len, room.Len)
				fields.Move(whole.Column(own), packed.Column(group))
				*batch.Deref[batch.Slice](typ.Ref(out, i).Field(typ.Value)) = own
			}
			if err := o.emit(out); err != nil {
				return err
			}
		}
		return nil
	})
}

// fittingGroups counts the first groups that together have at most limit values, and their values. It takes the first
// group whatever its size.
func fittingGroups(groups batch.Column, limit int) (count, total int) {
	for ; count < groups.Len; count++ {
		size := batch.Deref[batch.Slice](groups.Ref(count)).Len
		if count > 0 && total+size > limit {
			break
		}
		total += size
	}
	return count, total
}

// maxNarrowRow is the most bytes in a row that a filter's own loop copies well.
const maxNarrowRow = 32

// testThenCopy is a filter that first tests all rows, and then copies those that passed.
func (o *operator) testThenCopy(op plan.Filter) error {
	s, test := o.newSifter(), o.newMapFunc(batch.For[bool](), op.Memoized)
	return o.apply(o.in().Whole(), func(k kernel.Kernel, _ batch.Column, in batch.Slice) error {
		return test(k, in, func(start int, passes batch.Slice) error {
			s.passes = batch.As[uint8](passes)
			return s.pass(o.in().Sub(in, start, start+passes.Len))
		})
	})
}

// requiring returns a sink that passes on the rows of a scan which meet its required bounds and its predicates.
func (o *operator) requiring(op plan.Scan) sink {
	typ, s := o.node.Type, o.newSifter()
	var sieves []scan.Sieve
	for _, b := range op.Required {
		b.Field = op.Input.Scan.InRows(b.Field)
		sieves = append(sieves, b.RowSieve(typ))
	}
	for _, p := range op.Predicates {
		sieves = append(sieves, p.RowSieve(op.Input.Elem, op.Input.Scan))
	}
	return func(rows batch.Slice) error {
		passes := s.passAll(rows.Len)
		for _, sieve := range sieves {
			sieve(typ.Column(rows), passes)
		}
		return s.pass(rows)
	}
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

// passAll starts a batch of n rows, none of which has failed yet.
func (s *sifter) passAll(n int) []uint8 {
	s.passes = scan.AllPass(s.passes, n)
	return s.passes
}

// pass copies only the fields in use. If all rows passed, as is usual when the reader has applied the filter's bounds,
// it copies nothing.
func (s *sifter) pass(in batch.Slice) error {
	if !bytes.Contains(s.passes, []byte{0}) {
		return s.yield(in)
	}
	s.kept = scan.Passed(s.kept, s.passes)
	if len(s.kept) == 0 {
		return nil
	}
	s.out.Len = 0
	s.out = s.typ.AppendRows(s.out, s.typ.Column(in), s.kept)
	return s.yield(s.out)
}
