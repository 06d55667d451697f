// Package plot draws bars, histograms, lines and scatters, as text or as a picture.
//
// The type of a value chooses a Recipe: code that has the engine reduce the value, which may be far too large for the
// driver, to a few bars or points. The shell runs that code, and the recipe reads its result as a Chart.
package plot

import (
	"math"
	"strings"
	"unicode"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/render"
	"github.com/ferro/ferro/shell/display"
)

// Kind is a way to draw a chart. A histogram has bars.
type Kind string

// The kinds. With Automatic, the type of the value chooses.
const (
	Automatic Kind = ""
	Bars      Kind = "bars"
	Line      Kind = "line"
	Scatter   Kind = "scatter"
)

// CutKind splits the argument of :plot into an optional kind and an expression. The first word is a kind only if
// another value follows it, so a variable named line can still be plotted.
func CutKind(argument string) (kind Kind, expr string) {
	word, rest, _ := strings.Cut(argument, " ")
	rest = strings.TrimSpace(rest)
	startsValue := strings.IndexFunc(rest, unicode.IsLetter) == 0 || strings.HasPrefix(rest, "[]")
	if kind := Kind(word); startsValue && (kind == Bars || kind == Line || kind == Scatter) {
		return kind, rest
	}
	return Automatic, argument
}

// Chart is what is drawn. It has either bars or series of points.
type Chart struct {
	Kind     Kind
	Bars     []Bar
	IsCut    bool     // Only the largest bars are there.
	Series   []Series // None of them is empty.
	HasTimes bool     // Each x is a time.

	HasTooManyLines bool // It has nothing to draw for that reason.
}

// IsEmpty reports whether there is nothing to draw.
func (c Chart) IsEmpty() bool { return len(c.Bars)+len(c.Series) == 0 }

func (c Chart) hasLegend() bool { return len(c.Series) > 1 || c.Series[0].Label != "" }

// Text draws the chart in that many columns.
func (c Chart) Text(columns int, palette display.Palette) string {
	switch {
	case c.IsEmpty():
		return ErrEmpty.Error()
	case c.Kind == Bars:
		return drawBars(c.Bars, columns, palette)
	}
	return c.drawPoints(columns, palette)
}

// Bar is one row of a chart.
type Bar struct {
	Label string
	Value float64
}

// drawBars draws a row for each bar, with its label and its value. A negative value gets a shaded bar of its magnitude.
func drawBars(bars []Bar, columns int, palette display.Palette) string {
	labelWidth, numberWidth, largest := 0, 0, 0.0
	for _, bar := range bars {
		labelWidth = min(max(labelWidth, termtext.Width(termtext.Escape(bar.Label))), columns/3)
		numberWidth = max(numberWidth, len(render.Number(bar.Value, 6)))
		if isFinite(bar.Value) {
			largest = max(largest, math.Abs(bar.Value))
		}
	}
	room := float64(max(columns-labelWidth-numberWidth-4, 1))
	var out strings.Builder
	for _, bar := range bars {
		out.WriteString(termtext.Pad(termtext.Fit(termtext.Escape(bar.Label), labelWidth), labelWidth))
		out.WriteString("  " + termtext.PadLeft(render.Number(bar.Value, 6), numberWidth))
		if isFinite(bar.Value) && bar.Value != 0 {
			out.WriteString(" " + palette.Paint(display.Type, blocks(bar.Value/largest*room)))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// blocks draws a bar of that many columns, to an eighth of a column. It is shaded if length is negative.
func blocks(length float64) string {
	if length < 0 {
		return strings.Repeat("░", int(math.Ceil(-length)))
	}
	eighths := max(int(math.Round(length*8)), 1)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
