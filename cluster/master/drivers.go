package master

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/recovery"
	"github.com/ferro/ferro/core/conf"
)

// This file is the life of a submitted driver. It waits as SUBMITTED, is placed on a worker as a numbered attempt, and
// is RUNNING once that worker says so. If a supervised driver's attempt is lost, it is SUBMITTED again.

const (
	// MaxAttempts ends a supervised driver that takes down each machine that it runs on.
	MaxAttempts = 10
	// bundleCopies is how many workers keep a bundle. With two, it survives the loss of the leader and a worker together.
	bundleCopies = 2
)

type driver struct {
	recovery.Driver
	bundle  []byte           // It is nil once no attempt can need it, and in a new leader until a keeper has sent it.
	keepers map[*worker]bool // The workers that have a copy of the bundle.
	worker  *worker          // The one that runs its latest attempt, or nil.
}

func newDriver(record recovery.Driver) *driver {
	return &driver{Driver: record, keepers: map[*worker]bool{}}
}

func (d *driver) hasEnded() bool { return d.State != Submitted && d.State != Running }

func (d *driver) isQueued() bool { return d.State == Submitted && !d.Placed }

// isAwaited reports whether an earlier leader placed the driver on a worker that has yet to come back.
func (d *driver) isAwaited() bool { return d.Placed && d.worker == nil }

func (d *driver) needsBundle() bool {
	return d.State == Submitted || d.State == Running && d.Supervise
}

func (d *driver) attempt() *protocol.DriverAttempt {
	return &protocol.DriverAttempt{Number: d.Attempts, Submission: &protocol.Submission{
		Id: d.ID, Name: d.Name, User: d.User, Host: d.Host, Supervise: d.Supervise, Memory: d.Memory,
	}}
}

func (m *Machine) findDriver(id string) *driver {
	if i := slices.IndexFunc(m.drivers, func(d *driver) bool { return d.ID == id }); i >= 0 {
		return m.drivers[i]
	}
	return nil
}

func (m *Machine) addDriver(s *protocol.Submission) *driver {
	d := newDriver(recovery.Driver{
		ID: s.GetId(), Name: s.GetName(), User: s.GetUser(), Host: s.GetHost(), Supervise: s.GetSupervise(),
		Memory: s.GetMemory(), Submitted: m.now,
	})
	m.drivers = append(m.drivers, d)
	m.setDriverState(d, Submitted, "")
	return d
}

func (m *Machine) setDriverState(d *driver, state, reason string) {
	d.State, d.Reason, m.changed = state, reason, true
	m.log.Infof("driver %s is %s: %s", d.ID, state, cmp.Or(reason, d.Name))
	if d.hasEnded() {
		d.Ended = m.now
	}
	if !d.needsBundle() {
		for w := range d.keepers {
			m.send(w.peer, dropMessage(d.ID))
		}
		d.bundle = nil
		clear(d.keepers)
	}
	m.changes.PutDriver(d.Driver)
}

func dropMessage(id string) *protocol.Message {
	return &protocol.Message{Body: &protocol.Message_DropBundle{DropBundle: id}}
}

func stopMessage(attempt *protocol.DriverAttempt) *protocol.Message {
	return &protocol.Message{Body: &protocol.Message_StopDriver{StopDriver: attempt}}
}

// KillDriver ends a submitted driver for good, and reports whether it had yet to end.
func (m *Machine) KillDriver(id string) bool {
	d := m.findDriver(id)
	if d == nil || d.hasEnded() {
		return false
	}
	const reason = "it was killed at the master"
	m.setDriverState(d, Killed, reason)
	if d.worker != nil {
		m.send(d.worker.peer, stopMessage(d.attempt()))
	}
	m.endApplicationOf(d, Killed, reason)
	return true
}

// scheduleDrivers places the drivers that wait, has bundles copied, and forgets the drivers that ended longest ago.
func (m *Machine) scheduleDrivers() {
	var ended []*driver
	for _, d := range m.drivers {
		switch {
		case d.hasEnded() && !d.Placed:
			ended = append(ended, d)
		case d.bundle != nil:
			m.distribute(d)
		case d.isQueued() && len(d.keepers) == 0 && m.recoverBy.IsZero():
			m.setDriverState(d, Failed, "its code was lost with the master and the workers that kept it; submit it again")
		}
	}
	slices.SortStableFunc(ended, func(x, y *driver) int { return x.Ended.Compare(y.Ended) })
	// The latest is always kept, since the client that killed it or waits for it has yet to ask.
	for _, old := range ended[:max(len(ended)-max(m.retained, 1), 0)] {
		m.drivers = slices.DeleteFunc(m.drivers, func(d *driver) bool { return d == old })
		m.changes.DropDriver(old.ID)
	}
}

// distribute starts a driver that waits if there is room, and makes up the copies of its bundle.
func (m *Machine) distribute(d *driver) {
	if !d.isQueued() && len(d.keepers) >= min(bundleCopies, len(m.workers)) {
		return
	}
	workers := slices.SortedFunc(maps.Values(m.workers), func(x, y *worker) int {
		return cmp.Or(cmp.Compare(x.drivers, y.drivers), cmp.Compare(y.freeMemory, x.freeMemory), cmp.Compare(x.Id, y.Id))
	})
	if i := slices.IndexFunc(workers, d.fitsOn); i >= 0 && d.isQueued() {
		w := workers[i]
		m.copyBundle(d, w)
		d.Attempts++
		m.place(d, w)
		m.send(w.peer, &protocol.Message{Body: &protocol.Message_LaunchDriver{LaunchDriver: d.attempt()}})
	}
	for _, w := range workers {
		if len(d.keepers) < bundleCopies {
			m.copyBundle(d, w)
		}
	}
}

