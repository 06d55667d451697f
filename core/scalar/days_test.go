package scalar

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestFormatDayIsFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	zones := []*time.Location{time.UTC, time.FixedZone("", 14*3600), time.FixedZone("", -(9*3600 + 30*60 + 1))}
	for range 20_000 {
		// The days lie around 1970, and around those that share their places.
		seconds := random.Int64N(6*86400) - 3*86400 + (random.Int64N(3)-1)*int64(len(dayTexts))*86400
		at := time.Unix(seconds, 0).In(zones[random.IntN(len(zones))])
		layout := []string{time.DateOnly, "Mon 2 Jan"}[random.IntN(2)]
		if got := FormatDay(at, layout, 5); got != at.Format(layout) {
			t.Fatalf("%v is written %s", at, got)
		}
	}
}
