package parquet

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"unsafe"

	pq "github.com/parquet-go/parquet-go"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
)

// Reader reads row groups as elements. It touches only the columns that the element has.
type Reader struct {
	name    string
	options *option.Set
	read    readFunc
	cursors []*cursor

	groups []rowGroup
	row    int64 // the number of the current row in the file, from 1
	left   int64 // rows in the current group
	bytes  int64 // of strings and binary values so far
	arena  []byte

	inMethod bool // of a field's type, whose panic is no fault of the file

	err error             // ends the reading
	bad *column.Malformed // the current row's first fault; the row is read on, to keep the cursors in step
}

type rowGroup struct {
	pq.RowGroup
	rowsBefore int64
}

// NewReader reads the row groups whose middles lie in (start, end].
func (f *File) NewReader(elem reflect.Type, options *option.Set, start, end int64) (_ *Reader, err error) {
	defer contain(f.name, &err)
	r := &Reader{name: f.name, options: options}
	columns, err := column.Reading.Columns(elem, "parquet")
	if err != nil {
		return nil, err
	}
	if columns[0].Type == elem && len(f.Shape.Parts) == 1 {
		columns[0].Name = f.Shape.Parts[0].Name
	}
	if r.read, err = r.record(f.Shape, columns, ""); err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	var rows int64
	for i, group := range f.file.RowGroups() {
		if middle := f.middle(i); middle > start && middle <= end {
			r.groups = append(r.groups, rowGroup{group, rows})
		}
		rows += group.NumRows()
	}
	return r, nil
}

// middle is at least 1, so that the group has an owner whatever its offsets say.
func (f *File) middle(group int) int64 {
	chunks := f.file.Metadata().RowGroups[group].Columns
	if len(chunks) == 0 {
		return 1
	}
	var size int64
	for i := range chunks {
		size += chunks[i].MetaData.TotalCompressedSize
	}
	first := &chunks[0].MetaData
	start := first.DataPageOffset
	if first.DictionaryPageOffset > 0 {
		start = min(start, first.DictionaryPageOffset)
	}
	return max(1, start+size/2)
}

// Read fills the zero element at p. It returns io.EOF at the end, and a *column.Malformed for a row that does not fit.
func (r *Reader) Read(p unsafe.Pointer) (err error) {
	defer func() {
		if !r.inMethod {
			blame(r.name, recover(), &err)
		}
	}()
	for r.left <= 0 {
		if len(r.groups) == 0 {
			return io.EOF
		}
		r.row, r.left = r.groups[0].rowsBefore, r.groups[0].NumRows()
		for _, c := range r.cursors {
			c.open(r.groups[0])
		}
		r.groups = r.groups[1:]
	}
	r.row, r.left, r.bad = r.row+1, r.left-1, nil
	r.read(p)
	switch {
	case r.err != nil:
		return fmt.Errorf("%s: cannot read row %d: %w", r.name, r.row, r.err)
	case r.bad != nil:
		return r.bad
	}
	return nil
}

// Offset measures how much has been read.
func (r *Reader) Offset() int64 { return r.bytes }

// Close returns the pages in use to the library.
func (r *Reader) Close() error {
	for _, c := range r.cursors {
		c.close()
	}
	return nil
}

func (r *Reader) reject(path string, err error) {
	if r.bad == nil {
		r.bad = &column.Malformed{
			Row: r.row, Reason: fmt.Sprintf("column %s: %v", path, err), Fatal: errors.Is(err, column.ErrAmbiguousDate),
		}
	}
}

// keep copies bytes out of a page, many short strings to one allocation.
func (r *Reader) keep(text []byte) string {
	const block = 32 << 10
	if len(text) > cap(r.arena)-len(r.arena) {
		r.arena = make([]byte, 0, max(block, len(text)))
	}
	start := len(r.arena)
	r.arena = append(r.arena, text...)
	r.bytes += int64(len(text))
	return unsafe.String(unsafe.SliceData(r.arena[start:]), len(text))
}
