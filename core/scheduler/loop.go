package scheduler

import (
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/ferro/ferro/core/executor"
)

// eventLoop feeds a Machine one message at a time.
//
// It has no goroutine of its own: whoever posts to an idle loop runs it until the queue is empty. So a task that
// ends schedules the next on its own goroutine, without the two wake-ups that would cost more than all the rest.
type eventLoop struct {
	mu      sync.Mutex
	queue   []message
	running bool

	// These belong to whoever runs the loop.
	machine *Machine
	spare   []message
	timer   *time.Timer
	wakeAt  time.Time
}

// message is one entry of the queue. The end of a task is so common that it has a field of its own, which saves
// allocating a closure. Everything else is a function to apply.
type message struct {
	outcome *executor.Outcome
	apply   func(*Machine)
}

// borrowedTurns is how many batches a goroutine that posts will handle. It then leaves the rest to a new goroutine,
// and returns to its own work.
const borrowedTurns = 3

// do has the loop call f, perhaps later.
func (l *eventLoop) do(f func(*Machine)) { l.post(message{apply: f}) }

// call has the loop call f, and waits until it has.
func (l *eventLoop) call(f func(*Machine)) {
	done := make(chan struct{})
	l.do(func(m *Machine) {
		defer close(done)
		f(m)
	})
	<-done
}

// post queues a message, and runs the loop on this goroutine if no other is running it.
func (l *eventLoop) post(m message) {
	l.mu.Lock()
	l.queue = append(l.queue, m)
	idle := !l.running
	l.running = true
	l.mu.Unlock()
	if !idle {
		return
	}
	for range borrowedTurns {
		if !l.turn() {
			return
		}
	}
	go func() {
		for more := true; more; {
			more = l.turn()
		}
	}()
}

// turn handles all the queued messages and then makes one round of offers. If the queue is empty, it marks the loop
// idle and reports false.
func (l *eventLoop) turn() bool {
	l.mu.Lock()
	batch := l.queue
	if len(batch) == 0 {
		l.running = false
		l.mu.Unlock()
		return false
	}
	l.queue = l.spare[:0]
	l.mu.Unlock()

	l.machine.SetTime(time.Now())
	for _, m := range batch {
		l.handle(m)
	}
	l.schedule()
	clear(batch)
	l.spare = batch
	return true
}

func (l *eventLoop) handle(m message) {
	defer l.recoverPanic()
	if m.outcome != nil {
		l.machine.TaskEnded(m.outcome)
	} else {
		m.apply(l.machine)
	}
}

func (l *eventLoop) schedule() {
	defer l.recoverPanic()
	wakeAt := l.machine.Schedule()
	if wakeAt.Equal(l.wakeAt) {
		return
	}
	if l.timer != nil {
		l.timer.Stop()
	}
	l.wakeAt = wakeAt
	if !wakeAt.IsZero() {
		l.timer = time.AfterFunc(time.Until(wakeAt), func() {
			l.do(func(*Machine) { l.wakeAt = time.Time{} })
		})
	}
}

// recoverPanic turns a panic on the loop into an error for every job, where otherwise they would wait for ever.
func (l *eventLoop) recoverPanic() {
	if value := recover(); value != nil {
		failure := &executor.PanicError{Message: fmt.Sprint("scheduler: ", value), Stack: string(debug.Stack())}
		l.machine.dag.failAllJobs(failure)
	}
}
