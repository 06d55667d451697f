package parquet

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
	"github.com/ferro/ferro/core/files/scan"
)

// Request says what to read from a file.
type Request struct {
	Row     reflect.Type
	Options *option.Set
	Scan    scan.Spec
	// The row groups that are read are those whose middles lie in (Start, End].
	Start, End int64
	// A batch ends at about BatchBytes of strings and lists. A row of more than MaxRowBytes in one list is an error.
	BatchBytes, MaxRowBytes int

	// These are added to as the reading goes on.
	Skipped *scan.Skipped
	Dropped *int64
}

// Reader reads row groups as batches. It works in steps: runs of rows that lie within one page of every flat field.
type Reader struct {
	file    *File
	request Request
	rowType *batch.Type

	flat       []*flatField
	nested     []*nestedField
	leaves     []*leaf // of both those
	constants  []constantField
	filters    []*filter
	jointTests []*jointTest
	indexed    []indexedField
	ranker     *ranker // nil unless the scan has a ranking that statistics can serve
	excluded   bool    // the bounds rule out a constant field, and so every row
	canSift    bool    // the request wants every row tested, and the filters can do all of that

	group     rowGroup   // the one that is being read
	groups    []rowGroup // those that are yet to be opened
	row, left int64      // the number of rows in the file before the next, and in its group from it on
	filtering bool       // whether the bounds apply in this group
	rest      int        // how many more steps read every row, without testing the bounds
	selection selection
	faults    faults
	badRow    error // It is reported once the rows before it have been given.
}

type rowGroup struct {
	*meta.RowGroup
	rowsBefore int64
	best       *scan.Value // if the scan has a ranking: no row of the group ranks before this
}

// NewReader binds the request's row type to the file's schema.
func (f *File) NewReader(request Request) (*Reader, error) {
	r := &Reader{file: f, request: request, rowType: batch.TypeOf(request.Row), selection: make(selection, page.MaxRun)}
	b := &binder{Request: request, reader: r, mask: request.Scan.Mask(request.Row)}
	if err := b.bindRow(); err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	r.arrangeFilters()
	r.bindIndexes()
	if len(request.Scan.Packed) > 0 {
		r.packFields()
	}
	return r, r.chooseGroups()
}

// wholeColumn returns what reads a field of the row, if that is one column whose equal values give equal fields.
func (r *Reader) wholeColumn(field int) *flatField {
	wanted := r.rowType.Fields()[field]
	i := slices.IndexFunc(r.flat, func(f *flatField) bool { return f.offset == wanted.Offset && f.typ == wanted.Type })
	if i < 0 || !r.flat[i].shareable {
		return nil
	}
	return r.flat[i]
}

// packFields moves the fields, which have been bound to the whole row, to their places in the scan's packed rows.
func (r *Reader) packFields() {
	whole := r.rowType
	r.rowType = r.request.Scan.RowType(whole)
	move := func(offset *uintptr) {
		for place, i := range r.request.Scan.Packed {
			if field := whole.Fields()[i]; field.Offset <= *offset && *offset < field.Offset+field.Size {
				*offset += r.rowType.Fields()[place].Offset - field.Offset
				return
			}
		}
	}
	for _, f := range r.flat {
		move(&f.offset)
	}
	for _, f := range r.nested {
		move(&f.offset)
	}
	for i := range r.constants {
		move(&r.constants[i].offset)
	}
}

// arrangeFilters adds the scan's tests, puts the dearest filters last, and finds whether they leave nothing untested.
func (r *Reader) arrangeFilters() {
	spec, tested := r.request.Scan, 0
	for _, test := range spec.Tests {
		tested += bit(r.bindTest(test))
	}
	slices.SortStableFunc(r.filters, func(a, b *filter) int { return bit(a.isDear()) - bit(b.isDear()) })
	for _, f := range r.filters {
		for _, b := range f.bounds {
			tested += bit(b.sieve != nil)
		}
	}
	r.canSift = spec.WantsSifted && tested == len(spec.Bounds)+len(spec.Tests)
}

// IsSifted reports whether every row of the latest batch has passed all the bounds and tests.
func (r *Reader) IsSifted() bool { return r.canSift && r.filtering }

