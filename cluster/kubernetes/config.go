package kubernetes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // the oidc provider, and errors that explain the removed ones
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/ferro/ferro/core/conf"
)

// access is how the driver reaches the API server.
type access struct {
	*rest.Config
	namespace string
	asPod     bool // it uses the service account of the pod that it runs in, in that pod's namespace
}

// loadAccess takes the settings first, then the kubeconfig or, if there is none, the pod's service account.
func loadAccess(c *conf.Conf) (access, error) {
	server := conf.MasterURL.Get(c).Addresses[0]
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.MigrationRules = nil // they would write in the user's home folder
	kubeconfig, err := rules.Load()
	if err != nil {
		return access{}, err
	}
	var a access
	a.Config, err = rest.InClusterConfig()
	if err == nil && len(kubeconfig.Contexts) == 0 && !conf.KubeContext.IsSet(c) {
		a.namespace, _, err = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules,
			&clientcmd.ConfigOverrides{}).Namespace()
		a.Host, a.asPod = server, conf.KubeNamespace.GetOr(c, a.namespace) == a.namespace
	} else {
		context := cmp.Or(conf.KubeContext.Get(c), contextFor(kubeconfig, server))
		a, err = fromKubeconfig(kubeconfig, rules, context, server)
	}
	if err != nil {
		return access{}, fmt.Errorf("the kubeconfig: %w", err)
	}
	a.namespace = cmp.Or(conf.KubeNamespace.Get(c), a.namespace)
	return a, overrideCredentials(a.Config, c)
}

// fromKubeconfig uses one of the kubeconfig's contexts. As in kubectl, an OIDC token that is refreshed is written back
// to the files, because the old refresh token may no longer be valid.
func fromKubeconfig(
	kubeconfig *clientcmdapi.Config, files clientcmd.ConfigAccess, context, server string,
) (a access, err error) {
	if context != "" && kubeconfig.Contexts[context] == nil {
		return a, fmt.Errorf("it has no context %q, only %q", context, slices.Sorted(maps.Keys(kubeconfig.Contexts)))
	}
	overrides := &clientcmd.ConfigOverrides{ClusterInfo: clientcmdapi.Cluster{Server: server}}
	if own := clusterOf(kubeconfig, context); own != nil {
		overrides.ClusterInfo.TLSServerName = own.TLSServerName // overriding the server would drop it
	}
	loader := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, context, overrides, files)
	a.Config, err = loader.ClientConfig()
	if err != nil {
		return a, err
	}
	if a.ExecProvider != nil {
		a.ExecProvider.StdinUnavailable, a.ExecProvider.StdinUnavailableMessage = true,
			"the shell reads it; log in with kubectl first"
	}
	a.namespace, _, err = loader.Namespace()
	return a, err
}

// contextFor prefers a context of the given server, since another's credentials would be of no use there.
func contextFor(kubeconfig *clientcmdapi.Config, server string) string {
	plain := func(url string) string { return strings.TrimSuffix(strings.TrimSuffix(url, "/"), ":443") }
	for _, name := range append([]string{kubeconfig.CurrentContext}, slices.Sorted(maps.Keys(kubeconfig.Contexts))...) {
		if cluster := clusterOf(kubeconfig, name); cluster != nil && plain(cluster.Server) == plain(server) {
			return name
		}
	}
	return kubeconfig.CurrentContext
}

func clusterOf(kubeconfig *clientcmdapi.Config, context string) *clientcmdapi.Cluster {
	if named := kubeconfig.Contexts[context]; named != nil {
		return kubeconfig.Clusters[named.Cluster]
	}
	return nil
}

func overrideCredentials(config *rest.Config, c *conf.Conf) error {
	token, tokenFile := conf.KubeToken.Get(c), conf.KubeTokenFile.Get(c)
	cert, key := conf.KubeClientCertFile.Get(c), conf.KubeClientKeyFile.Get(c)
	if (cert == "") != (key == "") {
		return errors.New(conf.KubeClientCertFile.Key + " and " + conf.KubeClientKeyFile.Key + " go together")
	}
	if cmp.Or(token, tokenFile, cert) != "" {
		*config = *rest.AnonymousClientConfig(config)
		config.BearerToken, config.BearerTokenFile, config.CertFile, config.KeyFile = token, tokenFile, cert, key
	}
	if ca := conf.KubeCACertFile.Get(c); ca != "" {
		config.CAFile, config.CAData, config.Insecure = ca, nil, false
	}
	return nil
}
