package plot

import (
	"cmp"
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
)

// Point is an x and a y. An x that is a time or a date is in seconds since 1970.
type Point = [2]float64

// pointsCode turns pairs into finite points, and finds their extremes. Code that thins the points follows it.
const pointsCode = `func() [][2]float64 {
	points := %s.Map((x, y) => [2]float64{%s, y}).Filter(p => p[0]-p[0] == 0 && p[1]-p[1] == 0)
	far := math.Inf(1)
	box := points.Map(p => [4]float64{p[0], p[1], p[0], p[1]}).Fold([4]float64{far, far, -far, -far},
		(a, b) => [4]float64{math.Min(a[0], b[0]), math.Min(a[1], b[1]), math.Max(a[2], b[2]), math.Max(a[3], b[3])})
	width, height := math.Max(box[2]-box[0], 1e-300), math.Max(box[3]-box[1], 1e-300)
	%s
}()`

// A line keeps the lowest and the highest point in each of 1000 steps of x, so that no spike is lost.
const thinLine = `steps := points.KeyBy(p => int((p[0] - box[0]) / width * 1000))
	return steps.TopByKey(1, p => p[1]).Union(steps.TopByKey(1, p => -p[1])).Map((_, best) => best[0]).Collect()`

// A scatter keeps one point in each cell of a grid that is about as fine as its dots.
const thinScatter = `return points.DistinctBy(p =>
		[2]int{int((p[0] - box[0]) / width * 250), int((p[1] - box[1]) / height * 150)}).Collect()`

// line joins the sums of each x. Pairs is code for Pairs of an x and a float64.
func line(pairs string, x types.Type) Recipe {
	return withPoints(fmt.Sprintf(pointsCode, pairs+sumByKey, asFloat("x", x), thinLine), Line, x)
}

func scatter(pairs string, x types.Type) Recipe {
	return withPoints(fmt.Sprintf(pointsCode, pairs, asFloat("x", x), thinScatter), Scatter, x)
}

func withPoints(code string, kind Kind, x types.Type) Recipe {
	return Recipe{Code: code, Read: func(rows reflect.Value) Chart {
		chart := Chart{Kind: kind, HasTimes: isTemporal(x)}
		if rows.Len() > 0 {
			chart.Series = []Series{{Points: sortedPoints(rows)}}
		}
		return chart
	}}
}

func sortedPoints(rows reflect.Value) []Point {
	points, _ := reflect.TypeAssert[[]Point](rows)
	slices.SortFunc(points, func(a, b Point) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	return slices.Compact(points)
}

// barsOrLine gives bars if all the keys fit, and else a line. The later jobs read the shuffle of the first.
func barsOrLine(pairs string, x types.Type) Recipe {
	bars, joined := largest("sums"), line("sums", x)
	const code = `sums := %s
bars := %s
struct{Bars: bars, Points: func() [][2]float64 {
	if len(bars) <= %d {
		return nil
	}
	return %s
}()}`
	return Recipe{
		Code: fmt.Sprintf(code, pairs+sumByKey, bars.Code, maxBars, joined.Code),
		Read: func(both reflect.Value) Chart {
			if both.Field(1).Len() == 0 {
				return bars.Read(both.Field(0))
			}
			return joined.Read(both.Field(1))
		},
	}
}

// asFloat is code that converts a number, a time or a date to a float64.
func asFloat(value string, t types.Type) string {
	switch {
	case api.Is(t, "Decimal"):
		return value + ".Float64()"
	case api.Is(t, "Date"):
		return "float64(" + value + ".Time().Unix())"
	case isTime(t, "Time"):
		return fmt.Sprintf("float64(%s.Unix()) + float64(%[1]s.Nanosecond())/1e9", value)
	}
	return "float64(" + value + ")"
}
