package csv

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/datetime"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

// This file settles a dialect from the shape of the rows, for when no field's name can show where the header is.

// Discover is Settle for a file whose columns are not known yet. Unless the header option is given, it also decides
// whether the first row is a header. It reads no more than most records to detect conventions. TableLine is the number
// of the table's first line.
func Discover(source *lines.Source, options *option.Set, most int) (d *Dialect, tableLine int, err error) {
	file, err := newSettler(source, options)
	if err != nil {
		return nil, 0, err
	}
	found, err := file.discoveredTable()
	if err == nil {
		found, err = file.refine(found)
	}
	if err != nil {
		return nil, 0, err
	}
	if !options.Given("header") && found.startsWithData() {
		found.hasHeader = false
	}
	tableLine, err = file.lineAt(found.start)
	if err != nil {
		return nil, 0, err
	}
	d = found.dialect()
	types := slices.Repeat([]reflect.Type{column.Unknown}, d.Width)
	return d, tableLine, file.detectConventions(found, d, types, int64(most))
}

func (f *settler) discoveredTable() (*table, error) {
	if err := f.passComments(); err != nil {
		return nil, err
	}
	t, err := f.shapedTable()
	if err != nil || len(t.rows) == 0 {
		return withHeader(t, err)
	}
	if !f.options.Given("skipRows") && f.options.Header {
		t = t.from(t.countTitles())
	}
	if len(t.rows[0].cells) > 1 {
		return t, nil
	}
	if spaced, err := f.sampleBy(" "); err != nil || !f.options.Given("sep") && spaced.isNumberTable() {
		return spaced, err
	}
	// The separator is in the rows but not in the header, so it is part of the text of a single column.
	return withHeader(f.sampleBy(f.separators[0]))
}

// isNumberTable reports whether the rows are of one width, with a header of words above several columns of numbers.
// Only that shows spaces to be separators, since a single column of text has them too.
func (t *table) isNumberTable() bool {
	const fewestColumns, fewestOfNumbers = 3, 2
	if len(t.rows) < 2 || slices.ContainsFunc(t.rows[0].cells, isValue) {
		return false
	}
	width, count := commonWidth(t.rows[1:], 0)
	if width < fewestColumns || count < len(t.rows)-1 || len(t.rows[0].cells) != width && !t.hasRowNames() {
		return false
	}
	numbers := 0
	for i := range width {
		if t.isValueColumn(i, 1) && column.IsNumber(t.cellsOf(i, 1)[0]) {
			numbers++
		}
	}
	return numbers >= fewestOfNumbers && !column.IsNumber(t.rows[1].raw) // as 1 200 000 is
}

// anyTable is for []string, which takes the rows as they come. Only a header can select another separator.
func (f *settler) anyTable() (*table, error) {
	t, err := withHeader(f.sampleBy(f.separators[0]))
	if err != nil || !t.hasHeader || len(t.rows) == 0 || len(t.rows[0].cells) > 1 {
		return t, err
	}
	shaped, err := f.shapedTable()
	if err != nil || len(shaped.rows) > 0 && len(shaped.rows[0].cells) > 1 {
		return shaped, err
	}
	return t, nil
}

// headerlessTable takes the separator that the rows show, if it gives each of so many fields a cell.
func (f *settler) headerlessTable(fields int) (*table, error) {
	if fields > 1 {
		t, err := f.shapedTable()
		if err != nil {
			return nil, err
		}
		if width, _ := commonWidth(t.rows, 0); width >= fields {
			return t, nil
		}
	}
	return f.sampleBy(f.separators[0])
}

// shapedTable takes the separator that gives the most rows the same number of cells.
func (f *settler) shapedTable() (*table, error) {
	var best *table
	var bestWidth int
	var bestShare float64
	for _, sep := range f.separators {
		t, err := f.sampleBy(sep)
		if err != nil {
			return nil, err
		}
		width, count := commonWidth(t.rows, 0)
		share := 0.0
		if width > 1 {
			share = float64(count) / float64(len(t.rows))
		}
		isTie := share == bestShare && width > 1
		if best == nil || share > bestShare || isTie && (width > bestWidth || best.splitsNumbers()) {
			best, bestWidth, bestShare = t, width, share
		}
	}
	return best, nil
}

// splitsNumbers reports whether the separator is a comma that only ever stands between digits, as a decimal one does.
func (t *table) splitsNumbers() bool {
	isDigit := func(c byte) bool { return c-'0' <= 9 }
	for _, r := range t.rows {
		for i := 1; i < len(r.cells); i++ {
			before, after := r.cells[i-1], r.cells[i]
			if before == "" || after == "" || !isDigit(before[len(before)-1]) || !isDigit(after[0]) {
				return false
			}
		}
	}
	return t.options.Sep == ","
}

