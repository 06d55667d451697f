package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/conf"
)

// submittedDriver is what Kubernetes says of a submitted driver at one moment.
type submittedDriver struct {
	job    *batchv1.Job
	latest podStatus // The newest of the Job's pods that still exist. It is an empty pod if there is none.
}

func (s *Submitter) find(ctx context.Context, id string) (*submittedDriver, error) {
	job := &batchv1.Job{}
	err := s.api.do(ctx, "find the driver's Job", s.api.request("GET", jobs).Name(id), job)
	if apierrors.IsNotFound(err) || err == nil && job.Annotations[containerAnnotation] == "" {
		return nil, fmt.Errorf("the namespace %s has no driver %s: it keeps one for a week after its end; "+
			"name another namespace with -c %s=NAME", s.api.namespace, id, conf.KubeNamespace.Key)
	} else if err != nil {
		return nil, err
	}
	attempts, err := s.api.listPods(ctx, podsOf(job))
	if err != nil {
		return nil, err
	}
	d := &submittedDriver{job, podStatus{&corev1.Pod{}, job.Annotations[containerAnnotation]}}
	if len(attempts.Items) > 0 {
		d.latest.Pod = new(slices.MaxFunc(attempts.Items, func(a, b corev1.Pod) int {
			return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		}))
	}
	return d, nil
}

// outcome returns the condition that says how the Job ended, or nil if it has not.
func (d *submittedDriver) outcome() *batchv1.JobCondition {
	final := []batchv1.JobConditionType{
		batchv1.JobComplete, batchv1.JobSuccessCriteriaMet, batchv1.JobFailed, batchv1.JobFailureTarget,
	}
	for _, condition := range d.job.Status.Conditions {
		if condition.Status == corev1.ConditionTrue && slices.Contains(final, condition.Type) {
			return &condition
		}
	}
	return nil
}

func (d *submittedDriver) isRunning() bool {
	return d.latest.main().State.Running != nil && !d.latest.isOver()
}

// failures counts the attempts that the Job controller has seen fail or be lost.
func (d *submittedDriver) failures() int32 {
	status := d.job.Status
	if status.UncountedTerminatedPods == nil {
		return status.Failed
	}
	return status.Failed + int32(len(status.UncountedTerminatedPods.Failed))
}

// unaccounted counts the pods that the Job controller has made, and has not yet seen end.
func (d *submittedDriver) unaccounted() int32 {
	return d.job.Status.Active + *cmp.Or(d.job.Status.Terminating, new(int32))
}

func (d *submittedDriver) status() *protocol.DriverStatus {
	status := &protocol.DriverStatus{
		Id: d.job.Name, Name: d.job.Annotations[nameAnnotation], WorkerHost: d.latest.Spec.NodeName,
		HasProcess: d.isRunning(), Attempts: d.failures() + d.unaccounted(),
	}
	ended, hasEnded := d.latest.ending()
	switch outcome := d.outcome(); {
	case outcome != nil && (outcome.Type == batchv1.JobComplete || outcome.Type == batchv1.JobSuccessCriteriaMet):
		status.State, status.Attempts = master.Finished, d.failures()+1
	case d.job.Annotations[killedAnnotation] != "":
		status.State, status.Reason = master.Killed, "it was ended with ferro kill"
	case outcome != nil:
		status.State, status.Reason = master.Failed, d.whyFailed(outcome, ended)
	case d.isRunning() || hasEnded && d.unaccounted() > 0: // The Job controller has yet to decide what that end means.
		status.State, status.Reason = master.Running, d.whyStalled()
	default:
		status.State, status.Reason = master.Submitted, d.whyWaiting(ended)
	}
	return status
}

func (d *submittedDriver) whyFailed(outcome *batchv1.JobCondition, ended ending) string {
	if outcome.Reason != batchv1.JobReasonBackoffLimitExceeded {
		return cmp.Or(ended.reason, oneLine(outcome.Message))
	}
	reason := cmp.Or(ended.reason, "its pod was deleted")
	if d.failures() > 1 {
		return fmt.Sprintf("it was lost %d times; the last time, %s", d.failures(), reason)
	}
	return "it was lost, and was not submitted with --supervise: " + reason
}

// whyStalled explains a pod that is being deleted. Kubernetes never starts the next attempt beside it.
func (d *submittedDriver) whyStalled() string {
	if d.latest.DeletionTimestamp == nil {
		return ""
	}
	return fmt.Sprintf("%s, and the node has yet to confirm that it stopped. If the node is dead, run "+
		"`kubectl delete node %s`", d.latest.deletion().reason, d.latest.Spec.NodeName)
}

func (d *submittedDriver) whyWaiting(ended ending) string {
	hasPod := d.latest.Name != "" && ended.reason == ""
	switch {
	case *cmp.Or(d.job.Spec.Suspend, new(false)):
		return "its Job is suspended, as it is until ferro submit has stored all of its code"
	case hasPod:
		return cmp.Or(d.latest.obstacle().text, "its pod is starting, which is slow on a node that has to pull the image")
	case d.failures() > 0:
		return fmt.Sprintf("attempt %d was lost (%s), and the next is about to start",
			d.failures(), cmp.Or(ended.reason, "its pod was deleted"))
	}
	return fmt.Sprintf("Kubernetes has not made its pod yet; "+
		"`kubectl describe job -n %s %s` says if a quota is in the way",
		d.job.Namespace, d.job.Name)
}
