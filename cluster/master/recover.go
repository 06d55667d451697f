package master

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/recovery"
	"github.com/ferro/ferro/core/units"
)

// nobody is the peer of an application whose driver has yet to come back.
const nobody Peer = -1

const notBack = "it did not come back after the master changed"

// Recover starts a new Machine from what earlier leaders stored, and has it wait for their workers and drivers.
// Meanwhile it grants what the workers that are back report as free.
func (m *Machine) Recover(term int64, state recovery.State) {
	m.term, m.appCount, m.recoverBy = term, state.ApplicationsMet, m.now.Add(m.recoveryTimeout)
	m.changes.PutVersion()
	for _, w := range state.Workers {
		m.awaitedWorkers[w.ID] = w
	}
	for _, stored := range state.Applications {
		app := newApplication(stored.ID, &protocol.Application{
			Name: stored.Name, User: stored.User, Host: stored.Host, ExecutorMemory: stored.ExecutorMemory,
		})
		app.state, app.submitted, app.nextExecutor, app.inherited = Unknown, stored.Submitted, stored.NextExecutor, true
		m.awaitedApps[app.id], m.queue = app, append(m.queue, app)
	}
	for _, stored := range state.Drivers {
		m.drivers = append(m.drivers, newDriver(stored))
	}
	m.log.Infof("recovering %s and %s",
		units.Plural(len(state.Workers), "worker"), units.Plural(len(state.Applications), "application"))
}

func (m *Machine) store(app *application) {
	m.changes.PutApplication(recovery.Application{
		ID: app.id, Name: app.Name, User: app.User, Host: app.Host, ExecutorMemory: app.ExecutorMemory,
		Submitted: app.submitted, NextExecutor: app.nextExecutor,
	}, m.appCount)
}

// TakeChanges returns what must be stored before the outbox of the last Schedule, or any later one, is sent.
func (m *Machine) TakeChanges() (changes recovery.Records) {
	if len(m.changes) > 0 {
		changes, m.changes = m.changes, recovery.Records{}
	}
	return changes
}

// endRecoveryIfDue ends recovery once everyone is back or the time is up, and gives up those who are not back. It
// returns the deadline while recovery lasts, and zero after.
func (m *Machine) endRecoveryIfDue() time.Time {
	if m.recoverBy.IsZero() || m.now.Before(m.recoverBy) && len(m.awaitedWorkers)+len(m.awaitedApps) > 0 {
		return m.recoverBy
	}
	for _, id := range slices.Sorted(maps.Keys(m.awaitedWorkers)) {
		m.log.Warnf("lost worker %s: %s", id, notBack)
		m.recordDeadWorker(awaitedInfo(m.awaitedWorkers[id]), notBack)
	}
	for _, id := range slices.Sorted(maps.Keys(m.awaitedApps)) {
		m.removeApplication(m.awaitedApps[id], Failed, notBack)
	}
	for _, d := range slices.Clone(m.drivers) {
		if d.isAwaited() {
			m.loseAttempt(d, fmt.Sprintf("its worker on %s was lost: %s", d.WorkerHost, notBack))
		}
	}
	clear(m.awaitedWorkers)
	m.recoverBy, m.changed = time.Time{}, true
	m.log.Infof("recovery is complete")
	return m.recoverBy
}

// mustAwaitWorkers reports whether an application must get no executor yet. It has a limit, and the workers that are
// not back may already run enough of its executors to reach that.
func (m *Machine) mustAwaitWorkers(app *application) bool {
	return app.inherited && len(m.awaitedWorkers) > 0 && min(app.maxCores, app.demand) < math.MaxInt32
}

// adopt records an executor that a registering worker already runs. Unless the master was waiting for both the worker
// and the application, the executor is killed, and holds its cores until it exits.
func (m *Machine) adopt(w *worker, running *protocol.RunningExecutor, awaited bool) {
	var app *application
	if i := m.find(running.Key.GetAppId()); i >= 0 && awaited && m.queue[i].executors[running.Key.GetId()] == nil {
		app = m.queue[i]
		app.nextExecutor = max(app.nextExecutor, running.Key.GetId()+1) // the store may have been restored from a backup
	} else {
		app = newApplication(running.Key.GetAppId(), &protocol.Application{ExecutorMemory: running.Memory})
		app.state = Finished
	}
	e := m.reserve(app, w, running.Key, int(running.Cores), running.Memory)
	e.blameless = true
	if !app.active() {
		m.kill(e, "the master does not know it")
	} else if running.Address != "" {
		e.state, e.address = protocol.ExecutorState_RUNNING, running.Address
		m.tellDriver(e, "")
	}
}

func awaitedInfo(w recovery.Worker) WorkerInfo {
	return WorkerInfo{
		ID: w.ID, Host: w.Host, State: Unknown, Registered: w.Registered, Cores: int(w.Cores), Memory: w.Memory,
	}
}
