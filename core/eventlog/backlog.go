package eventlog

import (
	"sync"

	"github.com/ferro/ferro/core/event"
)

// backlog holds events until they are written, and never makes the scheduler wait.
// When it is full it leaves out whole tasks, so that every job and stage in the log still ends.
type backlog struct {
	limit int
	ready chan struct{} // has a value when there may be something to take

	mu      sync.Mutex
	events  []event.Event
	leftOut map[int64]bool // running tasks whose start was dropped
	dropped int
	closed  bool
}

func newBacklog(limit int) *backlog {
	return &backlog{limit: limit, ready: make(chan struct{}, 1), leftOut: map[int64]bool{}}
}

// hardLimit is a multiple of the limit. Tasks are left out once the backlog reaches the limit, and other events only
// once it reaches this multiple.
const hardLimit = 4

func (b *backlog) add(e event.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.closed:
	case b.admits(e):
		b.events = append(b.events, e)
		if len(b.events) == 1 {
			b.wake()
		}
		_, b.closed = e.(*event.ApplicationEnd)
	default:
		b.dropped++
	}
}

func (b *backlog) admits(e event.Event) bool {
	switch e := e.(type) {
	case *event.ApplicationEnd:
		return true
	case *event.TaskStart:
		if len(b.events) >= b.limit {
			b.leftOut[e.Task.ID] = true
			return false
		}
	case *event.TaskEnd:
		if b.leftOut[e.Task.ID] {
			delete(b.leftOut, e.Task.ID)
			return false
		}
	}
	return len(b.events)/hardLimit < b.limit
}

func (b *backlog) wake() {
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

// take waits for events. It returns them, the number dropped since the last call, and whether more may come.
func (b *backlog) take() (events []event.Event, dropped int, more bool) {
	<-b.ready
	b.mu.Lock()
	defer b.mu.Unlock()
	events, dropped = b.events, b.dropped
	b.events, b.dropped = nil, 0
	return events, dropped, !b.closed
}

func (b *backlog) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.wake()
}
