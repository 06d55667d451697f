package kubernetes

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

const (
	pods    = "pods"
	secrets = "secrets"
	jobs    = "jobs"

	requestTimeout = 15 * time.Second
	// killSeconds is the grace of an executor that nobody needs. None would remove its pod while it may still run.
	killSeconds int64 = 1
)

// client makes the few calls that ferro needs, in one namespace. Its errors are *callError.
// The generated clientset would register every API group as each ferro process starts.
type client struct {
	rest              *rest.RESTClient
	server, namespace string
	asPod             bool   // It uses the service account of the pod that it runs in.
	roleFile          string // The manifest whose Role allows this client's calls.
}

// silenceKlog keeps client-go from writing over the prompt. All that matters comes back as an error.
var silenceKlog = sync.OnceFunc(func() { klog.SetSlogLogger(slog.New(slog.DiscardHandler)) })

// connect returns a client for the master URL in the settings. It makes no call yet.
func connect(settings *conf.Conf, log *event.Logger, roleFile string) (*client, error) {
	silenceKlog()
	a, err := loadAccess(settings)
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Pod{}, &corev1.PodList{}, &corev1.Secret{})
	scheme.AddKnownTypes(batchv1.SchemeGroupVersion, &batchv1.Job{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	a.APIPath, a.GroupVersion, a.UserAgent = "/api", &corev1.SchemeGroupVersion, "ferro"
	a.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	a.QPS, a.Burst, a.WarningHandler = 100, 100, &warnings{log: log}
	calls, err := rest.RESTClientFor(a.Config)
	if err != nil {
		return nil, fmt.Errorf("the credentials for %s: %w", a.Host, err)
	}
	return &client{rest: calls, server: a.Host, namespace: a.namespace, asPod: a.asPod, roleFile: roleFile}, nil
}

// warnings logs each of the server's warnings once.
type warnings struct {
	log  *event.Logger
	seen sync.Map
}

func (w *warnings) HandleWarningHeader(_ int, _, text string) {
	if _, again := w.seen.LoadOrStore(text, true); !again {
		w.log.Warnf("Kubernetes warns: %s", text)
	}
}

func (c *client) request(method, resource string) *rest.Request {
	request := c.rest.Verb(method)
	if resource == jobs {
		request = request.AbsPath("/apis", batchv1.SchemeGroupVersion.String())
	}
	return request.Namespace(c.namespace).Resource(resource)
}

// do decodes the reply into result, unless that is nil.
func (c *client) do(ctx context.Context, action string, request *rest.Request, result runtime.Object) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	reply := request.Do(ctx)
	if result == nil {
		return c.failed(action, reply.Error())
	}
	return c.failed(action, reply.Into(result))
}

func (c *client) createPod(ctx context.Context, pod *corev1.Pod) error {
	return c.do(ctx, "create an executor's pod", c.request("POST", pods).Body(pod), nil)
}

// tryPod has the server check a pod as it would on creating it.
func (c *client) tryPod(ctx context.Context, of *role, pod *corev1.Pod) error {
	return c.do(ctx, "create "+of.pod, c.request("POST", pods).Param("dryRun", metav1.DryRunAll).Body(pod), nil)
}

func (c *client) createSecret(ctx context.Context, description string, secret *corev1.Secret) error {
	return c.do(ctx, "create "+description, c.request("POST", secrets).Body(secret), nil)
}

// ownPod returns the pod that this process runs in, or nil. Unless the settings name it, it goes by the host's name.
func (c *client) ownPod(ctx context.Context, settings *conf.Conf) (*corev1.Pod, error) {
	name := conf.KubeDriverPod.Get(settings)
	isGuess := name == "" && c.asPod
	if isGuess {
		name, _ = os.Hostname() // Without one, pods have no owner.
	}
	if name == "" {
		return nil, nil
	}
	pod := &corev1.Pod{}
	err := c.do(ctx, "find the driver's pod", c.request("GET", pods).Name(name), pod)
	switch {
	case apierrors.IsNotFound(err) && isGuess:
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%s: %w", conf.KubeDriverPod.Key, err)
	}
	return pod, nil
}

// patch merges a JSON object into the named one.
func (c *client) patch(ctx context.Context, resource, name, change string) error {
	request := c.request("PATCH", resource).SetHeader("Content-Type", string(types.MergePatchType)).Name(name)
	return c.do(ctx, "change "+resource+"/"+name, request.Body([]byte(change)), nil)
}

func (c *client) listPods(ctx context.Context, labels string) (*corev1.PodList, error) {
	list := &corev1.PodList{}
	return list, c.do(ctx, "list pods", c.request("GET", pods).Param("labelSelector", labels), list)
}

func (c *client) watchPods(ctx context.Context, labels, since string) (watch.Interface, error) {
	changes, err := c.request("GET", pods).Param("watch", "true").Param("labelSelector",
		labels).Param("resourceVersion", since).Watch(ctx)
	return changes, c.failed("watch pods", err)
}

func (c *client) deletePods(ctx context.Context, labels, fields string) error {
	request := c.request("DELETE", pods).Param("labelSelector", labels).Param("fieldSelector", fields)
	return c.do(ctx, "delete executors' pods",
		request.Body(&metav1.DeleteOptions{GracePeriodSeconds: new(killSeconds)}), nil)
}

// delete removes an object and those that it owns. One that is not there counts as deleted.
func (c *client) delete(ctx context.Context, resource, name string) error {
	request := c.request("DELETE", resource).Name(name).Body(&metav1.DeleteOptions{
		GracePeriodSeconds: new(killSeconds), PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
	if err := c.do(ctx, "delete "+resource+"/"+name, request, nil); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}
