package scheduler

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// Scheduler runs jobs. It is safe for concurrent use, and is the Driver of its Backend.
type Scheduler struct {
	loop    eventLoop
	backend Backend
	jobs    atomic.Int64
	stop    sync.Once
}

// New reads the settings, the master URL among them, and builds the pools.
func New(c *conf.Conf, bus *event.Bus, log *event.Logger) (*Scheduler, error) {
	machine, err := NewMachine(c, nil, bus, log)
	if err != nil {
		return nil, err
	}
	return &Scheduler{loop: eventLoop{machine: machine}}, nil
}

// Start starts the backend and returns the application's id. It is called once, before any job is submitted.
func (s *Scheduler) Start(ctx context.Context, backend Backend) (appID string, err error) {
	s.loop.call(func(m *Machine) { m.connect(backend) })
	appID, err = backend.Start(ctx, s)
	if err == nil {
		s.backend = backend
	}
	return appID, err
}

// Stop cancels every job, refuses later ones and stops the backend. Calls after the first do nothing.
func (s *Scheduler) Stop() (err error) {
	s.stop.Do(func() {
		s.loop.call((*Machine).Stop)
		if s.backend != nil {
			err = s.backend.Stop()
		}
		s.loop.call((*Machine).Disconnect)
	})
	return err
}

// Submit starts a job and returns without waiting. The job is cancelled if ctx ends first.
func (s *Scheduler) Submit(ctx context.Context, job *Job) *Handle {
	id := int(s.jobs.Add(1) - 1)
	h := newHandle(id, func() { s.CancelJob(id) })
	if ctx.Err() != nil {
		h.refuse(&CancelledError{JobID: id, Cause: context.Cause(ctx)})
		return h
	}
	s.loop.do(func(m *Machine) {
		if ctx.Done() != nil { // watched from the loop, so that the cancellation cannot overtake the job
			h.unwatch = context.AfterFunc(ctx, func() {
				s.loop.do(func(m *Machine) { m.CancelJob(id, context.Cause(ctx)) })
			})
		}
		m.dag.submitJob(job, h)
	})
	return h
}

// CancelJob cancels a job if it is running. Stages that another job needs carry on.
func (s *Scheduler) CancelJob(id int) { s.loop.call(func(m *Machine) { m.CancelJob(id, nil) }) }

// CancelJobGroup cancels the running jobs whose GroupProperty is group.
func (s *Scheduler) CancelJobGroup(group string) {
	s.loop.call(func(m *Machine) { m.CancelJobGroup(group) })
}

// CancelAllJobs cancels every running job.
func (s *Scheduler) CancelAllJobs() { s.loop.call((*Machine).CancelAllJobs) }

// ReleaseShuffle forgets a shuffle's output, once no running job has it in its lineage. The engine deletes the data.
func (s *Scheduler) ReleaseShuffle(id int) { s.loop.do(func(m *Machine) { m.ReleaseShuffle(id) }) }

// UnpersistRDD forgets where an RDD is cached. The engine deletes the blocks.
func (s *Scheduler) UnpersistRDD(id int) { s.loop.do(func(m *Machine) { m.UnpersistRDD(id) }) }

// CacheLocations returns the executors that hold a cached partition, as far as the driver has heard.
func (s *Scheduler) CacheLocations(rdd, partition int) (holders []event.ExecutorInfo) {
	s.loop.call(func(m *Machine) { holders = m.CacheLocations(rdd, partition) })
	return holders
}

// DefaultParallelism is spark.default.parallelism, else the cores that executors have now or had before some were given
// back, and on a cluster at least 2.
func (s *Scheduler) DefaultParallelism() (n int) {
	s.loop.call(func(m *Machine) { n = m.DefaultParallelism() })
	return n
}

// UpdateBlock implements Driver. Under a local master the engine calls it, with DriverExecutorID, before the task ends.
func (s *Scheduler) UpdateBlock(block event.Block) {
	s.loop.do(func(m *Machine) { m.UpdateBlock(block) })
}

// TaskEnded implements Driver.
func (s *Scheduler) TaskEnded(outcome *executor.Outcome) { s.loop.post(message{outcome: outcome}) }

// TasksEnded implements Driver.
func (s *Scheduler) TasksEnded(outcomes []*executor.Outcome) {
	s.loop.do(func(m *Machine) {
		for _, outcome := range outcomes {
			m.TaskEnded(outcome)
		}
	})
}

// TasksReturned implements Driver.
func (s *Scheduler) TasksReturned(taskIDs []int64) {
	s.loop.do(func(m *Machine) { m.TasksReturned(taskIDs) })
}

// ExecutorAdded implements Driver.
func (s *Scheduler) ExecutorAdded(info event.ExecutorInfo) {
	s.loop.do(func(m *Machine) { m.ExecutorAdded(info) })
}

// ExecutorLost implements Driver.
func (s *Scheduler) ExecutorLost(executorID string, loss Loss) {
	s.loop.do(func(m *Machine) { m.ExecutorLost(executorID, loss) })
}

// ExplainWait implements Driver.
func (s *Scheduler) ExplainWait(reason string) {
	s.loop.do(func(m *Machine) { m.ExplainWait(reason) })
}

// Evicted implements Driver.
func (s *Scheduler) Evicted(reason error) { s.loop.do(func(m *Machine) { m.Evicted(reason) }) }
