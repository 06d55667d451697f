package web

import (
	"bufio"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"

	"github.com/ferro/ferro/core/account"
)

// tlsHandshakeRecord is the first byte that a TLS client sends. No HTTP request starts with it.
const tlsHandshakeRecord = 0x16

// listener accepts connections that know who their client is.
type listener struct {
	net.Listener
	tls *tls.Config // nil if the server has no certificate
}

func (l listener) Accept() (net.Conn, error) {
	raw, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &connection{
		Conn:         raw,
		stream:       sync.OnceValue(func() net.Conn { return l.negotiate(raw) }),
		checkAccount: sync.OnceValue(func() error { return account.CheckPeer(raw) }),
	}, nil
}

// negotiate waits for the client's first byte, and speaks TLS if the client does. A server with a certificate takes
// plain HTTP on the same port, so that health probes work and http:// addresses can be redirected.
func (l listener) negotiate(raw net.Conn) net.Conn {
	if l.tls == nil {
		return raw
	}
	peeked := peekedConn{raw, bufio.NewReader(raw)}
	if first, err := peeked.reader.Peek(1); err == nil && first[0] == tlsHandshakeRecord {
		return tls.Server(peeked, l.tls)
	}
	return peeked
}

// peekedConn reads through the buffer that holds the connection's first bytes.
type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// connection is one client's. What is slow or may block is done on first use, on the connection's own goroutine, so
// that it never holds up Accept.
type connection struct {
	net.Conn                     // the TCP connection
	stream       func() net.Conn // what carries HTTP: the TCP connection, or TLS over it
	checkAccount func() error
}

func (c *connection) Read(p []byte) (int, error)  { return c.stream().Read(p) }
func (c *connection) Write(p []byte) (int, error) { return c.stream().Write(p) }

// isPrivate reports whether the connection is encrypted or stays on this machine.
func (c *connection) isPrivate() bool {
	_, encrypted := c.stream().(*tls.Conn)
	return encrypted || account.OnThisMachine(c.Conn)
}

type connectionKey struct{}

func withConnection(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, conn)
}

func connectionOf(r *http.Request) *connection {
	return r.Context().Value(connectionKey{}).(*connection)
}
