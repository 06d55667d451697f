package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/csv"
	"github.com/ferro/ferro/core/files/datetime"
)

// Table shows a record's type the rows of one CSV file.
type Table struct {
	sampler   *Sampler
	row       *Type
	columns   []*Type
	dialect   *csv.Dialect
	blankRows int // since the last row with a value
}

// NewTable takes the names of the file's columns, and its dialect.
func (s *Sampler) NewTable(row *Type, names []string, dialect *csv.Dialect) *Table {
	t := &Table{sampler: s, row: row, dialect: dialect}
	repeats := map[string]int{}
	for _, text := range names {
		t.columns = append(t.columns, row.field(name{text, repeats[text]}))
		repeats[text]++
	}
	return t
}

// AddRow takes a cell for each column, or none for a blank row.
func (t *Table) AddRow(cells []string) {
	if cells == nil {
		t.blankRows++
		return
	}
	// A blank line within a table of one column is a row with no value. In any other table it is just a gap.
	if t.blankRows > 0 && len(t.columns) == 1 {
		t.columns[0].null = true
	}
	t.blankRows = 0
	t.row.AddRecord()
	for i, c := range t.columns {
		const plenty = 100 // of text, after which nothing more can be learned
		c.values++
		switch cell := strings.TrimSpace(cells[i]); {
		case cell == "" || slices.Contains(t.sampler.options.NullValues, cells[i]):
			c.null = true
		case c.texts < plenty:
			convention := t.dialect.Convention(i)
			c.currency = cmp.Or(convention.Currency, c.currency)
			kind := t.classify(convention.WithoutCurrency(cell), convention)
			c.add(kind, cell)
			c.zoned = c.zoned || kind == instant && t.hasZone(cell, convention)
		}
	}
}

func (t *Table) classify(cell string, convention column.Convention) kinds {
	kind := t.sampler.classify(cell, convention)
	// Between commas, "1,2" is as likely to be a list as a number.
	if kind == float && t.dialect.Sep == "," && convention.Decimal == ',' && t.sampler.options.Decimal == 0 &&
		!strings.Contains(cell, ".") {
		return twoWayNumber
	}
	return kind
}

func (t *Table) hasZone(cell string, convention column.Convention) bool {
	options := t.sampler.options
	reader := datetime.Reader{Patterns: options.TimePatterns, Orders: convention.Orders}
	return options.Given("timeZone") || reader.NamesZone(cell)
}

// Close drops the last columns if they have neither a name nor a value, since those are trailing separators.
func (t *Table) Close() {
	for n := len(t.row.columns); n > 1; n-- {
		last := t.row.columns[n-1]
		if last.text != "" || t.row.fields[last].kinds != 0 {
			return
		}
		delete(t.row.fields, last)
		t.row.columns = t.row.columns[:n-1]
	}
}
