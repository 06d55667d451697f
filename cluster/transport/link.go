package transport

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/memory"
)

// PieceSize is the most payload in one gRPC message.
const PieceSize = 512 << 10

// maxBacklog is how many queued bytes make Throttle wait.
const maxBacklog = 2 * Window

// The ways in which a link ends.
var (
	ErrDisconnected = errors.New("the connection was closed")
	ErrSilent       = errors.New("no heartbeat")
)

// Stream is either end of a gRPC stream of messages.
type Stream interface {
	Send(*protocol.Message) error
	Recv() (*protocol.Message, error)
}

// Pulse is the timing of a link's heartbeats: how often they are sent, and how much silence ends the link.
type Pulse struct{ Interval, Timeout time.Duration }

// NewPulse returns the pulse for one of the timeouts among the settings.
func NewPulse(c *conf.Conf, timeout conf.Setting[time.Duration]) Pulse {
	return Pulse{min(conf.HeartbeatInterval.Get(c), timeout.Get(c)/4), timeout.Get(c)}
}

// Link is a stream on which sending never blocks, payloads may have any size, and silence is noticed.
// It is safe for concurrent use.
type Link struct {
	stream Stream
	ctx    context.Context
	end    context.CancelCauseFunc
	wake   chan struct{}
	pulses chan Pulse

	heard, handling atomic.Bool
	delivery        sync.Mutex // held while a message is handled

	mu      sync.Mutex
	queue   []outgoing
	backlog int
	budget  *memory.Manager // What the backlog counts against. It may be nil.
	drained sync.Cond
}

type outgoing struct {
	message *protocol.Message
	build   func() *protocol.Message
}

// NewLink starts to send and to watch for silence. Once Run returns, the owner must end the stream.
func NewLink(stream Stream, pulse Pulse) *Link {
	l := &Link{stream: stream, wake: make(chan struct{}, 1), pulses: make(chan Pulse)}
	l.ctx, l.end = context.WithCancelCause(context.Background())
	l.drained.L = &l.mu
	context.AfterFunc(l.ctx, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.queue = nil
		l.addBacklog(-l.backlog)
		l.drained.Broadcast()
	})
	go l.write()
	go l.watch(pulse)
	return l
}

// Context ends with the link, and has the reason as its cause.
func (l *Link) Context() context.Context { return l.ctx }

// Close ends the link at once.
func (l *Link) Close(reason error) { l.end(reason) }

// Finish ends the link once what is queued has been sent.
func (l *Link) Finish(reason error) {
	l.SendLater(func() *protocol.Message {
		l.end(reason)
		return nil
	})
}

// SetPulse changes the heartbeats.
func (l *Link) SetPulse(pulse Pulse) {
	select {
	case l.pulses <- pulse:
	case <-l.ctx.Done():
	}
}

// Send queues a message, which must not change afterwards. On a link that has ended it does nothing.
func (l *Link) Send(m *protocol.Message) { l.enqueue(outgoing{message: m}) }

// SendWithNext queues a message that is in no hurry, so that it costs no write of its own. It goes with the next
// heartbeat at the latest.
func (l *Link) SendWithNext(m *protocol.Message) { l.add(outgoing{message: m}) }

// SendLater keeps a place in the queue for a message that takes time to make. It may turn out to be nil.
func (l *Link) SendLater(build func() *protocol.Message) { l.enqueue(outgoing{build: build}) }

// CountAgainst has what is queued count against a memory budget. It may be called once.
func (l *Link) CountAgainst(budget *memory.Manager) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.budget = budget
	budget.AddBuffers(int64(l.backlog))
}

// addBacklog needs l.mu to be held.
func (l *Link) addBacklog(bytes int) {
	l.backlog += bytes
	if l.budget != nil {
		l.budget.AddBuffers(int64(bytes))
	}
}

