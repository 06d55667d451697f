package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/ferro/ferro/core/memory/hugepages"
)

// headroom is the least garbage that is allowed between collections. Go's own 4 MB would have a job
// that streams through a small heap collect hundreds of times a second.
const headroom = 64 << 20

// maxAdvised bounds the address space, and so the runtime's own tables, that asking for huge pages takes.
const maxAdvised = 2 << 30

var advised sync.Once

// Pace sets Go's memory limit to the budget and keeps the collector's target suited to the heap, until stop is called.
// GOGC and GOMEMLIMIT win if they are set. It affects the whole process.
func Pace(budget int64) (stop func()) {
	timeCollector()
	p := &pacer{budget: budget}
	limit := debug.SetMemoryLimit(-1)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(budget, 2*headroom))
	}
	if os.Getenv("GOGC") == "" {
		p.running, p.original = true, debug.SetGCPercent(100)
		p.adjust()
	}
	return func() {
		debug.SetMemoryLimit(limit)
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.running {
			p.running = false
			debug.SetGCPercent(p.original)
		}
	}
}

type pacer struct {
	mu                sync.Mutex
	running           bool
	original, percent int
	budget            int64
}

// adjust runs after every collection.
func (p *pacer) adjust() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.running {
		return
	}
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}, {Name: "/gc/heap/allocs:bytes"},
	}
	metrics.Read(samples)
	// Light work fits in the memory that package early has advised, and is spared the cost of doing so for more.
	if samples[0].Value.Uint64() > headroom || samples[2].Value.Uint64() > 8*headroom {
		advised.Do(func() { hugepages.Advise(int(min(p.budget/2, maxAdvised))) })
		metrics.Read(samples)
	}
	if percent := gcPercent(int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64()),
		p.budget); percent != p.percent {
		p.percent = percent
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*int), (*pacer).adjust, p)
}

// gcPercent chooses GOGC so that the garbage allowed between collections is in proportion to the cost of a collection.
// That cost follows the scanned bytes, to which blocks add little because they hold no pointers. A large heap of small
// blocks still takes time to collect, so it may use some of the remaining budget for garbage too.
func gcPercent(live, scanned, budget int64) int {
	const smallestHeap = 4 << 20 // Go scales this by the percentage too
	live = max(live, smallestHeap)
	garbage := max(headroom, min(2*scanned, live), live/4)
	if live > budget/3 {
		garbage = max(garbage, min(3*headroom, budget/8*7-live))
	}
	return int(100 * garbage / live)
}