// chooseGroups lists the row groups of this piece that the bounds do not rule out.
func (r *Reader) chooseGroups() (err error) {
	defer page.Catch(r.file.report(&err))
	var rows int64
	anyWanted, first := false, r.request.Start == 0
	for i := range r.file.footer.RowGroups {
		group := &r.file.footer.RowGroups[i]
		middle := r.file.middle(group)
		own := middle > r.request.Start && middle <= r.request.End
		// The first piece counts the file as skipped, so it looks at the other pieces' groups until one is wanted.
		if group.Rows > 0 && (own || first && !anyWanted) {
			wanted := !r.excludes(group)
			anyWanted = anyWanted || wanted
			if own && wanted {
				r.groups = append(r.groups, rowGroup{RowGroup: group, rowsBefore: rows})
			} else if own {
				r.request.Skipped.RowGroups++
			}
		}
		rows += group.Rows
	}
	if first && !anyWanted && rows > 0 {
		r.request.Skipped.Files++
	}
	if r.ranker != nil {
		r.rankGroups()
	}
	return nil
}

// excludes reports whether a whole row group can be skipped.
func (r *Reader) excludes(group *meta.RowGroup) bool {
	fails := func(f *filter) bool {
		chunk := &group.Chunks[f.field.shape.index]
		return f.excludes(chunk.Statistics, chunk.Entries)
	}
	return (r.excluded || slices.ContainsFunc(r.filters, fails)) && r.isClean(group)
}

// isClean reports whether a row group surely has no bad value in the columns that are read. Any other group is read
// as if there were no bounds.
func (r *Reader) isClean(group *meta.RowGroup) bool {
	return !slices.ContainsFunc(r.leaves, func(l *leaf) bool { return !l.isClean(group) })
}

func (r *Reader) openGroup() {
	group := r.groups[0]
	r.group, r.groups, r.row, r.left = group, r.groups[1:], group.rowsBefore, group.Rows
	r.filtering, r.rest = len(r.filters)+len(r.jointTests) > 0 && r.isClean(group.RowGroup), 0
	for _, f := range r.flat {
		f.open(group.RowGroup)
	}
	for _, f := range r.nested {
		f.open(group.RowGroup)
	}
	for _, f := range r.filters {
		f.open()
	}
	for _, f := range r.indexed {
		f.open(group.Rows)
	}
}

// Decode fills the front of dst, and returns how many rows that took: 0 at the end. A row that does not fit the row
// type is a *column.Malformed, unless the options say to drop it. The rows before it come first, so that whether a
// Take meets it does not depend on where batches end.
func (r *Reader) Decode(dst batch.Slice) (filled int, err error) {
	defer page.Catch(r.file.report(&err))
	// Steps that yield few rows share a batch, until it is half full.
	for bytes := 0; r.badRow == nil && 2*filled < dst.Len && 2*bytes < r.request.BatchBytes; {
		r.skipOutranked()
		if r.left == 0 {
			if len(r.groups) == 0 || filled > 0 && !r.mayShareBatch(r.groups[0]) {
				break
			}
			r.openGroup()
		}
		if n := r.excludedRows(); n > 0 {
			r.skip(n)
			continue
		}
		n, rowBytes := r.stepSize(dst.Len - filled)
		kept := r.step(r.rowType.Column(dst).Sub(filled, filled+n), filled)
		filled, bytes = filled+kept, bytes+kept*rowBytes
	}
	if filled == 0 {
		return 0, r.badRow
	}
	return filled, nil
}

// mayShareBatch reports whether the next row group may add to a batch of the current one. A batch is sifted either
// wholly or not at all, and its indexes are those of one dictionary.
func (r *Reader) mayShareBatch(next rowGroup) bool {
	return len(r.indexed) == 0 && (!r.canSift || r.filtering == r.isClean(next.RowGroup))
}

// excludedRows returns how many of the next rows are ruled out by the statistics of some page.
func (r *Reader) excludedRows() (n int) {
	if r.filtering {
		for _, f := range r.filters {
			n = max(n, f.excludedRows())
		}
	}
	return n
}

