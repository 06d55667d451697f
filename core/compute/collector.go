package compute

import (
	"sync"
	"time"
)

// While the garbage collector marks, every pointer that is stored goes through a write barrier, which can double the
// cost of a batch. The collector gets only a quarter of the busy cores, but all of the idle ones. So tasks that take a
// nap end that phase much sooner, and their job gains more than the naps cost. Other goroutines run as usual.

const (
	// nap can be short, because the collector keeps the core for as long as it has work.
	nap = 50 * time.Microsecond

	// A heap that is over its limit is marked all the time, so naps are rationed. Each second of them must be earned by
	// napPrice seconds of a core's time, of which at most maxNapDebt may still be to come.
	napPrice   = 4
	maxNapDebt = 200 * time.Millisecond
)

// napRation keeps the naps of one executor's tasks to a part of its time. The zero value is ready.
type napRation struct {
	mu     sync.Mutex
	paidAt time.Time // when the naps so far will have been earned
}

func (r *napRation) allows() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Until(r.paidAt) < maxNapDebt
}

// charge records a nap that began at start, on one of so many cores.
func (r *napRation) charge(start time.Time, cores int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.paidAt.Before(start) {
		r.paidAt = start
	}
	r.paidAt = r.paidAt.Add(time.Since(start) * napPrice / time.Duration(max(cores, 1)))
}

// yieldToCollector takes a nap if the collector is marking. Tasks call it between batches.
func (e *Env) yieldToCollector() {
	if e.IsMarking == nil || !e.IsMarking() || !e.naps.allows() {
		return
	}
	start := time.Now()
	time.Sleep(nap)
	e.naps.charge(start, e.Memory.Tasks())
}
