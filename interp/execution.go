package interp

import (
	"context"
	"time"

	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp/render"
	"github.com/ferro/ferro/interp/run/control"
)

// grace is how long a stopped cell has to run its deferred calls and abandon its saves. If it is still blocked after
// that, its goroutine is left behind.
const grace = 700 * time.Millisecond

// execution is a cell on a goroutine of its own, which can be ended or left behind.
type execution struct {
	scope *control.Scope
	ended chan outcome
}

type outcome struct {
	values   []Value
	err      error
	panicked any
	resume   chan any // It is set if the cell is suspended, to run its deferred calls later.
}

// execute runs a cell to its end, deferred calls included.
func (s *Session) execute(ctx context.Context, c *cell, run func()) ([]Value, error) {
	result := s.start(ctx, c, run, false).wait(ctx)
	return result.values, result.err
}

func (s *Session) start(ctx context.Context, c *cell, run func(), maySuspend bool) *execution {
	// The cell's goroutines and background jobs outlive the wait for it.
	sink := render.SinkOf(ctx)
	scope := &control.Scope{Methods: c.Methods, Orphan: func(err error) { s.reportOrphanTo(sink, err) }}
	scope.Start(render.WithSink(rdd.WithRecordingOf(s.lifetime, ctx), sink))
	e := &execution{scope, make(chan outcome, 2)}
	values := func() []Value { return s.values(c, sink != nil) }
	if maySuspend {
		scope.Suspend = func() {
			resume := make(chan any, 1)
			e.ended <- outcome{values: values(), resume: resume}
			values = func() []Value { return nil }
			if panicking := <-resume; panicking != nil {
				panic(panicking)
			}
		}
	}
	go func() {
		scope.NewThread().Enter()
		var result *outcome
		defer func() {
			if result == nil {
				recovered := recover()
				result = &outcome{err: control.Failed(recovered), panicked: recovered}
			}
			e.ended <- *result
		}()
		run()
		result = &outcome{values: values()}
	}()
	return e
}

func (e *execution) wait(ctx context.Context) outcome {
	scope := e.scope
	defer context.AfterFunc(ctx, func() { scope.Stop(context.Cause(ctx)) })()
	defer scope.Finish()
	select {
	case result := <-e.ended:
		if scope.Context().Err() == nil {
			return result
		}
	case <-scope.Context().Done():
		if _, exits := context.Cause(scope.Context()).(*ExitError); !exits { //nolint:errorlint // it is never wrapped
			select {
			case <-e.ended:
			case <-time.After(grace):
			}
		}
	}
	return outcome{err: context.Cause(scope.Context())}
}
