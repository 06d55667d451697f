package kubernetes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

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
	leastOverhead = 384 * conf.MiB
)

// blueprint builds a pod from the user's template and the settings of one role. All of an application's executors come
// from one blueprint, and all of a submitted driver's attempts from another.
type blueprint struct {
	conf   *conf.Conf
	role   *role
	cores  int
	memory int64
	pod    *corev1.Pod
	main   *corev1.Container // The container of pod that runs ferro.
}

// build lays the settings over the template. A pod whose settings name no image takes that of ownPod, which is the pod
// that this process runs in, or nil.
func (b *blueprint) build(appName string, ownPod *corev1.Pod) error {
	if err := b.readTemplate(); err != nil {
		return fmt.Errorf("%s: %w", b.role.template.Key, err)
	}
	b.place()
	b.confine()
	if len(b.main.Command) == 0 {
		b.main.Command = []string{"ferro"}
	}
	b.main.Args, b.main.TerminationMessagePolicy = []string{b.role.name}, corev1.TerminationMessageFallbackToLogsOnError
	return errors.Join(b.setMetadata(appName), b.setImage(ownPod), b.setResources(), b.addSecrets(), b.addVolumes())
}

// dnsLabel leaves room for the rest of a pod's name within the 63 characters of a host name.
func dnsLabel(name string) string {
	name = regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(name), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), 36)], "-"), "ferro")
}

func (b *blueprint) readTemplate() error {
	b.pod = &corev1.Pod{}
	if path := b.role.template.Get(b.conf); path != "" {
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
	spec, name := &b.pod.Spec, b.role.templateContainer.Get(b.conf)
	if len(spec.Containers) == 0 {
		spec.Containers = []corev1.Container{{Name: name}}
	}
	i := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return name == "" || c.Name == name })
	if i < 0 {
		return fmt.Errorf("it has no container named %s (%s)", name, b.role.templateContainer.Key)
	}
	b.main = &spec.Containers[i]
	b.main.Name = cmp.Or(b.main.Name, b.role.name)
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

func (b *blueprint) setMetadata(appName string) error {
	given := b.prefixed(b.role.name + ".label.")
	for _, reserved := range []string{appLabel, roleLabel, executorLabel} {
		if _, set := given[reserved]; set {
			return fmt.Errorf("%s%s.label.%s cannot be set: the driver finds its pods by that label",
				keyPrefix, b.role.name, reserved)
		}
	}
	// A template may have been saved from a real pod, whose identity must not be kept.
	b.pod.Status, b.pod.ObjectMeta = corev1.PodStatus{}, metav1.ObjectMeta{
		Labels: merged(b.pod.Labels, map[string]string{nameLabel: dnsLabel(appName)}, given,
			map[string]string{roleLabel: b.role.name}),
		Annotations: merged(b.pod.Annotations, b.prefixed(b.role.name+".annotation.")),
	}
	return nil
}

func (b *blueprint) place() {
	spec := &b.pod.Spec
	spec.NodeSelector = merged(spec.NodeSelector, b.prefixed("node.selector."), b.prefixed(b.role.name+".node.selector."))
	spec.SchedulerName = b.role.scheduler.GetOr(b.conf, spec.SchedulerName)
	spec.RestartPolicy = corev1.RestartPolicyNever // A replacement is a new executor, or a new attempt.
}

// confine gives each security field that the template leaves unset the value of Kubernetes' "restricted" standard.
func (b *blueprint) confine() {
	spec := &b.pod.Spec
	spec.ServiceAccountName = b.role.serviceAccount.GetOr(b.conf, cmp.Or(spec.ServiceAccountName, b.role.defaultAccount))
	if spec.ServiceAccountName == "" {
		spec.AutomountServiceAccountToken = cmp.Or(spec.AutomountServiceAccountToken, new(false))
	}
	spec.EnableServiceLinks = cmp.Or(spec.EnableServiceLinks, new(false))
	spec.SecurityContext = cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{})
	b.main.SecurityContext = cmp.Or(b.main.SecurityContext, &corev1.SecurityContext{})
	pod, container := spec.SecurityContext, b.main.SecurityContext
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

// setEnvValues gives the container variables whose values Kubernetes must not expand.
func (b *blueprint) setEnvValues(env map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		b.setEnv(corev1.EnvVar{Name: name, Value: strings.ReplaceAll(env[name], "$", "$$")})
	}
}

func (b *blueprint) setEnv(variable corev1.EnvVar) {
	b.main.Env = append(slices.DeleteFunc(b.main.Env,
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
	overhead := max(int64(float64(b.memory)*b.role.overheadFactor.Get(b.conf))/conf.MiB*conf.MiB, leastOverhead)
	memory := *resource.NewQuantity(b.memory+b.role.overhead.GetOr(b.conf, overhead), resource.BinarySI)
	requests := corev1.ResourceList{
		corev1.ResourceMemory: memory, corev1.ResourceCPU: *resource.NewQuantity(int64(b.cores), resource.DecimalSI),
	}
	limits := corev1.ResourceList{corev1.ResourceMemory: memory}
	err := errors.Join(b.setCPU(requests, b.role.requestCores), b.setCPU(limits, b.role.limitCores))
	resources := &b.main.Resources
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
