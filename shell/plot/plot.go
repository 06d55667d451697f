// Package plot draws counts as bars, and numbers as a histogram.
package plot

import (
	"math"
	"strconv"
	"strings"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/shell/display"
)

// Bar is one row of a chart.
type Bar struct {
	Label string
	Value float64
}

// Draw draws bars in that many columns. A negative value gets a shaded bar of its size.
func Draw(bars []Bar, columns int, palette display.Palette) string {
	labelWidth, numberWidth, largest := 0, 0, 0.0
	for _, bar := range bars {
		labelWidth = min(max(labelWidth, termtext.Width(termtext.Escape(bar.Label))), columns/3)
		numberWidth = max(numberWidth, len(number(bar.Value, 6)))
		if isFinite(bar.Value) {
			largest = max(largest, math.Abs(bar.Value))
		}
	}
	room := float64(max(columns-labelWidth-numberWidth-4, 1))
	var out strings.Builder
	for _, bar := range bars {
		out.WriteString(termtext.Pad(termtext.Fit(termtext.Escape(bar.Label), labelWidth), labelWidth))
		out.WriteString("  " + termtext.PadLeft(number(bar.Value, 6), numberWidth))
		if isFinite(bar.Value) && bar.Value != 0 {
			out.WriteString(" " + palette.Paint(display.Type, blocks(bar.Value/largest*room)))
		}
		out.WriteString("\n")
	}
	return out.String()
}

func blocks(length float64) string {
	if length < 0 {
		return strings.Repeat("░", int(math.Ceil(-length)))
	}
	eighths := max(int(math.Round(length*8)), 1)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// number spells whole numbers in full, and others to so many digits.
func number(x float64, digits int) string {
	if math.Abs(x) < 1e15 && (x == math.Trunc(x) || math.Abs(x) >= math.Pow10(digits)) {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}
