package e2e

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const adminToken = "admin-token"

// apiServer is a real kube-apiserver and its etcd, on loopback, with no controller, scheduler or kubelet.
type apiServer struct {
	url, ca string
	http    *http.Client
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually fails the test, with what check last said, unless that comes to be nil.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func freeAddress(t *testing.T) *net.TCPAddr {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr)
}

func writeFile(t *testing.T, name, content string) (path string) {
	path = filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// serve runs a program until the test ends, and skips the test if there is none.
func serve(t *testing.T, variable, name string, args ...string) *output {
	path, err := exec.LookPath(cmp.Or(os.Getenv(variable), name))
	if err != nil && os.Getenv(variable) == "" {
		t.Skipf("this needs %s: put it on PATH, or name it in %s", name, variable)
	}
	must(t, err)
	server, log := exec.CommandContext(t.Context(), path, args...), &output{}
	server.Stderr = log
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // it was killed
	return log
}

func startAPIServer(t *testing.T) *apiServer {
	dir, etcd, port := t.TempDir(), "http://"+freeAddress(t).String(), freeAddress(t).Port
	serve(t, "FERRO_TEST_ETCD", "etcd", "--data-dir", dir+"/etcd", "--unsafe-no-fsync",
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", "http://127.0.0.1:0")
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	key := writeFile(t, "key", string(pem.EncodeToMemory(&pem.Block{
		Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private),
	})))
	log := serve(t, "FERRO_TEST_KUBE_APISERVER", "kube-apiserver", "--etcd-servers", etcd, "--cert-dir", dir,
		"--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port), "--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.0.0.0/24", "--authorization-mode=RBAC", "--token-auth-file",
		writeFile(t, "tokens", adminToken+",admin,0,system:masters"),
		"--service-account-issuer=ferro-test", "--service-account-key-file", key, "--service-account-signing-key-file", key)

	s := &apiServer{url: fmt.Sprint("https://127.0.0.1:", port), ca: dir + "/apiserver.crt"}
	roots := x509.NewCertPool()
	s.http = &http.Client{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true},
	}
	eventually(t, func() error {
		certificates, _ := os.ReadFile(s.ca) // it is there before the port is
		roots.AppendCertsFromPEM(certificates)
		if err := s.call(t.Context(), "GET", "/readyz", nil, nil); err != nil {
			return fmt.Errorf("%w\n%s", err, log)
		}
		return nil
	})
	return s
}

// open makes a request as the administrator. A body that is a string is YAML.
func (s *apiServer) open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	content, kind := []byte(nil), "application/json"
	if text, ok := body.(string); ok {
		content, kind = []byte(text), "application/yaml"
	} else if body != nil {
		content, _ = json.Marshal(body) // these are plain data
	}
	if method == "PATCH" {
		kind = "application/merge-patch+json"
	}
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + adminToken}, "Content-Type": {kind}}
	response, err := s.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		said, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s %s: %s", method, path, said)
	}
	return response.Body, nil
}

// call decodes the reply into result, unless that is nil.
func (s *apiServer) call(ctx context.Context, method, path string, body, result any) error {
	reply, err := s.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer reply.Close()
	if result == nil {
		return nil
	}
	return json.NewDecoder(reply).Decode(result)
}
