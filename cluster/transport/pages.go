package transport

import (
	"cmp"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/ui/web"
)

// PageToken returns the password of the web pages, or "" if there is no secret. It is derived from the secret by a
// one-way function, so whoever has only the token can look and cancel, but cannot join the cluster.
func (s Security) PageToken() string {
	if s.Secret == nil {
		return ""
	}
	const tokenBytes = 20
	token, err := hkdf.Key(sha256.New, s.Secret, nil, "ferro web pages", tokenBytes)
	if err != nil {
		panic(err) // Only a Go that enforces FIPS 140 refuses a short secret, and its HMAC panics likewise.
	}
	return hex.EncodeToString(token)
}

// ListenForPages binds the port of a process's web pages, which are guarded as the cluster's own connections are.
// They listen on host unless ferro.ui.host is set.
func (s Security) ListenForPages(settings *conf.Conf, host string, port int) (*web.Server, error) {
	options := web.Options{Host: cmp.Or(conf.UIHost.Get(settings), host), Port: port, Token: s.PageToken()}
	isLoopback, err := s.checkAddress(options.Host)
	if err != nil {
		return nil, err
	}
	var certificate tls.Certificate
	switch {
	case s.CertChain != "":
		certificate, err = s.loadCertificate()
	case s.Encryption != Plain && s.Secret != nil && !isLoopback:
		certificate, err = throwawayCertificate()
	default:
		return web.Listen(settings, options)
	}
	if err != nil {
		return nil, err
	}
	options.Certificate = &certificate
	return web.Listen(settings, options)
}
