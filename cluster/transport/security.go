package transport

import (
	"cmp"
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
	Plain         Encryption = iota
	BySecret                 // TLS with a throwaway certificate. Each side proves that it knows the secret.
	ByCertificate            // TLS with the server's certificate, which the client verifies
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
	// Secret is nil if there is none. Only processes of the same account can then connect.
	Secret                            []byte
	Encryption                        Encryption
	CertChain, PrivateKey, TrustStore string // paths of PEM files, for ByCertificate
	// Insecure lets anyone connect to a process that has no secret.
	Insecure bool
	// Direct promises that no proxy or NAT stands between the processes, so both ends see the same TCP addresses.
	Direct bool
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
	case !conf.Encrypt.Get(c): // The connection stays Plain.
	case s.Secret != nil:
		s.Encryption = BySecret
	case conf.Encrypt.IsSet(c):
		return s, fmt.Errorf("%s needs a secret: set %s", conf.Encrypt.Key, conf.SecretFile.Key)
	}
	return s, nil
}

// Settings returns the settings from which LoadSecurity gives s again.
func (s Security) Settings() map[string]string {
	return map[string]string{
		conf.Secret.Key: string(s.Secret), conf.Insecure.Key: fmt.Sprint(s.Insecure),
		conf.Encrypt.Key: fmt.Sprint(s.Encryption != Plain), conf.TLS.Key: fmt.Sprint(s.Encryption == ByCertificate),
		conf.TLSCertChain.Key: s.CertChain, conf.TLSPrivateKey.Key: s.PrivateKey, conf.TLSTrustStore.Key: s.TrustStore,
	}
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

// absolute makes a path absolute, so that it stays valid in an executor, which has another working folder.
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
