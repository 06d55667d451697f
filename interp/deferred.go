package interp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

// A defer that is typed by itself is meant for the cells after it, as if they were all statements of one function. So
// its cell does not return. Its goroutine is suspended after the statement, until Finish lets it run the deferred
// call.

func (c *cell) maySuspend() bool { return c.mode == Cell && len(c.Statements) == 1 }

// suspendedCell is a cell's goroutine that waits to run its deferred calls.
type suspendedCell struct {
	*execution
	resume chan any // It receives the value to panic with, or nil to return normally.
}

// Finish runs the calls that cells have deferred, the latest first. It returns their failures, and those of the cells
// that are still held. If the last cell panicked, the calls can recover that.
func (s *Session) Finish(ctx context.Context) (failures []error) {
	s.mu.Lock()
	cells, panicking := s.suspended, s.lastPanic
	s.suspended = nil
	s.mu.Unlock()
	var failure error
	for _, cell := range slices.Backward(cells) {
		cell.scope.Resume()
		cell.resume <- panicking
		result := cell.wait(ctx)
		if _, exits := errors.AsType[*ExitError](result.err); exits || ctx.Err() != nil {
			failure = result.err
			break
		}
		if panicking == nil || result.panicked == nil || fmt.Sprint(result.panicked) != fmt.Sprint(panicking) {
			failure = result.err // Otherwise the same panic has just passed through.
		}
		if _, stopped := errors.AsType[*kernel.Failure](failure); stopped && result.panicked == nil {
			failures, failure = append(failures, failure), nil
		}
		panicking = result.panicked
	}
	if failure != nil {
		failures = append(failures, failure)
	}
	return append(failures, s.held.abandon()...)
}

// noteOutcome keeps what Finish needs to know of a cell that has run.
func (s *Session) noteOutcome(e *execution, result outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastPanic = result.panicked
	if result.resume != nil {
		s.suspended = append(s.suspended, suspendedCell{e, result.resume})
	}
	if _, exits := errors.AsType[*ExitError](result.err); exits {
		s.suspended = nil // As in Go, os.Exit skips the deferred calls.
	}
}
