package shuffle

import (
	"slices"
	"sync"

	"github.com/ferro/ferro/core/executor"
)

// Index says which map tasks have rows for each reducer. It is the map statuses turned inside out, so that a reducer
// need not look at every one of them.
type Index struct {
	outputs  []*executor.MapStatus
	starts   []int   // Reducer r's map partitions are maps[starts[r]:starts[r+1]].
	maps     []int32 // ascending for each reducer
	unlisted []int32 // the map partitions that every reducer must ask
	total    int64   // of the sizes that the outputs report
}

// NewIndex takes time in proportion to the maps, the reducers and the blocks that are not empty.
func NewIndex(outputs []*executor.MapStatus, reducers int) *Index {
	x := &Index{outputs: outputs, starts: make([]int, reducers+1)}
	for i, output := range outputs {
		if !output.IsListed {
			x.unlisted = append(x.unlisted, int32(i))
		}
		for _, size := range output.Sizes {
			x.total += size
		}
		for _, reducer := range output.Reducers {
			x.starts[reducer]++
		}
	}
	for reducer := range reducers {
		x.starts[reducer+1] += x.starts[reducer]
	}
	// Each element of starts is now the end of its reducer's run. Filling the runs backwards moves it to the start.
	x.maps = make([]int32, x.starts[reducers])
	for i := len(outputs) - 1; i >= 0; i-- {
		for _, reducer := range outputs[i].Reducers {
			x.starts[reducer]--
			x.maps[x.starts[reducer]] = int32(i)
		}
	}
	return x
}

// Requests returns, in map order, a request for one part of each output that may have rows for a reducer.
func (x *Index) Requests(shuffleID, reducer, part int) []Request {
	listed, unlisted := x.maps[x.starts[reducer]:x.starts[reducer+1]], x.unlisted
	requests := make([]Request, len(listed)+len(unlisted))
	for i := range requests {
		var next int32
		if len(unlisted) == 0 || len(listed) > 0 && listed[0] < unlisted[0] {
			next, listed = listed[0], listed[1:]
		} else {
			next, unlisted = unlisted[0], unlisted[1:]
		}
		requests[i] = Request{ShuffleID: shuffleID, MapPartition: int(next), Part: part, Source: x.outputs[next]}
	}
	return requests
}

// TotalBytes returns the size of all reducers' input, as far as that is known.
func (x *Index) TotalBytes() int64 { return x.total }

// Bytes returns the size of a reducer's input, unless the shuffle is too wide for its map tasks to report that.
func (x *Index) Bytes(reducer int) (bytes int64, isKnown bool) {
	for _, i := range x.maps[x.starts[reducer]:x.starts[reducer+1]] {
		output := x.outputs[i]
		if len(output.Sizes) == 0 {
			return 0, false
		}
		at, _ := slices.BinarySearch(output.Reducers, int32(reducer))
		bytes += output.Sizes[at]
	}
	return bytes, len(x.unlisted) == 0
}

// Indexes lets the tasks of a stage share the Index of each shuffle that they read. It is safe for concurrent use.
type Indexes struct {
	mu        sync.Mutex
	byShuffle map[int]*Index
}

// Of returns the index of a shuffle's outputs. The scheduler never changes a slice of outputs that it has handed out,
// so the index is made again only for a later attempt of the stage that has another slice.
func (s *Indexes) Of(shuffleID int, outputs []*executor.MapStatus, reducers int) *Index {
	s.mu.Lock()
	defer s.mu.Unlock()
	x := s.byShuffle[shuffleID]
	if x != nil && (len(outputs) == 0 || &x.outputs[0] == &outputs[0]) {
		return x
	}
	if s.byShuffle == nil {
		s.byShuffle = map[int]*Index{}
	}
	x = NewIndex(outputs, reducers)
	s.byShuffle[shuffleID] = x
	return x
}
