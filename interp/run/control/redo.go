package control

import (
	"context"
	"errors"
	"sync/atomic"
)

var errDropped = errors.New("dropped, to be done again")

// RunUnless runs f, but abandons it at its next loop or recursive call if ctx ends.
// That is how an interpreted call gives way to compiled code.
// It unwinds f with a panic, so f must start no goroutine and recover nothing.
func (s *Scope) RunUnless(ctx context.Context, f func()) {
	s.dropWhen = ctx
	disarm := context.AfterFunc(ctx, func() { atomic.AddInt32(&Alert, 1) })
	defer func() {
		s.dropWhen = nil
		if !disarm() {
			atomic.AddInt32(&Alert, -1)
		}
		// Any other panic must go on undisturbed, for its backtrace.
		if s.isDropping {
			s.isDropping = false
			Recovered(recover())
		}
	}()
	f()
}

func (s *Scope) dropIfDue() {
	if s.dropWhen != nil && s.dropWhen.Err() != nil {
		s.isDropping = true
		panic(errDropped)
	}
}
