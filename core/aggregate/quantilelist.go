package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
)

// chunkSize is how many numbers a quantileList keeps in one slice.
const chunkSize = 4 << 10

// quantileList has all of a group's numbers. A group may fill its operator's share of memory, so the list never
// copies itself: it grows by chunks, and finds a quantile by reordering them in place.
type quantileList struct {
	Full [][]float64 // Each has chunkSize numbers.
	Last []float64

	// A list that outgrew memory has most of its numbers in Aggregator.overflows[Overflow-1]. It is 0 for any other.
	Overflow int
	Found    []foundQuantile // The quantiles of such a list, once all of its numbers have come.
}

type foundQuantile struct{ Q, Value float64 }

func (l *quantileList) add(value float64) {
	if len(l.Last) == chunkSize {
		l.startChunk()
	}
	l.Last = append(l.Last, value)
}

func (l *quantileList) addAll(values []float64) {
	for len(values) > 0 {
		if len(l.Last) == chunkSize {
			l.startChunk()
		}
		n := min(len(values), chunkSize-len(l.Last))
		l.Last, values = append(l.Last, values[:n]...), values[n:]
	}
}

func (l *quantileList) startChunk() {
	const manyChunks = 8 // beside which an empty one is little waste
	l.Full, l.Last = append(l.Full, l.Last), nil
	if len(l.Full) >= manyChunks {
		l.Last = make([]float64, 0, chunkSize)
	}
}

func (l *quantileList) at(i int) *float64 {
	chunk, place := uint(i)/chunkSize, uint(i)%chunkSize
	if chunk < uint(len(l.Full)) {
		return &l.Full[chunk][place]
	}
	return &l.Last[place]
}

func (l *quantileList) swap(i, j int) {
	a, b := l.at(i), l.at(j)
	*a, *b = *b, *a
}

func (l *quantileList) quantile(q float64) float64 {
	if l.Overflow > 0 {
		return l.Found[slices.IndexFunc(l.Found, func(f foundQuantile) bool { return f.Q == q })].Value
	}
	count := len(l.Full)*chunkSize + len(l.Last)
	numbers := l.moveNaNsLast(count)
	from := 0
	return Interpolate(q, count, func(rank int) float64 {
		if rank >= numbers {
			return math.NaN()
		}
		if rank >= from { // The second rank is the first, or the least of what follows it.
			l.place(rank, from, numbers-1)
			from = rank + 1
		}
		if *l.at(rank) == 0 { // Which of 0 and -0 lands here is left to chance.
			return 0
		}
		return *l.at(rank)
	})
}

// moveNaNsLast returns how many values are not NaN.
func (l *quantileList) moveNaNsLast(count int) (numbers int) {
	numbers = count
	for i := count - 1; i >= 0; i-- {
		if math.IsNaN(*l.at(i)) {
			numbers--
			l.swap(i, numbers)
		}
	}
	return numbers
}

// place is Hoare's quickselect. It reorders the numbers from low to high, inclusive, so that the one at rank is where a
// sort would put it, with no smaller one after it. The pivots are random, so that no order of the input is slow.
func (l *quantileList) place(rank, low, high int) {
	if rank == low {
		l.swap(rank, l.least(low, high))
		return
	}
	for low < high {
		pivot, i, j := *l.at(low + rand.IntN(high-low+1)), low, high
		for i <= j {
			for *l.at(i) < pivot {
				i++
			}
			for *l.at(j) > pivot {
				j--
			}
			if i <= j {
				l.swap(i, j)
				i, j = i+1, j-1
			}
		}
		if j < rank {
			low = i
		}
		if rank < i {
			high = j
		}
	}
}

// least returns the position of the smallest number from low to high, inclusive.
func (l *quantileList) least(low, high int) int {
	position, value := low, *l.at(low)
	for i := low + 1; i <= high; i++ {
		if *l.at(i) < value {
			position, value = i, *l.at(i)
		}
	}
	return position
}
