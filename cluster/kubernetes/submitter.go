package kubernetes

import (
	"context"
	"fmt"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ferro/ferro/cluster/backend"
	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/submit"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/cluster/worker"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

const (
	pollInterval = 250 * time.Millisecond
	// settleTimeout is how long `ferro submit` waits to see a pod start, or meet an obstacle.
	settleTimeout = 10 * time.Second
	// killTimeout is how long a node has to stop a driver that is killed.
	killTimeout = 3 * worker.DriverGrace
)

// Submitter implements submit.Cluster with a Job for each driver.
type Submitter struct {
	conf *conf.Conf
	log  *event.Logger
	api  *client
}

// NewSubmitter returns the submitter for the master URL in the settings.
func NewSubmitter(c *conf.Conf, log *event.Logger) (*Submitter, error) {
	api, err := connect(c, log, "deploy/kubernetes/submitter.yaml")
	return &Submitter{conf: c, log: log, api: api}, err
}

// Close implements submit.Cluster. No call is open between requests.
func (s *Submitter) Close() {}

// Submit implements submit.Cluster. If it fails, it leaves nothing in the cluster.
func (s *Submitter) Submit(ctx context.Context, submitted *submit.Job) (*protocol.DriverStatus, error) {
	bundle, err := submitted.Encode()
	if err != nil {
		return nil, err
	}
	parts, err := cutBundle(bundle)
	if err != nil {
		return nil, err
	}
	job, err := s.prepare(ctx, len(parts))
	if err != nil {
		return nil, err
	}
	id := job.Name
	err = s.api.do(ctx, "create the driver's Job", s.api.request("POST", jobs).Body(job), job)
	if err != nil && !mayHaveHappened(err) {
		return nil, err
	}
	if err == nil {
		err = s.api.storeBundle(ctx, job, parts)
	}
	if err == nil {
		err = s.api.patch(ctx, jobs, id, `{"spec": {"suspend": false}}`)
	}
	if err != nil {
		if undoErr := s.api.delete(ctx, jobs, id); undoErr != nil {
			s.log.Warnf("%v. Remove what is left with `kubectl delete job -n %s %s`", undoErr, s.api.namespace, id)
		}
		return nil, err
	}
	return &protocol.DriverStatus{Id: id, State: master.Submitted}, nil
}

// prepare returns the driver's Job, once the API server has checked its pod and an executor's. Otherwise a mistake in
// either would show only after the submitter had gone.
func (s *Submitter) prepare(ctx context.Context, parts int) (*batchv1.Job, error) {
	if _, err := loadSecurity(s.conf); err != nil {
		return nil, err
	}
	ownPod, err := s.api.ownPod(ctx, s.conf)
	if err != nil {
		return nil, err
	}
	job, err := newJob(s.conf, submit.NewID(), parts, ownPod)
	if err != nil {
		return nil, err
	}
	driver := &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec}
	driver.Name, driver.UID = job.Name, "not-yet-made"
	executors, err := newExecutorBlueprint(s.conf, job.Name, backend.Describe(s.conf), driver)
	if err != nil {
		return nil, err
	}
	err = s.api.tryPod(ctx, driverRole, driver)
	if err == nil || isOverQuota(err) {
		err = s.api.tryPod(ctx, executorRole, executors.podFor(1))
	}
	if err != nil && !isOverQuota(err) {
		return nil, err
	}
	return job, nil
}

// Status implements submit.Cluster.
func (s *Submitter) Status(ctx context.Context, id string) (*protocol.DriverStatus, error) {
	d, err := s.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.status(), nil
}

// Settle implements submit.Cluster. It does not wait out the pulling of an image.
func (s *Submitter) Settle(ctx context.Context, status *protocol.DriverStatus) (*protocol.DriverStatus, error) {
	d, err := s.await(ctx, status.Id, settleTimeout, func(d *submittedDriver) bool {
		return d.status().State != master.Submitted || d.latest.obstacle() != obstacle{}
	})
	if err != nil {
		return nil, err
	}
	return d.status(), nil
}

// await returns the driver once it meets a condition, or as it is after the timeout.
func (s *Submitter) await(
	ctx context.Context, id string, timeout time.Duration, isDone func(*submittedDriver) bool,
) (*submittedDriver, error) {
	for deadline := time.Now().Add(timeout); ; {
		d, err := s.find(ctx, id)
		if err != nil || isDone(d) || time.Now().After(deadline) || !transport.Pause(ctx, pollInterval) {
			return d, err
		}
	}
}

// Kill implements submit.Cluster. Ending a Job deletes its running pod and so its log. So Kill first takes the Job's
// retries away and has the node stop the pod, which then stays.
func (s *Submitter) Kill(ctx context.Context, id string) (*protocol.DriverStatus, error) {
	d, err := s.find(ctx, id)
	if err != nil {
		return nil, err
	}
	if d.outcome() != nil {
		return d.status(), nil
	}
	err = s.api.patch(ctx, jobs, id,
		fmt.Sprintf(`{"metadata": {"annotations": {%q: "true"}}, "spec": {"backoffLimit": %d}}`,
			killedAnnotation, d.failures()))
	const expire = `{"spec": {"activeDeadlineSeconds": 1}}`
	if err == nil && d.isRunning() && s.api.patch(ctx, pods, d.latest.Name, expire) == nil {
		_, err = s.await(ctx, id, killTimeout, func(d *submittedDriver) bool { return d.outcome() != nil })
	}
	if err == nil {
		// This ends a driver that has not started, or whose node does not answer. A suspended Job's deadline never comes.
		err = s.api.patch(ctx, jobs, id, `{"spec": {"activeDeadlineSeconds": 1, "suspend": false}}`)
	}
	if err == nil {
		parts, _ := strconv.Atoi(d.job.Annotations[partsAnnotation]) // Without it, the Secrets go with the Job.
		err = s.api.deleteBundle(ctx, id, parts)
	}
	if err != nil {
		return nil, err
	}
	return s.Status(ctx, id)
}