// countTitles returns how many rows stand above the header.
func (t *table) countTitles() int {
	width, _ := commonWidth(t.rows, 0)
	if width == 1 {
		return 0
	}
	// The surest sign of a header is a full row of words above a column of values.
	for i, r := range t.rows[:min(len(t.rows)-1, mostTitles)] {
		if t.isFull(i, width) && !slices.ContainsFunc(r.cells, isValue) && t.hasValuesBelow(i) {
			if t.areTitles(i) && !t.hasValuesAbove(i, width) {
				return i
			}
			break
		}
	}
	// Otherwise only what cannot belong to the table is a title.
	titles := 0
	for i, r := range t.rows[:min(len(t.rows)-1, mostTitles)] {
		next := t.rows[i+1]
		if len(r.cells) >= width-1 && 2*r.filled() > width {
			break
		}
		// One line of prose above rows of two cells may also be the header of a single column of text.
		isProse := r.filled() == 1 && strings.Contains(r.cells[0], " ") &&
			(width > 2 || len(r.cells) == 1 && t.options.Sep == ",") && !slices.ContainsFunc(next.cells, isValue)
		isComment := strings.HasPrefix(r.raw, "#") && len(r.cells) < width
		if isProse || isComment || next.afterBlank && r.filled() < next.filled() {
			titles = i + 1
		}
	}
	return titles
}

// isFull reports whether a row has the table's width but for a trailing separator, and text wherever the next row has.
// Its first cell may be empty, as it is above row names.
func (t *table) isFull(i, width int) bool {
	cells := t.rows[i].cells
	if len(cells) < width-1 || !allBlank(cells[min(width, len(cells)):]) {
		return false
	}
	for j, below := range t.rows[i+1].cells {
		if j > 0 && strings.TrimSpace(below) != "" && (j >= len(cells) || strings.TrimSpace(cells[j]) == "") {
			return false
		}
	}
	return true
}

func (t *table) hasValuesBelow(i int) bool {
	for j := range t.rows[i].cells {
		if t.isValueColumn(j, i+1) {
			return true
		}
	}
	return false
}

// hasValuesAbove reports whether the table's own rows stand above row i: several of its width, without a gap.
func (t *table) hasValuesAbove(i, width int) bool {
	const mostHeaderRows = 2 // such as group names above the columns' own
	n := 0
	for ; i > 0 && !t.rows[i].afterBlank; i-- {
		if len(t.rows[i-1].cells) == width && 2*t.rows[i-1].filled() > width {
			n++
		}
	}
	return n >= mostHeaderRows
}

// isValueColumn reports whether a column has values from a row on, and no words.
func (t *table) isValueColumn(cell, from int) bool {
	values := t.cellsOf(cell, from)
	return len(values) > 0 && !slices.ContainsFunc(values, func(text string) bool { return !isValue(text) })
}

// cellsOf returns a column from a row on, without its nulls.
func (t *table) cellsOf(cell, from int) (texts []string) {
	for _, r := range t.rows[from:] {
		if cell < len(r.cells) && strings.TrimSpace(r.cells[cell]) != "" && !column.IsNull(r.cells[cell], &t.options) {
			texts = append(texts, strings.TrimSpace(r.cells[cell]))
		}
	}
	return texts
}

// isValue reports whether a cell is a number, an amount, a date or a bool, as a column's name seldom is.
func isValue(cell string) bool {
	cell, _ = column.CutCurrency(strings.TrimSpace(cell))
	return column.IsNumber(cell) || isDate(cell) || strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")
}

func isDate(cell string) bool {
	_, err := (&datetime.Reader{Zone: time.UTC}).Read(cell)
	return !column.IsNumber(cell) && (err == nil || column.IsFatal(err))
}

// startsWithData reports whether the first row has a value wherever the rows below it do, unless those are the years
// or dates that head a wide table's columns.
func (t *table) startsWithData() bool {
	if len(t.rows) == 0 {
		return false
	}
	var values []int // the first row's cells that are
	for i, cell := range t.rows[0].cells {
		cell = strings.TrimSpace(cell)
		switch {
		case isValue(cell):
			values = append(values, i)
		case cell != "" && !column.IsNull(cell, &t.options) && !column.IsNonFinite(cell) && t.isValueColumn(i, 1):
			return false
		}
	}
	return len(values) > 0 && !t.headedByPeriods(values) && !t.headedByPositions(values)
}

// headedByPeriods reports whether the first row's values are years or dates, above columns that hold neither.
func (t *table) headedByPeriods(cells []int) bool {
	for _, i := range cells {
		name, below := strings.TrimSpace(t.rows[0].cells[i]), t.cellsOf(i, 1)
		switch {
		case isDate(name) && len(below) > 0 && !slices.ContainsFunc(below, isDate):
		case !isYear(name) || len(below) > 0 && !slices.ContainsFunc(below, func(c string) bool { return !isYear(c) }):
			return false
		case len(cells) == 1 && !slices.ContainsFunc(below, func(c string) bool { return strings.ContainsAny(c, ".,") }):
			return false // one whole number among others is more likely data that happens to be 2000
		}
	}
	return true
}

// headedByPositions reports whether the first row's values count the columns, as in ,0,1,2 from pandas. With no empty
// cell before them they must stand above fractions, since 0,1,2 is also plausible data.
func (t *table) headedByPositions(cells []int) bool {
	header := t.rows[0].cells
	first, err := strconv.Atoi(header[cells[0]])
	if err != nil || first < 0 || first > 1 {
		return false
	}
	isWhole := func(cell string) bool { return !strings.ContainsAny(cell, ".,") }
	for n, i := range cells {
		below := t.cellsOf(i, 1)
		overFractions := len(cells) > 1 && len(below) > 0 && !slices.ContainsFunc(below, isWhole)
		if header[i] != strconv.Itoa(first+n) || !overFractions && (header[0] != "" || first != 0) {
			return false
		}
	}
	return true
}

func isYear(cell string) bool {
	year, err := strconv.Atoi(cell)
	return err == nil && year >= 1700 && year <= 2200
}
