package plot

import (
	"math"
	"testing"
)

func TestDraw(t *testing.T) {
	got := Draw([]Bar{{"a very long label", 100}, {"世\x1b", 55}, {"tiny", 0.01}, {"loss", -20}, {"none", 0}, {"odd", math.NaN()}}, 27, false)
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

func TestBucketsTellCloseEdgesApart(t *testing.T) {
	bars := Buckets([]float64{1, 1.0001, 1.0002}, []int{3, 4})
	if want := (Bar{"1.0001 to 1.0002", 4}); len(bars) != 2 || bars[1] != want {
		t.Errorf("got %v, want it to end with %v", bars, want)
	}
}
