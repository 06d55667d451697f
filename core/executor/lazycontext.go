package executor

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// lazyContext is a context that can be cancelled. It makes the real one only when something waits for it or it is
// given a cause, since most tasks only poll, and a tiny one would spend a twentieth of its time on that.
type lazyContext struct {
	isOver atomic.Bool

	mu     sync.Mutex
	inner  context.Context
	cancel context.CancelCauseFunc
}

// real returns the context that c stands for.
func (c *lazyContext) real() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.makeLocked()
	return c.inner
}

func (c *lazyContext) makeLocked() {
	if c.inner != nil {
		return
	}
	c.inner, c.cancel = context.WithCancelCause(context.Background())
	if c.isOver.Load() {
		c.cancel(nil)
	}
}

// end cancels the context. The cause may be nil, and the first call wins.
func (c *lazyContext) end(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cause != nil {
		c.makeLocked()
	}
	// Whoever is woken by Done must find that Err is set. Whoever sees that first waits for the lock to read the cause.
	c.isOver.Store(true)
	if c.inner != nil {
		c.cancel(cause)
	}
}

func (c *lazyContext) Deadline() (deadline time.Time, ok bool) { return time.Time{}, false }

func (c *lazyContext) Done() <-chan struct{} { return c.real().Done() }

func (c *lazyContext) Value(key any) any { return c.real().Value(key) }

func (c *lazyContext) Err() error {
	if c.isOver.Load() {
		return context.Canceled
	}
	return nil
}
