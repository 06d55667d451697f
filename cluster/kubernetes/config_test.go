package kubernetes

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

func settingsFor(t *testing.T, server string) *conf.Conf {
	settings, err := conf.FromMap(map[string]string{conf.MasterURL.Key: "k8s://" + server})
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func tokenExpiringAt(seconds int64) string {
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d}`, seconds)) + ".e30"
}

func TestAnExpiredOIDCTokenIsRefreshedAndSaved(t *testing.T) {
	fresh := tokenExpiringAt(1 << 36)
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"token_endpoint": "http://%s/token", "access_token": "a", "id_token": %q}`, r.Host, fresh)
	}))
	defer issuer.Close()
	api := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Header.Get("Authorization") != "Bearer "+fresh {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"kind": "PodList", "apiVersion": "v1"}`)
	}))
	defer api.Close()

	path := filepath.Join(t.TempDir(), "kubeconfig")
	kubeconfig := fmt.Appendf(nil, `
current-context: test
contexts: [{name: test, context: {cluster: test, user: ann}}]
clusters: [{name: test, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: ann, user: {auth-provider: {name: oidc, config: {
  idp-issuer-url: %q, client-id: ferro, refresh-token: again, id-token: %q}}}}]`,
		api.URL, issuer.URL, tokenExpiringAt(1))
	if err := os.WriteFile(path, kubeconfig, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", path)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")

	client, err := connect(settingsFor(t, api.URL), event.NewLogger(io.Discard, event.Off), driverRoleFile)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := client.listPods(t.Context(), "a=b"); err != nil {
		t.Error(err)
	}
	if saved, _ := os.ReadFile(path); !strings.Contains(string(saved), fresh) {
		t.Errorf("the kubeconfig lacks the new token:\n%s", saved)
	}
}

// loadSecurity only reads the address, and connects to nothing.
func TestTheSecretIsNotSentToAnotherMachineOverHTTP(t *testing.T) {
	for server, allowed := range map[string]bool{
		"https://api.invalid:6443": true, "http://127.0.0.1:8001": true, "http://localhost:8001": true,
		"http://api.invalid:8080": false,
	} {
		if _, err := loadSecurity(settingsFor(t, server)); (err == nil) != allowed {
			t.Errorf("%s: %v", server, err)
		}
	}
}
