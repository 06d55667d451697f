package transport

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/conf"
)

// Every connection starts with this exchange, before gRPC sees it, so no service can be left unguarded:
//
//	client, server   a greeting
//	both             a TLS handshake, if they encrypt
//	client           its proof of the secret, if they have one
//	server           its own proof, or zeros if the client's was wrong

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

// magic ends in a blank line, so that a web server answers it at once.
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

// agree says, from this side's point of view, why the two cannot talk.
func (g *greeting) agree(peer *greeting) error {
	switch {
	case peer.Version != g.Version:
		return mismatch("wrong version: it speaks version %d of ferro's protocol and this ferro speaks %d; "+
			"run the same release on both", peer.Version, g.Version)
	case !peer.Release.matches(g.Release):
		return mismatch("wrong version: it is ferro %s and this is ferro %s; run the same release on both",
			peer.Release, g.Release)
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

func (s Security) connect(conn net.Conn, host string, service Service) (net.Conn, error) {
	own := s.greeting(service)
	if _, err := conn.Write(own.bytes()); err != nil {
		return nil, err
	}
	peer, err := readGreeting(conn)
	if err != nil {
		return nil, err
	}
	if err := own.agree(peer); err != nil {
		return nil, err
	}
	if s.Encryption != Plain {
		config, err := s.clientTLS(host)
		if err != nil {
			return nil, &Mismatch{err.Error()}
		}
		secured := tls.Client(conn, config)
		err = secured.Handshake()
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			return nil, mismatch("its certificate is not trusted (see %s): %v", conf.TLSTrustStore.Key, err)
		} else if err != nil {
			return nil, err
		}
		conn = secured
	}
	if s.Secret == nil {
		return conn, nil
	}
	ofClient, ofServer, err := s.proofs(conn, own, peer)
	if err == nil {
		_, err = conn.Write(ofClient)
	}
	if err == nil {
		err = expect(conn, ofServer)
	}
	return conn, err
}

func (s Security) accept(conn net.Conn, config *tls.Config, service Service) (net.Conn, error) {
	peer, err := readGreeting(conn)
	if err != nil {
		return nil, err
	}
	own := s.greeting(service)
	if _, err := conn.Write(own.bytes()); err != nil {
		return nil, err
	}
	if err := own.agree(peer); err != nil {
		return nil, err
	}
	if config != nil {
		secured := tls.Server(conn, config)
		if err := secured.Handshake(); err != nil {
			return nil, err
		}
		conn = secured
	}
	if s.Secret == nil {
		return conn, nil
	}
	ofClient, ofServer, err := s.proofs(conn, peer, own)
	if err != nil {
		return nil, err
	}
	if err := expect(conn, ofClient); err != nil {
		_, _ = conn.Write(make([]byte, len(ofServer))) // only so that the client can say why
		return nil, err
	}
	_, err = conn.Write(ofServer)
	return conn, err
}

// proofs depend on both nonces and on the TLS session, so they are of no use on any other connection.
func (s Security) proofs(conn net.Conn, client, server *greeting) (ofClient, ofServer []byte, err error) {
	var session []byte
	if secured, ok := conn.(*tls.Conn); ok {
		state := secured.ConnectionState()
		if session, err = state.ExportKeyingMaterial("EXPERIMENTAL ferro secret", nil, sha256.Size); err != nil {
			return nil, nil, err
		}
	}
	sign := func(role string) []byte {
		mac := hmac.New(sha256.New, s.Secret)
		for _, part := range [][]byte{[]byte(role), client.bytes(), server.bytes(), session} {
			mac.Write(part)
		}
		return mac.Sum(nil)
	}
	return sign("client"), sign("server"), nil
}

func expect(conn net.Conn, proof []byte) error {
	got := make([]byte, len(proof))
	if _, err := io.ReadFull(conn, got); err != nil {
		return err
	}
	if !hmac.Equal(got, proof) {
		return mismatch("wrong secret: it has another than this side's")
	}
	return nil
}
