package scheduler

import (
	"cmp"
	"slices"
	"time"

	"github.com/ferro/ferro/core/conf"
)

const (
	// yieldPause follows each step, for the master to say whether it was enough.
	yieldPause = time.Second
	// dropPause is added before a step that loses blocks, since an executor that was given before may be slow to exit.
	dropPause = 4 * time.Second
	// dropFactor is how many times longer an application is idle before it gives up blocks than before it gives up
	// executors.
	dropFactor  = 6
	yieldReason = "it was yielded to another application"
)

// yielding gives an idle application's executors to one that waits: first those with no blocks,
// then half of the rest at a time, whose blocks go to the other half, and in the end the last.
type yielding struct {
	contended bool

	// These last until the next job.
	begun  bool
	stepAt time.Time // zero before the first step
	stuck  bool      // some blocks could not be handed over
}

// Contended records whether another application waits.
func (m *Machine) Contended(othersWaiting bool) { m.yielding.contended = othersWaiting }

func (m *Machine) stopYielding() {
	m.yielding = yielding{contended: m.yielding.contended}
	for _, d := range slices.Clone(m.drains) {
		if !d.forced {
			m.cancelDrain(d)
		}
	}
	m.reviewSoon()
}

// dropAt is when the application will have been idle for long enough to give up executors along with their blocks.
func (m *Machine) dropAt() time.Time {
	return m.allocation.idleSince.Add(dropFactor * min(m.yieldAfter, never/dropFactor))
}

// yield takes the next step of giving executors back, if the application is idle, another waits, and a step is due.
func (m *Machine) yield() {
	y, spare := &m.yielding, m.tasks.executors.staying-m.fewestExecutors()
	if !y.contended || m.yieldAfter == 0 || m.allocation.busy || spare <= 0 || len(m.drains) > 0 ||
		!m.reached(m.allocation.idleSince.Add(m.yieldAfter)) || !m.reached(y.stepAt) {
		return
	}
	holdings, executors := m.dag.holdings(), m.tasks.executors.listStaying()
	slices.SortStableFunc(executors, func(a, b *executorState) int {
		return cmp.Compare(holdings[a.ID].blocks(), holdings[b.ID].blocks())
	})
	leaving := slices.IndexFunc(executors, func(e *executorState) bool { return holdings[e.ID].blocks() > 0 })
	switch {
	case leaving < 0:
		leaving = len(executors)
	case leaving > 0 || y.stepAt.IsZero():
		m.collectGarbage() // by the next step, more may turn out to hold nothing
	case len(executors) > 1 && !y.stuck:
		leaving = len(executors) / 2
	case m.reached(m.dropAt()) && m.reached(y.stepAt.Add(dropPause)):
		executors = slices.DeleteFunc(executors, func(e *executorState) bool { return holdings[e.ID].checkpoint })
		leaving = len(executors)
		if leaving == 0 {
			return
		}
	default:
		return
	}
	m.rememberCores()
	for _, e := range executors[:min(leaving, spare)] {
		m.announceYield()
		m.startDrain(e)
	}
	y.stepAt = m.now.Add(yieldPause)
	m.wakeBy(y.stepAt)
	m.advanceDrains()
}

func (m *Machine) announceYield() {
	if !m.yielding.begun {
		m.yielding.begun = true
		m.log.Warnf("giving executors to a waiting application after %v idle (%s); the next job asks for them again",
			m.now.Sub(m.allocation.idleSince).Round(time.Second), conf.YieldAfter.Key)
	}
}

// endYield dismisses an executor that was drained in order to yield it. It keeps the executor if blocks are left on it
// and it is too soon to drop them, or if one is part of a local checkpoint.
func (m *Machine) endYield(d *drain, left []BlockID) {
	y := &m.yielding
	y.stepAt = m.now.Add(yieldPause)
	m.wakeBy(y.stepAt)
	if len(left) > 0 && (m.dag.irreplaceable(left[0]) || m.now.Before(m.dropAt())) {
		y.stuck = true
		m.cancelDrain(d)
		return
	}
	m.dismiss(d.executor, yieldReason)
}
