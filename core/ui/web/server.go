// Package web is what every ferro web UI shares: the listener and its guard, the look of pages, and the routes for
// health, metrics and profiles.
//
// Listen binds a port, and Serve puts a Site behind the guard, so no route can be left open by mistake. A process with
// a secret asks for the page token. One without answers only the account that started it, but lets any account read
// /metrics. /healthz is always open. A server with a certificate sends nothing else to another machine unencrypted.
package web

import (
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ferro/ferro/core/conf"
)

// Options say where pages listen, and for whom.
type Options struct {
	Host        string           // loopback if empty
	Port        int              // the first to try; any free one if 0
	Token       string           // If it is set, requests must carry it.
	Certificate *tls.Certificate // nil for plain HTTP
}

// Server is a bound port. Requests wait until Serve is called.
type Server struct {
	listener listener
	http     *http.Server
	handler  atomic.Pointer[func() http.Handler]
	url      string
	guard    guard
	profiles bool
}

const maxPort = 65535

// ErrPortsTaken says that Listen found no free port.
var ErrPortsTaken = errors.New("no port is free")

// Listen binds the port, or else the next free one.
func Listen(settings *conf.Conf, options Options) (*Server, error) {
	host := cmp.Or(options.Host, "127.0.0.1")
	bound, err := bind(host, options.Port, conf.PortMaxRetries.Get(settings))
	if err != nil {
		return nil, err
	}
	address := bound.Addr().(*net.TCPAddr)
	s := &Server{
		listener: listener{Listener: bound}, profiles: conf.UIProfiling.Get(settings),
		http: &http.Server{
			ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, ConnContext: withConnection,
			// What clients get wrong is no news to the user, and would be printed over the prompt.
			ErrorLog: log.New(io.Discard, "", 0),
		},
		guard: guard{
			token: options.Token, host: host, hasTLS: options.Certificate != nil, insecure: conf.Insecure.Get(settings),
		},
	}
	if address.IP.IsUnspecified() {
		if name, err := os.Hostname(); err == nil {
			host = name
		}
	}
	scheme := "http://"
	if options.Certificate != nil {
		scheme = "https://"
		s.listener.tls = &tls.Config{Certificates: []tls.Certificate{*options.Certificate}, MinVersion: tls.VersionTLS12}
	}
	s.url = scheme + net.JoinHostPort(host, strconv.Itoa(address.Port))
	return s, nil
}

func bind(host string, first, retries int) (net.Listener, error) {
	for port := first; ; port++ {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		switch {
		case err == nil:
			return listener, nil
		case !errors.Is(err, syscall.EADDRINUSE):
			return nil, fmt.Errorf("cannot serve web pages: %w", err)
		case port == first+retries || port == maxPort:
			return nil, fmt.Errorf("cannot serve web pages: %w from %d to %d on %s", ErrPortsTaken, first, port, host)
		}
	}
}

// URL is the address to open, with no slash at its end.
func (s *Server) URL() string { return s.url }

// Fingerprint is the SHA-256 of the server's certificate, as browsers show it, or "" if it has none.
func (s *Server) Fingerprint() string {
	if s.listener.tls == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(s.listener.tls.Certificates[0].Certificate[0]))
}

// Site is what one process serves.
type Site struct {
	// Routes adds the pages. It is called on the first request, so that start-up does not pay for it.
	Routes func(*http.ServeMux)
	// Metrics adds to those of the process. It may be nil.
	Metrics func(*Metrics)
	// Health says why the process cannot do its job, or returns nil. It may be nil.
	Health func() error
}

// Serve answers requests in the background until Close. A later call replaces the site.
func (s *Server) Serve(site Site) {
	handler := sync.OnceValue(func() http.Handler { return s.guard.wrap(site.mux(s.profiles)) })
	if s.handler.Swap(&handler) == nil {
		s.http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			(*s.handler.Load())().ServeHTTP(w, r)
		})
		go func() { _ = s.http.Serve(s.listener) }() // it ends only by Close
	}
}

// Close ends every connection and frees the port.
func (s *Server) Close() {
	s.http.Close()
	s.listener.Close()
}
