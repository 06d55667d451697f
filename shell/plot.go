package shell

import (
	"cmp"
	"context"
	"fmt"
	"go/types"
	"reflect"

	"github.com/ferro/ferro/interp/api"
	"github.com/ferro/ferro/shell/plot"
)

const (
	plotBuckets = 12
	plotBars    = 31 // the days of a month still fit
)

// plot has the engine reduce the data to a few rows, by code that it writes for the expression's type.
func (sh *Shell) plot(ctx context.Context, expr string) error {
	expr = sh.withLead(expr)
	name, err := sh.session.TypeOf(expr)
	if err != nil {
		return err
	}
	source, element := asRDD(sh.session.Probe("plotted := "+expr+"\nplotted.Plotted", "Plotted"))
	var code string
	var read func([]reflect.Value) []plot.Bar
	switch {
	case element == nil:
		return fmt.Errorf("cannot plot %s: give an RDD, a slice or a map", name)
	case isNumber(element):
		code, read = histogramCode(source), readHistogram
	case api.Is(element, "Pair") && isNumber(api.Argument(element, 1)):
		code, read = barsCode(source), sh.readBars
	case types.Comparable(element) && !api.Is(element, "Pair"):
		code, read = barsCode(source+".Map(x => KV(x, 1)).ReduceByKey((a, b) => a + b)"), sh.readBars
	default:
		return fmt.Errorf("cannot plot %s: its elements must be numbers, pairs of a label and a number, or things to count", name)
	}
	values, err := sh.session.Inspect(ctx, sh.nextCellName(), "plotted := "+expr+"\n"+code)
	if err != nil {
		return err
	}
	var results []reflect.Value
	for _, value := range values {
		if value.IsResult {
			results = append(results, value.Reflect())
		}
	}
	sh.out.say("%s", cmp.Or(plot.Draw(read(results), min(cmp.Or(sh.out.width(), 80), 120), sh.out.Palette), "there is nothing to plot"))
	return nil
}

// asRDD returns code that makes an RDD of the variable plotted, and its element type, which is nil if there is no such code.
func asRDD(t types.Type) (code string, element types.Type) {
	if t == nil {
		return "", nil
	}
	if api.Is(t, "RDD") {
		return "plotted", api.Argument(t, 0)
	}
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return "sc.Parallelize(plotted)", t.Elem()
	case *types.Map:
		pair, _ := types.Instantiate(nil, api.Lookup("Pair").Type(), []types.Type{t.Key(), t.Elem()}, false)
		return "sc.Parallelize(slices.Collect(maps.Keys(plotted))).Map(k => KV(k, plotted[k]))", pair
	}
	return "", nil
}

func isNumber(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsInteger|types.IsFloat) != 0
}

// histogramCode leaves out NaN and the infinities, and gives no bucket if nothing is left.
func histogramCode(numbers string) string {
	return fmt.Sprintf(`func() ([]float64, []int) {
		finite := %s.Filter(x => x-x == 0)
		if finite.IsEmpty() {
			return nil, nil
		}
		return finite.Histogram(%d)
	}()`, numbers, plotBuckets)
}

func readHistogram(results []reflect.Value) []plot.Bar {
	return plot.Buckets(results[0].Interface().([]float64), results[1].Interface().([]int))
}

// barsCode gives the largest pairs, with one to spare to show that there are more.
func barsCode(pairs string) string {
	return fmt.Sprintf("%s.TopBy(%d, (_, n) => n)", pairs, plotBars+1)
}

func (sh *Shell) readBars(results []reflect.Value) []plot.Bar {
	bars, isCut := plot.Pairs(results[0], plotBars)
	if isCut {
		sh.out.say("the %d largest:", len(bars))
	}
	return bars
}
