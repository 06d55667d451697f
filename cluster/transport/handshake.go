package transport

import (
	"crypto/rand"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/account"
	"github.com/ferro/ferro/core/conf"
)

// Every connection starts with this exchange, before gRPC sees it, so no service can be left unguarded:
//
//	client, server   a greeting, which names the release and the security settings; these must agree
//	both             a TLS handshake, if they encrypt
//
// Each then finds out who the other is, in authenticate.go. With a secret:
//
//	client           its proof of the secret
//	server           its own proof, or zeros if the client's was wrong
//
// With no secret:
//
//	both             one byte that says whether it accepts the account that the other runs as

// Service is what a server offers.
type Service byte

// The services.
const (
	Master Service = iota + 1
	Executor
)

func (s Service) String() string {
	if s == Master {
		return "master"
	}
	return "executor"
}

// magic starts every greeting. It ends in a blank line, so that a web server which is dialled by mistake answers at
// once, and the user need not wait for a timeout.
const magic = "ferro\r\n\r\n"

// greeting follows magic. Its size and the place of Version must never change.
type greeting struct {
	Version    uint32
	Release    release
	Service    Service
	Encryption Encryption
	HasSecret  bool
	Nonce      [32]byte
}

// Mismatch is a failure to connect that trying again would not cure.
type Mismatch struct{ Reason string }

func (m *Mismatch) Error() string { return m.Reason }

func mismatch(format string, args ...any) error { return &Mismatch{fmt.Sprintf(format, args...)} }

var errStranger = errors.New("it does not speak ferro's protocol")

func (s Security) greeting(service Service) *greeting {
	g := &greeting{
		Version: protocol.Version, Release: ownRelease(), Service: service, Encryption: s.Encryption,
		HasSecret: s.Secret != nil,
	}
	_, _ = rand.Read(g.Nonce[:]) // it cannot fail
	return g
}

func (g *greeting) bytes() []byte {
	out, _ := binary.Append([]byte(magic), binary.BigEndian, g) // its size is fixed
	return out
}

func readGreeting(conn net.Conn) (*greeting, error) {
	start := make([]byte, len(magic))
	if n, err := io.ReadFull(conn, start); string(start[:n]) != magic[:n] {
		return nil, errStranger
	} else if err != nil {
		return nil, err
	}
	g := &greeting{}
	return g, binary.Read(conn, binary.BigEndian, g)
}

// agree returns a *Mismatch if the two sides cannot talk. Its words are for the user of the side that sent g.
func (g *greeting) agree(peer *greeting) error {
	switch {
	case peer.Version != g.Version:
		return mismatch("wrong version: it speaks version %d of ferro's protocol and this ferro speaks %d; "+
			"run the same release on both", peer.Version, g.Version)
	case !peer.Release.matches(g.Release):
		return g.Release.check(peer.Release)
	case peer.Service != g.Service:
		return mismatch("wrong service: it is a ferro %s, not a ferro %s", peer.Service, g.Service)
	case peer.HasSecret && !g.HasSecret:
		return mismatch("it needs the cluster's secret: set %s or %s", conf.SecretFile.Key, SecretVariable)
	case g.HasSecret && !peer.HasSecret:
		return mismatch("it has no secret, and so cannot prove that it belongs to the cluster")
	case peer.Encryption != g.Encryption:
		return mismatch("it uses %s and this side uses %s", peer.Encryption, g.Encryption)
	}
	return nil
}

// connect is the client's side of the handshake. It returns the connection to use from then on.
func (s Security) connect(raw net.Conn, host string, service Service) (conn net.Conn, err error) {
	own := s.greeting(service)
	if _, err := raw.Write(own.bytes()); err != nil {
		return nil, err
	}
	peer, err := readGreeting(raw)
	if err != nil {
		return nil, err
	}
	if err := own.agree(peer); err != nil {
		return nil, err
	}
	conn, err = s.encryptAsClient(raw, host)
	if err != nil {
		return nil, err
	}
	if s.Secret == nil {
		// A server on another machine can have no secret only if its owner has opted out.
		return conn, exchangeVerdicts(conn, raw, !s.Insecure && account.OnThisMachine(raw))
	}
	return conn, s.proveAsClient(conn, own, peer)
}

func (s Security) encryptAsClient(raw net.Conn, host string) (net.Conn, error) {
	if s.Encryption == Plain {
		return raw, nil
	}
	config, err := s.clientTLS(host)
	if err != nil {
		return nil, &Mismatch{err.Error()}
	}
	secured := tls.Client(raw, config)
	err = secured.Handshake()
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, mismatch("its certificate is not trusted (see %s): %v", conf.TLSTrustStore.Key, err)
	}
	return secured, err
}

// accept is the server's side of the handshake. It returns the connection to use from then on.
func (s Security) accept(raw net.Conn, config *tls.Config, service Service) (net.Conn, error) {
	peer, err := readGreeting(raw)
	if err != nil {
		return nil, err
	}
	own := s.greeting(service)
	if _, err := raw.Write(own.bytes()); err != nil {
		return nil, err
	}
	if err := own.agree(peer); err != nil {
		return nil, err
	}
	conn := raw
	if config != nil {
		secured := tls.Server(raw, config)
		if err := secured.Handshake(); err != nil {
			return nil, err
		}
		conn = secured
	}
	if s.Secret == nil {
		return conn, exchangeVerdicts(conn, raw, !s.Insecure)
	}
	return conn, s.proveAsServer(conn, peer, own)
}
