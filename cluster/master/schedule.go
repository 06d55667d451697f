package master

import (
	"cmp"
	"slices"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/conf"
)

// explainEvery keeps the idle times in a waiting application's reason fresh.
const explainEvery = time.Second

// Schedule hands out what is free, first come first served among those that wait.
// It returns what to send, and when to call it again, or zero.
func (m *Machine) Schedule() (outbox []Envelope, wakeAt time.Time) {
	wakeBy := func(t time.Time) {
		if wakeAt.IsZero() || t.Before(wakeAt) {
			wakeAt = t
		}
	}
	wakeAt = m.endRecoveryIfDue()
	if m.changed {
		m.scheduleDrivers()
	}
	for _, app := range m.byNeed() {
		if m.changed || len(app.backoffs) > 0 {
			m.grant(app)
		}
		if !app.answered && app.peer != nobody {
			m.answer(app)
		}
		for _, s := range app.backoffs {
			if s.until.After(m.now) {
				wakeBy(s.until)
			}
		}
	}
	if m.changed {
		m.announceContention()
	}
	for _, app := range m.queue {
		if !app.answered {
			continue
		}
		reason := m.whyWaiting(app)
		if reason != app.explained {
			app.explained = reason
			m.send(app.peer, &protocol.Message{Body: &protocol.Message_Waiting{Waiting: reason}})
		}
		if reason != "" {
			wakeBy(m.now.Truncate(explainEvery).Add(explainEvery))
		}
	}
	outbox, m.outbox, m.changed = m.outbox, nil, false
	return outbox, wakeAt
}

// answer tells a driver its application's id, and the executors that already run.
func (m *Machine) answer(app *application) {
	app.answered = true
	m.send(app.peer, &protocol.Message{Body: &protocol.Message_RegisteredApplication{
		RegisteredApplication: &protocol.RegisteredApplication{Id: app.id, Cores: int32(app.cores), Term: m.term},
	}})
	for _, e := range app.sortedExecutors() {
		if e.state == protocol.ExecutorState_RUNNING {
			m.tellDriver(e, "")
		}
	}
}

// unit is the number of cores that are handed out at a time.
func (a *application) unit() int { return max(int(a.ExecutorCores), 1) }

// grant launches as many executors as the application wants and may have, on the workers with the most free cores.
func (m *Machine) grant(app *application) {
	if !app.wantsMore() || m.mustAwaitWorkers(app) {
		return
	}
	var usable []*worker
	for w := range m.available {
		if w.freeCores >= app.unit() && w.freeMemory >= app.ExecutorMemory && !app.backoffs[w].until.After(m.now) {
			usable = append(usable, w)
		}
	}
	slices.SortFunc(usable, func(x, y *worker) int {
		return cmp.Or(cmp.Compare(y.freeCores, x.freeCores), cmp.Compare(y.Id, x.Id))
	})
	if app.ExecutorCores <= 0 {
		usable = usable[:min(len(usable), app.demand-app.staying)]
	}
	first := app.nextExecutor
	for i, units := range m.divide(app, usable) {
		executors, cores := min(units, 1), units
		if app.ExecutorCores > 0 {
			executors, cores = units, app.unit()
		}
		for left := executors; left > 0; left-- {
			m.launch(app, usable[i], cores, app.memoryOn(usable[i], cores, left))
		}
	}
	if app.nextExecutor > first {
		m.store(app)
	}
}

// memoryOn returns the memory for the next of some executors that are about to start on a worker. By default that
// follows its cores, but stays within their share of the worker, so that the other cores can still be used.
func (a *application) memoryOn(w *worker, cores, executors int) int64 {
	share := w.Memory / int64(w.Cores) * int64(cores)
	wanted := min(a.MemoryPerCore*int64(cores), share, w.freeMemory/int64(executors))
	return max(a.ExecutorMemory, wanted/conf.MiB*conf.MiB)
}

// divide returns how many units each worker gives.
func (m *Machine) divide(app *application, usable []*worker) []int {
	units, left := make([]int, len(usable)), app.unitsAllowed()
	if app.ExecutorCores > 0 {
		left = min(left, app.demand-app.staying)
	}
	hasRoom := func(i int) bool {
		next := units[i] + 1
		return left > 0 && next*app.unit() <= usable[i].freeCores &&
			(app.ExecutorCores <= 0 || int64(next)*app.ExecutorMemory <= usable[i].freeMemory)
	}
	for more := true; more; {
		more = false
		for i := range usable {
			for hasRoom(i) {
				units[i], left, more = units[i]+1, left-1, true
				if m.spreadOut {
					break
				}
			}
		}
	}
	return units
}
