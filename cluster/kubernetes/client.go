package kubernetes

import (
	"context"
	"log/slog"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/ferro/ferro/core/event"
)

const (
	pods    = "pods"
	secrets = "secrets"

	requestTimeout = 15 * time.Second
	// killSeconds is the grace of an executor that nobody needs. None would remove its pod while it may still run.
	killSeconds int64 = 1
)

// client makes the few calls that a driver needs, in one namespace. Its errors are *callError.
// The generated clientset would register every API group as each ferro process starts.
type client struct {
	rest              *rest.RESTClient
	server, namespace string
}

// silenceKlog keeps client-go from writing over the prompt. All that matters comes back as an error.
var silenceKlog = sync.OnceFunc(func() { klog.SetSlogLogger(slog.New(slog.DiscardHandler)) })

func newClient(a access, log *event.Logger) (*client, error) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Pod{}, &corev1.PodList{}, &corev1.Secret{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	a.APIPath, a.GroupVersion, a.UserAgent = "/api", &corev1.SchemeGroupVersion, "ferro"
	a.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	a.QPS, a.Burst, a.WarningHandler = 100, 100, &warnings{log: log}
	calls, err := rest.RESTClientFor(a.Config)
	return &client{calls, a.Host, a.namespace}, err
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
	return c.rest.Verb(method).Namespace(c.namespace).Resource(resource)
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
func (c *client) tryPod(ctx context.Context, pod *corev1.Pod) error {
	return c.do(ctx, "create an executor's pod", c.request("POST", pods).Param("dryRun", metav1.DryRunAll).Body(pod), nil)
}

func (c *client) createSecret(ctx context.Context, secret *corev1.Secret) error {
	return c.do(ctx, "create the executors' Secret", c.request("POST", secrets).Body(secret), nil)
}

func (c *client) getPod(ctx context.Context, name string) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	return pod, c.do(ctx, "find the driver's pod", c.request("GET", pods).Name(name), pod)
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

// delete takes an object that is not there as deleted.
func (c *client) delete(ctx context.Context, resource, name string) error {
	request := c.request("DELETE", resource).Name(name).Body(&metav1.DeleteOptions{GracePeriodSeconds: new(killSeconds)})
	if err := c.do(ctx, "delete "+resource+"/"+name, request, nil); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}
