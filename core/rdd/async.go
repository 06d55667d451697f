package rdd

import (
	"context"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Future is an action that runs in the background. Its captured values were copied before it was returned.
type Future[T any] struct {
	done   chan struct{}
	cancel context.CancelFunc
	value  T
	err    error
}

func start[T any](
	ctx context.Context, r *RDD, site CallSite, body func(*action) (T, error), own ...function,
) (*Future[T], error) {
	ctx, cancel := context.WithCancel(ctx)
	a, err := r.begin(ctx, site, own...)
	if err != nil {
		cancel()
		return nil, err
	}
	f := &Future[T]{done: make(chan struct{}), cancel: cancel}
	// Once the first job has been submitted, CancelJobGroup and FIFO order see it as they would a blocking action's.
	submitted := make(chan struct{})
	a.onSubmit = func() { close(submitted) }
	go func() {
		defer close(f.done)
		defer cancel()
		f.value, f.err = complete(a, body)
	}()
	select {
	case <-submitted:
	case <-f.done:
	}
	return f, nil
}

// Get waits for the result. If ctx ends first it returns the cause, and the action carries on.
func (f *Future[T]) Get(ctx context.Context) (value T, err error) {
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
}

// Done reports whether Get would return at once.
func (f *Future[T]) Done() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// Cancel cancels the action if it is still running.
func (f *Future[T]) Cancel() { f.cancel() }

// CountAsync starts Count. The action is cancelled if ctx ends.
func (r *RDD) CountAsync(ctx context.Context, site CallSite) (*Future[int], error) {
	return start(ctx, r, site, (*action).count)
}

// CollectAsync starts Collect.
func (r *RDD) CollectAsync(ctx context.Context, site CallSite) (*Future[batch.Slice], error) {
	return start(ctx, r, site, (*action).collect)
}

// TakeAsync starts Take.
func (r *RDD) TakeAsync(ctx context.Context, site CallSite, n int) (*Future[batch.Slice], error) {
	return start(ctx, r, site, func(a *action) (batch.Slice, error) { return a.take(n) })
}

// ForeachAsync starts Foreach.
func (r *RDD) ForeachAsync(ctx context.Context, site CallSite, f kernel.Function) (*Future[struct{}], error) {
	return start(ctx, r, site, (*action).foreach, function{f, kernel.Each})
}
