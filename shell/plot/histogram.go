package plot

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/ferro/ferro/internal/termtext"
)

const maxBuckets = 20

// histogramCode counts the finite numbers in 10 to 100 bins, whose width is a power of ten.
// It gives them under that power. Bin n starts at n*up/down, which is how the decimal would be read, so that 0.3 is not
// found below the edge 0.3.
const histogramCode = `func() map[int]map[int]int {
	finite := %s.Map(x => float64(x)).Filter(x => x-x == 0)
	span := finite.Stats()
	if span.Count == 0 {
		return nil
	}
	size := math.Max(math.Abs(span.Min), math.Abs(span.Max))
	power := int(math.Floor(math.Max(math.Log10(math.Max(span.Max/10-span.Min/10, size/1e13)), %d)))
	up, down := math.Max(math.Pow10(power), 1), math.Max(math.Pow10(-power), 1)
	return map[int]map[int]int{power: finite.Map(x => {
		n := math.Round(x * down / up)
		if n*up/down > x {
			n--
		}
		return int(n)
	}).CountByValue()}
}()`

// speller writes a number to so many digits.
type speller func(x float64, digits int) string

func histogram(numbers string, areWhole bool, spell speller) Recipe {
	leastPower := -300
	if areWhole {
		leastPower = 0
	}
	return Recipe{Code: fmt.Sprintf(histogramCode, numbers, leastPower), Read: func(rows reflect.Value) Chart {
		byPower, _ := reflect.TypeAssert[map[int]map[int]int](rows)
		for power, bins := range byPower {
			return Chart{Kind: Bars, Bars: buckets(power, bins, areWhole, spell)}
		}
		return Chart{}
	}}
}

// buckets joins bins into buckets with round edges. Each holds its lower edge and not its upper one.
func buckets(power int, bins map[int]int, areWhole bool, spell speller) []Bar {
	numbers := slices.Sorted(maps.Keys(bins))
	first, last := numbers[0], numbers[len(numbers)-1]
	edge := func(bin int) float64 { return float64(bin) * max(math.Pow10(power), 1) / max(math.Pow10(-power), 1) }
	var bars []Bar
	if first == last || areWhole && power == 0 && last-first < maxBars {
		for bin := first; bin <= last; bin++ {
			bars = append(bars, Bar{spell(edge(bin), 12), float64(bins[bin])})
		}
		return bars
	}
	width := 1
	bucketOf := func(bin int) int { return int(math.Floor(float64(bin) / float64(width))) }
	for _, width = range []int{1, 2, 5, 10} {
		if bucketOf(last)-bucketOf(first) < maxBuckets {
			break
		}
	}
	var edges []string
	for bucket := bucketOf(first); bucket <= bucketOf(last)+1; bucket++ {
		edges = append(edges, spell(edge(bucket*width), 15))
	}
	room := len(slices.MaxFunc(edges, func(a, b string) int { return len(a) - len(b) }))
	for i, upper := range edges[1:] {
		bars = append(bars, Bar{Label: termtext.PadLeft(edges[i], room) + " to " + termtext.PadLeft(upper, room)})
	}
	for bin, count := range bins {
		bars[bucketOf(bin)-bucketOf(first)].Value += float64(count)
	}
	return bars
}
