// Package display colours text for a terminal, and lays out the tables of the colon commands.
//
// A Palette is either on or off, so callers paint without asking whether there is a terminal. A Table escapes the
// control characters in its cells, and shrinks its columns to fit. Tables of users' data are drawn by package render.
package display

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/render"
)

// narrowestShown is the least width that a column is cut to.
const narrowestShown = 8

// Table is rows of text in aligned columns.
type Table struct {
	header []string
	rows   [][]string
}

// NewTable starts a table. With no header it is just columns.
func NewTable(header ...string) *Table { return &Table{header: header} }

// Add adds a row, of any values that fmt can print.
func (t *Table) Add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = termtext.Escape(fmt.Sprint(cell))
	}
	t.rows = append(t.rows, row)
}

// Len is the number of rows.
func (t *Table) Len() int { return len(t.rows) }

// Grid returns the table as data.
func (t *Table) Grid() render.Grid {
	grid := render.Grid{Rows: t.rows, Text: t.Render(0, false)}
	grid.Columns = make([]render.GridColumn, max(len(t.header), len(fitColumns(t.rows, 0))))
	for i, name := range t.header {
		grid.Columns[i].Name = name
	}
	return grid
}

// Render lays the table out for a terminal of that many columns. If it does not fit, the columns that hold only dashes
// are dropped, and then the widest are cut. With columns 0 nothing is dropped or cut.
func (t *Table) Render(columns int, palette Palette) string {
	rows := t.rows
	if len(t.header) > 0 {
		rows = append([][]string{t.header}, rows...)
	}
	widths := fitColumns(rows, columns)
	if !slices.Equal(widths, fitColumns(rows, 0)) {
		rows = t.withoutBlankColumns(rows)
		widths = fitColumns(rows, columns)
	}
	var out strings.Builder
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = termtext.Pad(termtext.Fit(cell, widths[j]), widths[j])
		}
		line := strings.TrimRight(strings.Join(cells, termtext.Gutter), " ")
		if i == 0 && len(t.header) > 0 {
			line = palette.Paint(Strong, line)
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

func (t *Table) withoutBlankColumns(rows [][]string) [][]string {
	kept := make([][]string, len(rows))
	for j := range rows[0] {
		if slices.ContainsFunc(t.rows, func(row []string) bool { return row[j] != "-" }) {
			for i, row := range rows {
				kept[i] = append(kept[i], row[j])
			}
		}
	}
	return kept
}

func fitColumns(rows [][]string, columns int) []int {
	var widths []int
	for _, row := range rows {
		for j, cell := range row {
			if j == len(widths) {
				widths = append(widths, 0)
			}
			widths[j] = max(widths[j], termtext.Width(cell))
		}
	}
	if columns > 0 {
		termtext.Narrow(widths, slices.Repeat([]int{narrowestShown}, len(widths)), columns)
	}
	return widths
}
