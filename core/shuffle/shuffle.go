// Package shuffle keeps the output of map tasks and hands each reducer its part.
//
// A map task writes one storage block, whose parts are in order of reducer. Its status lists the reducers for which it
// has rows. A stage that reads the shuffle turns those lists into an Index, once on each executor, and a reducer asks
// only for the outputs that the index names. So the cost follows the rows, and not maps times reducers.
// A reducer always reads the outputs in map order.
package shuffle

import (
	"context"
	"errors"
	"sync"

	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/storage"
)

// Request names what one reducer wants of one map task.
type Request struct {
	ShuffleID, MapPartition, Part int
	Source                        *executor.MapStatus
}

// Fetcher reads map outputs, wherever they are.
type Fetcher interface {
	// FetchAll passes each chunk of each request, in order, to yield, which may keep the bytes but not change them.
	// The requests are for one partition of one shuffle, and may be changed. It returns yield's error as it is, and an
	// *executor.FetchError if an output is missing or damaged.
	FetchAll(tc *executor.TaskContext, requests []Request, yield ChunkFunc) error
}

// ChunkFunc takes one encoded batch of a part.
type ChunkFunc = func(part int, encoded []byte, rows int) error

// Outputs holds the map outputs of one executor, and is the Fetcher of those. It is safe for concurrent use.
type Outputs struct {
	mu       sync.Mutex
	blocks   map[int]map[int64]*storage.Block // by shuffle and task
	released map[int]bool
}

// NewOutputs returns an empty set.
func NewOutputs() *Outputs {
	return &Outputs{blocks: map[int]map[int64]*storage.Block{}, released: map[int]bool{}}
}

// Add takes over the block that a task has written and sealed, with the given number of parts for each reducer.
func (o *Outputs) Add(shuffleID int, taskID int64, writer *storage.Writer, reducers, parts int) *executor.MapStatus {
	status := &executor.MapStatus{Checksum: writer.Block.Checksum()}
	o.Keep(shuffleID, taskID, writer.Block)
	for _, filled := range writer.Filled {
		status.LargestPart = max(status.LargestPart, filled.Bytes)
	}
	isWide := reducers >= executor.LocalityWidth
	if isWide && 2*len(writer.Filled) > reducers*parts {
		return status // A list would save fewer than half of the requests.
	}
	status.IsListed, status.Reducers = true, make([]int32, 0, len(writer.Filled))
	if !isWide {
		status.Sizes = make([]int64, 0, len(writer.Filled))
	}
	for i, filled := range writer.Filled {
		if i == 0 || filled.Part/parts != writer.Filled[i-1].Part/parts {
			status.Reducers = append(status.Reducers, int32(filled.Part/parts))
			if !isWide {
				status.Sizes = append(status.Sizes, 0)
			}
		}
		if !isWide {
			status.Sizes[len(status.Sizes)-1] += filled.Bytes
		}
	}
	return status
}

// Keep takes over a sealed block that a task wrote, here or on another executor.
func (o *Outputs) Keep(shuffleID int, taskID int64, block *storage.Block) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.released[shuffleID] { // the task outlived its job
		block.Remove()
		return
	}
	if old := o.blocks[shuffleID][taskID]; old != nil {
		old.Remove()
	}
	if o.blocks[shuffleID] == nil {
		o.blocks[shuffleID] = map[int64]*storage.Block{}
	}
	o.blocks[shuffleID][taskID] = block
}

// Open returns a reader of a task's output, or nil if it is not here.
func (o *Outputs) Open(shuffleID int, taskID int64) *storage.Reader {
	_, reader := o.open(shuffleID, taskID)
	return reader
}

func (o *Outputs) open(shuffleID int, taskID int64) (*storage.Block, *storage.Reader) {
	o.mu.Lock()
	defer o.mu.Unlock()
	block := o.blocks[shuffleID][taskID]
	if block == nil {
		return nil, nil
	}
	return block, block.Open()
}

// Started reports whether any task has written its part of a shuffle.
func (o *Outputs) Started(shuffleID int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.blocks[shuffleID] != nil
}

// Release removes a shuffle's outputs for good.
func (o *Outputs) Release(shuffleID int) {
	o.mu.Lock()
	blocks := o.blocks[shuffleID]
	delete(o.blocks, shuffleID)
	o.released[shuffleID] = true
	o.mu.Unlock()
	for _, block := range blocks {
		block.Remove()
	}
}

var errMissing = errors.New("it is no longer there")

// FetchAll implements Fetcher.
func (o *Outputs) FetchAll(tc *executor.TaskContext, requests []Request, yield ChunkFunc) error {
	for _, request := range requests {
		if err := o.Fetch(tc, request, yield); err != nil {
			return err
		}
	}
	return nil
}

// Fetch is FetchAll for one request.
func (o *Outputs) Fetch(_ context.Context, request Request, yield ChunkFunc) error {
	if request.Source.Inline != nil {
		return readInline(request.Source, request.Part, yield)
	}
	failure := func(cause error) error {
		return &executor.FetchError{
			ShuffleID: request.ShuffleID, MapPartition: request.MapPartition, Source: request.Source, Cause: cause,
		}
	}
	block, reader := o.open(request.ShuffleID, request.Source.TaskID)
	if reader == nil {
		return failure(errMissing)
	}
	defer reader.Close()
	for cursor := reader.Cursor(request.Part); ; {
		encoded, rows, err := cursor.NextEncoded()
		if _, damaged := errors.AsType[*storage.DamagedError](err); damaged {
			block.Remove()
			return failure(err)
		}
		if err != nil || rows == 0 {
			return err
		}
		if err := yield(request.Part, encoded, rows); err != nil {
			return err
		}
	}
}
