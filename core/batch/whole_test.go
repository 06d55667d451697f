package batch_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ferro/ferro/core/batch"
)

type cell struct {
	_      string // This keeps the counts from the start of a cell.
	counts [3]int
}

// views reach the cells of one array in every way that Go allows.
type views struct {
	Counts []*int
	Tails  [][]int
	Cells  []*cell
	Runs   [][]cell
	Pairs  []*[2]cell
}

func randomViews(random *rand.Rand) (v views) {
	cells := make([]cell, 12)
	for range 1 + random.IntN(8) {
		at, count := random.IntN(len(cells)-1), random.IntN(3)
		switch end := at + 1 + random.IntN(len(cells)-at); random.IntN(5) {
		case 0:
			v.Counts = append(v.Counts, &cells[at].counts[count])
		case 1:
			v.Tails = append(v.Tails, cells[at].counts[count:])
		case 2:
			v.Cells = append(v.Cells, &cells[at])
		case 3:
			v.Runs = append(v.Runs, cells[at:end:end])
		case 4:
			v.Pairs = append(v.Pairs, (*[2]cell)(cells[at:]))
		}
	}
	return v
}

// touch adds one to every count, once for each view that reaches it.
func (v views) touch() {
	add := func(counts []int) {
		for i := range counts {
			counts[i]++
		}
	}
	addAll := func(cells []cell) {
		for i := range cells {
			add(cells[i].counts[:])
		}
	}
	for _, count := range v.Counts {
		*count++
	}
	for _, tail := range v.Tails {
		add(tail)
	}
	for _, c := range v.Cells {
		add(c.counts[:])
	}
	for _, run := range v.Runs {
		addAll(run)
	}
	for _, pair := range v.Pairs {
		addAll(pair[:])
	}
}

func TestCopiesOverlapExactlyAsTheirOriginalsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		original := randomViews(random)
		value, wholes, err := batch.Value{Type: batch.For[views](), Ref: batch.RefTo(&original)}.CopyData()
		if err != nil {
			t.Fatal(err)
		}
		first := batch.Deref[views](value.Ref)
		second := variable(t, &batch.Copier{Wholes: wholes}, first)
		for _, v := range []views{original, *first, *second} {
			v.touch()
		}
		if !reflect.DeepEqual(*first, original) || !reflect.DeepEqual(*second, original) {
			t.Fatalf("round %d: the copies are %v and %v, want %v", round, *first, *second, original)
		}
	}
}
