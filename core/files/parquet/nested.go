package parquet

import (
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
)

// nestedField reads a list, a map, or a struct that may be null, into a field of the row.
type nestedField struct {
	offset   uintptr // in the row
	typ      *batch.Type
	leaves   []*nestedLeaf
	assemble assembler

	skipped  int // rows that have been passed, and that the leaves have yet to
	rowBytes int // the size of a row: first as the metadata suggests, and then as the last rows were
	values   batch.Slice
}

// nestedLeaf holds one column's part of the rows that are being assembled.
type nestedLeaf struct {
	*leaf
	faults      *faults
	maxRowBytes int

	repetitions, definitions []int32
	values                   batch.Slice // of the entries that have one
	bytes                    int
	rejected                 []rejection
}

type rejection struct {
	value int
	err   error
}

func (f *nestedField) open(group *meta.RowGroup) {
	var bytes int64
	for _, l := range f.leaves {
		l.open(group)
		bytes += l.chunk.UncompressedSize + l.chunk.Entries*int64(l.typ.Size)
	}
	f.skipped, f.rowBytes = 0, int(max(bytes, 0)/group.Rows)
}

// read fills the field of each of dst's rows, from those of the next n rows that are selected.
func (f *nestedField) read(dst batch.Column, n int, selected selection) {
	bytes := 0
	for _, l := range f.leaves {
		l.advance(f.skipped, func(repetitions []int32) { l.pages.Skip(len(repetitions)) })
		l.load(n)
		bytes += l.bytes
	}
	f.skipped, f.rowBytes = 0, bytes/n
	f.values = f.typ.Resize(f.values, n)
	values := f.typ.Column(f.values)
	f.typ.Clear(values)
	f.assemble(values)
	if selected == nil {
		f.typ.Move(fieldColumn(dst, f.offset), values)
	} else {
		f.typ.Gather(fieldColumn(dst, f.offset), values, selected)
	}
}

// advance calls take with the repetition levels of the next rows, a part of a page at a time. take must read or skip
// that many entries.
func (l *nestedLeaf) advance(rows int, take func(repetitions []int32)) {
	for started := false; rows > 0 || started && l.shape.repetition > 0; started = true {
		levels := l.pages.Repetitions()
		switch {
		case len(levels) == 0 && rows > 0:
			page.Damaged("a column has fewer values than the file has rows")
		case !started && levels[0] != 0:
			page.Damaged("a column starts in the middle of a row")
		}
		n := 0
		for ; n < len(levels) && (rows > 0 || levels[n] != 0); n++ {
			rows -= bit(levels[n] == 0)
		}
		if n == 0 {
			return
		}
		take(levels[:n])
	}
}

func (l *nestedLeaf) load(rows int) {
	l.repetitions, l.definitions, l.rejected = l.repetitions[:0], l.definitions[:0], l.rejected[:0]
	l.values.Len, l.bytes = 0, 0
	rowBytes := 0 // of the last row, if that is longer than a run
	l.advance(rows, func(repetitions []int32) {
		size := len(repetitions) * (int(l.typ.Size) + 8 + l.pages.ValueBytes())
		if slices.Contains(repetitions, 0) {
			rowBytes = 0
		}
		l.bytes, rowBytes = l.bytes+size, rowBytes+size
		if rowBytes-size > l.maxRowBytes {
			page.Fail(fmt.Errorf("a row of column %s is larger than ferro.files.maxRecordSize", l.path))
		}
		l.repetitions = append(l.repetitions, repetitions...)
		l.add(l.pages.Read(len(repetitions)))
	})
	if len(l.rejected) > 0 {
		owners := l.rowsOf(l.shape.place())
		for _, r := range l.rejected {
			l.faults.add(owners[r.value], l.path, r.err)
		}
	}
}

func (l *nestedLeaf) add(run page.Run) {
	if run.Definitions != nil {
		l.definitions = append(l.definitions, run.Definitions...)
	} else {
		l.definitions = appendCopies(l.definitions, l.shape.definition, run.Len)
	}
	var added batch.Slice
	before := l.values.Len
	l.values, added = l.typ.Extend(l.values, run.Count())
	l.store(l.typ.Column(added), &run, nil, func(i int, err error) {
		l.rejected = append(l.rejected, rejection{before + i, err})
	})
}

func appendCopies(levels []int32, level int32, n int) []int32 {
	start := len(levels)
	levels = slices.Grow(levels, n)[:start+n]
	for i := start; i < len(levels); i++ {
		levels[i] = level
	}
	return levels
}

// place picks out the entries of a column that each start one value of some shape above it.
type place struct{ definition, repetition int32 }

// place is that of the shape's values, without its nulls.
func (s *Shape) place() place { return place{s.definition, s.repetition} }

// slot is that of the shape's values and its nulls.
func (s *Shape) slot() place { return place{s.definition - int32(bit(s.Optional)), s.repetition} }

func (p place) has(definition, repetition int32) bool { return p.count(definition, repetition) == 1 }

// count is 1 for an entry that is defined as deeply as p and repeats no deeper, and otherwise 0. It has no branch.
func (p place) count(definition, repetition int32) int {
	return int(uint32(^((definition - p.definition) | (p.repetition - repetition))) >> 31)
}

// rowsOf returns the row of each value at a place.
func (l *nestedLeaf) rowsOf(p place) (rows []int) {
	row := -1
	for i, repetition := range l.repetitions {
		row += bit(repetition == 0)
		if p.has(l.definitions[i], repetition) {
			rows = append(rows, row)
		}
	}
	return rows
}
