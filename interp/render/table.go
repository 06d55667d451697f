package render

import (
	"reflect"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	maxCellWidth = 60 // unless the terminal has room for more
	minCellWidth = 10 // a date
	gap          = "  "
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
	if width > 0 && totalWidth(columns, (*column).wanted) > width {
		shortenNames(columns, widest)
		columns, leftOut = narrow(columns, width)
	}
	var out strings.Builder
	line := func(text func(*column) string) {
		var cells []string
		for _, c := range columns {
			cells = append(cells, c.fit(text(c)))
		}
		out.WriteString(strings.TrimRight(strings.Join(cells, gap), " ") + "\n")
	}
	line(func(c *column) string { return c.name })
	line(func(c *column) string { return strings.Repeat("─", c.width) })
	for i := range rows.Len() {
		line(func(c *column) string { return c.cells[i] })
	}
	if len(leftOut) > 0 {
		out.WriteString(cut("no room for "+namesOf(leftOut), width) + "\n")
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

// cut ends text with an ellipsis if it is wider than width.
func cut(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	end, used := 0, 0
	for clusters := uniseg.NewGraphemes(text); clusters.Next() && used+clusters.Width() < width; used += clusters.Width() {
		_, end = clusters.Positions()
	}
	return text[:end] + ellipsis
}

func (c *column) fit(text string) string {
	text = cut(text, c.width)
	padding := strings.Repeat(" ", max(0, c.width-uniseg.StringWidth(text)))
	if c.isNumeric {
		return padding + text
	}
	return text + padding
}
