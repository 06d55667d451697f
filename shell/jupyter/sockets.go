package jupyter

import (
	"errors"
	"log"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"

	"github.com/ferro/ferro/core/account"
)

const (
	// sendTimeout is how long a client that has stopped reading can hold up the kernel before it is disconnected.
	sendTimeout = 10 * time.Second
	// acceptPause keeps a listener from spinning while the process is out of file descriptors.
	acceptPause = 100 * time.Millisecond
)

// peer is one client's connection to one of the kernel's sockets.
type peer struct {
	raw  net.Conn
	conn *zmq4.Conn
	mu   sync.Mutex // It keeps the frames of two messages apart.
}

// send writes one message, and closes the connection if that fails. ZeroMQ clients connect again by themselves.
func (p *peer) send(frames [][]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.raw.SetWriteDeadline(time.Now().Add(sendTimeout))
	if p.conn.SendMsg(zmq4.NewMsgFrom(frames...)) != nil {
		_ = p.raw.Close()
	}
}

// socket is the listening side of a ZeroMQ socket.
//
// It uses the library's connections but not its sockets. Those cannot refuse a peer, and they queue what is published
// without limit and drop the queue when they close.
type socket struct {
	listener net.Listener
	kind     zmq4.SocketType
	receive  func(from *peer, frames [][]byte)
	log      *log.Logger

	mu    sync.Mutex
	peers map[*peer]bool
}

func (s *socket) accept() {
	for {
		raw, err := s.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptPause)
		default:
			go s.serve(raw)
		}
	}
}

func (s *socket) serve(raw net.Conn) {
	defer raw.Close()
	// Signatures keep others from running code, but anyone who can connect can read what is published.
	if _, isTCP := raw.(*net.TCPConn); isTCP && account.OnThisMachine(raw) {
		if err := account.CheckPeer(raw); err != nil {
			s.log.Printf("refused a connection: %v", err)
			return
		}
	}
	conn, err := zmq4.Open(raw, null.Security(), s.kind, nil, true, nil)
	if err != nil {
		return
	}
	p := &peer{raw: raw, conn: conn}
	s.add(p)
	defer s.remove(p)
	for {
		received, err := conn.RecvMsg()
		if err != nil {
			return
		}
		if received.Type != zmq4.CmdMsg {
			s.receive(p, received.Frames)
		}
	}
}

func (s *socket) add(p *peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peers[p] = true
}

func (s *socket) remove(p *peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.peers, p)
}

// broadcast sends to every peer. A subscriber filters by topic itself.
func (s *socket) broadcast(frames [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for p := range s.peers {
		p.send(frames)
	}
}
