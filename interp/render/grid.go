package render

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/rdd"
)

// Grid is a table as data, for a front end that lays tables out itself. Its cells hold no control characters.
type Grid struct {
	Caption, Footer string
	Columns         []GridColumn
	Rows            [][]string
	Text            string // All of the above, as a terminal would show it.
}

// GridColumn describes a column of a Grid.
type GridColumn struct {
	Name      string
	IsNumeric bool
}

// HasHeader reports whether the columns have names.
func (g Grid) HasHeader() bool { return len(g.Columns) > 0 && g.Columns[0].Name != "" }

// Sink takes the output of one cell. Its methods may be called from any goroutine, even after the cell has ended.
type Sink interface {
	compute.Output
	Table(Grid)
}

// WithSink returns a context whose cells and tasks send their output to sink. If that is nil, they print to os.Stdout.
func WithSink(ctx context.Context, sink Sink) context.Context {
	if sink == nil {
		return ctx
	}
	return rdd.WithOutput(ctx, sink)
}

// SinkOf returns the sink of a context, or nil.
func SinkOf(ctx context.Context) Sink {
	sink, _ := rdd.OutputOf(ctx).(Sink)
	return sink
}

// GridOf makes the table of a slice. Its text leaves no field out.
func GridOf(rows reflect.Value, width int) Grid {
	columns := filledColumns(rows, width)
	grid := newGrid(columns)
	grid.Text = wholeTable(columns, width)
	return grid
}

func newGrid(columns []*column) Grid {
	grid := Grid{Rows: make([][]string, len(columns[0].cells))}
	for _, c := range columns {
		grid.Columns = append(grid.Columns, GridColumn{Name: c.name, IsNumeric: c.isNumeric})
		for i, cell := range c.cells {
			grid.Rows[i] = append(grid.Rows[i], cell)
		}
	}
	return grid
}

// WithFooter returns the grid with a line of words below it.
func (g Grid) WithFooter(footer string) Grid {
	g.Footer = footer
	g.Text += footer + "\n"
	return g
}

// isRecord reports whether a type has several columns, and is not a library's struct whose fields are all private.
func isRecord(t reflect.Type) bool {
	if len(columnsOf(t, "", nil)) == 1 {
		return false
	}
	return isOption(t) || slices.ContainsFunc(reflect.VisibleFields(t), func(field reflect.StructField) bool {
		return field.IsExported() || t.PkgPath() == "main"
	})
}

// recordRows is how many records of a slice Records shows.
const recordRows = 20

// Records makes the table of a record or a slice of records. For any other value it returns nil.
func Records(v reflect.Value, width func() int) *Grid {
	if (&printer{style: style{useMethods: true}}).printsItself(v) {
		return nil
	}
	if v.Kind() == reflect.Struct && !isOption(v.Type()) {
		v = reflect.Append(reflect.Zero(reflect.SliceOf(v.Type())), v)
	}
	if v.Kind() != reflect.Slice || v.Len() == 0 || !isRecord(v.Type().Elem()) {
		return nil
	}
	grid := GridOf(v.Slice(0, min(v.Len(), recordRows)), width())
	if v.Len() > recordRows {
		grid = grid.WithFooter(fmt.Sprintf("only the first %d of %d shown", recordRows, v.Len()))
	}
	return &grid
}