// fitsOn allows a worker one driver for each of its cores. A driver takes none of them, because it mostly waits, and
// because drivers that took them all would wait for ever for executors.
func (d *driver) fitsOn(w *worker) bool {
	return !w.draining && w.drivers < int(w.Cores) && w.freeMemory >= d.Memory
}

func (m *Machine) copyBundle(d *driver, w *worker) {
	if !d.keepers[w] {
		d.keepers[w] = true
		m.send(w.peer, &protocol.Message{Payload: d.bundle, Body: &protocol.Message_KeepBundle{KeepBundle: d.ID}})
	}
}

func (m *Machine) place(d *driver, w *worker) {
	d.worker, d.Placed, d.WorkerID, d.WorkerHost = w, true, w.Id, w.Host
	w.drivers++
	w.freeMemory -= d.Memory
	m.changes.PutDriver(d.Driver)
}

// release frees what a driver's latest attempt holds.
func (m *Machine) release(d *driver) {
	if w := d.worker; w != nil {
		w.drivers--
		w.freeMemory += d.Memory
	}
	d.worker, d.Placed, m.changed = nil, false, true
	m.changes.PutDriver(d.Driver)
}

// aboutDrivers takes a worker's message about submitted drivers.
func (m *Machine) aboutDrivers(w *worker, message *protocol.Message) {
	switch body := message.Body.(type) {
	case *protocol.Message_DriverUpdate:
		update := body.DriverUpdate
		if d := m.findDriver(update.Submission.GetId()); d != nil && d.worker == w && d.Attempts == update.Number {
			m.attemptChanged(d, update)
		}
	case *protocol.Message_KeepBundle:
		if d := m.findDriver(body.KeepBundle); d != nil && d.keepers[w] && d.bundle == nil {
			d.bundle, m.changed = message.Payload, true
		}
	case *protocol.Message_LogPiece:
		m.send(Peer(body.LogPiece.Client), message)
	}
}

func (m *Machine) attemptChanged(d *driver, update *protocol.DriverAttempt) {
	switch state := update.State; {
	case state == protocol.AttemptState_ATTEMPT_RUNNING && d.State == Submitted:
		m.setDriverState(d, Running, d.Reason)
	case !state.Ended():
	case state == protocol.AttemptState_ATTEMPT_LOST || d.hasEnded():
		m.loseAttempt(d, update.Reason)
	case state == protocol.AttemptState_ATTEMPT_FINISHED:
		m.release(d)
		m.setDriverState(d, Finished, update.Reason)
	default:
		m.release(d)
		m.setDriverState(d, Failed, update.Reason)
	}
}

// loseAttempt gives up a driver's latest attempt, and queues the driver again if it is supervised.
func (m *Machine) loseAttempt(d *driver, reason string) {
	m.release(d)
	// The process may only be cut off from its worker. Without executors it cannot compete with the next attempt.
	m.endApplicationOf(d, Failed, "its driver was lost: "+reason)
	switch {
	case d.hasEnded():
	case !d.Supervise:
		m.setDriverState(d, Failed, reason)
	case d.Attempts >= MaxAttempts:
		m.setDriverState(d, Failed, fmt.Sprintf("it was lost %d times, the last because %s", d.Attempts, reason))
	default:
		m.setDriverState(d, Submitted, fmt.Sprintf("attempt %d was lost: %s", d.Attempts, reason))
	}
}

func (m *Machine) loseDriversOf(w *worker, reason string) {
	for _, d := range m.drivers {
		delete(d.keepers, w)
		if d.worker == w {
			m.loseAttempt(d, fmt.Sprintf("its worker on %s was lost: %s", w.Host, reason))
		}
	}
}

// linkToDriver notes which submitted driver an application belongs to, if any. It reports false if the application's
// attempt has been given up, and so must get no executors.
func (m *Machine) linkToDriver(app *application) bool {
	id, number, _ := strings.Cut(app.DriverId, "/")
	attempt, _ := strconv.ParseInt(number, 10, 32)
	d := m.findDriver(id)
	if d == nil || int32(attempt) > d.Attempts { // A master with no store has yet to hear from its worker.
		return true
	}
	if int32(attempt) < d.Attempts || !d.Placed || d.hasEnded() {
		return false
	}
	d.AppID = app.id
	m.changes.PutDriver(d.Driver)
	return true
}

func (m *Machine) endApplicationOf(d *driver, state, reason string) {
	if i := m.find(d.AppID); i >= 0 {
		m.removeApplication(m.queue[i], state, reason)
	}
}

func (m *Machine) driverInfo(d *driver) DriverInfo {
	info := d.Driver
	switch {
	case !d.isQueued():
	case len(m.workers) == 0:
		info.Reason = "the master has no workers; start one with `ferro worker`"
	case d.bundle == nil:
		info.Reason = "the master has changed, and waits for a worker that keeps the driver's code"
	case d.Memory > 0:
		info.Reason = fmt.Sprintf("no worker has room for another driver and %s free (%s)",
			conf.FormatSize(d.Memory), conf.DriverMemory.Key)
	default:
		info.Reason = "every worker is draining, or runs as many drivers as it has cores"
	}
	return info
}
