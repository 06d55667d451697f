package plot

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/core/scalar"
	"github.com/ferro/ferro/interp/render"
)

const maxLabel = 200

// pairBars makes at most limit bars of a slice of Pairs. The largest come first,
// unless all are there and their keys are numbers or times, which then give the order.
func pairBars(pairs reflect.Value, limit int) Chart {
	type row struct {
		Bar
		place float64
	}
	var rows []row
	isCut := pairs.Len() > limit
	for _, pair := range pairs.Seq2() {
		key := pair.Field(0)
		value, _ := asNumber(pair.Field(1))
		place, ok := asNumber(key)
		if !ok || isCut {
			place = -value
		}
		rows = append(rows, row{Bar{render.Cell(key, maxLabel), value}, place})
	}
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.place, b.place), strings.Compare(a.Label, b.Label))
	})
	var bars []Bar
	for _, r := range rows[:min(len(rows), limit)] {
		bars = append(bars, r.Bar)
	}
	return Chart{Kind: Bars, Bars: bars, IsCut: isCut}
}

func asNumber(v reflect.Value) (float64, bool) {
	switch {
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		return v.Float(), true
	case scalar.IsDate(v.Type()):
		return float64(v.Field(0).Int()), true
	}
	instant, ok := reflect.TypeAssert[time.Time](v)
	return float64(instant.UnixMicro()), ok
}
