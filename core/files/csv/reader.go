package csv

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
)

// Reader reads the records of one range of a file as elements.
type Reader struct {
	records
	header    []string
	fields    []field // nil for []string
	folders   []column.Setter
	elem      reflect.Type
	plain     plainRun
	keepBlank bool // every field is nullable, so a row of empty cells is data
}

// field is a column that one of the file's cells fills.
type field struct {
	column.Column
	cell       int
	parse      column.Parser
	nullable   column.Nullable
	isNullable bool
	isString   bool
	isInt64    bool
}

// NewReader reads the file's header, and moves to the first record that starts in (start, end].
func (s *Schema) NewReader(source *lines.Source, start, end int64) (*Reader, error) {
	seekable, err := source.Seekable()
	if err != nil {
		return nil, err
	}
	r := &Reader{elem: s.elem, records: records{tokenizer: tokenizer{Set: s.options}, maxSpan: int64(source.MaxLine)}}
	if !seekable && start > 0 {
		r.scanner, err = source.Scan(start, end)
		return r, err
	}
	if !seekable {
		end = lines.NoEnd
	}
	if r.scanner, err = source.Scan(0, lines.NoEnd); err != nil {
		return nil, err
	}
	top := r.scanner.Offset()
	if err := r.readHeader(s, source); errors.Is(err, io.EOF) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	if r.allowsPlain() {
		r.plain.width = r.width()
	}
	if start > 0 || end != lines.NoEnd {
		r.maxSpan = min(r.maxSpan, maxCutSpan)
	}
	// The first line belongs to the first range even if that ends inside a byte-order mark.
	r.scanner.SetEnd(max(end, top))
	if start == 0 {
		return r, nil
	}
	return r, r.seek(source, max(start, top), end)
}

// Names returns the cells of the file's header, if it has one.
func (r *Reader) Names() []string { return r.header }

// Reject returns the error that makes the record read last a bad one.
func (r *Reader) Reject(reason string) error { return r.malformed("%s", reason) }

// Offset is how far into the file's text the reader has come.
func (r *Reader) Offset() int64 { return r.scanner.Offset() }

// Read fills the zero element at p. It returns io.EOF at the end, and a *column.Malformed for a bad record.
func (r *Reader) Read(p unsafe.Pointer) error {
	for {
		if err := r.next(); err != nil {
			return err
		}
		if !r.blank() || r.keepBlank && len(r.cells) == r.width() {
			break
		}
	}
	if err := r.readRecord(p); err != nil {
		return err
	}
	for _, set := range r.folders {
		set(p)
	}
	return nil
}

func (r *Reader) readRecord(p unsafe.Pointer) error {
	if r.stray != 0 {
		return r.checkQuotes()
	}
	if r.fields == nil {
		return r.readCells(p)
	}
	if len(r.cells) != r.width() {
		if err := r.checkWidth(); err != nil {
			return err
		}
	}
	for i := range r.fields {
		f := &r.fields[i]
		if err := r.store(f, r.cells[f.cell], f.At(p)); err != nil {
			bad := r.malformed("column %s: %q %v", r.columnName(f), column.Excerpt(r.cells[f.cell]), err)
			if cell := strings.TrimSpace(r.cells[f.cell]); slices.Contains(nullSpellings, strings.ToLower(cell)) {
				bad.Reason += fmt.Sprintf(`; if it means no value, give "nullValue=%s" and read it as an Option`, cell)
			}
			bad.Fatal = errors.Is(err, column.ErrAmbiguousDate)
			return bad
		}
	}
	return nil
}

var nullSpellings = []string{"na", "n/a", "#n/a", "null", "none", "nil", "-", "?", `\n`}

var errEmpty = errors.New("is no value; make the field an Option")

func (r *Reader) store(f *field, cell string, p unsafe.Pointer) error {
	if !f.isString {
		if cell == "" || cell == r.NullValue() || cell[0] <= ' ' && strings.TrimSpace(cell) == "" {
			return r.storeNothing(f, cell, p)
		}
		if f.isNullable {
			p = f.nullable.Fill(p)
		}
		return f.parse(cell, p)
	}
	// Quotes keep a string from being null.
	if cell == r.NullValue() && !r.isQuoted(f.cell) {
		return nil
	}
	if f.isNullable {
		p = f.nullable.Fill(p)
	}
	*(*string)(p) = cell
	if !utf8.ValidString(cell) && !r.KeepStrayBytes {
		return column.ErrNotUTF8
	}
	return nil
}

func (r *Reader) storeNothing(f *field, cell string, p unsafe.Pointer) error {
	switch {
	case f.isNullable && column.Reading.IsBytes(f.nullable.Inner) && cell == "" && r.isQuoted(f.cell):
		f.nullable.Fill(p)
	case f.isNullable || column.Reading.IsBytes(f.Type):
	// Such as the zero netip.Addr.
	case column.Reading.IsText(f.Type) && (r.isQuoted(f.cell) || column.Reading.MayCall(f.Type)):
		return f.parse(cell, p)
	default:
		return errEmpty
	}
	return nil
}

func (r *Reader) readCells(p unsafe.Pointer) error {
	if !utf8.ValidString(r.raw) && !r.KeepStrayBytes {
		return r.malformed("the record %v", column.ErrNotUTF8)
	}
	*(*[]string)(p) = slices.Clone(r.cells)
	return nil
}

func (r *Reader) width() int { return cmp.Or(len(r.header), len(r.fields)) }

// checkWidth holds a row to its header, since a row with a cell too many or too few has shifted ones.
func (r *Reader) checkWidth() error {
	switch {
	case r.header == nil && len(r.cells) > len(r.fields):
		return nil
	case r.header == nil:
		return r.malformed("the record has %d cells for %d fields%s", len(r.cells), len(r.fields), r.sepHint(r.raw))
	case len(r.cells) < len(r.header):
		return r.malformed("the record has %d cells but the header has %d", len(r.cells), len(r.header))
	case r.Quote != 0 && strings.Contains(r.raw, r.Sep+" "+string(r.Quote)):
		return r.malformed(`the record has %d cells but the header has %d; if spaces come before quotes, give "ignoreLeadingWhiteSpace=true"`, len(r.cells), len(r.header))
	}
	return r.malformed("the record has %d cells but the header has %d; a cell that holds %q must be in quotes",
		len(r.cells), len(r.header), r.Sep)
}

func (r *Reader) columnName(f *field) string {
	if r.header == nil {
		return f.Name
	}
	return strings.TrimSpace(r.header[f.cell])
}

func newField(c column.Column, cell int, s *Schema) field {
	f := field{
		Column: c, cell: cell, parse: column.NewParser(cellType(c), s.options),
		isString: column.Reading.IsString(cellType(c)),
	}
	f.isInt64 = column.IsSigned(c.Type) && c.Type.Size() == 8 && !column.Reading.IsText(c.Type)
	f.nullable, f.isNullable = column.AsNullable(c.Type)
	return f
}
