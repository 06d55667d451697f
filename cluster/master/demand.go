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

// resize records how many executors an application wants. One that wants fewer goes to the back of the queue, so that
// what it gives up goes to others even if it soon asks again.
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

// unitsAllowed returns how many more units of cores the application may have. Its draining executors do not count,
// since they need a peer to hand their blocks to.
func (a *application) unitsAllowed() int { return (a.maxCores - a.cores + a.drainingCores) / a.unit() }

func (a *application) wantsMore() bool { return a.staying < a.demand && a.unitsAllowed() > 0 }

// waits reports whether the application needs more executors. An idle one that has an executor does not, though it
// would take more.
func (a *application) waits() bool { return a.wantsMore() && (a.staying == 0 || a.idleSince.IsZero()) }

// byNeed returns the queue, reordered so that the applications that wait come first.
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

// announceContention tells each driver when another application starts or stops waiting for what it holds.
func (m *Machine) announceContention() {
	waiting := slices.DeleteFunc(slices.Clone(m.queue),
		func(app *application) bool { return !app.waits() || m.mustAwaitWorkers(app) })
	for _, app := range m.queue {
		if contended := slices.ContainsFunc(waiting, app.competesWith); app.answered && contended != app.contended {
			app.contended = contended
			m.send(app.peer, &protocol.Message{
				Body: &protocol.Message_Contention{Contention: &protocol.Contention{OthersWaiting: contended}},
			})
		}
	}
}

// competesWith reports whether a has an executor on a worker that other could use.
func (a *application) competesWith(other *application) bool {
	if a == other {
		return false
	}
	for _, e := range a.executors {
		if _, failsThere := other.backoffs[e.worker]; !e.leaving && !failsThere && e.worker.isLargeEnoughFor(other) {
			return true
		}
	}
	return false
}

// isLargeEnoughFor reports whether the worker, were it empty, would have room for an executor of the application.
func (w *worker) isLargeEnoughFor(app *application) bool {
	return w.Memory >= app.ExecutorMemory && int(w.Cores) >= app.unit()
}
