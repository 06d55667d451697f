package render

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/scalar"
	"github.com/ferro/ferro/internal/termtext"
)

const (
	maxCellWidth = 60 // A wider terminal allows wider cells.
	minCellWidth = 10 // It is the width of a date.
)

type column struct {
	name      string
	path      []int
	isNumeric bool
	cells     []string
	width     int
}

// Table draws a slice with a column for each field of its elements, and names those that there is no room for.
// width is the room in columns, or 0 if there is no limit.
func Table(rows reflect.Value, width int) string {
	columns, leftOut := narrow(filledColumns(rows, width), width)
	if len(leftOut) > 0 {
		return draw(columns) + termtext.Fit("no room for "+namesOf(leftOut), width) + "\n"
	}
	return draw(columns)
}

// wholeTable is Table that leaves no field out. Records that are too wide are turned on their side.
func wholeTable(fields []*column, width int) string {
	if columns, leftOut := narrow(fields, width); len(leftOut) == 0 {
		return draw(columns)
	}
	names := &column{name: "row"}
	records := make([]*column, len(fields[0].cells))
	for i := range records {
		records[i] = &column{name: strconv.Itoa(i + 1)}
	}
	for _, field := range fields {
		names.cells = append(names.cells, field.name)
		for i, record := range records {
			record.cells = append(record.cells, field.cells[i])
		}
	}
	names.measure(max(width/2, 1))
	for _, record := range records {
		record.measure(max(min(maxCellWidth, width-names.width-len(termtext.Gutter)), 1))
	}
	return drawInParts(names, records, width)
}

func filledColumns(rows reflect.Value, width int) []*column {
	element := rows.Type().Elem()
	columns, widest := columnsOf(element, "", nil), max(width, maxCellWidth)
	for _, c := range columns {
		for i := range rows.Len() {
			c.cells = append(c.cells, cellText(rows.Index(i), c.path, widest))
		}
		c.measure(widest)
	}
	// The rows of a join are nested Pairs, and prefixes such as Value.Value tell the reader nothing.
	if isPair(element) || width > 0 && termtext.TableWidth(widthsOf(columns)) > width {
		shortenNames(columns, widest)
	}
	return columns
}

func draw(columns []*column) string {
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
	for i := range columns[0].cells {
		line(func(c *column) string { return c.cells[i] })
	}
	return out.String()
}

// drawInParts draws as many tables, one below another, as it takes to fit the columns. Each starts with labels.
func drawInParts(labels *column, columns []*column, width int) string {
	var parts []string
	part := []*column{labels}
	for _, c := range columns {
		if width > 0 && len(part) > 1 && termtext.TableWidth(append(widthsOf(part), c.width)) > width {
			parts, part = append(parts, draw(part)), []*column{labels}
		}
		part = append(part, c)
	}
	return strings.Join(append(parts, draw(part)), "\n")
}

// columnsOf gives a column to each field of a struct, also where that is in an Option.
func columnsOf(t reflect.Type, name string, path []int) (columns []*column) {
	if isOption(t) {
		return columnsOf(t.Field(0).Type, name, append(slices.Clip(path), 0))
	}
	zero := reflect.Zero(t)
	printsItself := (&printer{style: style{useMethods: true}}).printsItself(zero)
	// A row's own String method would hide its fields, which are what a table is for.
	if t.Kind() != reflect.Struct || t.NumField() == 0 || isDateOrDecimal(t) ||
		printsItself && (name != "" || t.PkgPath() != "main") {
		isNumeric := zero.CanInt() || zero.CanUint() || zero.CanFloat() || scalar.IsDecimal(t)
		return []*column{{name: cmp.Or(name, "value"), path: path, isNumeric: isNumeric}}
	}
	for i := range t.NumField() {
		columns = append(columns,
			columnsOf(t.Field(i).Type, strings.TrimPrefix(name+"."+t.Field(i).Name, "."), append(slices.Clip(path), i))...)
	}
	return columns
}

func cellText(row reflect.Value, path []int, width int) string {
	for _, step := range path {
		if isOption(row.Type()) && !row.Field(1).Bool() {
			return none
		}
		row = row.Field(step)
	}
	row = reflect.NewAt(row.Type(), row.Addr().UnsafePointer()).Elem() // an unexported time should still look like one
	return Cell(row, 4*width)
}

func (c *column) fit(text string) string {
	text = termtext.Fit(text, c.width)
	if c.isNumeric {
		return termtext.PadLeft(text, c.width)
	}
	return termtext.Pad(text, c.width)
}