// stepSize returns how many rows to take next, and about how many bytes each refers to.
func (r *Reader) stepSize(room int) (n, rowBytes int) {
	n = int(min(int64(min(room, page.MaxRun)), r.left))
	for _, f := range r.flat {
		n = min(n, f.pages.MustHaveMore())
		if f.shape.column.Physical >= meta.ByteArray {
			rowBytes += f.pages.ValueBytes()
		}
	}
	for _, f := range r.nested {
		rowBytes += f.rowBytes
	}
	return min(n, max(1, r.request.BatchBytes/max(rowBytes, 1))), rowBytes
}

func (r *Reader) skip(n int) {
	for _, f := range r.flat {
		r.request.Skipped.Pages += int64(f.skip(n))
	}
	for _, f := range r.nested {
		f.skipped += n
	}
	r.row, r.left = r.row+int64(n), r.left-int64(n)
}

// step reads as many rows as dst has room for, stores those that are wanted at its front, and returns their number.
// Filled is how many rows the batch has before them.
func (r *Reader) step(dst batch.Column, filled int) (kept int) {
	n, first := dst.Len, r.row
	selected := r.selectRows(n)
	if selected != nil {
		dst = dst.Sub(0, len(selected))
	}
	if dst.Len == 0 {
		r.skip(n)
	} else {
		r.read(dst, n, selected)
		for _, f := range r.indexed {
			f.add(filled, selected)
		}
	}
	if len(r.faults) > 0 {
		return r.dropFaults(dst, first, selected)
	}
	return dst.Len
}

// Choosing rows costs more than it saves when most pass. The next few steps then read every row.
const stepsWithoutSelection = 15

// selectRows applies the bounds and tests to the next n rows.
func (r *Reader) selectRows(n int) (selected selection) {
	if !r.filtering {
		return nil
	}
	if r.rest > 0 {
		r.rest--
		return nil
	}
	for _, f := range r.filters {
		selected = f.narrow(n, selected, r.selection)
		if len(selected) == 0 {
			return selected
		}
	}
	for _, test := range r.jointTests {
		selected = test.narrow(n, selected, r.selection)
		if len(selected) == 0 {
			return selected
		}
	}
	if r.canSift && len(selected) == n {
		return nil
	}
	if !r.canSift && 8*len(selected) > 7*n {
		r.rest = stepsWithoutSelection
		return nil
	}
	return selected
}

func (r *Reader) read(dst batch.Column, n int, selected selection) {
	for _, f := range r.flat {
		if f.isOnlyTested && r.IsSifted() {
			f.skip(n)
		} else {
			f.read(dst, n, selected)
		}
	}
	for _, f := range r.nested {
		f.read(dst, n, selected)
	}
	for i := range r.constants {
		r.constants[i].read(dst)
	}
	r.row, r.left = r.row+int64(n), r.left-int64(n)
}

// faults are the values of the current step that do not fit their fields.
type faults []fault

type fault struct {
	row  int // in the step
	path string
	err  error
}

func (f *faults) add(row int, path string, err error) { *f = append(*f, fault{row, path, err}) }

// dropFaults takes the bad rows out of dst, and returns how many are left. It ends dst at the first bad row that may
// not be dropped. A scan that drops rows has no bounds, so dst then has every row of the step.
func (r *Reader) dropFaults(dst batch.Column, first int64, selected selection) (kept int) {
	faults := r.faults
	r.faults = faults[:0]
	slices.SortStableFunc(faults, func(a, b fault) int { return a.row - b.row })
	bad := make([]bool, dst.Len)
	for _, f := range faults {
		if fatal := column.IsFatal(f.err); fatal || !r.request.Options.DropMalformed {
			reason := fmt.Sprintf("column %s: %v", f.path, f.err)
			r.badRow = &column.Malformed{Row: first + int64(f.row) + 1, Reason: reason, Fatal: fatal}
			dst = dst.Sub(0, selected.countBefore(f.row))
			break
		}
		bad[f.row] = true
	}
	for row := range dst.Len {
		if !bad[row] {
			r.rowType.Set(dst.At(kept), dst.At(row))
			kept++
		}
	}
	if kept < dst.Len {
		*r.request.Dropped += int64(dst.Len - kept)
	}
	return kept
}

// Close lets other readers use this one's memory.
func (r *Reader) Close() error {
	for _, l := range r.leaves {
		l.pages.Close()
	}
	return nil
}
