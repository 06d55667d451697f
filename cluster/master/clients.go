package master

import (
	"fmt"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/conf"
)

// This file answers the requests of ferro submit, status, logs and kill. The master keeps nothing about a client, and
// every request may be repeated.

// maxBundles is the most that the bundles in a master's memory may add up to.
const maxBundles = 2048 * conf.MiB

func (m *Machine) fromClient(client Peer, message *protocol.Message) {
	switch body := message.Body.(type) {
	case *protocol.Message_FindLeader:
		m.send(client, message)
	case *protocol.Message_SubmitDriver:
		m.submit(client, body.SubmitDriver, message.Payload)
	case *protocol.Message_QueryDriver:
		m.sendStatus(client, body.QueryDriver)
	case *protocol.Message_KillDriver:
		m.KillDriver(body.KillDriver)
		m.sendStatus(client, body.KillDriver)
	case *protocol.Message_ReadLog:
		m.forwardRead(client, body.ReadLog)
	}
}

func (m *Machine) refuse(client Peer, format string, args ...any) {
	m.send(client, &protocol.Message{Body: &protocol.Message_RequestRefused{RequestRefused: fmt.Sprintf(format, args...)}})
}

func (m *Machine) submit(client Peer, s *protocol.Submission, bundle []byte) {
	d := m.findDriver(s.Id)
	if d == nil {
		if reason := m.whyNotAccepted(s, len(bundle)); reason != "" {
			m.refuse(client, "the master refused the job: %s", reason)
			return
		}
		d = m.addDriver(s)
	}
	if d.needsBundle() { // A client that lost the last leader sends its bundle again.
		d.bundle, m.changed = bundle, true
		m.distribute(d)
	}
	m.sendStatus(client, s.Id)
}

func (m *Machine) whyNotAccepted(s *protocol.Submission, size int) string {
	if reason := m.whyNoMemory(s.Memory, conf.DriverMemory); reason != "" {
		return "the driver " + reason
	}
	if reason := m.whyNoMemory(s.ExecutorMemory, conf.ExecutorMemory); reason != "" {
		return "each executor " + reason
	}
	for _, d := range m.drivers {
		size += len(d.bundle)
	}
	if int64(size) > maxBundles {
		return fmt.Sprintf("with those that wait or are supervised, its code and files come to over %s",
			conf.FormatSize(maxBundles))
	}
	return ""
}

func (m *Machine) sendStatus(client Peer, id string) {
	d := m.findDriver(id)
	if d == nil {
		m.refuse(client, "the master knows no driver %s; `ferro submit` prints an id that starts with driver-", id)
		return
	}
	m.send(client, &protocol.Message{Body: &protocol.Message_DriverStatus{DriverStatus: &protocol.DriverStatus{
		Id: d.ID, State: d.State, Reason: m.driverInfo(d).Reason, Name: d.Name, WorkerHost: d.WorkerHost, AppId: d.AppID,
		Attempts: d.Attempts, HasProcess: d.Placed,
	}}})
}

// forwardRead asks the worker that has a driver's log for a piece of it.
func (m *Machine) forwardRead(client Peer, read *protocol.LogRange) {
	d := m.findDriver(read.DriverId)
	if d == nil {
		m.sendStatus(client, read.DriverId)
		return
	}
	w := m.workersByID[d.WorkerID]
	if w == nil { // A worker that was started again has a new id, and the same work folder.
		for _, other := range m.workers {
			if other.Host == d.WorkerHost && (w == nil || other.registered.After(w.registered)) {
				w = other
			}
		}
	}
	if w == nil {
		m.refuse(client, "the log of %s is on the worker at %s, which is not connected", d.ID, d.WorkerHost)
		return
	}
	read.Client = int64(client)
	m.send(w.peer, &protocol.Message{Body: &protocol.Message_ReadLog{ReadLog: read}})
}
