package kubernetes

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

// loadSecurity always has a secret, a random one if the user gave none, since every pod of a cluster may reach an
// executor.
func loadSecurity(c *conf.Conf) (transport.Security, error) {
	if conf.TLS.Get(c) {
		return transport.Security{},
			fmt.Errorf("%s cannot be used on Kubernetes, where no certificate names a pod's address: set %s instead",
				conf.TLS.Key, conf.Encrypt.Key)
	}
	if server := conf.MasterURL.Get(c).Addresses[0]; isRemoteHTTP(server) && !conf.Insecure.Get(c) {
		return transport.Security{}, fmt.Errorf("the executors' secret would travel to %s in the clear: "+
			"use https://, or `kubectl proxy` on this machine, or else set %s=true", server, conf.Insecure.Key)
	}
	secret := cmp.Or(conf.Secret.Get(c), strings.TrimSpace(os.Getenv(transport.SecretVariable)), rand.Text()+rand.Text())
	c = c.Clone()
	if err := errors.Join(c.Set(conf.Secret.Key, secret), c.Set(conf.Authenticate.Key, "true")); err != nil {
		return transport.Security{}, err
	}
	return transport.LoadSecurity(c)
}

func isRemoteHTTP(server string) bool {
	address, err := url.Parse(server)
	return err == nil && address.Scheme == "http" &&
		address.Hostname() != "localhost" && !net.ParseIP(address.Hostname()).IsLoopback()
}

// secret holds the Launch of the application's executors.
func (b *executorBlueprint) secret(security transport.Security) (*corev1.Secret, error) {
	settings, all := map[string]string{}, b.conf.All()
	for _, key := range []string{conf.NetworkTimeout.Key, conf.ExecutorUIPort.Key, conf.UIProfiling.Key} {
		if value, set := all[key]; set {
			settings[key] = value
		}
	}
	launch, err := json.Marshal(transport.Launch{
		AppID: b.appID, Port: conf.KubeExecutorPort.Get(b.conf), Cores: b.cores, Memory: b.memory,
		Scratch: b.scratchRoots(), Settings: settings, Security: security,
	})
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name: b.appID, Labels: map[string]string{appLabel: b.appID, nameLabel: b.pod.Labels[nameLabel]},
			OwnerReferences: b.pod.OwnerReferences,
		},
		Immutable: new(true), Data: map[string][]byte{launchKey: launch},
	}, err
}
