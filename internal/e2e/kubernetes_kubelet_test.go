package e2e

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// This file has the parts of the stand-in kubelet that submitted drivers need: a Node, logs and volumes.

// node is a machine that can fail. When its life ends, its processes die and it reports nothing more.
type node struct {
	name string
	life context.Context
	fail context.CancelFunc
}

// addNode registers a node, which takes all new pods, and serves its logs to the API server.
func (n *namespace) addNode(ctx context.Context) {
	added := &node{name: "node-" + strings.ToLower(rand.Text()[:8])}
	added.life, added.fail = context.WithCancel(ctx)
	routes := http.NewServeMux()
	routes.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		log, ok := n.logs.Load(r.PathValue("pod"))
		if !ok || added.life.Err() != nil {
			panic(http.ErrAbortHandler)
		}
		since, _ := time.Parse(time.RFC3339, r.FormValue("sinceTime")) // Without one, it is the whole log.
		fmt.Fprint(w, log.(*containerLog).stampedSince(since))
	})
	kubelet := httptest.NewTLSServer(routes)
	n.t.Cleanup(kubelet.Close)
	must(n.t, n.call(ctx, "POST", "/api/v1/nodes", fmt.Sprintf(`{metadata: {name: %s}, status: {
		addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}}`,
		added.name, kubelet.Listener.Addr().(*net.TCPAddr).Port), nil))
	n.node.Store(added)
}

// containerLog is what a container has printed, with the time at which each line began.
type containerLog struct {
	output
	stamping sync.Mutex
	stamps   []time.Time
}

func (l *containerLog) Write(p []byte) (int, error) {
	l.stamping.Lock()
	defer l.stamping.Unlock()
	written, err := l.output.Write(p)
	for lines := strings.Count(strings.TrimSuffix(l.String(), "\n"), "\n") + 1; len(l.stamps) < lines; {
		l.stamps = append(l.stamps, time.Now())
	}
	return written, err
}

func (l *containerLog) stampedSince(since time.Time) string {
	l.stamping.Lock()
	defer l.stamping.Unlock()
	var text strings.Builder
	stamps := l.stamps
	for line := range strings.Lines(l.String()) {
		if !stamps[0].Before(since) {
			text.WriteString(stamps[0].Format(time.RFC3339Nano) + " " + line)
		}
		stamps = stamps[1:]
	}
	return text.String()
}

// inMountNamespace runs the command that follows it with the folder that comes first as its /var/run.
var inMountNamespace = []string{
	"unshare", "--map-root-user", "--mount", "sh", "-ec", `mount --bind "$0" /var/run; exec "$@"`,
}

// withVolumes returns a command that sees the pod's projected volumes, which are all under /var/run.
func (n *namespace) withVolumes(ctx context.Context, pod *corev1.Pod, command []string) (_ []string, err error) {
	root, folders := filepath.Join(n.dir, pod.Name+"-run"), map[string]string{}
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		folders[mount.Name] = filepath.Join(root, strings.TrimPrefix(mount.MountPath, "/var/run"))
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.Projected == nil {
			continue
		}
		err = errors.Join(err, os.MkdirAll(folders[volume.Name], 0o700))
		for _, source := range volume.Projected.Sources {
			name, content, sourceErr := n.project(ctx, pod, source)
			if sourceErr == nil {
				err = errors.Join(err, os.WriteFile(filepath.Join(folders[volume.Name], name), content, 0o400))
			} else if source.Secret == nil || !*source.Secret.Optional {
				err = errors.Join(err, sourceErr)
			}
		}
	}
	return append(append(inMountNamespace, root), command...), err
}

// project returns the one file of a source. All but a Secret belong to the volume of the pod's service account.
func (n *namespace) project(
	ctx context.Context, pod *corev1.Pod, source corev1.VolumeProjection,
) (name string, content []byte, err error) {
	switch {
	case source.Secret != nil:
		var secret corev1.Secret
		err = n.call(ctx, "GET", n.path("secrets/"+source.Secret.Name), nil, &secret)
		return source.Secret.Items[0].Path, secret.Data[source.Secret.Items[0].Key], err
	case source.ServiceAccountToken != nil:
		return source.ServiceAccountToken.Path, []byte(n.token(pod.Spec.ServiceAccountName)), nil
	case source.ConfigMap != nil:
		content, err = os.ReadFile(n.ca)
		return source.ConfigMap.Items[0].Path, content, err
	}
	return source.DownwardAPI.Items[0].Path, []byte(pod.Namespace), nil
}
