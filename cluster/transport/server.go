package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// Loopback is where everything listens unless told otherwise.
const Loopback = "127.0.0.1"

// Window is the most bytes that one stream may have in flight. A fixed size also turns off gRPC's probing of the
// bandwidth.
const Window = 4 << 20

const (
	connectionWindow = 16 * Window
	bufferSize       = 256 << 10
	maxMessage       = 1<<31 - 1 // large payloads are cut up, but lists of tasks and settings are not
	handshakeTimeout = 20 * time.Second
)

// Server is a gRPC server whose every connection has passed the handshake.
type Server struct {
	*grpc.Server
	listener net.Listener
}

// CheckHost returns an error if a server with this Security may not listen on host, or cannot load its certificate.
func (s Security) CheckHost(host string) error {
	_, err := s.checkAddress(host)
	if err == nil && s.Encryption == ByCertificate {
		_, err = s.loadCertificate()
	}
	return err
}

// checkAddress refuses a host that other machines can reach, unless there is a secret or the user has opted out.
func (s Security) checkAddress(host string) (isLoopback bool, err error) {
	address, err := net.ResolveIPAddr("ip", host)
	if err != nil {
		return false, fmt.Errorf("cannot listen on %s: %w", host, err)
	}
	if !address.IP.IsLoopback() && s.Secret == nil && !s.Insecure {
		return false, fmt.Errorf("will not listen on %s with no secret, "+
			"since whoever reaches a cluster can run code on it: set %s or %s, or else %s=true",
			host, conf.SecretFile.Key, SecretVariable, conf.Insecure.Key)
	}
	return address.IP.IsLoopback(), nil
}

// Listen binds a port, or any free one for 0. Register services, then call Start.
func Listen(host string, port int, service Service, security Security, log *event.Logger) (*Server, error) {
	if err := security.CheckHost(host); err != nil {
		return nil, err
	}
	config, err := security.serverTLS()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	server := grpc.NewServer(
		grpc.Creds(&serverCredentials{security, config, service, log}), grpc.ConnectionTimeout(handshakeTimeout),
		grpc.StaticStreamWindowSize(Window), grpc.StaticConnWindowSize(connectionWindow), grpc.MaxRecvMsgSize(maxMessage),
		grpc.ReadBufferSize(bufferSize), grpc.WriteBufferSize(bufferSize), grpc.WaitForHandlers(true),
	)
	return &Server{server, listener}, nil
}

// Port is the port that was bound.
func (s *Server) Port() int { return s.listener.Addr().(*net.TCPAddr).Port }

// Start serves in the background until Stop.
func (s *Server) Start() {
	go func() { _ = s.Serve(s.listener) }() // Serve retries temporary errors, so it returns only after Stop.
}

// serverCredentials is the server's side of the handshake, in the form that gRPC takes.
type serverCredentials struct {
	security Security
	config   *tls.Config
	service  Service
	log      *event.Logger
}

func (g *serverCredentials) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, err := g.security.accept(raw, g.config, g.service)
	if _, refused := errors.AsType[*Mismatch](err); refused || errors.Is(err, errStranger) {
		g.log.Warnf("refused a connection from %s: %v", raw.RemoteAddr(), err)
	}
	return conn, nil, err
}

func (g *serverCredentials) ClientHandshake(context.Context, string, net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return nil, nil, errors.ErrUnsupported
}

func (g *serverCredentials) Info() credentials.ProtocolInfo {
	return credentials.ProtocolInfo{SecurityProtocol: "ferro"}
}
func (g *serverCredentials) Clone() credentials.TransportCredentials { return g }
func (g *serverCredentials) OverrideServerName(string) error         { return nil }
