package render

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ferro/ferro/internal/termtext"
)

const (
	maxCellWidth = 60 // unless the terminal has room for more
	minCellWidth = 10 // a date
)

type column struct {
	name      string
	path      []int
	isNumeric bool
	cells     []string
	width     int
}

// Table draws a slice with a column for each field of its elements.
// width is the room in columns, or 0 if there is no limit.
func Table(rows reflect.Value, width int) string {
	columns, widest := columnsOf(rows.Type().Elem(), "", nil), max(width, maxCellWidth)
	for _, c := range columns {
		for i := range rows.Len() {
			c.cells = append(c.cells, cellText(rows.Index(i), c.path, widest))
		}
		c.measure(widest)
	}
	var leftOut []*column
	if width > 0 && termtext.TableWidth(widthsOf(columns)) > width {
		shortenNames(columns, widest)
		columns, leftOut = narrow(columns, width)
	}
	var out strings.Builder
	line := func(text func(*column) string) {
		var cells []string
		for _, c := range columns {
			cells = append(cells, c.fit(text(c)))
		}
		out.WriteString(strings.TrimRight(strings.Join(cells, termtext.Gutter), " ") + "\n")
	}
	line(func(c *column) string { return c.name })
	line(func(c *column) string { return strings.Repeat("─", c.width) })
	for i := range rows.Len() {
		line(func(c *column) string { return c.cells[i] })
	}
	if len(leftOut) > 0 {
		out.WriteString(termtext.Fit("no room for "+namesOf(leftOut), width) + "\n")
	}
	return out.String()
}

func isOption(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(0).Tag.Get("ferro") == "option"
}

func columnsOf(t reflect.Type, name string, path []int) (columns []*column) {
	zero := reflect.Zero(t)
	printsItself := (&printer{style: style{useMethods: true}}).printsItself(zero)
	// A row's own String method would hide its fields, which are what a table is for.
	if t.Kind() != reflect.Struct || t.NumField() == 0 || isOption(t) ||
		printsItself && (path != nil || t.PkgPath() != "main") {
		if isOption(t) {
			zero = zero.Field(0)
		}
		if name == "" {
			name = "value"
		}
		return []*column{{name: name, path: path, isNumeric: zero.CanInt() || zero.CanUint() || zero.CanFloat()}}
	}
	for i := range t.NumField() {
		columns = append(columns,
			columnsOf(t.Field(i).Type, strings.TrimPrefix(name+"."+t.Field(i).Name, "."), append(slices.Clip(path), i))...)
	}
	return columns
}

func cellText(row reflect.Value, path []int, width int) string {
	if path != nil {
		row = row.FieldByIndex(path)
	}
	row = reflect.NewAt(row.Type(), row.Addr().UnsafePointer()).Elem() // an unexported time should still look like one
	if isOption(row.Type()) {
		if !row.Field(1).Bool() {
			return ""
		}
		row = row.Field(0)
	}
	return Cell(row, 4*width)
}

func (c *column) fit(text string) string {
	text = termtext.Fit(text, c.width)
	if c.isNumeric {
		return termtext.PadLeft(text, c.width)
	}
	return termtext.Pad(text, c.width)
}
