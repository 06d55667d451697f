package csv

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
)

// Writer writes elements as the rows of one file.
type Writer struct {
	*option.Set
	out        io.Writer
	fields     []writtenField // nil for []string
	needHeader bool           // of []string, whose width the first row shows
	special    [256]bool      // bytes that put a cell in quotes
	buffer     []byte
	cell       []byte
	guard      guard
	guarded    int64
}

type writtenField struct {
	column.Column
	format     column.Formatter
	nullable   column.Nullable
	isNullable bool
	isText     bool
}

// NewWriter starts a file with the given columns of the schema.
func (s *Schema) NewWriter(out io.Writer, columns []column.Column) *Writer {
	w := &Writer{Set: s.options, out: out, needHeader: s.options.Header, guard: guardOf(s.options)}
	special := "\r\n" + w.Sep + string(w.Quote)
	if !w.Header { // with no header to show the separator, a reader goes by the rows
		special += strings.Join(commonSeparators[1:], "")
	}
	for _, c := range []byte(special) {
		w.special[c] = true
	}
	for _, c := range columns {
		f := writtenField{Column: c, format: column.NewFormatter(cellType(c), s.options)}
		if c.Local {
			f.format = column.LocalTimeFormatter(s.options)
		}
		f.isText = isFreeText(column.Saving, cellType(c))
		f.nullable, f.isNullable = column.AsNullable(c.Type)
		w.fields = append(w.fields, f)
	}
	if w.needHeader && columns != nil {
		w.appendRow(column.Names(columns))
		w.needHeader = false
	}
	return w
}

// Write adds the element at p.
func (w *Writer) Write(p unsafe.Pointer) error {
	if w.fields == nil {
		w.appendCells(*(*[]string)(p))
	} else {
		w.appendFields(p)
	}
	if len(w.buffer) < 64<<10 {
		return nil
	}
	return w.flush()
}

// Guarded counts the cells that have been guarded against a spreadsheet.
func (w *Writer) Guarded() int64 { return w.guarded }

// Close writes what is buffered.
func (w *Writer) Close() error { return w.flush() }

func (w *Writer) flush() error {
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

// appendCells names the columns as Spark does, so that reading with the default options loses no row.
func (w *Writer) appendCells(cells []string) {
	if w.needHeader {
		names := make([]string, max(len(cells), 1))
		for i := range names {
			names[i] = "_c" + strconv.Itoa(i)
		}
		w.appendRow(names)
		w.needHeader = false
	}
	w.appendRow(cells)
}

func (w *Writer) appendRow(cells []string) {
	for i, cell := range cells {
		if i > 0 {
			w.buffer = append(w.buffer, w.Sep...)
		}
		w.cell = append(w.cell[:0], cell...)
		w.appendCell(true)
	}
	w.buffer = append(w.buffer, '\n')
}

func (w *Writer) appendFields(element unsafe.Pointer) {
	for i := range w.fields {
		f := &w.fields[i]
		if i > 0 {
			w.buffer = append(w.buffer, w.Sep...)
		}
		p := f.At(element)
		if f.isNullable {
			p = f.nullable.Get(p)
		}
		if p == nil {
			w.buffer = append(w.buffer, w.NullValue()...)
			continue
		}
		w.cell = f.format(w.cell[:0], p)
		w.appendCell(f.isText)
	}
	w.buffer = append(w.buffer, '\n')
}

func (w *Writer) appendCell(isText bool) {
	if isText && w.guard.covers(asString(w.cell)) {
		w.cell = slices.Insert(w.cell, 0, guardMark)
		w.guarded++
	}
	if !w.needsQuotes(asString(w.cell)) {
		w.buffer = append(w.buffer, w.cell...)
		return
	}
	w.buffer = append(w.buffer, w.Quote)
	for _, c := range w.cell {
		if c == w.Quote || c == w.Escape {
			w.buffer = append(w.buffer, w.Escape)
		}
		w.buffer = append(w.buffer, c)
	}
	w.buffer = append(w.buffer, w.Quote)
}

// needsQuotes also covers what a reader would take for a null, padding, a comment, a byte-order mark or a first line
// that says what the file is.
func (w *Writer) needsQuotes(cell string) bool {
	if len(cell) == 0 || cell[0] <= ' ' || cell[len(cell)-1] <= ' ' || cell[0] == '#' || cell[0] == codeFence[0] ||
		cell[0] >= 0xfe || slices.Contains(w.NullValues, cell) || strings.HasPrefix(cell, "\uFEFF") ||
		len(cell) >= len(sepPrefix) && cell[len(sepPrefix)-1] == '=' && strings.EqualFold(cell[:len(sepPrefix)], sepPrefix) {
		return true
	}
	for i := range len(cell) {
		if w.special[cell[i]] {
			return true
		}
	}
	return false
}

func asString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
