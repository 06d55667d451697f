package csv

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/scan"
)

// Reader reads the records of one range of a file as elements.
type Reader struct {
	records
	binding
	dialect  *Dialect
	elem     reflect.Type
	rawCells bool     // the element is []string or a map
	keys     []string // of a map
	width    int      // the cells that a record must have; with no header it may have more
	guard    guard
	run      run

	emptyRows int // that ReadCells has met
}

// NewReader moves to the first record that starts in (start, end], or to the file's first if start is 0.
// It fills only the fields that mask needs.
func (s *Schema) NewReader(source *lines.Source, d *Dialect, start, end int64, mask scan.Mask) (*Reader, error) {
	r, err := s.newReader(d, source.Name)
	if err != nil {
		return nil, err
	}
	r.maxSpan = int64(source.MaxLine)
	if last := s.lastRun; last != nil {
		r.run.marks, r.run.rows, r.run.rowBytes = last.marks, last.rows, last.rowBytes
	}
	s.lastRun = &r.run
	r.fields = slices.DeleteFunc(r.fields, func(f field) bool {
		return !mask.Needs(f.Offset, f.Type) && !column.Reading.MayCall(f.Type) // a method may have effects
	})
	seekable, err := source.Seekable()
	switch {
	case err != nil:
		return nil, err
	case !seekable && start > 0 || s.options.Header && d.Header == nil:
		r.scanner = new(lines.ScanText(""))
		return r, nil
	case !seekable || start == 0 && end == lines.NoEnd:
		r.scanner, err = source.Top()
		if err == nil {
			r.scanner.SkipTo(d.Start)
		}
		return r, err
	}
	r.maxSpan = min(r.maxSpan, maxCutSpan)
	// The first record belongs to the first range, wherever that ends.
	r.scanner = source.ScanFrom(d.Start, max(end, d.Start))
	if start == 0 {
		return r, nil
	}
	return r, r.seek(source, max(start, d.Start), max(end, d.Start))
}

func (s *Schema) newReader(d *Dialect, path string) (_ *Reader, err error) {
	r := &Reader{dialect: d, elem: s.elem, rawCells: s.Columns == nil, width: d.Width, guard: guardOf(s.options)}
	r.Set = d.apply(s.options)
	if r.rawCells && isStringMap(s.elem) {
		return r, r.findKeys(path)
	}
	if r.rawCells || s.options.Header && d.Header == nil {
		return r, nil
	}
	r.binding, err = s.bind(d, path)
	if err != nil {
		return nil, err
	}
	r.fields = slices.Clone(r.fields)
	for i := range r.fields {
		if f := &r.fields[i]; !f.isString {
			f.parse = d.Convention(f.cell).Parser(f.valueType, s.options)
		}
	}
	if d.Header == nil {
		r.width = len(r.fields)
	}
	r.planRuns()
	return r, nil
}

// Folders returns the columns that come from the file's column=value folders.
func (r *Reader) Folders() []column.FolderField { return r.folders }

// Offset is how far into the file's text the reader has come.
func (r *Reader) Offset() int64 { return r.scanner.Offset() }

// Read fills the zero element at p. It returns io.EOF at the end, and a *column.Malformed for a bad record.
func (r *Reader) Read(p unsafe.Pointer) error {
	for {
		if err := r.next(); err != nil {
			return err
		}
		if !r.blank() || r.keepsBlank && len(r.cells) == r.width {
			return r.readRecord(p)
		}
	}
}

// ReadCells returns the next row of a table whose columns are not known, with the checks of Read. The cells last
// until the next call. A blank row has none.
func (r *Reader) ReadCells() ([]string, error) {
	if err := r.next(); err != nil {
		return nil, err
	}
	if r.blank() {
		if len(r.cells) > 1 {
			r.emptyRows++
		}
		return nil, nil
	}
	if err := cmp.Or(r.checkSyntax(), r.checkEncoding()); err != nil {
		return nil, err
	}
	r.pad()
	if r.dialect.Header == nil && len(r.cells) != r.width {
		return nil, r.malformed("the record has %s but most have %d", cellCount(len(r.cells)), r.width)
	}
	return r.cells, r.checkWidth()
}

// EmptyRows counts the rows of nothing but separators that ReadCells has met.
func (r *Reader) EmptyRows() int { return r.emptyRows }

// Names returns the names in the file's header, as fields must spell them.
func (r *Reader) Names() []string { return r.unguarded(r.dialect.Header) }

func (r *Reader) unguarded(cells []string) []string {
	cells = slices.Clone(cells)
	for i, cell := range cells {
		cells[i] = r.guard.remove(cell)
	}
	return cells
}

func (r *Reader) readRecord(p unsafe.Pointer) error {
	if err := r.checkSyntax(); err != nil {
		return err
	}
	if r.rawCells && r.keys == nil {
		return r.readRawCells(p)
	}
	r.pad()
	if err := r.checkWidth(); err != nil {
		return err
	}
	if r.rawCells {
		return r.readMap(p)
	}
	for i := range r.fields {
		f := &r.fields[i]
		if err := r.store(f, r.cells[f.cell], r.quoted[f.cell], f.At(p)); err != nil {
			return r.cellError(f, err)
		}
	}
	for _, folder := range r.folders {
		folder.Set(p)
	}
	return nil
}

func (r *Reader) readRawCells(p unsafe.Pointer) error {
	if err := r.checkEncoding(); err != nil {
		return err
	}
	*(*[]string)(p) = r.unguarded(r.cells)
	return nil
}

var errEmpty = errors.New("is no value; make the field an Option")

// store fills the zero field at p from a cell.
func (r *Reader) store(f *field, cell string, quoted bool, p unsafe.Pointer) error {
	if f.isString {
		return r.storeString(f, cell, quoted, p)
	}
	if cell == "" || cell[0] <= ' ' && strings.TrimSpace(cell) == "" || slices.Contains(r.NullValues, cell) {
		return r.storeNothing(f, cell, quoted, p)
	}
	if f.isNull != nil && f.isNull(cell) {
		return nil
	}
	if f.isNullable {
		p = f.nullable.Fill(p)
	}
	if f.isFreeText {
		cell = r.guard.remove(cell)
	}
	return f.parse(cell, p)
}

func (r *Reader) storeString(f *field, cell string, quoted bool, p unsafe.Pointer) error {
	// Quotes keep a string from being null.
	if !quoted && (cell == "" && r.NullValues == nil || slices.Contains(r.NullValues, cell)) {
		return nil
	}
	if f.isNullable {
		p = f.nullable.Fill(p)
	}
	*(*string)(p) = r.guard.remove(cell)
	if !utf8.ValidString(cell) && !r.KeepStrayBytes {
		return column.ErrNotUTF8
	}
	return nil
}

func (r *Reader) storeNothing(f *field, cell string, quoted bool, p unsafe.Pointer) error {
	switch {
	case f.isNullable:
		if cell == "" && quoted && column.Reading.IsBytes(f.valueType) {
			f.nullable.Fill(p)
		}
	case column.Reading.IsBytes(f.Type):
	case column.Reading.IsText(f.Type) && (quoted || column.Reading.MayCall(f.Type)):
		return f.parse(cell, p) // some types have a value with no text, such as the zero netip.Addr
	default:
		return errEmpty
	}
	return nil
}
