package master

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/recovery"
	"github.com/ferro/ferro/cluster/transport"
)

var errStoodDown = errors.New("the master no longer leads")

// backlog is what a leader has decided and not yet stored. A message is sent only after every earlier change has been
// stored. So a deposed leader, whose writes fail, cannot accept or remove anyone, or launch anything.
type backlog struct {
	changes recovery.Records
	outbox  []Envelope
	wake    chan struct{}
}

func (b *backlog) add(changes recovery.Records, outbox []Envelope) {
	maps.Copy(b.changes, changes)
	b.outbox = append(b.outbox, outbox...)
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// campaign leads whenever it is elected. It returns nil when ctx ends, or else a *recovery.Refusal.
func (m *Master) campaign(ctx context.Context, store recovery.Store) error {
	complaint := ""
	for failures := 0; ; failures++ {
		began := time.Now()
		term, err := store.Campaign(ctx, m.address, m.follow)
		_, refused := errors.AsType[*recovery.Refusal](err)
		switch {
		case err == nil:
			complaint = ""
			if err := m.lead(term); ctx.Err() == nil {
				m.log.Warnf("standing down: %v", err)
			}
		case ctx.Err() != nil:
		case refused:
			return err
		case err.Error() != complaint:
			complaint = err.Error()
			m.log.Warnf("%s; still trying", complaint)
		}
		m.follow("")
		if time.Since(began) > time.Second { // it has paused enough
			failures = 0
		}
		if !transport.Pause(ctx, transport.Backoff(failures)) {
			return nil
		}
	}
}

// follow records which other master leads, and tells everyone who is connected.
func (m *Master) follow(leader string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.machine != nil || leader == m.leader {
		return
	}
	m.leader = leader
	if leader != "" {
		m.log.Infof("standing by: the leader is spark://%s", leader)
	}
	m.announceLocked()
}

// lead stores the Machine's changes and sends its messages until the term ends. It returns why it ended.
func (m *Master) lead(term *recovery.Term) error {
	defer term.Resign()
	pending := m.takeOver(term)
	defer m.standDown()
	for {
		select {
		case <-term.Context.Done():
			return context.Cause(term.Context)
		case <-pending.wake:
		}
		m.mu.Lock()
		changes, outbox := pending.changes, pending.outbox
		pending.changes, pending.outbox = recovery.Records{}, nil
		m.mu.Unlock()
		if len(changes) > 0 {
			if err := term.Write(changes); err != nil {
				return err
			}
		}
		m.mu.Lock()
		m.sendLocked(outbox)
		m.mu.Unlock()
	}
}

func (m *Master) takeOver(term *recovery.Term) *backlog {
	m.log.Infof("elected leader, in term %d", term.Number)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.machine, m.leader = NewMachine(m.conf, m.log), m.address
	m.backlog = &backlog{changes: recovery.Records{}, wake: make(chan struct{}, 1)}
	m.stepLocked(func(machine *Machine) { machine.Recover(term.Number, term.State) })
	m.announceLocked()
	return m.backlog
}

// standDown forgets everything, and sends workers and drivers to look for the next leader.
func (m *Master) standDown() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.machine, m.backlog, m.leader = nil, nil, ""
	for _, link := range m.links {
		link.Close(errStoodDown)
	}
}

func (m *Master) announceLocked() {
	for _, link := range m.links {
		link.Send(m.leadershipLocked())
	}
}

func (m *Master) leadershipLocked() *protocol.Message {
	leadership := &protocol.Leadership{Leader: protocol.Text(m.leader)}
	if m.machine != nil {
		leadership.Term = m.machine.term
	}
	return &protocol.Message{Body: &protocol.Message_Leadership{Leadership: leadership}}
}
