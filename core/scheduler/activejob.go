package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/units"
)

// activeJob is a job from its submission to its end.
type activeJob struct {
	*Job
	handle     *Handle
	partitions []int
	pool       *pool
	stages     []*stage // parents first

	results    []any // by slot
	finished   []bool
	missing    int
	resultSize int64
	inputEpoch int // The epoch of the input from which its results were computed.

	ended, settled bool
}

func (j *activeJob) final() *stage { return j.stages[len(j.stages)-1] }

func (j *activeJob) clearResults() {
	n := len(j.partitions)
	j.results, j.finished, j.missing, j.resultSize = make([]any, n), make([]bool, n), n, 0
}

// maybeSettle closes the handle's Settled channel once the job has ended and no task of its final stage is running.
func (j *activeJob) maybeSettle() {
	if j.ended && !j.settled && (j.stages == nil || len(j.final().sets) == 0) {
		j.settled = true
		close(j.handle.settled)
	}
}

// submitJob builds a job's stages and submits the final one, which submits the parents that it needs.
func (d *dagScheduler) submitJob(job *Job, h *Handle) {
	partitions, err := job.partitions()
	if d.refusal != nil {
		err = &CancelledError{JobID: h.id, Cause: d.refusal}
	}
	if err != nil {
		if h.unwatch != nil {
			h.unwatch()
		}
		h.refuse(err)
		return
	}
	j := &activeJob{Job: job, handle: h, partitions: partitions, pool: d.tasks.pools.named(job.Properties[PoolProperty])}
	j.clearResults()
	d.jobs[h.id] = j
	if len(partitions) > 0 {
		j.stages = d.buildStages(j)
	}
	d.announce(j)
	if len(partitions) == 0 {
		d.endJob(j, nil)
		return
	}
	d.discardStale()
	d.submit(j.final())
}

func (d *dagScheduler) announce(j *activeJob) {
	start := &event.JobStart{
		Time: d.now, JobID: j.handle.id, CallSite: j.CallSite, Stages: make([]event.StageInfo, len(j.stages)),
		Pool: j.pool.name, Group: j.Properties[GroupProperty], Description: j.Properties[DescriptionProperty],
		Properties: j.Properties,
	}
	for i, s := range j.stages {
		start.Stages[i] = s.info
	}
	d.bus.Post(start)
	if d.log.Enabled(event.Info) {
		d.log.Infof("job %d (%s) started, with %s", j.handle.id, j.CallSite, units.Plural(len(j.stages), "stage"))
	}
}

// acceptResult stores the result of a final stage's task. It reports false if that took the job past
// spark.driver.maxResultSize, which fails the job.
func (d *dagScheduler) acceptResult(j *activeJob, slot int, result *executor.Result) bool {
	final := j.final()
	j.resultSize += result.Size
	if d.maxResultSize > 0 && j.resultSize > d.maxResultSize {
		d.abort(final, &JobError{Cause: fmt.Errorf("the results of %s add up to %s, more than %s (%s); raise that, "+
			"or save the data instead of collecting it",
			units.Plural(len(j.partitions)-j.missing+1, "task"), conf.FormatSize(j.resultSize),
			conf.MaxResultSize.Key, conf.FormatSize(d.maxResultSize))})
		return false
	}
	j.results[slot], j.finished[slot] = result.Value, true
	j.missing--
	final.addUpdate(j.partitions[slot], result.Updates)
	return true
}

func (s *stage) addUpdate(partition int, value any) {
	if value != nil {
		s.updates = append(s.updates, Update{StageID: s.info.ID, Partition: partition, Value: value})
	}
}

// abort stops a stage and every stage that waits for it, and fails the jobs that need them. Each job gets a copy of
// failure with its own id and the stage's filled in.
func (d *dagScheduler) abort(s *stage, failure *JobError) {
	for _, stuck := range slices.Backward(postOrder(s, func(s *stage) int { return s.info.ID }, (*stage).waiters)) {
		d.halt(stuck, failure.Cause.Error())
		stuck.fetchFailures = 0
		if j := stuck.result; j != nil && !j.ended {
			own := *failure
			own.JobID, own.StageID, own.CallSite = j.handle.id, s.info.ID, s.info.CallSite
			d.endJob(j, &own)
		}
	}
}

// cancelJobs cancels the jobs that match, or all if match is nil.
func (d *dagScheduler) cancelJobs(reason string, cause error, match func(*activeJob) bool) {
	for _, id := range slices.Sorted(maps.Keys(d.jobs)) {
		if j := d.jobs[id]; match == nil || match(j) {
			d.endJob(j, &CancelledError{JobID: id, Reason: reason, Cause: cause})
		}
	}
}

// endJob ends a job, successfully if err is nil, and stops the stages that no other job needs.
func (d *dagScheduler) endJob(j *activeJob, err error) {
	h, end := j.handle, &event.JobEnd{Time: d.now, JobID: j.handle.id}
	reason := "its job has finished"
	if err != nil {
		end.Error, reason = err.Error(), err.Error()
		var failed *JobError
		end.Cancelled = !errors.As(err, &failed)
	}
	for _, s := range slices.Backward(j.stages) {
		h.updates = append(h.updates, s.updates...)
		s.updates = nil
		d.leave(s, j, reason)
	}
	slices.SortFunc(h.updates, func(a, b Update) int {
		return cmp.Or(cmp.Compare(a.StageID, b.StageID), cmp.Compare(a.Partition, b.Partition))
	})
	d.bus.Post(end)
	if d.log.Enabled(event.Info) {
		d.log.Infof("%s", cmp.Or(end.Error, fmt.Sprintf("job %d finished", h.id)))
	}
	d.wake(j, err)
	j.maybeSettle()
}

// wake gives the job's outcome to whoever waits on its handle.
func (d *dagScheduler) wake(j *activeJob, err error) {
	h := j.handle
	h.err = err
	if err == nil {
		h.results = j.results
	}
	if h.unwatch != nil {
		h.unwatch()
	}
	j.ended, j.results = true, nil
	delete(d.jobs, h.id)
	close(h.done)
}

// leave removes a job from a stage. The stage stops running unless another stage waits for it, and is forgotten unless
// it belongs to another job too.
func (d *dagScheduler) leave(s *stage, j *activeJob, reason string) {
	s.jobs = remove(s.jobs, j)
	if len(s.jobs) > 0 {
		if s.state != idle && len(s.waiters()) == 0 {
			d.halt(s, reason)
		}
		return
	}
	d.halt(s, reason)
	for _, parent := range s.parents {
		parent.children = remove(parent.children, s)
	}
	if s.outputs != nil {
		delete(d.mapStages, s.info.ShuffleID)
		if s.outputs.released {
			d.releaseShuffle(s.info.ShuffleID)
		}
	}
}

// failAllJobs fails every job, now and later, after a panic in the scheduler. It uses only the table of jobs, since
// the panic may have left the others inconsistent.
func (d *dagScheduler) failAllJobs(err error) {
	d.refusal = err
	for _, j := range d.jobs {
		d.wake(j, &JobError{JobID: j.handle.id, CallSite: j.CallSite, Cause: err})
		j.settled = true
		close(j.handle.settled)
	}
}
