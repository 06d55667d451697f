package transport

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// echo counts the streams that reach it.
type echo struct {
	protocol.UnimplementedMasterServer
	joins atomic.Int32
}

func (e *echo) Join(stream protocol.Master_JoinServer) error {
	e.joins.Add(1)
	link := NewLink(stream, Pulse{time.Second, time.Hour})
	return link.Run(link.Send)
}

func serve(t *testing.T, service Service, security Security) (string, *echo) {
	server, e := must(Listen(Loopback, 0, service, security, event.NewLogger(io.Discard, event.Off))), &echo{}
	protocol.RegisterMasterServer(server, e)
	server.Start()
	t.Cleanup(server.Stop)
	return fmt.Sprint(Loopback, ":", server.Port()), e
}

var hello = &protocol.Message{Body: &protocol.Message_Waiting{Waiting: "hello"}}

func join(t *testing.T, address string, security Security) (*Membership, error) {
	joined, err := Dialer{security, time.Minute}.Join(t.Context(), []string{address},
		func(*Conn) *protocol.Message { return hello })
	if err == nil {
		t.Cleanup(joined.Close)
	}
	return joined, err
}

func selfSigned(t *testing.T) Security {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(Loopback)}, NotAfter: time.Now().Add(time.Hour)}
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "pem")
		return must(path, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
	}
	chain := write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, public, private)))
	return Security{
		Encryption: ByCertificate, CertChain: chain, TrustStore: chain,
		PrivateKey: write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private))),
	}
}

func TestOnlyPeersThatAgreeReachAService(t *testing.T) {
	right, wrong := Security{Secret: []byte("sesame")}, Security{Secret: []byte("barley")}
	encrypted := func(s Security) Security { s.Encryption = BySecret; return s }
	certified := selfSigned(t)
	both := certified
	both.Secret = right.Secret
	for name, c := range map[string]struct {
		server, client Security
		service        Service
		want           string
	}{
		"open":                   {service: Master},
		"secret":                 {right, right, Master, ""},
		"encrypted":              {encrypted(right), encrypted(right), Master, ""},
		"certificate":            {certified, certified, Master, ""},
		"certificate and secret": {both, both, Master, ""},
		"wrong secret":           {right, wrong, Master, "wrong secret"},
		"wrong secret, private":  {encrypted(right), encrypted(wrong), Master, "wrong secret"},
		"no secret":              {right, Security{}, Master, "needs the cluster's secret"},
		"server has no secret":   {Security{}, right, Master, "cannot prove"},
		"not encrypted": {encrypted(right), right, Master,
			"it uses spark.network.crypto.enabled and this side uses no encryption"},
		"untrusted":   {certified, selfSigned(t), Master, "certificate is not trusted"},
		"an executor": {right, right, Executor, "wrong service: it is a ferro executor"},
	} {
		address, served := serve(t, c.service, c.server)
		_, err := join(t, address, c.client)
		if c.want == "" && err != nil {
			t.Errorf("%s: %v", name, err)
		} else if c.want != "" &&
			(err == nil || !strings.Contains(err.Error(), c.want) || !IsPermanent(err) || served.joins.Load() > 0) {
			t.Errorf("%s: got %v and %d streams, want %q", name, err, served.joins.Load(), c.want)
		}
	}
}

func TestPlainGRPCReachesNoService(t *testing.T) {
	address, served := serve(t, Master, Security{Secret: []byte("sesame")})
	client := must(grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy()))
	defer client.Close()
	if _, err := protocol.NewMasterClient(client).Join(t.Context()); err == nil || served.joins.Load() > 0 {
		t.Errorf("got %v and %d streams", err, served.joins.Load())
	}
}

func TestOtherServersAreNamed(t *testing.T) {
	for want, answer := range map[string][]byte{
		"wrong version: it speaks version 99": (&greeting{Version: 99, Service: Master}).bytes(),
		"wrong version: it is ferro v0.0.1": (&greeting{Version: protocol.Version,
			Release: release{Name: [64]byte{'v', '0', '.', '0', '.', '1'}}}).bytes(),
		"wrong service: it does not speak": []byte("SSH-2.0\r\n"),
		"wrong service: it closed":         nil, // as a Spark master does
	} {
		listener := must(net.Listen("tcp", Loopback+":0"))
		go func() {
			defer listener.Close()
			conn := must(listener.Accept())
			defer conn.Close()
			must(readGreeting(conn))
			must(conn.Write(answer))
		}()
		if _, err := join(t, listener.Addr().String(), Security{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAWiderAddressNeedsASecretOrAnOptOut(t *testing.T) {
	t.Setenv(SecretVariable, "")
	for settings, allowed := range map[[2]string]bool{
		{conf.AppName.Key, "x"}: false, {conf.Secret.Key, "sesame"}: true, {conf.Insecure.Key, "true"}: true,
	} {
		security := must(LoadSecurity(must(conf.FromMap(map[string]string{settings[0]: settings[1]}))))
		if err := security.CheckHost("0.0.0.0"); (err == nil) != allowed || security.CheckHost("localhost") != nil {
			t.Errorf("%v: %v", settings, err)
		}
	}
	for _, key := range []string{conf.Authenticate.Key, conf.Encrypt.Key, conf.SecretFile.Key} {
		if _, err := LoadSecurity(must(conf.FromMap(map[string]string{key: "true"}))); err == nil {
			t.Errorf("%s was accepted with no secret", key)
		}
	}
}

// relay passes connections on to a server. Its second result returns all that it has passed on, in both directions.
func relay(t *testing.T, server string) (address string, recorded func() string) {
	listener := must(net.Listen("tcp", Loopback+":0"))
	t.Cleanup(func() { listener.Close() })
	path := filepath.Join(t.TempDir(), "recording")
	recording := must(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	t.Cleanup(func() { recording.Close() })
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, io.TeeReader(from, recording)) // It ends when either side closes.
		to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			onward := must(net.Dial("tcp", server))
			go pass(client, onward)
			go pass(onward, client)
		}
	}()
	return listener.Addr().String(), func() string { return string(must(os.ReadFile(path))) }
}

func TestARecordedConnectionShowsNeitherSecretNorData(t *testing.T) {
	for showsData, settings := range map[bool]map[string]string{
		false: {conf.Secret.Key: "sesame"},
		true:  {conf.Secret.Key: "sesame", conf.Encrypt.Key: "false"}, // This shows that the recording would tell.
	} {
		security := must(LoadSecurity(must(conf.FromMap(settings))))
		server, _ := serve(t, Master, security)
		address, recorded := relay(t, server)
		if joined := must(join(t, address, security)); joined.Answer.GetWaiting() != "hello" {
			t.Errorf("%v: the answer is %v", settings, joined.Answer)
		}
		if seen := recorded(); strings.Contains(seen, "sesame") || strings.Contains(seen, "hello") != showsData {
			t.Errorf("%v: the recording is %q", settings, seen)
		}
	}
}

func TestADirectConnectionCannotBeRelayed(t *testing.T) {
	security := Security{Secret: []byte("sesame"), Direct: true}
	server, served := serve(t, Master, security)
	address, _ := relay(t, server)
	if _, err := join(t, address, security); err == nil || served.joins.Load() > 0 {
		t.Errorf("got %v and %d streams", err, served.joins.Load())
	}
	if _, err := join(t, server, security); err != nil {
		t.Error(err)
	}
}
