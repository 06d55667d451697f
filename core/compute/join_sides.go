package compute

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/shuffle"
	"github.com/ferro/ferro/core/storage"
)

// This file chooses the side that a join holds. That is the right while it fits in memory, which keeps the rows in the
// left side's order. A join that would spill promises no order, so it holds the left if that is measured to be smaller.
// The right is then streamed, however many of its rows have one key.

// joinInput is the rows of one side of a join.
type joinInput struct {
	rows source
	// isStored is set if the rows can be read again with no work that anyone could notice, and bytes is their size.
	isStored bool
	bytes    int64
}

// errSwap unwinds the reading of a side that turns out to be the wrong one to hold.
var errSwap = errors.New("the other side of the join is smaller")

func (j *joiner) shouldSwap(left, right joinInput) bool {
	return !j.filters() && left.isStored && right.isStored && left.bytes < right.bytes/2
}

// swapped returns a joiner that holds the side which j streams. Only one of the two may hold rows at a time.
func (j *joiner) swapped() *joiner {
	kind := j.kind
	switch kind {
	case plan.LeftOuter:
		kind = plan.RightOuter
	case plan.RightOuter:
		kind = plan.LeftOuter
	}
	return j.newJoiner(kind, false, !j.isSwapped)
}

// measuredParent gives a parent's size if it is a shuffle whose map tasks have reported their sizes.
func (o *operator) measuredParent(i int) joinInput {
	in := joinInput{rows: o.parent(i)}
	if index := o.indexOf(o.node.Parents[i]); index != nil {
		in.bytes, in.isStored = index.Bytes(o.partition)
	}
	return in
}

// indexOf returns the index of the shuffle that n reads. It is nil for any other node, and if outputs are missing,
// which reading them will report.
func (t *task) indexOf(n *plan.Node) *shuffle.Index {
	exchange, isExchange := n.Op.(plan.Exchange)
	if !isExchange || n.Cache != nil {
		return nil
	}
	outputs, err := t.MapOutputs(exchange.ID)
	if err != nil {
		return nil
	}
	return t.stage.inputs.Of(exchange.ID, outputs, exchange.N)
}

func (s *spill) measuredPart(part int) joinInput {
	in, filled := joinInput{rows: s.part(part), isStored: true}, s.writer.Filled
	byPart := func(size storage.PartSize, part int) int { return cmp.Compare(size.Part, part) }
	if i, found := slices.BinarySearchFunc(filled, part, byPart); found {
		in.bytes = filled[i].Bytes
	}
	return in
}
