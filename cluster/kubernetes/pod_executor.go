package kubernetes

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

const (
	launchKey    = "launch"         // The key of the transport.Launch in the executors' Secret.
	startSeconds = 120              // How long an executor may take to listen.
	exitTime     = 10 * time.Second // How long it may take to exit, after the longest drain.
)

// executorBlueprint is what all the executors' pods of an application have in common.
type executorBlueprint struct {
	blueprint
	appID  string
	prefix string // It starts the pods' names.
}

// newExecutorBlueprint takes the driver's own pod, which will own the executors' pods, or nil.
func newExecutorBlueprint(
	c *conf.Conf, appID string, application *protocol.Application, driver *corev1.Pod,
) (*executorBlueprint, error) {
	b := &executorBlueprint{
		blueprint: blueprint{conf: c, role: executorRole, cores: max(int(application.ExecutorCores), 1)},
		appID:     appID,
		prefix:    conf.KubePodNamePrefix.GetOr(c, dnsLabel(application.Name)+"-"+appID[len(appID)-10:]),
	}
	b.memory = max(application.ExecutorMemory, int64(b.cores)*application.MemoryPerCore)
	if err := b.build(application.Name, driver); err != nil {
		return nil, err
	}
	b.pod.Labels[appLabel] = appID
	if driver != nil {
		b.pod.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: "v1", Kind: "Pod", Name: driver.Name, UID: driver.UID, Controller: new(true)},
		}
	}
	if spec := &b.pod.Spec; spec.TerminationGracePeriodSeconds == nil || conf.KubeGracePeriod.IsSet(c) {
		grace := conf.KubeGracePeriod.GetOr(c, conf.DrainTimeout.Get(c)+exitTime)
		spec.TerminationGracePeriodSeconds = new(int64(grace.Seconds()))
	}
	b.addPorts()
	b.setEnvValues(application.ExecutorEnv)
	b.setEnv(fromField(transport.IDVariable, "metadata.labels['"+executorLabel+"']"))
	b.setEnv(fromField(transport.HostVariable, "status.podIP"))
	b.setEnv(fromSecret(transport.LaunchVariable, appID, launchKey))
	return b, nil
}

func (b *executorBlueprint) addPorts() {
	pagesPort := int32(conf.ExecutorUIPort.Get(b.conf))
	b.main.Ports = append(b.main.Ports,
		corev1.ContainerPort{Name: "blockmanager", ContainerPort: int32(conf.KubeExecutorPort.Get(b.conf))},
		corev1.ContainerPort{Name: "metrics", ContainerPort: pagesPort})
	// There is no liveness probe: the driver's heartbeats do that, and are patient with a busy executor.
	b.main.StartupProbe = cmp.Or(b.main.StartupProbe, &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(pagesPort)},
		},
		PeriodSeconds: 1, FailureThreshold: startSeconds,
	})
}

func (b *executorBlueprint) podFor(id int32) *corev1.Pod {
	pod := b.pod.DeepCopy()
	pod.Name, pod.Labels[executorLabel] = b.podName(id), strconv.Itoa(int(id))
	return pod
}

func (b *executorBlueprint) podName(id int32) string { return fmt.Sprintf("%s-exec-%d", b.prefix, id) }

// selector matches the application's pods, and its Secret.
func (b *executorBlueprint) selector() string { return appLabel + "=" + b.appID }
