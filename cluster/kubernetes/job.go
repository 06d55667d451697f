package kubernetes

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/worker"
	"github.com/ferro/ferro/core/conf"
)

// The annotations of a submitted driver's Job.
const (
	nameAnnotation      = "ferro/name"      // The application's name, which a label could not hold.
	containerAnnotation = "ferro/container" // The container that runs the driver.
	partsAnnotation     = "ferro/parts"     // How many Secrets hold the bundle.
	killedAnnotation    = "ferro/killed"    // It is there once `ferro kill` has been run.
)

// The environment of a driver in a pod.
const (
	jobVariable       = "FERRO_DRIVER_JOB"
	podVariable       = "FERRO_DRIVER_POD"
	namespaceVariable = "FERRO_DRIVER_NAMESPACE"
	partsVariable     = "FERRO_DRIVER_PARTS"
)

const (
	defaultDriverMemory = 2048 * conf.MiB
	// jobRetention is how long Kubernetes keeps a Job that has ended, with its pods and their logs.
	jobRetention = 7 * 24 * time.Hour
)

// lostStatuses are the exit statuses for SIGKILL and SIGTERM. A driver that ends with one was stopped from outside.
var lostStatuses = []int32{137, 143}

// newJob returns the suspended Job of a driver whose bundle has the given number of parts. OwnPod is the pod that the
// submitter runs in, or nil.
func newJob(c *conf.Conf, id string, parts int, ownPod *corev1.Pod) (*batchv1.Job, error) {
	name := conf.AppName.Get(c)
	b := &blueprint{
		conf: c, role: driverRole, cores: conf.DriverCores.Get(c), memory: conf.DriverMemory.GetOr(c, defaultDriverMemory),
	}
	if err := b.build(name, ownPod); err != nil {
		return nil, err
	}
	spec := &b.pod.Spec
	spec.TerminationGracePeriodSeconds = cmp.Or(spec.TerminationGracePeriodSeconds,
		new(int64(worker.DriverGrace.Seconds())))
	b.pod.Annotations[defaultContainerAnnotation] = b.main.Name
	b.setEnvValues(b.prefixed("driverEnv."))
	b.setEnvValues(map[string]string{jobVariable: id, partsVariable: strconv.Itoa(parts)})
	b.setEnv(fromField(podVariable, "metadata.name"))
	b.setEnv(fromField(namespaceVariable, "metadata.namespace"))
	b.mountBundle(id, parts)

	var retries int32
	if conf.Supervise.Get(c) {
		retries = master.MaxAttempts - 1
	}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Name: id, Labels: map[string]string{nameLabel: b.pod.Labels[nameLabel], roleLabel: driverRole.name},
			Annotations: map[string]string{
				nameAnnotation: name, containerAnnotation: b.main.Name, partsAnnotation: strconv.Itoa(parts),
			},
		},
		Spec: batchv1.JobSpec{
			Suspend: new(true), BackoffLimit: &retries, PodFailurePolicy: retryOnlyIfLost(b.main.Name),
			TTLSecondsAfterFinished: new(int32(jobRetention.Seconds())),
			Template:                corev1.PodTemplateSpec{ObjectMeta: b.pod.ObjectMeta, Spec: b.pod.Spec},
		},
	}, nil
}

// retryOnlyIfLost fails the Job at once when the script fails. Any other end of a pod counts against its retries.
func retryOnlyIfLost(container string) *batchv1.PodFailurePolicy {
	return &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
		{
			Action: batchv1.PodFailurePolicyActionCount,
			OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{
				{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue},
			},
		},
		{
			Action: batchv1.PodFailurePolicyActionFailJob,
			OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{
				ContainerName: &container, Operator: batchv1.PodFailurePolicyOnExitCodesOpNotIn, Values: lostStatuses,
			},
		},
	}}
}

// podsOf selects the pods of a Job, one for each attempt.
func podsOf(job *batchv1.Job) string {
	return fmt.Sprintf("%s=%s", batchv1.ControllerUidLabel, job.UID)
}
