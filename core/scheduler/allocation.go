package scheduler

import (
	"fmt"
	"math"
	"time"

	"github.com/ferro/ferro/core/conf"
)

const (
	never = time.Duration(math.MaxInt64)
	// unlimited is what an application wants when it takes every executor that it can get.
	unlimited = -1
	// reviewDelay is the wait before a search for idle executors, so that a burst of changes causes only one.
	reviewDelay = 100 * time.Millisecond
)

type dynamicSettings struct {
	least, most, initial           int
	ratio                          float64
	backlog, sustainedBacklog      time.Duration
	idle, cachedIdle, shuffledIdle time.Duration
}

func readDynamic(c *conf.Conf) (*dynamicSettings, error) {
	s := &dynamicSettings{
		least: conf.MinExecutors.Get(c), most: conf.MaxExecutors.GetOr(c, math.MaxInt32), ratio: conf.AllocationRatio.Get(c),
		backlog: conf.BacklogTimeout.Get(c), idle: conf.ExecutorIdleTimeout.Get(c),
		cachedIdle: conf.CachedExecutorIdleTimeout.GetOr(c, never), shuffledIdle: conf.ShuffleTrackingTimeout.GetOr(c, never),
	}
	s.sustainedBacklog = conf.SustainedBacklogTimeout.GetOr(c, s.backlog)
	for _, start := range []conf.Setting[int]{conf.MinExecutors, conf.InitialExecutors, conf.ExecutorInstances} {
		s.initial = max(s.initial, start.GetOr(c, 0))
		if s.initial > s.most {
			return nil, fmt.Errorf("%s is %d, but %s is only %d", start.Key, s.initial, conf.MaxExecutors.Key, s.most)
		}
	}
	return s, nil
}

// allocationManager decides how many executors the application wants. It follows Spark's ExecutorAllocationManager.
type allocationManager struct {
	target  int  // unlimited unless allocation is dynamic
	asked   int  // what the fleet was last told
	settled bool // The target now follows the tasks, and not the initial number.
	step    int  // the size of the next raise

	raiseAt  time.Time // zero unless tasks are waiting
	reviewAt time.Time // when to look for idle executors; zero for never

	busy      bool
	idleSince time.Time // of the whole application
	collected bool      // A collection has been forced since the application went idle.
	// mostCores is the most that the application had when it gave executors back, which it can expect again.
	mostCores int
}

func (m *Machine) connect(launcher Launcher) {
	m.launcher = launcher
	m.queuer, _ = launcher.(Queuer)
	m.fleet, _ = launcher.(Fleet)
	m.allocation = allocationManager{target: unlimited, asked: unlimited, step: 1, busy: true}
	if m.fleet != nil && m.dynamic != nil {
		m.allocation.target = m.dynamic.initial
		m.resize()
	}
}

// noteActivity records whether the application has jobs, and stops yielding when that changes. It runs before the
// offers, so that a new job gets the executors that were about to be yielded.
func (m *Machine) noteActivity() {
	a := &m.allocation
	if busy := len(m.dag.jobs) > 0; busy != a.busy {
		a.busy, a.idleSince, a.collected = busy, m.now, false
		m.stopYielding()
	}
}

// allocate adds and releases executors. It runs after the offers, so any task that is still queued found no free core.
func (m *Machine) allocate() {
	if m.dynamic != nil {
		m.followDemand()
		if at := m.allocation.reviewAt; !at.IsZero() && m.reached(at) {
			m.releaseIdle()
		}
	}
	m.yield()
	m.resize()
}

// resize tells the fleet how many executors are wanted, if that has changed.
func (m *Machine) resize() {
	wanted := m.allocation.target
	if m.yielding.begun {
		wanted = max(m.tasks.executors.staying, m.fewestExecutors())
	}
	if wanted != unlimited {
		wanted = max(wanted, m.wantedForDrains())
	}
	if wanted != m.allocation.asked {
		m.allocation.asked = wanted
		m.fleet.Resize(wanted)
	}
}

// wantedForDrains returns how many executors to ask for so that draining ones have a peer to copy their blocks to. It
// first asks for one. If none comes, it asks for one more than are draining: the cluster manager may still count
// those, as when one was signalled by hand.
func (m *Machine) wantedForDrains() (wanted int) {
	for _, d := range m.drains {
		if !d.forced || d.aloneSince.IsZero() {
			continue
		}
		wanted = 1
		if m.reached(d.aloneSince.Add(m.draining.peerTimeout / 2)) {
			return len(m.drains) + 1
		}
	}
	return wanted
}

