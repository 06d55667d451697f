package csv

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ferro/ferro/core/files/column"
)

// mostTitles is how many rows may stand above a header.
const mostTitles = 50

// namedTable finds the separator and the row by which the file names the columns. The first row comes first, by any
// separator, and then the rows below a title. Known, which may be nil, has a header that is known to name them.
func (f *settler) namedTable(columns []column.Column, known *headerBinding) (*table, error) {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column.Column) bool {
		return column.HasFolder(f.source.Name, c)
	})
	f.rows = fewRows
	for i, sep := range f.separators {
		t, err := f.sampleBy(sep)
		if err != nil || len(t.rows) == 0 && i == 0 {
			return withHeader(t, err)
		}
		if len(t.rows) > 0 && (known.fits(t.rows[0].cells, f.source.Name) || t.header().names(columns)) {
			return t, nil
		}
	}
	first, err := f.sampleBy(f.separators[0])
	if err == nil {
		err = f.passComments()
	}
	if err != nil {
		return nil, err
	}
	f.rows = sampleRows
	for _, sep := range f.separators {
		t, err := f.sampleBy(sep)
		if err != nil {
			return nil, err
		}
		if i := t.rowNaming(columns); i >= 0 && t.areTitles(i) && !f.options.Given("skipRows") {
			return t.from(i), nil
		}
	}
	missing := first.rows[0].missing(columns)
	if len(missing) == 0 { // every column may be absent, and is
		return first, nil
	}
	return nil, f.noColumnError(first, columns, missing)
}

// header returns the first row, with an empty cell for R's row names if the rows below have them.
func (t *table) header() row {
	header := t.rows[0]
	if t.hasRowNames() {
		header.cells = slices.Concat([]string{""}, header.cells)
	}
	return header
}

func (t *table) rowNaming(columns []column.Column) int {
	return slices.IndexFunc(t.rows[:min(len(t.rows), mostTitles)], func(r row) bool { return r.names(columns) })
}

// names reports whether the row has every column that must be there, and at least one.
func (r row) names(columns []column.Column) bool {
	index := r.index()
	return len(columns) == 0 || slices.ContainsFunc(columns, index.Has) &&
		!slices.ContainsFunc(columns, func(c column.Column) bool { return !c.Optional && !index.Has(c) })
}

func (r row) missing(columns []column.Column) (names []string) {
	index := r.index()
	for _, c := range columns {
		if !c.Optional && !index.Has(c) {
			names = append(names, c.Name)
		}
	}
	return names
}

// index also drops the quotes that a space before them has kept in a cell.
func (r row) index() column.Index {
	names := make([]string, len(r.cells))
	for i, cell := range r.cells {
		names[i] = guardFormulas.remove(strings.TrimSpace(cell))
		if strings.HasPrefix(cell, ` "`) {
			names[i] = strings.Trim(names[i], `"`)
		}
	}
	return column.NewIndex(names)
}

func (f *settler) noColumnError(t *table, columns []column.Column, missing []string) error {
	cause, err := f.likelyCause(t, columns, missing)
	if err != nil {
		return err
	}
	header := t.rows[0]
	return header.fatal(fmt.Sprintf("no column for %s; the header has %s; %s",
		strings.Join(missing, ", "), column.Excerpt(fmt.Sprintf("%q", header.cells)), cause))
}

func (f *settler) likelyCause(t *table, columns []column.Column, missing []string) (string, error) {
	header := t.rows[0]
	switch trimmed := strings.TrimSpace(header.raw); {
	case strings.HasPrefix(trimmed, `{"`) || strings.HasPrefix(trimmed, `[{`) || trimmed == "{" || trimmed == "[":
		return "this looks like JSON, which JSONFile reads", nil
	case strings.Contains(header.raw, "\x00"):
		return `it looks like UTF-16, so give "encoding=UTF-16LE" or "encoding=UTF-16BE"`, nil
	case !utf8.ValidString(header.raw):
		return fmt.Sprintf("it %v", column.ErrNotUTF8), nil
	}
	if advice, err := f.optionsThatFindHeader(t.options.Sep, columns); advice != "" || err != nil {
		return advice, err
	}
	for _, name := range missing {
		if i := slices.IndexFunc(header.cells, func(cell string) bool { return column.IsNear(name, cell) }); i >= 0 {
			return fmt.Sprintf("if %s is %q, rename the field or tag it csv:%[2]q", name, header.cells[i]), nil
		}
	}
	shaped, err := f.shapedTable()
	switch {
	case err != nil:
		return "", err
	case shaped.options.Sep != t.options.Sep && len(shaped.rows) > 0:
		return fmt.Sprintf("split at %q it has no column for %s", shaped.options.Sep,
			strings.Join(shaped.rows[0].missing(columns), ", ")), nil
	case len(missing) == len(columns) && slices.ContainsFunc(header.cells, isValue):
		return `if the first line is data, give "header=false"`, nil
	}
	return `name the field as its column, or tag it csv:"column"`, nil
}

// optionsThatFindHeader looks for a header that the given options, or the rows above it, have kept from being used.
func (f *settler) optionsThatFindHeader(sepInUse string, columns []column.Column) (string, error) {
	for _, sep := range append([]string{sepInUse, " "}, commonSeparators...) {
		t, err := f.sampleBy(sep)
		if err != nil {
			return "", err
		}
		i := t.rowNaming(columns)
		if i < 0 || sep == " " && i > 0 {
			continue
		}
		sepOption := strconv.Quote("sep=" + sep)
		if i == 0 {
			return "its separator is another, so give " + sepOption, nil
		}
		line, err := f.lineAt(t.rows[i].offset)
		advice := fmt.Sprintf(`the header seems to be line %d, so give "skipRows=%d"`, line, line-1)
		if sep != sepInUse {
			advice += " and " + sepOption
		}
		return advice, err
	}
	return "", nil
}

// lineAt is Source.LineAt for offsets near the start of the file, in any order.
func (f *settler) lineAt(offset int64) (line int, err error) {
	scanner, err := f.source.Top()
	for line = 1; err == nil && scanner.Offset() < offset && scanner.More(); line++ {
		scanner.Next()
	}
	return line, err
}
