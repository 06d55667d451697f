package kubernetes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

// The labels are Spark's, so that what selects its pods selects these.
const (
	appLabel      = "spark-app-selector"
	roleLabel     = "spark-role"
	executorLabel = "spark-exec-id"
	nameLabel     = "spark-app-name"
)

const (
	keyPrefix     = "spark.kubernetes."
	launchKey     = "launch" // in the Secret
	leastOverhead = 384 * conf.MiB
	startSeconds  = 120              // for an executor to listen
	exitTime      = 10 * time.Second // after the longest drain
)

// blueprint is what all of an application's pods have in common.
type blueprint struct {
	conf     *conf.Conf
	appID    string
	prefix   string // of pods' names
	cores    int
	memory   int64
	pod      *corev1.Pod
	executor *corev1.Container // within pod
}

// newBlueprint lays the settings over the template. Driver is the driver's own pod, or nil.
func newBlueprint(
	c *conf.Conf, appID string, application *protocol.Application, driver *corev1.Pod,
) (*blueprint, error) {
	name := dnsLabel(application.Name)
	b := &blueprint{
		conf: c, appID: appID, cores: max(int(application.ExecutorCores), 1),
		prefix: conf.KubePodNamePrefix.GetOr(c, name+"-"+appID[len(appID)-10:]),
	}
	b.memory = max(application.ExecutorMemory, int64(b.cores)*application.MemoryPerCore)
	if err := b.readTemplate(); err != nil {
		return nil, fmt.Errorf("%s: %w", conf.KubePodTemplate.Key, err)
	}
	b.place()
	b.confine()
	b.setProcess(application.ExecutorEnv)
	return b, errors.Join(b.setMetadata(name, driver), b.setImage(driver), b.setResources(),
		b.addSecrets(), b.addVolumes())
}

// dnsLabel leaves room for the rest of a pod's name within the 63 characters of a host name.
func dnsLabel(name string) string {
	name = regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(name), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), 36)], "-"), "ferro")
}

func (b *blueprint) readTemplate() error {
	b.pod = &corev1.Pod{}
	if path := conf.KubePodTemplate.Get(b.conf); path != "" {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		err = yaml.UnmarshalStrict(content, b.pod)
		if cmp.Or(b.pod.Kind, "Pod") != "Pod" {
			return fmt.Errorf("%s is a %s, not a Pod", path, b.pod.Kind)
		} else if err != nil {
			return fmt.Errorf("%s is not a Pod: %w", path, err)
		}
	}
	spec, name := &b.pod.Spec, conf.KubeTemplateContainer.Get(b.conf)
	if len(spec.Containers) == 0 {
		spec.Containers = []corev1.Container{{Name: name}}
	}
	i := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return name == "" || c.Name == name })
	if i < 0 {
		return fmt.Errorf("it has no container named %s (%s)", name, conf.KubeTemplateContainer.Key)
	}
	b.executor = &spec.Containers[i]
	b.executor.Name = cmp.Or(b.executor.Name, "executor")
	return nil
}

// prefixed returns the settings whose keys are spark.kubernetes., the prefix and a name, by that name.
func (b *blueprint) prefixed(prefix string) map[string]string {
	values := map[string]string{}
	for key, value := range b.conf.All() {
		if name, ok := strings.CutPrefix(key, keyPrefix+prefix); ok {
			values[name] = value
		}
	}
	return values
}

func merged[M ~map[K]V, K comparable, V any](layers ...M) M {
	all := M{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

func (b *blueprint) setMetadata(name string, driver *corev1.Pod) error {
	given := b.prefixed("executor.label.")
	for _, reserved := range []string{appLabel, roleLabel, executorLabel} {
		if _, set := given[reserved]; set {
			return fmt.Errorf("%sexecutor.label.%s cannot be set: the driver finds its pods by that label", keyPrefix, reserved)
		}
	}
	// A template may have been saved from a real pod, whose identity must not be kept.
	b.pod.Status, b.pod.ObjectMeta = corev1.PodStatus{}, metav1.ObjectMeta{
		Labels: merged(b.pod.Labels, map[string]string{nameLabel: name}, given,
			map[string]string{appLabel: b.appID, roleLabel: "executor"}),
		Annotations: merged(b.pod.Annotations, b.prefixed("executor.annotation.")),
	}
	if driver != nil {
		b.pod.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: "v1", Kind: "Pod", Name: driver.Name, UID: driver.UID, Controller: new(true)},
		}
	}
	return nil
}

func (b *blueprint) place() {
	spec := &b.pod.Spec
	spec.NodeSelector = merged(spec.NodeSelector, b.prefixed("node.selector."), b.prefixed("executor.node.selector."))
	spec.SchedulerName = conf.KubeScheduler.GetOr(b.conf, spec.SchedulerName)
	spec.RestartPolicy = corev1.RestartPolicyNever // a replacement has a new id
	if spec.TerminationGracePeriodSeconds == nil || conf.KubeGracePeriod.IsSet(b.conf) {
		grace := conf.KubeGracePeriod.GetOr(b.conf, conf.DrainTimeout.Get(b.conf)+exitTime)
		spec.TerminationGracePeriodSeconds = new(int64(grace.Seconds()))
	}
}

