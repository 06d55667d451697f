package control

import (
	"errors"
	"fmt"
	"go/token"
	"runtime"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// maxFrames is how many of the innermost frames a backtrace keeps.
const maxFrames = 32

// Unwinding records a frame that a panic is leaving. The interpreter calls it for each of the user's frames, since Go's
// own backtrace would show only the interpreter's functions.
func Unwinding(at token.Position) {
	t := current()
	t.mu.Lock()
	defer t.mu.Unlock()
	isShown := source.IsTyped(at.Filename) || strings.HasPrefix(at.Filename, source.ModuleFile)
	if isShown && len(t.unwound) < maxFrames {
		t.unwound = append(t.unwound, kernel.Frame{File: at.Filename, Line: at.Line})
	}
}

func (t *thread) takeUnwound() []kernel.Frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	frames := t.unwound
	t.unwound = nil
	return frames
}

// Recovered wraps each call of recover in the user's code. If that has ended a panic, it forgets the panic's frames.
func Recovered(value any) any {
	if value != nil {
		current().takeUnwound()
	}
	// The runtime takes this one error's text from a function's symbol, which has the unique name of the user's type.
	if err, ok := value.(runtime.Error); ok && strings.HasPrefix(err.Error(), "value method main.") {
		return goruntime.PlainError(abi.Unmark(err.Error()))
	}
	return value
}

// Failed says why the running goroutine is ending abruptly. It must be called by a deferred function, with what recover
// returned.
func Failed(recovered any) *kernel.Failure {
	t := current()
	frames := append(t.takeUnwound(), compiledFrames()...)
	if cause := t.scope.Stopped(); cause != nil {
		failure, ok := cause.(*kernel.Failure) //nolint:errorlint // Only the cause itself has this goroutine's frames.
		if ok {
			return &kernel.Failure{Cause: failure.Cause, Frames: failure.Frames}
		}
		return &kernel.Failure{Cause: cause, Frames: frames}
	}
	if recovered == nil {
		return &kernel.Failure{Cause: errors.New("runtime.Goexit was called"), Frames: frames}
	}
	return &kernel.Failure{Cause: asError(recovered), Frames: slices.Compact(frames)}
}

// Panic is a panic whose value was no error.
type Panic struct{ Text string }

func (p *Panic) Error() string { return p.Text }

func asError(recovered any) error {
	if err, ok := recovered.(error); ok {
		return err
	}
	return &Panic{fmt.Sprint(recovered)}
}

func compiledFrames() (frames []kernel.Frame) {
	for _, frame := range imports.PanicFrames() {
		frames = append(frames, kernel.Frame{File: frame.File, Line: frame.Line})
	}
	callers := make([]uintptr, 256)
	iterator := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more && len(frames) < maxFrames; {
		var frame runtime.Frame
		frame, more = iterator.Next()
		if source.IsTyped(frame.File) {
			frames = append(frames, kernel.Frame{File: frame.File, Line: frame.Line})
		}
	}
	return frames
}

// Try runs f and returns what it panicked with.
func Try(f func()) (err error) {
	defer func() {
		if recovered := Recovered(recover()); recovered != nil {
			err = asError(recovered)
		}
	}()
	f()
	return nil
}
