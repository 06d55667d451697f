package plot

import (
	"math"
	"testing"
)

func TestDraw(t *testing.T) {
	got := Draw([]Bar{{"a very long label", 100}, {"世\x1b", 55}, {"tiny", 0.01}, {"loss", -20},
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
	bars := buckets(-2, map[int]int{-3: 1, 0: 2, 4: 3, 60: 4}, false, number)
	for i, want := range map[int]Bar{0: {"-0.05 to     0", 1}, 1: {"    0 to  0.05", 5},
		2: {" 0.05 to   0.1", 0}, 13: {"  0.6 to  0.65", 4}} {
		if len(bars) != 14 || bars[i] != want {
			t.Errorf("got %v, want bar %d to be %v", bars, i, want)
		}
	}
}
