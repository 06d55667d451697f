// Package control keeps the user's code from taking the process down.
//
// All such code runs in a Scope: that of a cell, or that of a kernel in a task. A goroutine carries its scope in its
// profiler labels, which the goroutines that it starts inherit. So the hooks that units call (hooks.go) can always find
// out whose variables and output to use, and whether to stop.
//
// Go cannot stop a goroutine from outside. Every loop in a unit therefore reads the flag Alert, and calls Poll while it
// is set. Poll ends the goroutine of a stopped scope with runtime.Goexit, which runs its deferred calls and which
// recover cannot catch. Recursive functions check their stack in the same way, since an overflow would end the process.
//
// Failed turns a panic into an error with the user's own frames, from either tier (failure.go).
package control

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// Scope is one cell's run, or one kernel's, with all the goroutines that it starts.
type Scope struct {
	Methods *decl.Methods // The methods as they were when the cell was checked.
	Kernel  Kernel        // nil in a cell
	Task    kernel.Task   // nil in the driver
	Orphan  func(error)   // If set, it is told of a goroutine's failure after Finish.
	Suspend func()        // If set, it is called between a cell's last statement and its deferred calls.

	parent   context.Context
	derive   sync.Once
	own      atomic.Pointer[ownContext] // It is made on demand, since most scopes in tasks never need one.
	finished atomic.Bool

	dropWhen   context.Context // It is set during RunUnless.
	isDropping bool
}

// Kernel gives a function that runs in a task its own view of the driver's values.
type Kernel interface {
	// Variable is the address of the task's copy of a top-level variable.
	Variable(id int) unsafe.Pointer
	// Broadcast is the address of a broadcast's value, or of the task's own copy if the task may write to it.
	Broadcast(layout reflect.Type, value unsafe.Pointer) unsafe.Pointer
}

type ownContext struct {
	context.Context
	cancel context.CancelCauseFunc
	disarm func() bool
}

// alarmed is a task that can call a function when it is killed. Its scopes then need no context of their own.
type alarmed interface{ SetAlarm(*func()) }

var alarm = raiseAlert

// Start makes the scope ready. The scope stops when ctx ends. In a task, ctx must be the task's own context.
func (s *Scope) Start(ctx context.Context) *Scope {
	s.parent = ctx
	if task, ok := s.Task.(alarmed); ok {
		task.SetAlarm(&alarm)
		if ctx.Err() == nil {
			return s
		}
	}
	s.context()
	return s
}

func (s *Scope) context() *ownContext {
	s.derive.Do(func() {
		ctx, cancel := context.WithCancelCause(s.parent)
		s.own.Store(&ownContext{ctx, cancel, context.AfterFunc(ctx, raiseAlert)})
	})
	return s.own.Load()
}

// Stopped is why the scope has been stopped, or nil.
func (s *Scope) Stopped() error {
	if own := s.own.Load(); own != nil {
		return context.Cause(own.Context)
	}
	return context.Cause(s.parent)
}

// Context ends when the scope is stopped, with the reason as its cause.
func (s *Scope) Context() context.Context { return s.context().Context }

// Stop ends the scope's goroutines at their next loop, recursive call, sleep or action.
func (s *Scope) Stop(cause error) { s.context().cancel(cause) }

// Finish notes that the cell has ended. Its goroutines and background jobs go on.
func (s *Scope) Finish() { s.finished.Store(true) }

// Resume undoes Finish.
func (s *Scope) Resume() { s.finished.Store(false) }

// Close releases a kernel's scope.
func (s *Scope) Close() {
	if own := s.own.Load(); own != nil {
		own.disarm()
		own.cancel(nil)
	}
}

// Alert is not zero while some scope has just been stopped. Every loop in a unit reads it.
var Alert int32

// alertTime is how long Alert stays raised. It is long enough for any running goroutine to reach its next poll.
const alertTime = 3 * time.Second

func raiseAlert() {
	atomic.AddInt32(&Alert, 1)
	time.AfterFunc(alertTime, func() { atomic.AddInt32(&Alert, -1) })
}

// thread is what a goroutine carries in its labels.
type thread struct {
	scope *Scope

	mu      sync.Mutex     // Goroutines that a library starts share their parent's thread.
	unwound []kernel.Frame // the interpreted frames that the present panic has left
}

// Thread runs code in a scope, on one goroutine at a time.
type Thread struct{ tag *goruntime.Tag[thread] }

// NewThread makes a thread of the scope.
func (s *Scope) NewThread() Thread {
	tag := goruntime.NewTag(thread{})
	tag.Value.scope = s
	return Thread{tag}
}

// Enter puts the running goroutine in t, and returns the thread that it was in, for it to enter again.
func (t Thread) Enter() Thread {
	outer := Thread{goruntime.Current[thread]()}
	goruntime.Set(t.tag)
	return outer
}

// nobody is the thread of all goroutines that belong to no cell and no kernel.
var nobody = sync.OnceValue(func() Thread { return new(Scope).Start(context.Background()).NewThread() })

func current() *thread {
	if tag := goruntime.Current[thread](); tag != nil {
		return &tag.Value
	}
	return &nobody().tag.Value
}

// Current is the running goroutine's scope.
func Current() *Scope { return current().scope }