// confine gives each security field that the template leaves unset the value of Kubernetes' "restricted" standard.
func (b *blueprint) confine() {
	spec := &b.pod.Spec
	spec.ServiceAccountName = conf.KubeServiceAccount.GetOr(b.conf,
		spec.ServiceAccountName)
	if spec.ServiceAccountName == "" {
		spec.AutomountServiceAccountToken = cmp.Or(spec.AutomountServiceAccountToken, new(false))
	}
	spec.EnableServiceLinks = cmp.Or(spec.EnableServiceLinks, new(false))
	spec.SecurityContext = cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{})
	b.executor.SecurityContext = cmp.Or(b.executor.SecurityContext, &corev1.SecurityContext{})
	pod, container := spec.SecurityContext, b.executor.SecurityContext
	pod.SeccompProfile = cmp.Or(pod.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	if user := cmp.Or(container.RunAsUser, pod.RunAsUser); pod.RunAsNonRoot == nil && (user == nil || *user != 0) {
		container.RunAsNonRoot = cmp.Or(container.RunAsNonRoot, new(true))
	}
	if container.Privileged != nil && *container.Privileged {
		return
	}
	container.Capabilities = cmp.Or(container.Capabilities, &corev1.Capabilities{})
	if container.Capabilities.Drop == nil {
		container.Capabilities.Drop = []corev1.Capability{"ALL"}
	}
	// The API server refuses a container that has this capability and may not escalate.
	if !slices.Contains(container.Capabilities.Add, "CAP_SYS_ADMIN") {
		container.AllowPrivilegeEscalation = cmp.Or(container.AllowPrivilegeEscalation, new(false))
	}
}

func (b *blueprint) setProcess(env map[string]string) {
	executor, pagesPort := b.executor, int32(conf.ExecutorUIPort.Get(b.conf))
	if len(executor.Command) == 0 {
		executor.Command = []string{"ferro"}
	}
	executor.Args, executor.TerminationMessagePolicy = []string{"executor"}, corev1.TerminationMessageFallbackToLogsOnError
	executor.Ports = append(executor.Ports,
		corev1.ContainerPort{Name: "blockmanager", ContainerPort: int32(conf.KubeExecutorPort.Get(b.conf))},
		corev1.ContainerPort{Name: "metrics", ContainerPort: pagesPort})
	// There is no liveness probe: the driver's heartbeats do that, and are patient with a busy executor.
	executor.StartupProbe = cmp.Or(executor.StartupProbe, &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(pagesPort)},
		},
		PeriodSeconds: 1, FailureThreshold: startSeconds,
	})
	for _, name := range slices.Sorted(maps.Keys(env)) {
		b.setEnv(corev1.EnvVar{Name: name, Value: strings.ReplaceAll(env[name], "$", "$$")}) // or Kubernetes would expand it
	}
	b.setEnv(fromField(transport.IDVariable, "metadata.labels['"+executorLabel+"']"))
	b.setEnv(fromField(transport.HostVariable, "status.podIP"))
	b.setEnv(fromSecret(transport.LaunchVariable, b.appID, launchKey))
}

func (b *blueprint) setEnv(variable corev1.EnvVar) {
	b.executor.Env = append(slices.DeleteFunc(b.executor.Env,
		func(old corev1.EnvVar) bool { return old.Name == variable.Name }), variable)
}

func fromField(name, path string) corev1.EnvVar {
	return corev1.EnvVar{
		Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}},
	}
}

func fromSecret(name, secret, key string) corev1.EnvVar {
	selector := &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: secret}, Key: key}
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: selector}}
}

func (b *blueprint) setResources() error {
	overhead := max(int64(float64(b.memory)*conf.MemoryOverheadFactor.Get(b.conf))/conf.MiB*conf.MiB, leastOverhead)
	memory := *resource.NewQuantity(b.memory+conf.MemoryOverhead.GetOr(b.conf, overhead), resource.BinarySI)
	requests := corev1.ResourceList{
		corev1.ResourceMemory: memory, corev1.ResourceCPU: *resource.NewQuantity(int64(b.cores), resource.DecimalSI),
	}
	limits := corev1.ResourceList{corev1.ResourceMemory: memory}
	err := errors.Join(b.setCPU(requests, conf.KubeRequestCores), b.setCPU(limits, conf.KubeLimitCores))
	resources := &b.executor.Resources
	resources.Requests, resources.Limits = merged(resources.Requests, requests), merged(resources.Limits, limits)
	return err
}

func (b *blueprint) setCPU(list corev1.ResourceList, setting conf.Setting[string]) (err error) {
	if text := setting.Get(b.conf); text != "" {
		list[corev1.ResourceCPU], err = resource.ParseQuantity(text)
		if err != nil {
			return fmt.Errorf("%s cannot be %q: it takes a quantity such as 2, 0.5 or 500m", setting.Key, text)
		}
	}
	return nil
}

func (b *blueprint) podFor(id int32) *corev1.Pod {
	pod := b.pod.DeepCopy()
	pod.Name, pod.Labels[executorLabel] = b.podName(id), strconv.Itoa(int(id))
	return pod
}

func (b *blueprint) podName(id int32) string { return fmt.Sprintf("%s-exec-%d", b.prefix, id) }

// selector matches the application's pods, and its Secret.
func (b *blueprint) selector() string { return appLabel + "=" + b.appID }
