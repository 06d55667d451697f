// Package remote reads files over HTTP in ranges, for S3 and for web servers.
//
// A File keeps a few responses open and asks for longer ranges while it is read in order. It resumes a response that
// breaks off. The connections of NewTransport fail when they stall, so a silent server counts as such a break.
package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"syscall"
	"time"
)

// DefaultTimeout is how long a connection may pass no byte while a request waits on it.
const DefaultTimeout = 30 * time.Second

// NewTransport returns a transport whose requests fail once no byte has moved for the timeout. It never decompresses,
// since ranges count stored bytes.
func NewTransport(timeout time.Duration) *http.Transport {
	dialer := &net.Dialer{Timeout: timeout}
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 16, DisableCompression: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn, timeout}, nil
		},
	}
}

// watchedConn is a connection that fails once it has been idle for the timeout. A read or a write extends the deadline
// of both directions, because net/http is already waiting for the response while it writes a long request.
type watchedConn struct {
	net.Conn
	timeout time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout)) // if the connection is closed, Read says so
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Write(p)
}

// Retries returns how often to repeat a request that got no response: at most limit times, twice after a timeout,
// which has taken long already, and never after an error that would only come again.
func Retries(err error, limit int) int {
	_, isNetwork := errors.AsType[*url.Error](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	lookup, _ := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded), os.IsTimeout(err):
		return min(limit, 2)
	case isUntrusted, errors.Is(err, http.ErrSchemeMismatch), lookup != nil && lookup.IsNotFound:
		return 0
	case errors.Is(err, syscall.ECONNREFUSED): // a server that restarts, or more often a wrong address
		return min(limit, 5)
	case isNetwork, errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return limit
	}
	return 0
}
