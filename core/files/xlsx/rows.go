package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/scalar"
)

// rowNumber stands for a row's number, which a task cannot know. XML cannot hold this byte, so no text has it.
// For the same reason each row is one line.
const rowNumber = "\x00"

// exactDigits is how many significant digits a spreadsheet keeps of a number.
const exactDigits = 15

// Sheet is an element type as the columns of a sheet.
type Sheet struct {
	cells  []cell
	header bool
	zone   *time.Location
}

// cell is how one column is written.
type cell struct {
	column.Column
	letters    string // the column's name in a reference, such as AB
	nullable   column.Nullable
	isNullable bool
	kind       kind
	format     column.Formatter
	width      int
}

type kind int

const (
	text  kind = iota
	exact      // an integer or a decimal
	float
	boolean
	date
	instant
)

// NewSheet takes columns whose values text can spell.
func NewSheet(columns []column.Column, options *option.Set) (*Sheet, error) {
	if len(columns) == 0 || len(columns) > maxColumns {
		return nil, fmt.Errorf("a workbook needs a single value, or a struct of at most %d columns", maxColumns)
	}
	s := &Sheet{header: options.Header, zone: options.TimeZone}
	for i, c := range columns {
		next, t := cell{Column: c, letters: letters(i)}, c.Type
		next.nullable, next.isNullable = column.AsNullable(t)
		if next.isNullable {
			t = next.nullable.Inner
		}
		next.kind, next.width = kindOf(t)
		next.format = column.NewFormatter(t, options)
		s.cells = append(s.cells, next)
	}
	return s, nil
}

// kindOf also gives a width for the column, since a spreadsheet shows a date that does not fit as ####.
func kindOf(t reflect.Type) (_ kind, width int) {
	switch {
	case column.IsTime(t):
		return instant, 20
	case scalar.IsDate(t):
		return date, 12
	case scalar.IsDecimal(t):
		return exact, 14
	case column.Saving.IsText(t):
	case column.IsSigned(t), column.IsUnsigned(t):
		return exact, 12
	case column.IsFloat(t):
		return float, 12
	case t.Kind() == reflect.Bool:
		return boolean, 8
	}
	return text, 18
}

func letters(index int) string {
	if index < 26 {
		return string(rune('A' + index))
	}
	return letters(index/26-1) + letters(index%26)
}

func (s *Sheet) headerRow() []byte {
	row := []byte(`<row r="` + rowNumber + `">`)
	for _, c := range s.cells {
		row = fmt.Appendf(c.appendStart(row), ` s="%d"`, headerStyle)
		row = appendText(row, bytes.ToValidUTF8([]byte(c.Name), nil))
	}
	return append(row, "</row>\n"...)
}

// RowWriter writes one task's elements as rows that have no numbers yet.
type RowWriter struct {
	*Sheet
	out    io.Writer
	buffer []byte
	value  []byte
	rows   int
}

// NewRowWriter starts to write to out.
func (s *Sheet) NewRowWriter(out io.Writer) *RowWriter { return &RowWriter{Sheet: s, out: out} }

// Write adds the element at p. None leaves its cell empty.
func (w *RowWriter) Write(element unsafe.Pointer) error {
	w.rows++
	if w.rows > MaxRows {
		return ErrTooManyRows
	}
	w.buffer = append(w.buffer, `<row r="`+rowNumber+`">`...)
	for i := range w.cells {
		c := &w.cells[i]
		p := c.At(element)
		if c.isNullable {
			p = c.nullable.Get(p)
		}
		if p == nil {
			continue
		}
		if err := w.appendCell(c, p); err != nil {
			return fmt.Errorf("column %s: %q %w", c.Name, column.Excerpt(string(w.value)), err)
		}
	}
	w.buffer = append(w.buffer, "</row>\n"...)
	if len(w.buffer) < 64<<10 {
		return nil
	}
	return w.Close()
}

// Close writes what is buffered.
func (w *RowWriter) Close() error {
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

func (c *cell) appendStart(dst []byte) []byte {
	return append(append(append(dst, `<c r="`...), c.letters...), rowNumber+`"`...)
}

func (w *RowWriter) appendCell(c *cell, p unsafe.Pointer) error {
	w.buffer = c.appendStart(w.buffer)
	w.value = c.format(w.value[:0], p)
	switch c.kind {
	case exact:
		if significantDigits(w.value) <= exactDigits {
			w.appendValue("", w.value)
			return nil
		}
	case float:
		if last := w.value[len(w.value)-1]; last >= '0' && last <= '9' { // neither NaN nor Infinity
			w.appendValue("", w.value)
			return nil
		}
	case boolean:
		w.appendValue(` t="b"`, strconv.AppendUint(w.value[:0], column.LoadUint(p, 1), 10))
		return nil
	case date:
		if w.appendTime((*scalar.Date)(p).Time(), dateStyle) {
			return nil
		}
	case instant:
		if w.appendTime((*time.Time)(p).In(w.zone), timeStyle) {
			return nil
		}
	case text:
	}
	if err := checkText(w.value); err != nil {
		return err
	}
	w.buffer = appendText(w.buffer, w.value)
	return nil
}

func (w *RowWriter) appendValue(attributes string, value []byte) {
	w.buffer = append(append(append(append(w.buffer, attributes...), "><v>"...), value...), "</v></c>"...)
}

// significantDigits counts the zeros at the end of a whole number too: such a number is an id more often than a round
// one.
func significantDigits(number []byte) int {
	if bytes.Contains(number, []byte(".")) {
		number = bytes.TrimRight(number, "0")
	}
	number = bytes.TrimLeft(number, "-0.")
	return len(number) - bytes.Count(number, []byte("."))
}

// appendTime writes the time on the clock as days since 30 December 1899. It reports false outside the years that
// spreadsheets agree on: Excel has a 29 February 1900.
func (w *RowWriter) appendTime(t time.Time, style int) bool {
	const secondsPerDay, unixEpoch, march1900, year10000 = 86400, 25569, 61, 2958466
	_, offset := t.Zone()
	days := unixEpoch + (float64(t.Unix()+int64(offset))+float64(t.Nanosecond())/1e9)/secondsPerDay
	if days < march1900 || math.Floor(days) >= year10000 {
		return false
	}
	w.appendValue(` s="`+strconv.Itoa(style)+`"`, strconv.AppendFloat(w.value[:0], days, 'f', -1, 64))
	return true
}

func checkText(value []byte) error {
	if !utf8.Valid(value) {
		return errors.New("is not UTF-8, which a workbook needs")
	}
	if len(value) > maxText && len(utf16.Encode(bytes.Runes(value))) > maxText {
		return errors.New("is longer than the 32,767 characters that a cell can hold")
	}
	return nil
}

// appendText ends a cell that has been started. A character that XML cannot hold is written as _xHHHH_, so an
// underscore that would be read as the start of one is written so too.
func appendText(dst, value []byte) []byte {
	dst = append(dst, ` t="inlineStr"><is><t xml:space="preserve">`...)
	for i, r := range string(value) {
		switch {
		case r == '<' || r == '>' || r == '&' || r == '\n' || r == '\r' || r == '\t':
			dst = fmt.Appendf(dst, "&#%d;", r)
		case r < ' ' || r == 0xFFFE || r == 0xFFFF || r == '_' && looksEscaped(value[i:]):
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, "</t></is></c>"...)
}

func looksEscaped(text []byte) bool {
	if len(text) < len("_xHHHH") || text[1] != 'x' {
		return false
	}
	_, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return err == nil
}
