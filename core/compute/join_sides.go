package compute

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ferro/ferro/core/batch"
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
	return !j.filters() && j.coder == nil && left.isStored && right.isStored && left.bytes < right.bytes/2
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

// minSiftedBytes is the least input that is worth reading the other side twice for.
const minSiftedBytes = 1 << 20

// shouldSiftRight reports whether the left is so much smaller that the join should hold only the right rows that may
// match it. That takes the place of holding the left, which would change the order.
func (j *joiner) shouldSiftRight(left, right joinInput) bool {
	return j.kind != plan.RightOuter && j.kind != plan.FullOuter && left.isStored && right.isStored &&
		right.bytes >= minSiftedBytes && left.bytes < min(right.bytes/4, j.env.Memory.Share()/8)
}

// uncounted is an extra reading of a side, which does not count as shuffle input.
func (j *joiner) uncounted(rows source, yield sink) error {
	bytes, records := j.Metrics.ShuffleReadBytes, j.Metrics.ShuffleReadRecords
	defer func() { j.Metrics.ShuffleReadBytes, j.Metrics.ShuffleReadRecords = bytes, records }()
	return rows(yield)
}

// keysOf reads the left side for its keys alone.
func (j *joiner) keysOf(left source) (batch.KeySet, error) {
	var hashes []uint64
	err := j.uncounted(left, func(rows batch.Slice) error {
		known := len(hashes)
		hashes = slices.Grow(hashes, rows.Len)[:known+rows.Len]
		j.leftKey.Hash(j.left.Column(rows).Field(j.leftKey), hashes[known:])
		hashes = hashes[:known+len(slices.Compact(hashes[known:]))]
		return nil
	})
	return batch.KeySetOfHashes(hashes), err
}

// sifted gives the right side without most of the rows whose keys are not among some.
func (j *joiner) sifted(right source, keys batch.KeySet) source {
	typ, key := j.sides[0].typ, j.sides[0].key
	return func(yield sink) error {
		s, sieve := &sifter{typ: typ, yield: yield}, keys.Sieve(key.Type)
		return right(func(rows batch.Slice) error {
			sieve(typ.Column(rows).Field(key), s.passAll(rows.Len))
			return s.pass(rows)
		})
	}
}

// siftedRuns does the same for the runs that are offered to take.
func (j *joiner) siftedRuns(take runSink, keys batch.KeySet) runSink {
	return func(runs batch.Slice, dictionary []string) (isTaken bool, err error) {
		isTaken = true // if none passes
		s := &sifter{typ: runTypeOf(j.sides[0].typ), yield: func(passed batch.Slice) (err error) {
			isTaken, err = take(passed, dictionary)
			return err
		}}
		keys.Sieve(s.typ.Key.Type)(s.typ.Column(runs).Field(s.typ.Key), s.passAll(runs.Len))
		err = s.pass(runs)
		return isTaken, err
	}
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
