// Package transport opens a cluster's connections, checks who is at the other end, and keeps its streams alive.
package transport

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ferro/ferro/core/conf"
)

// SecretVariable is the environment variable that may hold the secret.
const SecretVariable = "FERRO_SECRET"

// Encryption is how a connection is kept private. Both ends must choose the same.
type Encryption byte

// The kinds of encryption.
const (
	Plain Encryption = iota
	BySecret
	ByCertificate
)

func (e Encryption) String() string {
	switch e {
	case BySecret:
		return conf.Encrypt.Key
	case ByCertificate:
		return conf.TLS.Key
	}
	return "no encryption"
}

// Security is how a process guards its connections. It is plain data, which a worker passes to its executors.
type Security struct {
	Secret                            []byte
	Encryption                        Encryption
	CertChain, PrivateKey, TrustStore string
	Insecure                          bool
}

// LoadSecurity reads the settings, and the secret wherever they say that it is.
func LoadSecurity(c *conf.Conf) (Security, error) {
	secret, err := findSecret(c)
	if err != nil {
		return Security{}, err
	}
	s := Security{Insecure: conf.Insecure.Get(c)}
	if conf.Authenticate.GetOr(c, secret != "") {
		if secret == "" {
			return s, fmt.Errorf("%s is true, but there is no secret: set %s, %s or %s",
				conf.Authenticate.Key, conf.SecretFile.Key, conf.Secret.Key, SecretVariable)
		}
		s.Secret = []byte(secret)
	}
	switch {
	case conf.TLS.Get(c):
		s.Encryption = ByCertificate
		s.CertChain, s.PrivateKey = absolute(conf.TLSCertChain.Get(c)), absolute(conf.TLSPrivateKey.Get(c))
		s.TrustStore = absolute(conf.TLSTrustStore.Get(c))
	case conf.Encrypt.Get(c) && s.Secret == nil:
		return s, fmt.Errorf("%s needs a secret: set %s", conf.Encrypt.Key, conf.SecretFile.Key)
	case conf.Encrypt.Get(c):
		s.Encryption = BySecret
	}
	return s, nil
}

func findSecret(c *conf.Conf) (string, error) {
	path := conf.SecretFile.Get(c)
	if path == "" {
		return cmp.Or(conf.Secret.Get(c), strings.TrimSpace(os.Getenv(SecretVariable))), nil
	}
	return ReadSecret(conf.SecretFile.Key, path)
}

// ReadSecret reads the file that the setting key names.
func ReadSecret(key, path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", key, err)
	}
	secret := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
	if secret == "" {
		return "", fmt.Errorf("%s: %s is empty", key, path)
	}
	return secret, nil
}

// absolute keeps a path valid in an executor, which has another working folder.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return full
	}
	return path
}

// IsSecuritySetting reports whether a key is one that each process has for itself, and that a driver must not pass on.
func IsSecuritySetting(key string) bool {
	return strings.HasPrefix(key, conf.Authenticate.Key) || strings.HasPrefix(key, "spark.ssl.")
}

func (s Security) serverTLS() (*tls.Config, error) {
	var certificate tls.Certificate
	var err error
	switch s.Encryption {
	case Plain:
		return nil, nil
	case BySecret:
		certificate, err = throwawayCertificate()
	case ByCertificate:
		if certificate, err = tls.LoadX509KeyPair(s.CertChain, s.PrivateKey); err != nil {
			err = fmt.Errorf("%s needs %s and %s: %w", conf.TLS.Key, conf.TLSCertChain.Key, conf.TLSPrivateKey.Key, err)
		}
	}
	return &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{certificate},
		SessionTicketsDisabled: true}, err
}

func throwawayCertificate() (tls.Certificate, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return tls.Certificate{}, err
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, err
}

func (s Security) clientTLS(host string) (*tls.Config, error) {
	// Under BySecret the certificate means nothing: the proofs of the secret are tied to the TLS session instead.
	config := &tls.Config{MinVersion: tls.VersionTLS13, ServerName: host, InsecureSkipVerify: s.Encryption == BySecret}
	if s.TrustStore == "" {
		return config, nil
	}
	pem, err := os.ReadFile(s.TrustStore)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", conf.TLSTrustStore.Key, err)
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s: %s holds no PEM certificate", conf.TLSTrustStore.Key, s.TrustStore)
	}
	return config, nil
}
