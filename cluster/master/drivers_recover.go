package master

import "github.com/ferro/ferro/cluster/protocol"

// adoptDrivers takes what a registering worker says of its attempts and bundles.
func (m *Machine) adoptDrivers(w *worker) {
	for _, attempt := range w.Drivers {
		m.adoptAttempt(w, attempt)
	}
	for _, d := range m.drivers {
		if d.isAwaited() && d.WorkerID == w.Id {
			m.loseAttempt(d, "the master changed before its worker was told to start it")
		}
	}
	for _, id := range w.Bundles {
		if d := m.findDriver(id); d != nil && d.needsBundle() {
			d.keepers[w] = true
		} else {
			m.send(w.peer, dropMessage(id))
		}
	}
}

func (m *Machine) adoptAttempt(w *worker, attempt *protocol.DriverAttempt) {
	d := m.findDriver(attempt.Submission.GetId())
	isLost := attempt.State == protocol.AttemptState_ATTEMPT_LOST
	// A master with no store learns of drivers from its workers. One with a store has forgotten ended ones on purpose.
	if d == nil && !isLost && (m.term == 0 || !attempt.State.Ended()) {
		d = m.addDriver(attempt.Submission)
	}
	switch {
	case d == nil:
	case d.isAwaited() && d.Attempts == attempt.Number, !d.hasEnded() && !isLost && d.Attempts < attempt.Number:
		if d.worker != nil {
			m.send(d.worker.peer, stopMessage(d.attempt()))
			m.release(d)
		}
		d.Attempts = attempt.Number
		m.place(d, w)
		m.attemptChanged(d, attempt)
		if d.hasEnded() && d.Placed { // It was killed while its worker was away.
			m.send(w.peer, stopMessage(attempt))
		}
	case !attempt.State.Ended():
		m.send(w.peer, stopMessage(attempt))
	}
}
