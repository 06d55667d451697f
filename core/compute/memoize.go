package compute

import (
	"errors"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// memoizer calls a function about once for each combination of the fields that it reads, and not for every row.
type memoizer struct {
	*operator
	memo  resultMemo
	inner mapFunc // for the rows that the memo does not know

	passes kernel.Projection // from a row to its result
	// computed is the type of a result for copying it, which leaves out the fields that are passed on.
	computed *batch.Type

	results     batch.Slice // by the memo's numbers
	resultBytes int64

	unknown, out   batch.Slice
	numbers, found []int32
}

// resultMemo remembers a number for the rows that share a result.
type resultMemo interface {
	// start is told of each batch. It reports whether to use the memo for that, and whether it now has no numbers.
	start(rows batch.Column) (isUsable, isEmpty bool)
	recall(numbers []int32) (misses []int32)
	remember(found, numbers []int32)
	// giveUp may be called in place of remember.
	giveUp()
}

// maxMemoizedBytes bounds the results that are kept.
const maxMemoizedBytes = 4 * batch.MaxBytes

var errLargeResults = errors.New("the results are too large to keep")

// mapFunc maps all of in. It calls pass with each batch of results, and the place in in of the first one's argument.
type mapFunc func(k kernel.Kernel, in batch.Slice, pass func(start int, results batch.Slice) error) error

// newMapFunc returns what runs a function from the parent's rows to a result type.
func (o *operator) newMapFunc(result *batch.Type, memoized plan.Memoized) mapFunc {
	plain := o.newMapper(o.in(), result)
	// Where anything is private, another function may change what this one has captured.
	if len(memoized.Reads) == 0 || len(o.sharing.private) > 0 {
		return plain.run
	}
	var passed []kernel.Path
	for _, flow := range memoized.Passes {
		passed = append(passed, flow.To)
	}
	passes, computed := kernel.NewProjection(o.in(), result, memoized.Passes), batch.Without(result, passed)
	withMemo := func(memo resultMemo, inner mapFunc) mapFunc {
		return (&memoizer{operator: o, memo: memo, inner: inner, passes: passes, computed: computed}).run
	}
	run := withMemo(o.newValueMemo(memoized), plain.run)
	// Indexes are quicker, but values are remembered from one row group to the next.
	if memo := o.newIndexMemo(); memo != nil {
		return withMemo(memo, run)
	}
	return run
}

func (m *memoizer) run(k kernel.Kernel, in batch.Slice, pass func(start int, results batch.Slice) error) error {
	rows := m.in().Column(in)
	isUsable, isEmpty := m.memo.start(rows)
	if !isUsable {
		return m.inner(k, in, pass)
	}
	if isEmpty {
		m.results, m.resultBytes = batch.Slice{}, 0
	}
	m.numbers = sized(m.numbers, in.Len)
	if err := m.compute(k, rows, m.memo.recall(m.numbers)); errors.Is(err, errLargeResults) {
		m.memo.giveUp()
		m.results = batch.Slice{}
		return m.inner(k, in, pass)
	} else if err != nil {
		return err
	}
	m.memo.remember(m.found, m.numbers)

	m.out.Len = 0
	m.out = m.computed.AppendRows(m.out, m.computed.Column(m.results), m.numbers)
	m.passes.Move(m.computed.Column(m.out), rows)
	start := 0
	return m.inBatches(m.computed, m.out, func(results batch.Slice) error {
		start += results.Len
		return pass(start-results.Len, results)
	})
}

// compute appends the results of some rows to m.results, and lists their numbers in m.found.
func (m *memoizer) compute(k kernel.Kernel, rows batch.Column, misses []int32) error {
	m.found, m.unknown.Len = sized(m.found, len(misses)), 0
	if len(misses) == 0 {
		return nil
	}
	for i := range m.found {
		m.found[i] = int32(m.results.Len + i)
	}
	m.unknown = m.in().AppendRows(m.unknown, rows, misses)
	return m.inner(k, m.unknown, func(_ int, results batch.Slice) error {
		made := m.computed.Column(results)
		m.results = m.computed.Append(m.results, made)
		m.resultBytes += m.computed.RowBytes(made) * int64(made.Len)
		if m.resultBytes > maxMemoizedBytes {
			return errLargeResults
		}
		return nil
	})
}

// valueMemo is the resultMemo that goes by the fields themselves.
type valueMemo struct {
	*operator
	memo  *batch.Memo
	key   *batch.Type       // the fields that are read, side by side
	reads kernel.Projection // from a row to its key

	buffer batch.Slice
	keys   batch.Column // of the latest batch
}

func (o *operator) newValueMemo(memoized plan.Memoized) *valueMemo {
	var reads []kernel.Flow
	for i, path := range memoized.Reads {
		reads = append(reads, kernel.Flow{From: path, To: kernel.Path{i}})
	}
	key := memoized.KeyType(o.in())
	return &valueMemo{operator: o, memo: batch.NewMemo(key), key: key, reads: kernel.NewProjection(o.in(), key, reads)}
}

func (m *valueMemo) start(rows batch.Column) (isUsable, isEmpty bool) {
	if m.memo.Rests(rows.Len) {
		return false, false
	}
	m.limitMemo(m.memo)
	if only := m.reads[0].From; len(m.reads) == 1 && only.Size == m.key.Size {
		m.keys = rows.Field(only)
	} else {
		m.buffer = m.key.Resize(m.buffer, rows.Len)
		m.keys = m.key.Column(m.buffer)
		m.reads.Move(m.keys, rows)
	}
	return true, m.memo.IsEmpty()
}

func (m *valueMemo) recall(numbers []int32) []int32  { return m.memo.Recall(m.keys, numbers) }
func (m *valueMemo) remember(found, numbers []int32) { m.memo.Remember(found, numbers) }
func (m *valueMemo) giveUp()                         { m.memo.Rest() }