// Throttle waits while more than maxBacklog bytes are queued.
func (l *Link) Throttle() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.backlog > maxBacklog && l.ctx.Err() == nil {
		l.drained.Wait()
	}
}

func (o outgoing) size() int {
	const overhead = 128
	return overhead + len(o.message.GetPayload())
}

func (l *Link) add(o outgoing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() == nil {
		l.queue = append(l.queue, o)
		l.addBacklog(o.size())
	}
}

func (l *Link) enqueue(o outgoing) {
	l.add(o)
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Link) write() {
	var batch []outgoing
	for {
		select {
		case <-l.wake:
		case <-l.ctx.Done():
			return
		}
		l.mu.Lock()
		batch, l.queue = l.queue, batch[:0]
		l.mu.Unlock()
		sent := 0
		for _, o := range batch {
			sent += o.size()
			if o.build != nil {
				o.message = o.build()
			}
			// After a failure, Recv still delivers what the peer last said, and then ends the link.
			if l.ctx.Err() != nil || o.message != nil && l.sendPieces(o.message) != nil {
				return
			}
		}
		clear(batch)
		l.mu.Lock()
		l.addBacklog(-min(sent, l.backlog)) // The link may have ended meanwhile, which clears the backlog.
		l.drained.Broadcast()
		l.mu.Unlock()
	}
}

func (l *Link) sendPieces(m *protocol.Message) error {
	rest := m.Payload
	if len(rest) <= PieceSize {
		return l.stream.Send(m)
	}
	for size := int64(len(rest)); len(rest) > PieceSize; size = 0 {
		if err := l.stream.Send(&protocol.Message{Payload: rest[:PieceSize], PayloadSize: size}); err != nil {
			return err
		}
		rest = rest[PieceSize:]
	}
	return l.stream.Send(&protocol.Message{Payload: rest, OutputRoute: m.OutputRoute, Body: m.Body})
}

// Run passes each message to handle, in order, until the link ends, and returns why it did.
// Handle is not called after that.
func (l *Link) Run(handle func(*protocol.Message)) error {
	go l.read(handle)
	<-l.ctx.Done()
	l.delivery.Lock()
	defer l.delivery.Unlock()
	return context.Cause(l.ctx)
}

func (l *Link) read(handle func(*protocol.Message)) {
	var pieces []byte
	for l.ctx.Err() == nil {
		m, err := l.stream.Recv()
		if err != nil {
			l.end(ErrDisconnected)
			return
		}
		l.heard.Store(true)
		if m.Ping {
			l.Send(&protocol.Message{})
		}
		if m.PayloadSize > 0 {
			pieces = make([]byte, 0, m.PayloadSize)
		}
		if pieces != nil {
			pieces = append(pieces, m.Payload...)
			m.Payload = pieces
		}
		if m.Body != nil {
			pieces = nil
			l.deliver(m, handle)
		}
	}
}

func (l *Link) deliver(m *protocol.Message, handle func(*protocol.Message)) {
	l.delivery.Lock()
	defer l.delivery.Unlock()
	if l.ctx.Err() == nil {
		l.handling.Store(true)
		handle(m)
		l.handling.Store(false)
	}
}

// watch sends heartbeats, and ends the link when the peer has been silent for too long. It counts ticks and not time,
// so a process that was itself frozen does not blame its peers on waking.
func (l *Link) watch(pulse Pulse) {
	ticker := time.NewTicker(pulse.Interval)
	defer ticker.Stop()
	for silence := time.Duration(0); silence < pulse.Timeout; {
		select {
		case <-l.ctx.Done():
			return
		case pulse = <-l.pulses:
			ticker.Reset(pulse.Interval)
		case <-ticker.C:
			silence += pulse.Interval
			if l.heard.Swap(false) || l.handling.Load() {
				silence = 0
			}
			l.Send(&protocol.Message{Ping: true})
		}
	}
	l.end(fmt.Errorf("%w for %v", ErrSilent, pulse.Timeout))
}
