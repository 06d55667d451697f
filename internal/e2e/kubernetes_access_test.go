package e2e

import (
	"context"
	"io"
	"net"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// asShellPod gives its arguments the host name of the shipped pod, and the files that a kubelet would mount in it.
const asShellPod = `account=/var/run/secrets/kubernetes.io/serviceaccount
mount -t tmpfs tmpfs /var/run; mkdir -p $account; hostname ferro-shell
cp "$CA" $account/ca.crt; printf %s "$TOKEN" >$account/token; printf %s "$NAMESPACE" >$account/namespace
exec "$@"`

func aDriverInAPodNeedsNoSettings(t *testing.T, n *namespace) {
	inPod := func(args ...string) *exec.Cmd {
		ferro := n.ferro(t, n.dir)
		cmd := exec.CommandContext(t.Context(), "unshare",
			append([]string{"--map-root-user", "--mount", "--uts", "sh", "-ec", asShellPod, "sh"}, args...)...)
		host, port, _ := net.SplitHostPort(strings.TrimPrefix(n.url, "https://"))
		cmd.Dir, cmd.Env = ferro.Dir,
			append(ferro.Env, "KUBECONFIG="+writeFile(t, "kubeconfig", ""), "KUBERNETES_SERVICE_HOST="+host,
				"KUBERNETES_SERVICE_PORT="+port, "CA="+n.ca, "TOKEN="+n.token("ferro"), "NAMESPACE="+n.name)
		return cmd
	}
	if got := run(inPod("true")); got.err != nil {
		t.Skipf("this needs the right to make Linux namespaces: %v %s", got.err, got.stderr)
	}
	n.apply(read(t, "deploy/kubernetes/shell.yaml"))
	s := n.startShell(inPod(binary, "--num-executors", "1", "-c", "ferro.tier=interpreted"))
	s.enter(sumTo100)
	s.await("sum 100")
	if owners := n.awaitPods("1 Running")[0].OwnerReferences; len(owners) != 1 || owners[0].Name != "ferro-shell" {
		t.Errorf("the pod's owners are %v", owners)
	}
	s.exit()
}

// relay passes connections on from one address to another, until it is cut.
func relay(t *testing.T, from, to string) (cut func()) {
	listener, err := net.Listen("tcp", from)
	must(t, err)
	life, end := context.WithCancel(t.Context())
	var running sync.WaitGroup
	pass := func(to, from net.Conn) {
		context.AfterFunc(life, func() { to.Close() })
		_, _ = io.Copy(to, from) // until either end closes
		to.Close()
	}
	running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", to); err == nil {
				running.Go(func() { pass(client, server) })
				running.Go(func() { pass(server, client) })
			}
		}
	})
	cut = func() {
		listener.Close()
		end()
		running.Wait()
	}
	t.Cleanup(cut)
	return cut
}

func jobsOutlastAnOutage(t *testing.T, n *namespace) {
	address, server := freeAddress(t).String(), strings.TrimPrefix(n.url, "https://")
	cut := relay(t, address, server)
	s := n.shell(with("spark.master=k8s://"+address, ".context=test")...)
	n.awaitPods("1 Running, 2 Running")
	reducers := s.startShuffle()
	cut()
	s.await("cannot be reached", "Running executors carry on")
	must(t, n.call(t.Context(), "DELETE", n.path("pods/"+n.executorPods()[0].Name), nil, nil))
	reducers.open()
	s.await("total 4950")
	n.awaitPods("2 Running")
	relay(t, address, server)
	eventually(t, func() error { // its id depends on how many attempts were made meanwhile
		return unless(len(n.executorPods()) == 2, "the deleted pod was not replaced")
	})
	s.exit()
}
