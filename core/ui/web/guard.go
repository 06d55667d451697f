package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/ferro/ferro/core/conf"
)

// contentPolicy lets a page use only what its own server sends. Bars and graphs are sized by style attributes.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; " +
	"img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'"

// guard decides which requests are answered.
type guard struct {
	secret  []byte
	host    string // as the user named it
	anyHost bool
}

func (g guard) wrap(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch {
		case r.URL.Path == healthPath: // probes carry no secret
			next.ServeHTTP(w, r)
		case g.secret != nil && !g.hasSecret(r):
			header.Set("WWW-Authenticate", `Basic realm="ferro", charset="UTF-8"`)
			http.Error(w, "This needs the secret: give it as the password, with any user name, or as a bearer token.",
				http.StatusUnauthorized)
		case g.secret == nil && !g.isOwnName(r.Host):
			http.Error(w, "With no secret, these pages answer only to localhost or an IP address. Set a secret, or "+conf.Insecure.Key+"=true.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (g guard) hasSecret(r *http.Request) bool {
	given, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !isBearer {
		_, given, _ = r.BasicAuth()
	}
	// Hashes have one length, so the time taken does not give away the secret's.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256(g.secret)
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// isOwnName keeps out a site that has pointed its own name at loopback, which a browser would take for the same origin.
func (g guard) isOwnName(hostPort string) bool {
	name := (&url.URL{Host: hostPort}).Hostname()
	return g.anyHost || strings.EqualFold(name, "localhost") || strings.EqualFold(name, g.host) || net.ParseIP(name) != nil
}
