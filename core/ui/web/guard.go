package web

import (
	"crypto/subtle"
	"fmt"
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
	token    string // empty if the process has no secret
	host     string // the name that it listens on, as the user gave it
	hasTLS   bool
	insecure bool // With no token, anyone is answered.
}

func (g guard) wrap(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if g.admit(w, r) {
			next.ServeHTTP(w, r)
		}
	})
}

// admit reports whether a request may be answered. If not, it has replied with the reason.
func (g guard) admit(w http.ResponseWriter, r *http.Request) bool {
	client := connectionOf(r)
	switch {
	case r.URL.Path == healthPath: // Probes carry no token.
		return true
	case g.hasTLS && !client.isPrivate():
		// This comes before the request for the token, so that a browser never sends that in the clear.
		http.Redirect(w, r, "https://"+r.Host+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	case g.token != "":
		if g.hasToken(r) {
			return true
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="ferro", charset="UTF-8"`)
		http.Error(w, "This needs the token that `ferro token` prints, and not the secret itself. "+
			"Give it as the password, with any user name, or as a bearer token.", http.StatusUnauthorized)
	case g.insecure:
		return true
	case !g.isOwnName(r.Host):
		http.Error(w, "With no secret, these pages answer only to localhost or an IP address. Set a secret, or "+
			conf.Insecure.Key+"=true.", http.StatusForbidden)
	case r.URL.Path == metricsPath: // Prometheus runs under an account of its own.
		return true
	default:
		err := client.checkAccount()
		if err == nil {
			return true
		}
		http.Error(w, fmt.Sprintf("This connection is refused: %v. With no secret, these pages answer only the account "+
			"that started ferro. To let others in, set a secret and give them what `ferro token` prints.", err),
			http.StatusForbidden)
	}
	return false
}

func (g guard) hasToken(r *http.Request) bool {
	given, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !isBearer {
		_, given, _ = r.BasicAuth()
	}
	return subtle.ConstantTimeCompare([]byte(given), []byte(g.token)) == 1
}

// isOwnName stops DNS rebinding, in which a site points its own name at loopback so that the owner's browser lets it
// read these pages.
func (g guard) isOwnName(hostPort string) bool {
	name := (&url.URL{Host: hostPort}).Hostname()
	return strings.EqualFold(name, "localhost") || strings.EqualFold(name, g.host) || net.ParseIP(name) != nil
}
