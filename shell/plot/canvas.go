package plot

import (
	"math"
	"strings"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/render"
	"github.com/ferro/ferro/shell/display"
)

const canvasRows = 16

// canvas is a grid of Braille characters, each of which has two dots across and four down.
type canvas struct {
	cells [canvasRows][]cell
	pen   display.Style
}

// cell has the colour of the last dot that was set in it.
type cell struct {
	dots  rune
	style display.Style
}

var pens = [maxSeries]display.Style{
	display.Type, display.Number, display.Literal, display.Keyword, display.Failure, display.Name,
}

const blankBraille = '⠀'

// brailleDots has the bit of each dot, by its row and column within a character.
var brailleDots = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

func (c *canvas) set(across, down int) {
	at := &c.cells[down/4][across/2]
	at.dots, at.style = at.dots|brailleDots[down%4][across%2], c.pen
}

func (c *canvas) join(from, to [2]int) {
	steps := max(to[0]-from[0], to[1]-from[1], from[1]-to[1])
	for i := 1; i < steps; i++ {
		between := func(axis int) int {
			return from[axis] + int(math.Round(float64((to[axis]-from[axis])*i)/float64(steps)))
		}
		c.set(between(0), between(1))
	}
}

func (c Chart) drawPoints(columns int, palette display.Palette) string {
	x, y := c.axes(max(columns/16, 2), canvasRows/3)
	margin := 0
	for _, t := range y.ticks {
		margin = max(margin, len(t.label))
	}
	width := max(columns-margin-3, 10)
	across := func(value float64) int { return int(math.Round(x.share(value) * float64(2*width-1))) }
	down := func(value float64) int { return int(math.Round((1 - y.share(value)) * (4*canvasRows - 1))) }

	var grid canvas
	for row := range grid.cells {
		grid.cells[row] = make([]cell, width)
	}
	for n, series := range c.Series {
		grid.pen = pens[n]
		var last [2]int
		for i, point := range series.Points {
			dot := [2]int{across(point[0]), down(point[1])}
			grid.set(dot[0], dot[1])
			if c.Kind == Line && i > 0 {
				grid.join(last, dot)
			}
			last = dot
		}
	}

	var labels [canvasRows]string
	for _, t := range y.ticks {
		labels[down(t.value)/4] = t.label
	}
	var out strings.Builder
	for row, label := range labels {
		rule := " │"
		if label != "" {
			rule = " ┤"
		}
		out.WriteString(termtext.PadLeft(label, margin) + rule + braille(grid.cells[row], palette) + "\n")
	}
	return out.String() + drawXAxis(x, across, margin+1, width) + c.drawLegend(columns, palette)
}

func braille(cells []cell, palette display.Palette) string {
	var row strings.Builder
	for _, c := range cells {
		if c.dots == 0 {
			row.WriteByte(' ')
		} else {
			row.WriteString(palette.Paint(c.style, string(blankBraille+c.dots)))
		}
	}
	return strings.TrimRight(row.String(), " ")
}

// drawLegend gives each line's last value too, by which it can be found where there are no colours.
func (c Chart) drawLegend(columns int, palette display.Palette) (legend string) {
	if !c.hasLegend() {
		return ""
	}
	for n, series := range c.Series {
		label := termtext.Fit(termtext.Escape(series.Label), columns/2)
		legend += palette.Paint(pens[n], "──") + " " + label + " ends at " + render.Number(series.last()[1], 6) + "\n"
	}
	return legend
}

// drawXAxis leaves out a tick whose label would touch the one before.
func drawXAxis(x axis, across func(float64) int, margin, width int) string {
	rule, labels := []rune("└"+strings.Repeat("─", width)), ""
	for _, t := range x.ticks {
		column := 1 + across(t.value)/2
		start := max(min(margin+column-len(t.label)/2, margin+len(rule)-len(t.label)), 0)
		if labels == "" || start > len(labels) {
			rule[column], labels = '┬', termtext.Pad(labels, start)+t.label
		}
	}
	return strings.Repeat(" ", margin) + string(rule) + "\n" + labels + "\n"
}
