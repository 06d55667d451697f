package transport

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"io"
	"net"

	"github.com/ferro/ferro/core/account"
	"github.com/ferro/ferro/core/conf"
)

// A side's verdict on the other's account.
const (
	accountRefused byte = iota
	accountAccepted
)

// exchangeVerdicts ends a handshake that has no secret. If mustCheck is set, the peer has to be a process of this
// account; raw is the TCP connection beneath conn. Each side waits for the other's verdict even when it refuses, so
// that both can give the reason.
func exchangeVerdicts(conn, raw net.Conn, mustCheck bool) error {
	var refusal error
	if mustCheck {
		refusal = account.CheckPeer(raw)
	}
	verdict := []byte{accountAccepted}
	if refusal != nil {
		verdict[0] = accountRefused
	}
	if _, err := conn.Write(verdict); err != nil {
		return err
	}
	if _, err := io.ReadFull(conn, verdict); err != nil {
		return err
	}
	advice := fmt.Sprintf("to share a cluster between accounts, give every process the same secret (%s or %s)",
		conf.SecretFile.Key, SecretVariable)
	switch {
	case refusal != nil:
		return mismatch("%v; %s", refusal, advice)
	case verdict[0] != accountAccepted:
		return mismatch("it has no secret, and so refuses another account; %s", advice)
	}
	return nil
}

func (s Security) proveAsClient(conn net.Conn, client, server *greeting) error {
	ofClient, ofServer, err := s.proofs(conn, conn.RemoteAddr(), client, server)
	if err != nil {
		return err
	}
	if _, err := conn.Write(ofClient); err != nil {
		return err
	}
	return expectProof(conn, ofServer)
}

// proveAsServer sends its proof only to a client that has the secret, so that a stranger gets nothing to try guesses
// against.
func (s Security) proveAsServer(conn net.Conn, client, server *greeting) error {
	ofClient, ofServer, err := s.proofs(conn, conn.LocalAddr(), client, server)
	if err != nil {
		return err
	}
	if err := expectProof(conn, ofClient); err != nil {
		_, _ = conn.Write(make([]byte, len(ofServer))) // This only lets the client say why it was refused.
		return err
	}
	_, err = conn.Write(ofServer)
	return err
}

// proofs returns what each side must send to show that it knows the secret. They cover both greetings, with their
// nonces, so they cannot be replayed.
func (s Security) proofs(
	conn net.Conn, serverAddress net.Addr, client, server *greeting,
) (ofClient, ofServer []byte, err error) {
	binding, err := s.channelBinding(conn, serverAddress)
	if err != nil {
		return nil, nil, err
	}
	sign := func(role string) []byte {
		mac := hmac.New(sha256.New, s.Secret)
		for _, part := range [][]byte{[]byte(role), client.bytes(), server.bytes(), binding} {
			mac.Write(part)
		}
		return mac.Sum(nil)
	}
	return sign("client"), sign("server"), nil
}

// channelBinding returns a value that the two ends share only if nobody stands between them. Proofs that cover it are
// of no use to someone who passes them on to another connection. With TLS it is the exporter of RFC 9266.
func (s Security) channelBinding(conn net.Conn, serverAddress net.Addr) ([]byte, error) {
	if secured, ok := conn.(*tls.Conn); ok {
		state := secured.ConnectionState()
		return state.ExportKeyingMaterial("EXPORTER-Channel-Binding", nil, sha256.Size)
	}
	if s.Direct {
		return []byte(serverAddress.String()), nil
	}
	return nil, nil
}

func expectProof(conn net.Conn, proof []byte) error {
	got := make([]byte, len(proof))
	if _, err := io.ReadFull(conn, got); err != nil {
		return err
	}
	if !hmac.Equal(got, proof) {
		return mismatch("wrong secret: it has another than this side's")
	}
	return nil
}
