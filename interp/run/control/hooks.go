package control

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/internal/goruntime"

	"github.com/ferro/ferro/interp/render"
)

// Poll ends the running goroutine if its scope has been stopped. No recover can catch that.
func Poll() {
	scope := Current()
	if scope.Stopped() != nil {
		runtime.Goexit()
	}
	scope.dropIfDue()
}

// MaxStack is how much stack a recursion may use. Go ends the process once a stack would pass 1 GB, and stacks grow by
// doubling.
const MaxStack = 240 << 20

// Descend is called on entry to a function that may be part of a recursion, with the place of its call.
func Descend(position string) {
	if atomic.LoadInt32(&Alert) != 0 {
		Poll()
	}
	if goruntime.StackUsed() > MaxStack {
		Current().fail(&kernel.Failure{
			Cause: fmt.Errorf("stack overflow: the recursion has used %d MiB and seems endless; check its base case",
				MaxStack>>20),
			Frames: []kernel.Frame{ParsePosition(position)},
		})
		runtime.Goexit()
	}
}

// ParsePosition reads the file:line that generated code passes.
func ParsePosition(position string) kernel.Frame {
	file, number, _ := strings.Cut(position, ":")
	line, _ := strconv.Atoi(number)
	return kernel.Frame{File: file, Line: line}
}

// Abort panics. It also stops the scope, so that the running kernel fails even if the user's code or fmt recovers.
func Abort(cause error) {
	Current().Stop(cause)
	panic(cause)
}

func (s *Scope) fail(failure error) {
	if s.finished.Load() && s.Orphan != nil {
		s.Orphan(failure)
	} else {
		s.Stop(failure)
	}
}

// ExitError is how a cell ends when it calls os.Exit.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return fmt.Sprint("exit status ", e.Code) }

// Exit stands in for os.Exit.
func Exit(code int) {
	scope := Current()
	if scope.Kernel != nil {
		Abort(fmt.Errorf("a task called os.Exit(%d) or log.Fatal", code))
	}
	scope.fail(&ExitError{code})
	select {} // as in Go, no deferred call runs
}

// Sleep stands in for time.Sleep.
func Sleep(d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-Current().Context().Done():
		runtime.Goexit()
	}
}

// Guarded returns f as the body of a goroutine of the running scope, which fails if f panics.
func Guarded(f func()) func() {
	scope := Current()
	return func() {
		defer scope.NewThread().Enter().Enter()
		defer func() {
			if recovered := recover(); recovered != nil && scope.Stopped() == nil {
				failure := Failed(recovered)
				failure.Cause = fmt.Errorf("in a goroutine: %w", failure.Cause)
				scope.fail(failure)
			}
		}()
		f()
	}
}

// Suspend is called after the last statement of a cell that has a defer. It may block, so that the deferred call waits
// for the shell's end.
func Suspend() {
	if suspend := Current().Suspend; suspend != nil {
		suspend()
	}
}

// Go stands in for the go statement.
func Go(f func()) { go Guarded(f)() }

// Stdout is where fmt.Print writes.
func Stdout() io.Writer {
	scope := Current()
	if scope.Task != nil {
		return scope.Task.Stdout()
	}
	if sink := render.SinkOf(scope.parent); sink != nil {
		return sink.Stdout()
	}
	return os.Stdout
}
