package scheduler

import (
	"fmt"
	"slices"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/units"
)

type drainSettings struct{ timeout, taskTimeout, peerTimeout time.Duration }

func readDrain(c *conf.Conf) drainSettings {
	return drainSettings{conf.DrainTimeout.Get(c), conf.DrainTaskTimeout.Get(c), conf.DrainPeerTimeout.Get(c)}
}

// drain is an executor on its way out: it gets no new task, and its blocks are copied to executors that stay.
type drain struct {
	executor *executorState
	since    time.Time
	// forced is set if the executor was told to leave. Otherwise it is being yielded, which can be cancelled.
	forced bool

	queue      []BlockID
	transfers  []*Transfer
	attempts   map[BlockID]int
	running    int       // How many tasks ran when the queue was filled, or -1 if it must be filled again.
	aloneSince time.Time // zero unless it has blocks and nowhere to put them
}

// ExecutorDraining starts to drain an executor.
func (m *Machine) ExecutorDraining(executorID string) {
	e := m.tasks.executors.byID[executorID]
	if m.fleet == nil || e == nil || e.drain != nil && e.drain.forced {
		return
	}
	if e.drain == nil {
		m.startDrain(e)
	}
	e.drain.forced, e.drain.since = true, m.now
	m.bus.Post(&event.ExecutorDraining{Time: m.now, ExecutorID: e.ID})
	m.log.Infof("executor %s at %s is draining", e.ID, e.Host)
}

func (m *Machine) startDrain(e *executorState) {
	m.tasks.withdraw(e)
	e.drain = &drain{executor: e, since: m.now, attempts: map[BlockID]int{}, running: -1}
	m.drains = append(m.drains, e.drain)
	m.cancelTransfersTo(e.ID)
}

// cancelDrain puts an executor that was being yielded back to work.
func (m *Machine) cancelDrain(d *drain) {
	m.drains, d.executor.drain = remove(m.drains, d), nil
	m.tasks.executors.addSlots(d.executor, m.taskCPUs)
}

func (m *Machine) advanceDrains() {
	for _, d := range slices.Clone(m.drains) {
		if m.reached(d.since.Add(m.draining.timeout)) || m.advance(d) {
			m.endDrain(d)
		}
	}
}

// advance takes a drain as far as it can go now, and reports whether it is ready to end.
func (m *Machine) advance(d *drain) bool {
	e := d.executor
	if len(e.running) > 0 && m.reached(d.since.Add(m.draining.taskTimeout)) {
		for _, task := range e.running {
			m.tasks.kill(task, "its executor is draining")
		}
	}
	m.handOver(d)
	if len(d.queue) == 0 || m.tasks.executors.staying > 0 {
		d.aloneSince = time.Time{}
		return len(e.running)+len(d.queue)+len(d.transfers) == 0
	}
	if d.aloneSince.IsZero() {
		d.aloneSince = m.now
	}
	return len(e.running) == 0 && (!d.forced || m.reached(d.aloneSince.Add(m.draining.peerTimeout)))
}

// endDrain dismisses a drained executor, with a warning if blocks are lost with it.
func (m *Machine) endDrain(d *drain) {
	e, left := d.executor, m.dag.blocksOnlyOn(d.executor.ID)
	if !d.forced {
		m.endYield(d, left)
		return
	}
	if len(left) > 0 {
		why, result := "copying failed", "what is needed will be computed again"
		if m.tasks.executors.staying == 0 {
			why = "no other executor came to take over"
		} else if len(d.queue)+len(d.transfers) > 0 {
			why = fmt.Sprintf("%s is %v", conf.DrainTimeout.Key, m.draining.timeout)
		}
		if m.dag.irreplaceable(left[0]) {
			result = fmt.Sprintf("the local checkpoint of RDD %d is lost", left[0].Owner)
		}
		m.log.Warnf("executor %s at %s was stopped with %s, since %s: %s",
			e.ID, e.Host, units.Plural(len(left), "block"), why, result)
	}
	m.dismiss(e, "it has drained")
}

// dismiss ends an executor. It first tells the fleet how many are still wanted, or the cluster manager would replace
// it.
func (m *Machine) dismiss(e *executorState, reason string) {
	m.log.Infof("executor %s at %s removed: %s", e.ID, e.Host, reason)
	m.removeExecutor(e, Loss{Reason: reason})
	m.resize()
	m.fleet.Dismiss(e.ID, reason)
}
