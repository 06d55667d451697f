package plot

import (
	"cmp"
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/render"
)

// maxSeries is how many lines can be told apart by their colours.
const maxSeries = 6

// Series is the points of one line or scatter, in the order of x. It has a label if the chart may have several.
type Series struct {
	Label  string
	Points []Point
}

func (s Series) last() Point { return s.Points[len(s.Points)-1] }

// asTriples takes structs of a label, an x and a number. It returns code that makes each a Pair of its first two fields
// and a float64, and the type of x. That is nil for other elements.
func asTriples(source string, element types.Type) (code string, x types.Type) {
	structure, ok := element.Underlying().(*types.Struct)
	if !ok || structure.NumFields() != 3 ||
		slices.ContainsFunc(slices.Collect(structure.Fields()), func(f *types.Var) bool { return !f.Exported() }) {
		return "", nil
	}
	label, across, up := structure.Field(0), structure.Field(1), structure.Field(2)
	x = withoutOption(across.Type())
	isLabel := api.UnfitKey(label.Type()) == "" && !is(withoutOption(label.Type()), types.IsFloat)
	if !isLabel || !isNumber(x) && !isTemporal(x) || !isNumber(withoutOption(up.Type())) {
		return "", nil
	}
	source, xCode := present(source, across)
	source, yCode := present(source, up)
	return fmt.Sprintf("%s.Map(p => KV(KV(p.%s, %s), %s))",
		source, label.Name(), xCode, asFloat(yCode, withoutOption(up.Type()))), x
}

// linesCode finds the points of each label, unless there are too many labels. All its jobs read the same shuffle.
const linesCode = `sums := %s.SumByKey()
labels := sums.Map(((label, _), _) => label).Distinct().Take(%[2]d + 1)
struct{Labels: labels, Points: func() (lines [][][2]float64) {
	if len(labels) > %[2]d {
		return nil
	}
	for _, wanted := range labels {
		own := sums.Filter(((label, _), _) => label == wanted).Map(((_, x), y) => KV(x, y))
		lines = append(lines, %[3]s)
	}
	return lines
}()}`

// lines draws a line for each label. The line that ends highest comes first, which is the order of the legend.
func lines(triples string, x types.Type) Recipe {
	one := fmt.Sprintf(pointsCode, "own", asFloat("x", x), thinLine)
	return Recipe{Code: fmt.Sprintf(linesCode, triples, maxSeries, one), Read: func(both reflect.Value) Chart {
		labels := both.Field(0)
		chart := Chart{Kind: Line, HasTimes: isTemporal(x), HasTooManyLines: labels.Len() > maxSeries}
		for i, points := range both.Field(1).Seq2() {
			if points.Len() > 0 {
				label := render.Cell(labels.Index(int(i.Int())), maxLabel)
				chart.Series = append(chart.Series, Series{label, sortedPoints(points)})
			}
		}
		slices.SortFunc(chart.Series, func(a, b Series) int {
			return cmp.Or(cmp.Compare(b.last()[1], a.last()[1]), cmp.Compare(a.Label, b.Label))
		})
		return chart
	}}
}

// ErrTooManyLines is the error for a chart that HasTooManyLines.
var ErrTooManyLines = fmt.Errorf("its first field has over %d values, each of which would be a line; Filter them first",
	maxSeries)
