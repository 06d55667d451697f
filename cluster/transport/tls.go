package transport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"os"
	"time"

	"github.com/ferro/ferro/core/conf"
)

// certificateLife is within the 825 days that Safari accepts.
const certificateLife = 800 * 24 * time.Hour

// serverTLS returns the TLS configuration for accepting connections, or nil if they are not encrypted.
func (s Security) serverTLS() (*tls.Config, error) {
	var certificate tls.Certificate
	var err error
	switch s.Encryption {
	case Plain:
		return nil, nil
	case BySecret:
		certificate, err = throwawayCertificate()
	case ByCertificate:
		certificate, err = s.loadCertificate()
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{certificate}, SessionTicketsDisabled: true,
	}, err
}

func (s Security) loadCertificate() (tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(s.CertChain, s.PrivateKey)
	if err != nil {
		err = fmt.Errorf("%s needs %s and %s: %w", conf.TLS.Key, conf.TLSCertChain.Key, conf.TLSPrivateKey.Key, err)
	}
	return certificate, err
}

// throwawayCertificate is self-signed, with a fresh key. The key is ECDSA because browsers do not accept Ed25519.
func throwawayCertificate() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	now := time.Now()
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "ferro"}, NotBefore: now.Add(-time.Hour), NotAfter: now.Add(certificateLife),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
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
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s: %s holds no PEM certificate", conf.TLSTrustStore.Key, s.TrustStore)
	}
	return config, nil
}
