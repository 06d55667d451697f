package render

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/scalar"
	"github.com/ferro/ferro/core/units"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/front/abi"
)

const (
	estimateMark = "~"
	// maxExtremeWidth keeps the longest text of one column from widening the whole table.
	maxExtremeWidth = 24
)

// Description makes a table with a row for each column of an RDD. Width is as for Table.
func Description(d rdd.Description, width int) Grid {
	var columns []*column
	for _, name := range []string{"column", "type", "nulls", "distinct", "min", "25%", "50%", "75%", "max", "mean"} {
		columns = append(columns, &column{name: name, isNumeric: name == "nulls" || name == "distinct" || name == "mean"})
	}
	footer := units.Plural(d.Rows, "row")
	hasEstimates := false
	for _, s := range d.Columns {
		for i, cell := range describeColumn(s, d.Rows) {
			columns[i].cells = append(columns[i].cells, cell)
		}
		hasEstimates = hasEstimates || s.Distinct > aggregate.MaxExactDistinct ||
			s.Quartiles != nil && s.Present > aggregate.MaxExactQuantile
	}
	if hasEstimates {
		footer += "; " + estimateMark + " marks an estimate"
	}
	for _, c := range columns {
		c.measure(maxCellWidth)
	}
	grid := newGrid(columns)
	grid.Text = drawInParts(columns[0], columns[1:], width)
	return grid.WithFooter(footer)
}

func describeColumn(s rdd.ColumnSummary, rows int) []string {
	name := s.Name
	if name == "" {
		name = "value"
	}
	cells := []string{name, typeName(s.Type.Reflect), strconv.Itoa(rows - s.Present), "", "", "", "", "", "", ""}
	if kind := s.Type.Reflect.Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		cells[2] = "" // Only None is counted, and these would be nil.
	}
	if s.Min.Ref.IsNil() {
		return cells
	}
	cells[3] = marked(strconv.Itoa(s.Distinct), s.Distinct > aggregate.MaxExactDistinct)
	cells[4], cells[8] = extreme(s.Min.Reflect()), extreme(s.Max.Reflect())
	for i, quartile := range s.Quartiles {
		cells[5+i] = marked(statistic(s.Type.Reflect, quartile), s.Present > aggregate.MaxExactQuantile)
	}
	if s.Quartiles != nil && !s.Type.IsTemporal() {
		cells[9] = statistic(s.Type.Reflect, s.Mean)
	}
	return cells
}

func marked(text string, isEstimate bool) string {
	if isEstimate {
		return estimateMark + text
	}
	return text
}

func extreme(v reflect.Value) string {
	if v.Kind() == reflect.String && v.Len() == 0 {
		return `""`
	}
	text := Cell(v, 4*maxExtremeWidth)
	if v.Kind() == reflect.String {
		return termtext.Fit(text, maxExtremeWidth)
	}
	return text
}

// statistic writes a quartile or a mean of a column of type t.
func statistic(t reflect.Type, x float64) string {
	switch {
	case scalar.IsDate(t):
		return scalar.Date{Days: int32(math.Floor(x))}.String()
	case scalar.IsTemporal(t):
		return shortTime(time.UnixMicro(int64(x)).UTC().Truncate(time.Second))
	case t == reflect.TypeFor[time.Duration]():
		return time.Duration(x).String()
	}
	return Number(x, 6)
}

// Number spells whole numbers in full, and others to so many digits.
func Number(x float64, digits int) string {
	if math.Abs(x) < 1e15 && (x == math.Trunc(x) || math.Abs(x) >= math.Pow10(digits)) {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

func typeName(t reflect.Type) string {
	switch {
	case scalar.IsDate(t):
		return "Date"
	case scalar.IsDecimal(t):
		return "Decimal"
	case t.Kind() == reflect.Slice && t.Name() == "":
		return "[]" + typeName(t.Elem())
	case t.Kind() == reflect.Struct && t.Name() == "":
		return "struct"
	}
	return strings.ReplaceAll(abi.Unmark(t.String()), "main.", "")
}
