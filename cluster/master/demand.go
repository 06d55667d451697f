package master

import (
	"math"
	"slices"

	"github.com/ferro/ferro/cluster/protocol"
)

func wanted(demand *protocol.Demand) int {
	if demand == nil || demand.Executors < 0 {
		return math.MaxInt32
	}
	return int(demand.Executors)
}

// resize sends an application that wants less to the back, so what it gives up goes to others even if it soon wants it
// again.
func (m *Machine) resize(app *application, demand int) {
	if demand < app.demand {
		m.dequeue(app)
		m.queue = append(m.queue, app)
	}
	app.demand, m.changed = demand, true
}

func (m *Machine) dequeue(app *application) {
	m.queue = slices.DeleteFunc(m.queue, func(other *application) bool { return other == app })
}

// unitsAllowed leaves out draining executors, which need a peer to hand their blocks to.
func (a *application) unitsAllowed() int { return (a.maxCores - a.cores + a.drainingCores) / a.unit() }

func (a *application) wantsMore() bool { return a.staying < a.demand && a.unitsAllowed() > 0 }

// waits is false for an idle application that has an executor, though it would take more.
func (a *application) waits() bool { return a.wantsMore() && (a.staying == 0 || a.idleSince.IsZero()) }

// byNeed is the queue, with those that wait at its front.
func (m *Machine) byNeed() []*application {
	var waiting, content []*application
	for _, app := range m.queue {
		if app.waits() {
			waiting = append(waiting, app)
		} else {
			content = append(content, app)
		}
	}
	return append(waiting, content...)
}

func (m *Machine) announceContention() {
	waiting := slices.DeleteFunc(slices.Clone(m.queue),
		func(app *application) bool { return !app.waits() || m.heldBack(app) })
	for _, app := range m.queue {
		if contended := slices.ContainsFunc(waiting, app.standsInTheWayOf); app.answered && contended != app.contended {
			app.contended = contended
			m.send(app.peer, &protocol.Message{
				Body: &protocol.Message_Contention{Contention: &protocol.Contention{OthersWaiting: contended}},
			})
		}
	}
}

func (a *application) standsInTheWayOf(other *application) bool {
	if a == other {
		return false
	}
	for _, e := range a.executors {
		if _, failsThere := other.setbacks[e.worker]; !e.leaving && !failsThere && e.worker.suits(other) {
			return true
		}
	}
	return false
}

// suits reports whether the worker, were it empty, would have room for an executor of the application.
func (w *worker) suits(app *application) bool {
	return w.Memory >= app.ExecutorMemory && int(w.Cores) >= app.unit()
}
