package executor

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/ferro/ferro/core/memory"
)

var (
	errGoexit      = errors.New("the task's goroutine was ended by runtime.Goexit")
	errBrokenError = errors.New("the task failed with an error whose own Error or Unwrap method panics")
)

// epoch lets a task be timed by the monotonic clock alone, which is quicker to read than time.Now.
var epoch = time.Now()

func (e *Executor) work(w worker) {
	var current *attempt
	defer func() {
		if current != nil { // runtime.Goexit is ending this goroutine
			e.report(current, &current.outcome, nil)
		}
	}()
	for current = range w {
		current.run()
		e.report(current, &current.outcome, w)
		current = nil
	}
}

// run fills in the outcome, however the plan ends.
func (a *attempt) run() {
	start, collected := time.Since(epoch), memory.CollectorTime()
	result, err := Result{}, errGoexit
	defer func() {
		if value := recover(); value != nil {
			err = panicError(value)
		}
		// A plan that was interrupted may have stopped early and still returned a result, so that is never trusted.
		if a.Err() != nil {
			err = context.Cause(a.Context)
		}
		a.own.end(nil)
		a.outcome.TaskID, a.outcome.Err = a.ID, err
		a.outcome.Metrics.RunTime = time.Since(epoch) - start
		a.outcome.Metrics.GCTime = min(memory.CollectorTime()-collected, a.outcome.Metrics.RunTime)
		if err == nil {
			a.outcome.Result, a.outcome.Metrics.ResultSize = result, result.Size
		} else {
			a.vetError()
		}
	}()
	if a.Err() == nil {
		result, err = a.Stage.Plan.Run(&a.TaskContext)
	}
}

// vetError calls the methods of the task's error, which may be a user's code, and replaces the error if they panic or
// exit. Here that harms one task, while on the scheduler's loop it would harm every job.
func (a *attempt) vetError() {
	err := a.outcome.Err
	a.outcome.Err = errBrokenError
	defer func() { _ = recover() }()
	_, _ = err.Error(), errors.Is(err, errBrokenError)
	a.outcome.Err = err
}

func panicError(value any) error {
	_, fault := value.(runtime.Error)
	if err, ok := value.(error); ok && !fault {
		return err
	}
	return &PanicError{Message: fmt.Sprint(value), Stack: string(debug.Stack())}
}
