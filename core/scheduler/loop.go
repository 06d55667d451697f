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

// message is the end of a task, which is common enough to be spared a closure, or anything else.
type message struct {
	outcome *executor.Outcome
	apply   func(*Machine)
}

// borrowedTurns is how many batches a poster handles before it leaves the rest to a new goroutine and gets on with its
// work.
const borrowedTurns = 3

// do has the loop call f, perhaps later.
func (l *eventLoop) do(f func(*Machine)) { l.post(message{apply: f}) }

// call is do that waits for f.
func (l *eventLoop) call(f func(*Machine)) {
	done := make(chan struct{})
	l.do(func(m *Machine) {
		defer close(done)
		f(m)
	})
	<-done
}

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

// turn handles what is queued and then makes offers, once for all of it.
// If nothing is, it gives the loop up and reports false.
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
	defer l.survive()
	if m.outcome != nil {
		l.machine.TaskEnded(m.outcome)
	} else {
		m.apply(l.machine)
	}
}

func (l *eventLoop) schedule() {
	defer l.survive()
	wakeAt := l.machine.Schedule()
	if wakeAt.Equal(l.wakeAt) {
		return
	}
	if l.timer != nil {
		l.timer.Stop()
	}
	if l.wakeAt = wakeAt; !wakeAt.IsZero() {
		l.timer = time.AfterFunc(time.Until(wakeAt), func() {
			l.do(func(*Machine) { l.wakeAt = time.Time{} })
		})
	}
}

// survive turns a panic on the loop into an error for every job, where otherwise they would wait for ever.
func (l *eventLoop) survive() {
	if value := recover(); value != nil {
		l.machine.dag.breakDown(&executor.PanicError{Message: fmt.Sprint("scheduler: ", value), Stack: string(debug.Stack())})
	}
}
