package csv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ferro/ferro/core/files/column"
)

// This file words the errors of bad records. Each gives advice only where the record shows a likely cause.

func (r *Reader) checkEncoding() error {
	if !utf8.ValidString(r.raw) && !r.KeepStrayBytes {
		return r.malformed("the record %v", column.ErrNotUTF8)
	}
	return nil
}

// checkWidth holds a row to its header, since a row with a cell too many or too few has shifted ones.
func (r *Reader) checkWidth() error {
	header, n := r.dialect.Header, len(r.cells)
	switch {
	case header == nil && (n == r.width || n > r.width && (!r.needsExactWidth || allBlank(r.cells[r.width:]))):
		return nil
	case header == nil:
		return r.malformed("the record has %s for %d fields", cellCount(n), r.width)
	case n == r.width && allBlank(r.cells[len(header):]):
		return nil
	case n == len(header) && !allBlank(r.cells[n-1:]): // it lacks only the others' trailing separator
		return nil
	case r.width > len(header):
		return r.malformed("the record has %s, but most have %d and then a separator", cellCount(n), len(header))
	}
	return r.malformed("the record has %s but the header has %d%s", cellCount(n), r.width, r.widthAdvice())
}

// widthAdvice names the likely reason why a row is not as wide as the header, if there is one.
func (r *Reader) widthAdvice() string {
	switch n := len(r.cells); {
	case n < r.width && n > 1 && 2*n >= r.width:
		return `; if rows leave out their last cells when those are empty, give "nullPadding=true"`
	case n < r.width:
		return ""
	case r.Quote != 0 && !r.TrimLeft && strings.Contains(r.raw, r.Sep+" "+string(r.Quote)):
		return `; if spaces come before quotes, give "ignoreLeadingWhiteSpace=true"`
	case r.Quote == '"' && strings.Contains(r.raw, r.Sep+"'"):
		return `; if its cells are in single quotes, give "quote='"`
	case n != r.dialect.UsualWidth:
		return fmt.Sprintf("; a cell that holds %q must be in quotes", r.Sep)
	case r.width == 1:
		return `; if that is a title, give "skipRows=" and the number of lines above the header`
	}
	return `; if it leaves a column unnamed, as R does with row names, give "header=false" and "skipRows=1" ` +
		"to read columns by position"
}

// pad adds the empty cells that nullPadding allows a row to leave out.
func (r *Reader) pad() {
	for r.NullPadding && len(r.cells) < r.width {
		r.cells, r.quoted = append(r.cells, ""), append(r.quoted, false)
	}
}

func cellCount(n int) string {
	if n == 1 {
		return "1 cell"
	}
	return fmt.Sprintf("%d cells", n)
}

func (r *Reader) cellError(f *field, err error) error {
	name, cell := f.Name, r.cells[f.cell]
	if r.dialect.Header != nil {
		name = r.dialect.Header[f.cell]
	}
	if kind := r.kindOfRow(); kind != "" && !column.IsFatal(err) {
		return r.malformed("column %s: %q does not fit its field; the row %s", name, column.Excerpt(cell), kind)
	}
	bad := r.malformed("column %s: %q %v", name, column.Excerpt(cell), err)
	bad.Fatal = column.IsFatal(err)
	if !errors.Is(err, errEmpty) {
		bad.Reason += cmp.Or(column.NullAdvice(cell, f.Type, r.Set), column.UnitAdvice(cell, f.valueType))
	}
	return bad
}

// kindOfRow says what a row seems to be if that is not a record, to continue "the row".
func (r *Reader) kindOfRow() string {
	switch header := r.dialect.Header; {
	case header == nil:
		return ""
	case slices.Equal(r.cells, header):
		return "repeats the header"
	case HoldsTotals(r.cells):
		return "seems to hold totals"
	case r.offset == r.dialect.Start && len(header) > 1 && !slices.ContainsFunc(r.cells, isValue) &&
		slices.ContainsFunc(r.cells, isUnit):
		return "seems to give the columns' units"
	}
	return ""
}

// HoldsTotals reports whether a row starts as the one that a spreadsheet has below its data.
func HoldsTotals(cells []string) bool {
	i := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	return i >= 0 && slices.Contains([]string{"total", "totals", "grandtotal", "subtotal", "sum"},
		strings.TrimSuffix(column.Fold(cells[i]), ":"))
}

func isUnit(cell string) bool {
	first, _ := utf8.DecodeRuneInString(cell)
	return unicode.Is(unicode.Sc, first) || strings.ContainsRune("%°([", first)
}
