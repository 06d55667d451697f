// Package status keeps what is known of an application's jobs, stages, tasks, executors, caches and pools.
//
// One Store listens to the bus, and everything that shows the application's state reads it. It is built from events
// alone, so replaying an event log gives the same pages as the running application. It forgets the oldest of what has
// finished, within Spark's spark.ui.retained* limits (retention.go).
//
// The scheduler waits while the store handles an event. So readers hold its lock only to copy, and sort afterwards.
package status

import (
	"sync"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// Store is an event.Listener, quick enough for Bus.Attach. It is safe for concurrent use.
// Its methods return copies, though the slices and maps inside them are shared and must not be changed.
type Store struct {
	conf *conf.Conf

	mu          sync.Mutex
	application Application
	jobs        map[int]*Job
	stages      map[int]*stageRecord
	active      []*attemptRecord // in the order of submission
	executors   map[string]*Executor
	rdds        map[int]*rddRecord
	pools       []*Pool
	retention   retention
}

// New returns an empty store.
func New(c *conf.Conf) *Store {
	return &Store{
		conf:      c,
		jobs:      map[int]*Job{},
		stages:    map[int]*stageRecord{},
		executors: map[string]*Executor{},
		rdds:      map[int]*rddRecord{},
		retention: retention{
			maxJobs: conf.RetainedJobs.Get(c), maxStages: conf.RetainedStages.Get(c),
			maxTasks: conf.RetainedTasks.Get(c), maxDeadExecutors: conf.RetainedDeadExecutors.Get(c),
		},
	}
}

// OnEvent implements event.Listener. An event about something unknown is ignored, so a log with gaps can be replayed.
// The store keeps no password, even from a log that holds one.
func (s *Store) OnEvent(e event.Event) {
	e = event.Redact(e)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e := e.(type) {
	case *event.TaskStart:
		s.taskStarted(&e.Task)
	case *event.TaskEnd:
		s.taskEnded(e)
	case *event.StageSubmitted:
		s.stageSubmitted(e)
	case *event.StageCompleted:
		s.stageCompleted(e)
	case *event.StageAccumulated:
		s.stageAccumulated(e)
	case *event.JobStart:
		s.jobStarted(e)
	case *event.JobEnd:
		s.jobEnded(e)
	case *event.BlockUpdated:
		s.blockUpdated(e.Block)
	case *event.UnpersistRDD:
		s.dropBlocks(e.RDD, func(event.Block) bool { return true })
	case *event.ExecutorAdded:
		s.executorAdded(e)
	case *event.ExecutorRemoved:
		s.executorRemoved(e)
	case *event.ExecutorDraining:
		s.executorDraining(e.ExecutorID)
	case *event.ExecutorExcluded:
		s.setExcluded(e.ExecutorID, true)
	case *event.ExecutorUnexcluded:
		s.setExcluded(e.ExecutorID, false)
	case *event.PoolAdded:
		s.pool(e.Pool.Name).PoolInfo = e.Pool
	case *event.ApplicationStart:
		s.application.ID, s.application.Name, s.application.User, s.application.Started = e.AppID, e.AppName, e.User, e.Time
	case *event.ApplicationEnd:
		s.application.Ended = e.Time
	case *event.ApplicationEvicted:
		s.application.Eviction = e.Reason
	case *event.ExecutorsAwaited:
		s.application.Waiting = e.Reason
	case *event.EnvironmentUpdate:
		s.application.Settings, s.application.Runtime = s.conf.Redact(e.Settings), e.Runtime
	}
}

// Application returns the application as a whole.
func (s *Store) Application() Application {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.application
}

// Pools returns the pools in the order that they were made. Under FIFO there is one, "default", once a stage has run.
func (s *Store) Pools() []Pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	pools := make([]Pool, len(s.pools))
	for i, pool := range s.pools {
		pools[i] = *pool
	}
	return pools
}

func (s *Store) pool(name string) *Pool {
	for _, pool := range s.pools {
		if pool.Name == name {
			return pool
		}
	}
	pool := &Pool{PoolInfo: event.PoolInfo{Name: name, Mode: "FIFO", Weight: 1}}
	s.pools = append(s.pools, pool)
	return pool
}
