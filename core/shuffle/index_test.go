package shuffle

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ferro/ferro/core/executor"
)

func TestAReducerAsksOnlyForOutputsThatMayHaveItsRowsInMapOrder(t *testing.T) {
	const reducers = 9
	random := rand.New(rand.NewPCG(1, 2))
	var indexes Indexes
	for range 20 { // Each turn stands for another attempt of the stage, with other outputs.
		outputs, want := make([]*executor.MapStatus, 30), make([][]int, reducers)
		for i := range outputs {
			output := &executor.MapStatus{IsListed: random.IntN(5) > 0}
			for reducer := range reducers {
				if !output.IsListed {
					want[reducer] = append(want[reducer], i)
				} else if random.IntN(4) == 0 {
					want[reducer] = append(want[reducer], i)
					output.Reducers = append(output.Reducers, int32(reducer))
				}
			}
			outputs[i] = output
		}
		index := indexes.Of(7, outputs, reducers)
		if indexes.Of(7, outputs, reducers) != index {
			t.Fatal("the index of the same outputs was made twice")
		}
		for reducer := range reducers {
			var got []int
			for _, request := range index.Requests(7, reducer, reducer) {
				got = append(got, request.MapPartition)
			}
			if !slices.Equal(got, want[reducer]) {
				t.Fatalf("reducer %d asks for %v, want %v", reducer, got, want[reducer])
			}
		}
	}
}
