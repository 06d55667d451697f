package master

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/recovery"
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
	Store    recovery.Store // if nil, it leads at once and keeps nothing
}

// Master is Spark's Master: a running server around a Machine. It is safe for concurrent use.
type Master struct {
	protocol.UnimplementedMasterServer

	conf         *conf.Conf
	server       *transport.Server
	address      string
	started      time.Time
	log          *event.Logger
	stopCampaign context.CancelFunc
	campaigning  sync.WaitGroup
	failed       chan error

	mu       sync.Mutex
	machine  *Machine // nil in a standby
	backlog  *backlog // nil unless it was elected
	leader   string
	uiURL    string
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
		log: options.Log, failed: make(chan error, 1), links: map[Peer]*transport.Link{},
	}
	var ctx context.Context
	ctx, m.stopCampaign = context.WithCancel(context.Background())
	if options.Store == nil {
		m.machine, m.leader = NewMachine(c, options.Log), m.address
	} else {
		m.campaigning.Go(func() { m.failed <- m.campaign(ctx, options.Store) })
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
func (m *Master) SetUIURL(url string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.uiURL = url
}

// Failed says why the master can never lead.
func (m *Master) Failed() <-chan error { return m.failed }

// State returns a copy of what the master knows.
func (m *Master) State() State {
	m.mu.Lock()
	defer m.mu.Unlock()
	state := State{Status: Standby}
	if m.machine != nil {
		state = m.machine.State()
	}
	if m.leader != "" {
		state.LeaderURL = "spark://" + m.leader
	}
	state.URL, state.Started = m.URL(), m.started
	return state
}

// Kill ends an application or a submitted driver, and reports whether it was there.
func (m *Master) Kill(id string) (found bool) {
	m.step(func(machine *Machine) { found = machine.KillApplication(id) || machine.KillDriver(id) })
	return found
}

// Stop closes every connection, and lets a standby take over at once.
// Executors carry on, as they would if the master were killed.
func (m *Master) Stop() {
	m.mu.Lock()
	m.stopped = true
	m.mu.Unlock()
	m.stopCampaign()
	m.campaigning.Wait()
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
	first := true
	err := link.Run(func(message *protocol.Message) {
		if message.GetRegisterWorker() != nil {
			link.SetPulse(transport.NewPulse(m.conf, conf.WorkerTimeout))
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.machine == nil || m.backlog != nil && first {
			link.Send(m.leadershipLocked())
		}
		first = false
		m.stepLocked(func(machine *Machine) { machine.Receive(peer, message) })
	})
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.links, peer)
	m.stepLocked(func(machine *Machine) { machine.Disconnected(peer, err.Error()) })
	return nil
}

func (m *Master) step(change func(*Machine)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stepLocked(change)
}

// stepLocked applies a change to the Machine, has it schedule, and sends or queues its messages. In a standby it does
// nothing.
func (m *Master) stepLocked(change func(*Machine)) {
	if m.stopped || m.machine == nil {
		return
	}
	m.machine.UIURL = m.uiURL
	m.machine.SetTime(time.Now())
	change(m.machine)
	outbox, wakeAt := m.machine.Schedule()
	if changes := m.machine.TakeChanges(); m.backlog != nil {
		m.backlog.add(changes, outbox)
	} else {
		m.sendLocked(outbox)
	}
	if m.timer != nil {
		m.timer.Stop()
	}
	if !wakeAt.IsZero() {
		m.timer = time.AfterFunc(time.Until(wakeAt), func() { m.step(func(*Machine) {}) })
	}
}

func (m *Master) sendLocked(outbox []Envelope) {
	for _, envelope := range outbox {
		switch link := m.links[envelope.To]; {
		case link == nil:
		case envelope.Message == nil:
			link.Finish(errDismissed)
		default:
			link.Send(envelope.Message)
		}
	}
}