func (m *Machine) fewestExecutors() int {
	if m.dynamic == nil {
		return 0
	}
	return m.dynamic.least
}

// followDemand lowers the target at once to what the tasks need. While tasks wait it raises the target at intervals,
// by 1, 2, 4 and so on.
func (m *Machine) followDemand() {
	a, rules, live := &m.allocation, m.dynamic, m.tasks.executors.staying
	a.settled = a.settled || a.busy
	if !a.settled {
		return
	}
	waiting := 0
	for _, set := range m.tasks.sets {
		if !set.zombie {
			waiting += set.pending + set.queued + len(set.speculation.slow)
		}
	}
	slots := max(m.tasks.executors.fewestSlots, m.executorSlots, 1)
	need := int(math.Ceil(float64(waiting+m.tasks.pools.root.running) * rules.ratio / float64(slots)))
	need = min(max(need, rules.least), rules.most)
	if need < a.target {
		a.target, a.step = need, 1
		m.reviewSoon()
	}
	switch {
	case waiting == 0:
		a.raiseAt, a.step = time.Time{}, 1
		return
	case live == 0 && a.target == 0:
		a.raiseAt = m.now
	case a.raiseAt.IsZero():
		a.raiseAt = m.now.Add(rules.backlog)
	}
	if !m.now.Before(a.raiseAt) {
		raised := min(max(a.target, live)+a.step, need)
		if raised-a.target == a.step {
			a.step *= 2
		} else {
			a.step = 1
		}
		a.target, a.raiseAt = raised, m.now.Add(rules.sustainedBacklog)
	}
	if a.target < need {
		m.wakeBy(a.raiseAt)
	}
}

// reviewSoon schedules a search for idle executors. Call it after any change that may let one go sooner.
func (m *Machine) reviewSoon() {
	if m.dynamic != nil {
		m.reviewBy(m.now.Add(reviewDelay))
	}
}

func (m *Machine) reviewBy(t time.Time) {
	if a := &m.allocation; a.reviewAt.IsZero() || t.Before(a.reviewAt) {
		a.reviewAt = t
	}
	m.wakeBy(m.allocation.reviewAt)
}

// releaseIdle dismisses the executors beyond the target that have been idle for long enough.
func (m *Machine) releaseIdle() {
	a, rules := &m.allocation, m.dynamic
	a.reviewAt = time.Time{}
	var holdings map[string]holding
	for _, e := range m.tasks.executors.listStaying() {
		if len(e.running) > 0 {
			m.reviewBy(m.now.Add(max(rules.idle, reviewDelay)))
			continue
		}
		if due := e.idleSince.Add(rules.idle); m.now.Before(due) {
			m.reviewBy(due)
			continue
		}
		if !a.settled {
			a.settled, a.target = true, rules.least
		}
		if m.tasks.executors.staying <= a.target {
			continue
		}
		if holdings == nil {
			holdings = m.dag.holdings()
		}
		timeout := rules.timeoutWith(holdings[e.ID])
		if m.now.Sub(e.idleSince) >= timeout {
			m.rememberCores()
			m.dismiss(e, fmt.Sprintf("it was idle for %v", timeout))
			continue
		}
		m.collectGarbage()
		if timeout != never {
			m.reviewBy(e.idleSince.Add(timeout))
		}
	}
}

// timeoutWith returns how long an executor that holds h may be idle before it is released.
func (s *dynamicSettings) timeoutWith(h holding) time.Duration {
	if h.inUse || h.checkpoint {
		return never
	}
	timeout := s.idle
	if h.outputs > 0 {
		timeout = max(timeout, s.shuffledIdle)
	}
	if h.cached > 0 {
		timeout = max(timeout, s.cachedIdle)
	}
	return timeout
}

// collectGarbage forces one collection each time that the application goes idle. An idle driver allocates too little
// to start one, so unreachable RDDs would keep their blocks, and those their executors.
func (m *Machine) collectGarbage() {
	if a := &m.allocation; !a.busy && !a.collected {
		a.collected = true
		m.fleet.CollectGarbage()
	}
}

func (m *Machine) rememberCores() {
	m.allocation.mostCores = max(m.allocation.mostCores, m.tasks.executors.cores)
}
