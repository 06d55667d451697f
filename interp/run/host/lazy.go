package host

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ferro/ferro/interp/run/control"
)

// lazyValue is this process's value of one result of PerExecutor. It is kept until the process ends.
type lazyValue struct {
	turn  chan struct{} // Holds a token while a goroutine sets the value up.
	value atomic.Pointer[byte]
}

var lazyValues sync.Map // From a Lazy's id to its *lazyValue.

// newLazyID is random, since tasks in several processes may call PerExecutor too.
func newLazyID() int { return rand.Int() | 1 }

// findLazy returns the address of a value that has been set up, or nil.
func findLazy(id int) unsafe.Pointer {
	if lazy, found := lazyValues.Load(id); found {
		return unsafe.Pointer(lazy.(*lazyValue).value.Load())
	}
	return nil
}

// setUpLazy calls setUp, unless another goroutine does so first. A failure is not remembered, so a task that is retried
// tries again.
func setUpLazy(id int, setUp func() unsafe.Pointer) unsafe.Pointer {
	if id == 0 {
		panic(errors.New("this Lazy has no value; make one with PerExecutor"))
	}
	stored, _ := lazyValues.LoadOrStore(id, &lazyValue{turn: make(chan struct{}, 1)})
	lazy, ctx := stored.(*lazyValue), control.Current().Context()
	select {
	case lazy.turn <- struct{}{}:
		defer func() { <-lazy.turn }()
	case <-ctx.Done():
		control.Poll()
		panic(context.Cause(ctx))
	}
	if lazy.value.Load() == nil {
		lazy.value.Store((*byte)(setUp()))
	}
	return unsafe.Pointer(lazy.value.Load())
}
