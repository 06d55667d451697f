package compute

import (
	"cmp"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/plan"
)

// This file lets an operator recognize values by their indexes in Parquet dictionaries, which is several times quicker
// than looking at them. The indexes do not travel in the rows. The planner has found that each operator between the
// scan and this one gives one row for each that it gets, at once and in order, so rows can be matched by counting.

// scanIndexes is the indexes of the batch that a scan is giving.
type scanIndexes struct {
	columns []*scan.Indexes
	batch   int // It is different for each.
}

// indexesWanted returns what the next run of a scan will share with the operators above it.
func (t *task) indexesWanted(n *plan.Node) *scanIndexes {
	if t.indexes == nil {
		t.indexes = map[*plan.Node]*scanIndexes{}
	}
	if t.indexes[n] == nil {
		t.indexes[n] = new(scanIndexes)
	}
	return t.indexes[n]
}

// claimIndexes is for a scan that starts. Another run of it in this task gets its own.
func (o *operator) claimIndexes() *scanIndexes {
	defer delete(o.indexes, o.node)
	return cmp.Or(o.indexes[o.node], new(scanIndexes))
}

// column returns the indexes of a field, which the scan will fill if it has not started yet.
func (s *scanIndexes) column(field int) *scan.Indexes {
	for _, c := range s.columns {
		if c.Field == field {
			return c
		}
	}
	s.columns = append(s.columns, &scan.Indexes{Field: field})
	return s.columns[len(s.columns)-1]
}

// clear says that the next rows are of another batch, which has no indexes so far.
func (s *scanIndexes) clear() {
	s.batch++
	for _, c := range s.columns {
		c.Of = c.Of[:0]
	}
}

// maxCodes keeps an indexMemo in the processor's cache.
const maxCodes = 128 << 10

// indexMemo remembers a number for each combination of indexes, which it calls a code. It is empty at the start of each
// row group.
type indexMemo struct {
	scan    *scanIndexes
	columns []*scan.Indexes

	batch, taken int // the scan's batch, and how many of its rows have come
	dictionary   int

	numbers    []int32 // by code; -1 if it is unknown
	isEmpty    bool
	hasGivenUp bool

	codes, combined, unknown, misses []int32
}

// newIndexMemo returns nil unless the planner has found the columns that matter to the operator. It must be called
// before the operator reads its parent.
func (o *operator) newIndexMemo() *indexMemo {
	// Where functions share memory, rows may be held back, and equal rows may get different results.
	if len(o.node.IndexedBy) == 0 || len(o.sharing.private) > 0 || len(o.sharing.rules) > 0 {
		return nil
	}
	source := o.node.Parents[0]
	for !plan.Is[plan.Scan](source) {
		if len(source.Parents) == 0 { // The driver has put something in the place of the rest.
			return nil
		}
		source = source.Parents[0]
	}
	m := &indexMemo{scan: o.indexesWanted(source)}
	for _, field := range o.node.IndexedBy {
		m.columns = append(m.columns, m.scan.column(field))
	}
	return m
}

// take must be told of all the rows that reach the operator. It reports whether the memo can serve the next so many.
// A nil memo never can.
func (m *indexMemo) take(rows int) bool {
	if m == nil || m.hasGivenUp {
		return false
	}
	if m.batch != m.scan.batch {
		m.batch, m.taken = m.scan.batch, 0
	}
	m.taken += rows
	count, first := 1, m.columns[0]
	for _, c := range m.columns {
		count *= c.Count
		// Where most rows have a code of their own, the memo would only add to the work.
		if len(c.Of) < m.taken || count > maxCodes || int64(count) > c.Rows/2 {
			return false
		}
	}
	if m.dictionary != first.Dictionary {
		m.dictionary, m.numbers = first.Dictionary, sized(m.numbers, count)
		m.forget()
	}
	m.codes, m.combined = first.Of[m.taken-rows:m.taken], sized(m.combined, rows)
	for _, c := range m.columns[1:] {
		combineIndexes(m.combined, m.codes, c.Of[m.taken-rows:m.taken], int32(c.Count))
		m.codes = m.combined
	}
	return true
}

// start and giveUp make it a resultMemo.
func (m *indexMemo) start(rows batch.Column) (isUsable, isEmpty bool) {
	isUsable = m.take(rows.Len)
	return isUsable, m.isEmpty
}

func (m *indexMemo) giveUp() { m.hasGivenUp = true }

func combineIndexes(combined, codes, indexes []int32, count int32) {
	codes, indexes = codes[:len(combined)], indexes[:len(combined)]
	for i := range combined {
		combined[i] = codes[i]*count + indexes[i]
	}
}

// forget empties the memo, which may be nil.
func (m *indexMemo) forget() {
	if m != nil && len(m.numbers) > 0 {
		m.numbers[0], m.isEmpty = -1, true
		batch.Spread(m.numbers)
	}
}

// recall sets the number of each row that it knows of those that were last taken, and lists a row for each other code.
// Unless there are none, remember must be called next.
func (m *indexMemo) recall(numbers []int32) (misses []int32) {
	m.misses = m.misses[:0]
	if lookUpAll(numbers, m.numbers, m.codes) {
		m.unknown = m.unknown[:0]
		return nil
	}
	m.unknown = batch.Negatives(m.unknown, numbers)
	const isListed = -2
	for _, row := range m.unknown {
		if number := &m.numbers[m.codes[row]]; *number != isListed {
			*number, m.misses = isListed, append(m.misses, row)
		}
	}
	return m.misses
}

func lookUpAll(found, numbers, codes []int32) (foundAll bool) {
	var all int32
	found = found[:len(codes)]
	for i, code := range codes {
		number := numbers[code]
		found[i], all = number, all|number
	}
	return all >= 0
}

// remember takes a number for each row that recall listed, and completes numbers with them.
func (m *indexMemo) remember(found, numbers []int32) {
	m.isEmpty = false
	for i, row := range m.misses {
		m.numbers[m.codes[row]] = found[i]
	}
	for _, row := range m.unknown {
		numbers[row] = m.numbers[m.codes[row]]
	}
}
