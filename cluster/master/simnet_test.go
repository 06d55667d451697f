package master

import (
	"container/heap"
	"math/rand/v2"
	"time"
)

// clock runs actions in the order of a simulated time.
type clock struct {
	now    time.Time
	rand   *rand.Rand
	agenda agenda
	made   int
	calm   bool // messages are neither late nor repeated
}

type action struct {
	at     time.Time
	number int
	do     func()
}

type agenda []action

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(x any)   { *a = append(*a, x.(action)) }

func (a agenda) Less(i, j int) bool {
	return a[i].at.Before(a[j].at) || a[i].at.Equal(a[j].at) && a[i].number < a[j].number
}

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}

func (c *clock) at(t time.Time, do func()) {
	c.made++
	heap.Push(&c.agenda, action{t, c.made, do})
}

func (c *clock) within(most time.Duration, do func()) {
	c.at(c.now.Add(time.Duration(c.rand.Int64N(int64(most)))), do)
}

func (c *clock) chance(percent int) bool { return !c.calm && c.rand.IntN(100) < percent }

// run reports false if there is still something to do at the limit.
func (c *clock) run(limit time.Duration) bool {
	for end := c.now.Add(limit); len(c.agenda) > 0 && c.now.Before(end); {
		next := heap.Pop(&c.agenda).(action)
		c.now = next.at
		next.do()
	}
	return len(c.agenda) == 0
}

// alarm calls a state machine back at the time that it last asked for.
type alarm struct{ at time.Time }

func (a *alarm) set(c *clock, at time.Time, ring func()) {
	if at.Equal(a.at) {
		return
	}
	if a.at = at; !at.IsZero() {
		c.at(at, func() {
			if a.at.Equal(at) {
				a.at = time.Time{}
				ring()
			}
		})
	}
}

const simTimeout = 3 * time.Second

// end is one end of a connection. Messages keep their order, but may be late or repeated, and a cut loses them.
type end struct {
	clock   *clock
	peer    *end
	onClose func()
	latest  time.Time // of the arrivals at the peer
	closed  bool
	severed bool
}

func (c *clock) connect(onClientClose, onServerClose func()) (client, server *end) {
	client, server = &end{clock: c, onClose: onClientClose}, &end{clock: c, onClose: onServerClose}
	client.peer, server.peer = server, client
	return client, server
}

// send has arrive called at the other end.
func (e *end) send(arrive func()) {
	c := e.clock
	for again := !e.closed; again; again = c.chance(3) {
		delay := time.Duration(c.rand.Int64N(int64(time.Millisecond)))
		if c.chance(3) {
			delay *= 2000
		}
		if arrival := c.now.Add(delay); arrival.After(e.latest) {
			e.latest = arrival
		}
		c.at(e.latest, func() {
			if !e.severed && !e.peer.closed {
				arrive()
			}
		})
	}
}

// close ends this side, and tells the other after what has been sent.
func (e *end) close() {
	e.send(e.peer.notice)
	e.closed = true
}

func (e *end) notice() {
	if !e.closed {
		e.closed = true
		e.onClose()
	}
}

// cut loses all that is on its way. Each side finds out by itself, when its heartbeats stay unanswered.
func (e *end) cut() {
	for _, side := range []*end{e, e.peer} {
		side.severed = true
		e.clock.within(simTimeout, side.notice)
	}
}
