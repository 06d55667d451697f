// Package parquet reads and writes Parquet files as batches of Go values, a column at a time.
//
// Package meta has the file's metadata, and package page the levels and physical values of one column. This package
// maps them to Go types. Open turns the schema into Shapes, which a Reader binds to the fields of its row type:
//
//   - A field that is one value in each row is a flatField. Its column is decoded straight into the batch. A
//     dictionary is converted to the field's type once, and then copied from by index.
//   - A list, a map or an optional struct is a nestedField. Its columns are decoded for a run of rows, and the values
//     are then assembled from the levels, one node of the type at a time.
//
// The bounds of a scan.Spec rule out row groups and pages by their statistics, and then single rows, before the other
// columns are decoded. Statistics go through the same conversion as values, and are used only where that keeps their
// order, so a row that passes the bounds is never left out. Nothing is skipped in a row group that may hold a bad
// value.
//
// A Writer does the reverse: a tree of shredders turns each batch into the levels and values of each column.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
)

// File is an open Parquet file.
type File struct {
	Shape *Shape

	name    string
	data    page.File
	footer  *footer
	columns []*Shape // the leaves of Shape, in the order of each row group's chunks
}

// Open reads a file's footer.
func Open(r io.ReaderAt, size int64, name string) (_ *File, err error) {
	f := &File{name: name, data: page.File{ReaderAt: r, Size: size}}
	defer page.Catch(f.report(&err))
	const tailLength = 8 // the footer's length, and the magic number
	tail := f.data.Bytes(meta.Range{Offset: max(size-tailLength, 0), Length: min(size, tailLength)})
	switch {
	case len(tail) == tailLength && string(tail[4:]) == "PARE":
		return nil, fmt.Errorf("%s is an encrypted Parquet file, which ferro cannot read", name)
	case len(tail) < tailLength || string(tail[4:]) != meta.Magic:
		return nil, fmt.Errorf("%s is not a Parquet file, or is cut short", name)
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	f.footer, err = decodeFooter(f.data.Bytes(meta.Range{Offset: size - tailLength - length, Length: length}))
	if err != nil {
		page.Damaged("%v", err)
	}
	f.readSchema()
	f.readAnnotations()
	f.checkRowGroups()
	return f, nil
}

// report returns what sets *err to a failure, with the file's name.
func (f *File) report(err *error) func(error) {
	return func(failure error) {
		if _, damaged := errors.AsType[*page.DamageError](failure); damaged {
			*err = fmt.Errorf("%s is damaged: %w", f.name, failure)
		} else {
			*err = fmt.Errorf("cannot read %s: %w", f.name, failure)
		}
	}
}

// checkRowGroups compares each count of rows with the columns' own counts, since Count reads nothing else.
func (f *File) checkRowGroups() {
	for _, group := range f.footer.RowGroups {
		if len(group.Chunks) != len(f.columns) {
			page.Damaged("a row group has %d columns, but the schema has %d", len(group.Chunks), len(f.columns))
		}
		for i, c := range f.columns {
			entries := group.Chunks[i].Entries
			if group.Rows < 0 || entries < group.Rows || entries > group.Rows && c.column.MaxRepetition == 0 {
				page.Damaged("a row group has %d rows, but its column %s has %d values", group.Rows, c.Name, entries)
			}
		}
	}
}

// middle is the offset by which a row group belongs to one piece of the file. It is always within the file, so that
// the group has an owner whatever its offsets say.
func (f *File) middle(group *meta.RowGroup) int64 {
	if len(group.Chunks) == 0 {
		return 1
	}
	var size int64
	for i := range group.Chunks {
		size += group.Chunks[i].Size
	}
	return max(1, min(group.Chunks[0].Start()+size/2, f.data.Size))
}
