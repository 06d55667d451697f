package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/interp/render"
)

func TestDraw(t *testing.T) {
	got := drawBars([]Bar{{"a very long label", 100}, {"世\x1b", 55}, {"tiny", 0.01}, {"loss", -20},
		{"none", 0}, {"odd", math.NaN()}}, 27, false)
	want := `a very l…   100 ██████████
世\x1b       55 █████▌
tiny       0.01 ▏
loss        -20 ░░
none          0
odd         NaN
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestBucketsHaveRoundEdgesAndLoseNothing(t *testing.T) {
	bars := buckets(-2, map[int]int{-3: 1, 0: 2, 4: 3, 60: 4}, false, render.Number)
	for i, want := range map[int]Bar{0: {"-0.05 to     0", 1}, 1: {"    0 to  0.05", 5},
		2: {" 0.05 to   0.1", 0}, 13: {"  0.6 to  0.65", 4}} {
		if len(bars) != 14 || bars[i] != want {
			t.Errorf("got %v, want bar %d to be %v", bars, i, want)
		}
	}
}

func TestALineJoinsItsPointsAboveRoundDates(t *testing.T) {
	at := func(month time.Month) float64 { return float64(time.Date(2026, month, 1, 0, 0, 0, 0, time.UTC).Unix()) }
	points := []Point{{at(1), 3}, {at(2), 38}, {at(4), 10}}
	chart := Chart{Kind: Line, Series: []Series{{Points: points}}, HasTimes: true}
	lines := strings.Split(chart.Text(64, false), "\n")
	for row, line := range lines[:canvasRows] {
		hasDots := strings.ContainsFunc(line, func(r rune) bool { return r > blankBraille })
		if !hasDots && row < canvasRows-1 {
			t.Errorf("row %d is empty", row)
		}
	}
	if got := strings.Join(strings.Fields(lines[canvasRows+1]), " "); got != "2026-01 2026-02 2026-03 2026-04" {
		t.Errorf("the labels are %q", got)
	}
}

func TestEveryChartCanBeDrawnInEveryWay(t *testing.T) {
	for _, chart := range []Chart{
		{Kind: Bars, Bars: []Bar{{"<script>&\x00", 3}, {"loss", -1}, {"odd", math.Inf(1)}}},
		{Kind: Bars, Bars: []Bar{{"zero", 0}}},
		{Kind: Line, Series: []Series{{Points: []Point{{5, 5}}}}},
		{Kind: Line, Series: []Series{{Points: []Point{{1e18, 1e-300}, {1e18 + 128, 2e-300}}}}},
		{Kind: Line, Series: []Series{{"<script>&\x00", []Point{{1, 2}, {2, 3}}}, {"", []Point{{1, 1}}}}},
		{Kind: Scatter, Series: []Series{{Points: []Point{{-1e300, 0}, {1e300, 1}}}}},
		{Kind: Line, Series: []Series{{Points: []Point{{-6e10, 0}, {2e9, 1}}}}, HasTimes: true},
		{Kind: Line, Series: []Series{{Points: []Point{{0.25, 0}, {0.5, 1}}}}, HasTimes: true},
	} {
		if chart.Text(20, false) == "" {
			t.Errorf("%v has no text", chart)
		}
		picture, err := chart.Picture(PNG)
		if err == nil {
			_, err = png.Decode(bytes.NewReader(picture))
		}
		if err != nil {
			t.Errorf("%v as PNG: %v", chart, err)
		}
		picture, err = chart.Picture(SVG)
		for decoder := xml.NewDecoder(bytes.NewReader(picture)); err == nil; {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) || bytes.Contains(picture, []byte("<script")) {
			t.Errorf("%v as SVG: %v\n%s", chart, err, picture)
		}
	}
}
