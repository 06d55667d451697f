package parquet

import (
	"errors"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/parquet/page"
)

var errNull = errors.New("is null; make the field an Option")

// flatField reads a column that has one entry for each row into a field of the row, or of a plain struct within it.
type flatField struct {
	*leaf
	offset       uintptr // in the row
	required     []requirement
	faults       *faults
	isOnlyTested bool // Nothing but the bounds needs it.

	run              page.Run
	loaded           bool // run has the current rows
	positions, slots []int32
	present          batch.Slice
}

// requirement is an optional part of the file, the column or a struct around it, whose field cannot hold a null.
type requirement struct {
	definition int32
	path       string
}

// load decodes the levels and the physical values of the next n rows, which must be in one page.
func (f *flatField) load(n int) {
	if !f.loaded {
		f.run, f.loaded = f.pages.Read(n), true
	}
}

// skip passes the next n rows, and returns how many pages that spared.
func (f *flatField) skip(n int) (pages int) {
	if f.loaded {
		f.loaded = false
		return 0
	}
	return f.pages.Skip(n)
}

// read fills the field of each of dst's rows, from those of the next n rows that are selected.
func (f *flatField) read(dst batch.Column, n int, selected selection) {
	f.load(n)
	f.fill(fieldColumn(dst, f.offset), selected)
	f.loaded = false
}

// fill stores the selected rows of the loaded run.
func (f *flatField) fill(dst batch.Column, selected selection) {
	if f.run.Definitions == nil {
		f.store(dst, &f.run, selected, func(i int, err error) { f.faults.add(selected.row(i), f.path, err) })
		return
	}
	f.findPresent(selected)
	positions := f.positions
	if selected == nil {
		positions = nil
	}
	f.present = f.typ.Resize(f.present, len(f.slots))
	f.store(f.typ.Column(f.present), &f.run, positions, func(i int, err error) {
		f.faults.add(selected.row(int(f.slots[i])), f.path, err)
	})
	f.typ.Clear(dst)
	f.typ.Scatter(dst, f.slots, f.typ.Column(f.present))
	if len(f.required) > 0 {
		f.checkNulls(dst.Len, selected)
	}
}

// findPresent lists the selected rows that have a value: their slots in the selection, and, unless every row is
// selected, their positions among the run's values.
func (f *flatField) findPresent(selected selection) {
	levels, greatest := f.run.Definitions, f.shape.definition
	slots, count := page.Resize(f.slots, len(levels)), 0
	if selected == nil {
		for row, level := range levels {
			slots[count] = int32(row)
			count += bit(level == greatest)
		}
		f.slots = slots[:count]
		return
	}
	positions := page.Resize(f.positions, len(levels))
	for row, level := range levels {
		positions[row] = int32(count)
		count += bit(level == greatest)
	}
	count = 0
	for slot, row := range selected {
		slots[count], positions[count] = int32(slot), positions[row]
		count += bit(levels[row] == greatest)
	}
	f.slots, f.positions = slots[:count], positions[:count]
}

func (f *flatField) checkNulls(count int, selected selection) {
	for slot := range count {
		row := selected.row(slot)
		level := f.run.Definitions[row]
		if i := slices.IndexFunc(f.required, func(r requirement) bool { return level < r.definition }); i >= 0 {
			f.faults.add(row, f.required[i].path, errNull)
		}
	}
}

// bit is compiled without a branch.
func bit(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// selection lists, in order, the rows of a run that are wanted. The nil selection has them all.
type selection []int32

func (s selection) row(i int) int {
	if s == nil {
		return i
	}
	return int(s[i])
}

// count returns how many are selected of a run's n rows.
func (s selection) count(n int) int {
	if s == nil {
		return n
	}
	return len(s)
}

// countBefore returns how many of the selected rows come before a row.
func (s selection) countBefore(row int) int {
	if s == nil {
		return row
	}
	count, _ := slices.BinarySearch(s, int32(row))
	return count
}

func fieldColumn(rows batch.Column, offset uintptr) batch.Column {
	return rows.Field(&batch.Field{Offset: offset})
}
