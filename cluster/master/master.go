package master

import (
	"cmp"
	"errors"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// Options say where a master listens.
type Options struct {
	Host     string // loopback if empty
	Port     int    // any free one if 0
	Security transport.Security
	Log      *event.Logger
}

// Master is a running master. It is safe for concurrent use.
type Master struct {
	protocol.UnimplementedMasterServer

	conf    *conf.Conf
	server  *transport.Server
	address string
	started time.Time

	mu       sync.Mutex
	machine  *Machine
	links    map[Peer]*transport.Link
	lastPeer Peer
	timer    *time.Timer
	stopped  bool
}

var errDismissed = errors.New("the master closed the connection")

// Start returns once the master listens.
func Start(c *conf.Conf, options Options) (*Master, error) {
	host := cmp.Or(options.Host, transport.Loopback)
	server, err := transport.Listen(host, options.Port, transport.Master, options.Security, options.Log)
	if err != nil {
		return nil, err
	}
	if name, err := os.Hostname(); err == nil && net.ParseIP(host).IsUnspecified() {
		host = name
	}
	m := &Master{
		conf: c, server: server, address: net.JoinHostPort(host, strconv.Itoa(server.Port())), started: time.Now(),
		machine: NewMachine(c, options.Log), links: map[Peer]*transport.Link{},
	}
	protocol.RegisterMasterServer(server, m)
	server.Start()
	return m, nil
}

// Address is the master's host and port.
func (m *Master) Address() string { return m.address }

// URL is what drivers and workers are given.
func (m *Master) URL() string { return "spark://" + m.address }

// SetUIURL names the master's web page, for workers that register from now on.
func (m *Master) SetUIURL(url string) { m.step(func(machine *Machine) { machine.UIURL = url }) }

// State returns a copy of what the master knows.
func (m *Master) State() State {
	m.mu.Lock()
	defer m.mu.Unlock()
	state := m.machine.State()
	state.URL, state.Started = m.URL(), m.started
	return state
}

// KillApplication ends an application, and reports whether it was there.
func (m *Master) KillApplication(id string) (found bool) {
	m.step(func(machine *Machine) { found = machine.KillApplication(id) })
	return found
}

// Stop closes every connection. Executors carry on, as they would if the master were killed.
func (m *Master) Stop() {
	m.mu.Lock()
	m.stopped = true
	m.mu.Unlock()
	m.server.Stop()
}

// Join implements the gRPC service.
func (m *Master) Join(stream protocol.Master_JoinServer) error {
	link := transport.NewLink(stream, transport.NewPulse(m.conf, conf.NetworkTimeout))
	m.mu.Lock()
	m.lastPeer++
	peer := m.lastPeer
	m.links[peer] = link
	m.mu.Unlock()
	err := link.Run(func(message *protocol.Message) {
		if message.GetRegisterWorker() != nil {
			link.SetPulse(transport.NewPulse(m.conf, conf.WorkerTimeout))
		}
		m.step(func(machine *Machine) { machine.Receive(peer, message) })
	})
	m.step(func(machine *Machine) {
		delete(m.links, peer)
		machine.Disconnected(peer, err.Error())
	})
	return nil
}

func (m *Master) step(change func(*Machine)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped {
		return
	}
	m.machine.SetTime(time.Now())
	change(m.machine)
	outbox, wakeAt := m.machine.Schedule()
	for _, envelope := range outbox {
		switch link := m.links[envelope.To]; {
		case link == nil:
		case envelope.Message == nil:
			link.Finish(errDismissed)
		default:
			link.Send(envelope.Message)
		}
	}
	if m.timer != nil {
		m.timer.Stop()
	}
	if !wakeAt.IsZero() {
		m.timer = time.AfterFunc(time.Until(wakeAt), func() { m.step(func(*Machine) {}) })
	}
}
