package event

import (
	"sync"
	"sync/atomic"
)

// Listener receives events one at a time, in the order that they were posted.
type Listener interface{ OnEvent(Event) }

// Bus is the listener bus. It holds events back until Start, so that listeners added during start-up miss none.
type Bus struct {
	mu               sync.Mutex
	started, stopped bool
	held             []Event
	listeners        []Listener
	queues           []*Queue
}

// NewBus returns a bus with no listeners.
func NewBus() *Bus { return &Bus{} }

// Attach adds a listener that is called within Post, so it is never behind and misses nothing.
// It holds up the scheduler, and so must be quick and must not post: this is for the status store.
func (b *Bus) Attach(listener Listener) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listeners = append(b.listeners, listener)
}

// Subscribe adds a listener that runs on a goroutine of its own and may be slow.
// While it is capacity events behind, it misses new ones.
func (b *Bus) Subscribe(listener Listener, capacity int) *Queue {
	q := &Queue{events: make(chan Event, capacity), drained: make(chan struct{})}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.stopped {
		b.queues = append(b.queues, q)
		go q.deliver(listener)
	}
	return q
}

// Start delivers the events that were held back, and lets later ones through.
func (b *Bus) Start() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.started = true
	for _, e := range b.held {
		b.dispatch(e)
	}
	b.held = nil
}

// Post sends an event to every listener. After Stop it does nothing.
func (b *Bus) Post(e Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.stopped:
	case b.started:
		b.dispatch(e)
	default:
		b.held = append(b.held, e)
	}
}

// Stop waits for subscribers to finish the events that they have been sent.
func (b *Bus) Stop() {
	b.mu.Lock()
	queues := b.queues
	b.stopped, b.queues, b.held = true, nil, nil
	b.mu.Unlock()
	for _, q := range queues {
		close(q.events)
		<-q.drained
	}
}

func (b *Bus) dispatch(e Event) {
	for _, listener := range b.listeners {
		listener.OnEvent(e)
	}
	for _, q := range b.queues {
		select {
		case q.events <- e:
		default:
			q.dropped.Add(1)
		}
	}
}

// Queue stands between the bus and one subscriber.
type Queue struct {
	events  chan Event
	drained chan struct{}
	dropped atomic.Int64
}

// Dropped counts the events that the subscriber has missed.
func (q *Queue) Dropped() int64 { return q.dropped.Load() }

func (q *Queue) deliver(listener Listener) {
	defer close(q.drained)
	for e := range q.events {
		listener.OnEvent(e)
	}
}
