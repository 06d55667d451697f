package plot

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-analyze/charts/chartdraw"
	"github.com/go-analyze/charts/chartdraw/drawing"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/render"
)

// Format is a kind of picture. It is also the extension of its files.
type Format string

// The formats.
const (
	SVG Format = "svg"
	PNG Format = "png"
)

// The sizes are in pixels.
const (
	pictureWidth, pictureHeight = 900, 500
	barPitch, padding           = 24, 30
)

var (
	inks = [maxSeries]drawing.Color{
		{R: 42, G: 111, B: 187, A: 255}, {R: 230, G: 140, B: 0, A: 255}, {R: 0, G: 158, B: 115, A: 255},
		{R: 204, G: 121, B: 167, A: 255}, {R: 190, G: 50, B: 30, A: 255}, {R: 90, G: 90, B: 90, A: 255},
	}
	gridLine = chartdraw.Style{StrokeColor: drawing.Color{R: 228, G: 228, B: 228, A: 255}, StrokeWidth: 1}
)

// ErrEmpty says that a chart has neither bars nor points.
var ErrEmpty = errors.New("there is nothing to plot")

// Picture draws the chart as the content of a file.
func (c Chart) Picture(format Format) ([]byte, error) {
	renderer, ok := map[Format]chartdraw.RendererProvider{SVG: chartdraw.SVG, PNG: chartdraw.PNG}[format]
	if !ok {
		return nil, fmt.Errorf("a picture can be .svg or .png, not .%s", format)
	}
	if c.IsEmpty() {
		return nil, ErrEmpty
	}
	var out bytes.Buffer
	err := c.picture().Render(renderer, &out)
	return out.Bytes(), err
}

func (c Chart) picture() chartdraw.Chart {
	if c.Kind == Bars {
		picture := frame(c.barAxes())
		picture.Height, picture.Series = (len(c.Bars)+1)*barPitch+2*padding, []chartdraw.Series{barSeries{bars: c.Bars}}
		return picture
	}
	picture := frame(c.axes(8, 6))
	for i, series := range c.Series {
		picture.Series = append(picture.Series, series.inLibrary(c.Kind, inks[i]))
	}
	if c.hasLegend() {
		picture.Background.Padding.Top += padding
		picture.Elements = []chartdraw.Renderable{chartdraw.LegendThin(&picture)}
	}
	return picture
}

func (s Series) inLibrary(kind Kind, ink drawing.Color) chartdraw.Series {
	const maxLegendWidth = 22
	series := chartdraw.ContinuousSeries{
		Name:  termtext.Fit(termtext.Escape(s.Label), maxLegendWidth),
		YAxis: chartdraw.YAxisSecondary, Style: chartdraw.Style{StrokeColor: ink, StrokeWidth: 1.5},
	}
	if kind == Scatter || len(s.Points) == 1 {
		series.Style.DotColor, series.Style.DotWidth = ink.WithAlpha(170), 2
	}
	if kind == Scatter {
		series.Style.StrokeWidth = chartdraw.Disabled
	}
	for _, point := range s.Points {
		series.XValues, series.YValues = append(series.XValues, point[0]), append(series.YValues, point[1])
	}
	return series
}

// frame makes a picture with axes and no series. The library has its secondary y axis on the left, so that is the one
// that is shown.
func frame(x, y axis) chartdraw.Chart {
	return chartdraw.Chart{
		Width: pictureWidth, Height: pictureHeight,
		Background:     chartdraw.Style{Padding: chartdraw.NewBox(padding, padding, padding, padding)},
		XAxis:          chartdraw.XAxis{Ticks: x.libraryTicks(), GridMajorStyle: gridLine, GridMinorStyle: gridLine},
		YAxis:          chartdraw.YAxis{Ticks: y.libraryTicks(), Style: chartdraw.Hidden()},
		YAxisSecondary: chartdraw.YAxis{Ticks: y.libraryTicks()},
	}
}

// libraryTicks has one at each end too, since the library takes an axis's range from its ticks.
func (a axis) libraryTicks() []chartdraw.Tick {
	ticks := []chartdraw.Tick{{Value: a.low}}
	for _, t := range a.ticks {
		ticks = append(ticks, chartdraw.Tick{Value: t.value, Label: t.label})
	}
	return append(ticks, chartdraw.Tick{Value: a.high})
}

// barAxes has bar i at the height -i.
func (c Chart) barAxes() (x, y axis) {
	const maxLabelWidth = 40
	low, high := 0.0, 0.0
	y = axis{low: 0.5 - float64(len(c.Bars)), high: 0.5}
	for i, bar := range c.Bars {
		if isFinite(bar.Value) {
			low, high = min(low, bar.Value), max(high, bar.Value)
		}
		label := termtext.Fit(strings.TrimSpace(termtext.Escape(bar.Label)), maxLabelWidth)
		if !isFinite(bar.Value) {
			label += ": " + render.Number(bar.Value, 0)
		}
		y.ticks = append(y.ticks, tick{float64(-i), label})
	}
	return numberAxis(low, high, 8), y
}

// barSeries draws bars from left to right, as the terminal does, so that their labels can be long.
type barSeries struct {
	chartdraw.ContinuousSeries
	bars []Bar
}

func (barSeries) GetYAxis() chartdraw.YAxisType { return chartdraw.YAxisSecondary }

func (s barSeries) Render(r chartdraw.Renderer, area chartdraw.Box, x, y chartdraw.Range, _ chartdraw.Style) {
	const halfHeight = 0.4
	for i, bar := range s.bars {
		if !isFinite(bar.Value) {
			continue
		}
		box := chartdraw.Box{
			Left: area.Left + x.Translate(min(bar.Value, 0)), Right: area.Left + x.Translate(max(bar.Value, 0)),
			Top: area.Bottom - y.Translate(halfHeight-float64(i)), Bottom: area.Bottom - y.Translate(-halfHeight-float64(i)),
		}
		chartdraw.Draw.Box(r, box, chartdraw.Style{FillColor: inks[0], StrokeColor: inks[0], StrokeWidth: 1})
	}
}
