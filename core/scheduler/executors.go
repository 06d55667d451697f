package scheduler

import (
	"cmp"
	"slices"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// executorState is the driver's record of a live executor.
type executorState struct {
	event.ExecutorInfo
	slots   int // how many tasks it runs at once
	running []*runningTask
	queue   []*runningTask   // The tasks that wait there for a slot, first to last. It is empty while a slot is free.
	batch   []*executor.Task // placed in this round, and not yet sent
	// These say whether it is in the lists of executorQueues.
	isHolder, isActive bool
	// failureEpoch is the id of the first task launched after a fetch from it failed.
	// Map output of earlier tasks is not trusted.
	failureEpoch int64
	idleSince    time.Time // when it came, or a task of it last ended
	drain        *drain    // nil unless it is leaving

	previous, next *executorState // in the ring of those with a free slot; nil if it has none
}

// stays reports whether e is a live executor that is not draining. e may be nil.
func (e *executorState) stays() bool { return e != nil && e.drain == nil }

// executorTable is the live executors. Those with a free slot form a ring, which offers go round so that tasks spread
// out.
type executorTable struct {
	byID        map[string]*executorState
	lost        map[string]bool // so that a late message cannot bring one back
	fewestSlots int             // The slots of the smallest executor so far, or 0 before the first.

	// These leave out executors that are draining.
	perHost               map[string]int
	staying, cores, slots int

	turn *executorState // the next in the ring to be offered
	free int            // the size of the ring
}

// addSlots puts an executor's cores on offer.
func (t *executorTable) addSlots(e *executorState, taskCPUs int) {
	e.slots = e.Cores / taskCPUs
	if e.slots > 0 {
		t.fewestSlots = min(cmp.Or(t.fewestSlots, e.slots), e.slots)
	}
	t.staying++
	t.perHost[e.Host]++
	t.cores += e.Cores
	t.slots += e.slots
	t.refresh(e)
}

// removeSlots takes an executor's cores off offer. Its running tasks carry on.
func (t *executorTable) removeSlots(e *executorState) {
	t.staying--
	t.perHost[e.Host]--
	if t.perHost[e.Host] == 0 {
		delete(t.perHost, e.Host)
	}
	t.cores -= e.Cores
	t.slots -= e.slots
	e.slots = 0
	t.refresh(e)
}

// listStaying returns the executors that are not draining, in order of id.
func (t *executorTable) listStaying() (list []*executorState) {
	for _, e := range t.byID {
		if e.stays() {
			list = append(list, e)
		}
	}
	slices.SortFunc(list, func(a, b *executorState) int { return cmp.Compare(a.ID, b.ID) })
	return list
}

// offer returns the executor whose turn it is. The ring must not be empty.
func (t *executorTable) offer() *executorState {
	e := t.turn
	t.turn = e.next
	return e
}

// refresh adds an executor to the back of the ring if it has gained a free slot, and removes it if it has none left.
func (t *executorTable) refresh(e *executorState) {
	switch hasRoom, inRing := len(e.running) < e.slots, e.next != nil; {
	case hasRoom && !inRing:
		t.free++
		if t.free == 1 {
			t.turn, e.previous = e, e
		}
		e.previous, e.next = t.turn.previous, t.turn
		e.previous.next, e.next.previous = e, e
	case inRing && !hasRoom:
		e.previous.next, e.next.previous = e.next, e.previous
		if t.turn == e {
			t.turn = e.next
		}
		t.free--
		if t.free == 0 {
			t.turn = nil
		}
		e.previous, e.next = nil, nil
	}
}

func (t *executorTable) busy() (n int) {
	for _, e := range t.byID {
		if len(e.running) > 0 {
			n++
		}
	}
	return n
}
