package e2e

import (
	"crypto/rand"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// namespace is one test's part of the cluster, set up by the manifests that are shipped.
type namespace struct {
	*apiServer
	t          *testing.T
	name, dir  string
	kubeconfig string // for the shipped service account

	node atomic.Pointer[node] // The one that takes new pods.
	logs sync.Map             // From a pod's name to its *containerLog.
}

func (s *apiServer) newNamespace(t *testing.T) *namespace {
	n := &namespace{apiServer: s, t: t, name: strings.ToLower(rand.Text()), dir: t.TempDir()}
	n.apply(strings.Replace(read(t, "deploy/kubernetes/namespace.yaml"), "name: ferro", "name: "+n.name, 1))
	n.apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}") // a controller's job
	n.apply(read(t, "deploy/kubernetes/rbac.yaml"))
	n.kubeconfig = n.kubeconfigOf("ferro")
	n.runNode()
	return n
}

// kubeconfigOf returns a kubeconfig for a service account, once the authorizer has learnt of its Role.
func (n *namespace) kubeconfigOf(account string) (path string) {
	eventually(n.t, func() error {
		var review struct{ Status struct{ Allowed bool } }
		must(n.t, n.call(n.t.Context(), "POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", fmt.Sprintf(
			`spec: {user: "system:serviceaccount:%s:%s", resourceAttributes: {namespace: %[1]q, verb: list, resource: pods}}`,
			n.name, account), &review))
		return unless(review.Status.Allowed, "the service account may not list pods")
	})
	return writeFile(n.t, "kubeconfig", fmt.Sprintf(`
current-context: other
contexts: [{name: other, context: {cluster: other}}, {name: test, context: {cluster: test, user: test, namespace: %q}}]
clusters:
- {name: other, cluster: {server: "https://127.0.0.1:1"}}
- {name: test, cluster: {server: %q, certificate-authority: %q}}
users: [{name: test, user: {token: %q}}]`, n.name, n.url, n.ca, n.token(account)))
}

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func (n *namespace) path(rest string) string { return "/api/v1/namespaces/" + n.name + "/" + rest }

// apply creates each object of a manifest, and fails on a field that the server does not know.
func (n *namespace) apply(manifest string) {
	n.t.Helper()
	for object := range strings.SplitSeq(manifest, "\n---\n") {
		kind := regexp.MustCompile(`kind: (\w+)`).FindStringSubmatch(object)[1]
		path := n.path(strings.ToLower(kind) + "s")
		if kind == "Namespace" {
			path = "/api/v1/namespaces"
		} else if strings.HasPrefix(kind, "Role") {
			path = strings.Replace(path, "/api/", "/apis/rbac.authorization.k8s.io/", 1)
		}
		must(n.t, n.call(n.t.Context(), "POST", path+"?fieldValidation=Strict", object, nil))
	}
}

func (n *namespace) token(account string) string {
	var request struct{ Status struct{ Token string } }
	must(n.t, n.call(n.t.Context(), "POST", n.path("serviceaccounts/"+account+"/token"), "spec: {}", &request))
	return request.Status.Token
}

func (n *namespace) executorPods() []corev1.Pod {
	var list corev1.PodList
	must(n.t, n.call(n.t.Context(), "GET", n.path("pods?labelSelector=spark-role"), nil, &list))
	return list.Items
}

func (n *namespace) secrets() []corev1.Secret {
	var list corev1.SecretList
	must(n.t, n.call(n.t.Context(), "GET", n.path("secrets"), nil, &list))
	return list.Items
}

// awaitPods waits until the executors' pods are just these, each an id and a phase, as in "1 Running, 3 Pending".
func (n *namespace) awaitPods(want string) (pods []corev1.Pod) {
	n.t.Helper()
	eventually(n.t, func() error {
		var got []string
		pods = n.executorPods()
		for _, pod := range pods {
			got = append(got, pod.Labels["spark-exec-id"]+" "+string(pod.Status.Phase))
		}
		return unless(strings.Join(got, ", ") == want, "the pods are %q, want %q", got, want)
	})
	return pods
}

func (n *namespace) expectEmpty() {
	n.t.Helper()
	n.awaitPods("")
	if left := n.secrets(); len(left) > 0 {
		n.t.Errorf("the Secret %s is left", left[0].Name)
	}
}

// ferro is a driver in dir whose master is this cluster. Later arguments override earlier ones.
func (n *namespace) ferro(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := command(t, dir, args...)
	cmd.Args = append([]string{binary, "-c", "spark.kubernetes.container.image=" + image}, args...)
	cmd.Env = append(cmd.Env, "MASTER=k8s://"+n.url, "KUBECONFIG="+n.kubeconfig,
		"KUBERNETES_SERVICE_HOST=", "FERRO_SECRET=")
	return cmd
}

// with makes flags of settings. A key that starts with a dot is under spark.kubernetes.
func with(settings ...string) (args []string) {
	for _, setting := range settings {
		if strings.HasPrefix(setting, ".") {
			setting = "spark.kubernetes" + setting
		}
		args = append(args, "-c", setting)
	}
	return args
}

// shell is a driver that is given its lines one by one.
type shell struct {
	output
	*namespace
	cmd   *exec.Cmd
	input io.WriteCloser
}

func (n *namespace) shell(args ...string) *shell {
	return n.startShell(n.ferro(n.t, n.dir, append(with("ferro.tier=interpreted"), args...)...))
}

func (n *namespace) startShell(cmd *exec.Cmd) *shell {
	s := &shell{namespace: n, cmd: cmd}
	s.cmd.Stdout, s.cmd.Stderr = &s.output, &s.output
	var err error
	s.input, err = s.cmd.StdinPipe()
	must(n.t, err)
	must(n.t, s.cmd.Start())
	n.t.Cleanup(func() {
		_ = s.cmd.Wait() // it was killed, unless it had exited
		if n.t.Failed() || testing.Verbose() {
			n.t.Logf("the shell printed:\n%s", s)
		}
	})
	return s
}

func (s *shell) enter(format string, args ...any) {
	_, err := fmt.Fprintf(s.input, format+"\n", args...)
	must(s.t, err)
}

func (s *shell) await(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		eventually(s.t, func() error {
			return unless(strings.Contains(s.String(), text), "the shell did not print %q", text)
		})
	}
}

// exit ends the input, and expects the shell to end well and leave nothing in the cluster.
func (s *shell) exit() {
	s.t.Helper()
	must(s.t, s.input.Close())
	must(s.t, s.cmd.Wait())
	s.expectEmpty()
}
