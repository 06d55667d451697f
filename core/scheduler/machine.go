package scheduler

import (
	"fmt"
	"slices"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// Machine is the schedulers as a state machine, for one goroutine: the same calls always give the same decisions.
// A driver or a simulation calls SetTime, then any of the other methods, then Schedule.
// Those that Scheduler also has are documented there.
type Machine struct {
	*environment
	dag   *dagScheduler
	tasks *taskScheduler

	fleet      Fleet // The launcher, if it is a Fleet, and else nil.
	drains     []*drain
	transfers  int64 // How many transfers have been started, which gives the next its id.
	allocation allocationManager
	yielding   yielding
}

// environment is the settings, clock and outputs that every part of a Machine shares.
type environment struct {
	settings
	now      time.Time
	wakeAt   time.Time // the earliest time that a part has asked for in this call of Schedule
	launcher Launcher
	queuer   Queuer // The launcher, if it is a Queuer, and else nil.
	bus      *event.Bus
	log      *event.Logger
}

// wakeBy asks for Schedule to be called again no later than t.
func (s *environment) wakeBy(t time.Time) {
	if s.wakeAt.IsZero() || t.Before(s.wakeAt) {
		s.wakeAt = t
	}
}

// reached reports whether the time t has come. If it has not, it asks for Schedule to be called again then.
func (s *environment) reached(t time.Time) bool {
	if s.now.Before(t) {
		s.wakeBy(t)
		return false
	}
	return true
}

// NewMachine returns a Machine that gives its decisions to launcher, which must not call back into it.
func NewMachine(c *conf.Conf, launcher Launcher, bus *event.Bus, log *event.Logger) (*Machine, error) {
	settings, err := readSettings(c)
	if err != nil {
		return nil, err
	}
	env := &environment{settings: settings, bus: bus, log: log}
	pools, err := newPools(env, conf.SchedulerMode.Get(c), conf.AllocationFile.Get(c))
	if err != nil {
		return nil, err
	}
	tasks := newTaskScheduler(env, pools)
	dag := newDAGScheduler(env, tasks)
	tasks.owner = dag
	m := &Machine{environment: env, dag: dag, tasks: tasks}
	m.connect(launcher)
	return m, nil
}

// SetTime sets the clock, which must never go back.
func (m *Machine) SetTime(now time.Time) { m.now = now }

// Schedule does what is due and launches what can run. It returns when to call it again if nothing else happens, or
// zero.
func (m *Machine) Schedule() (wakeAt time.Time) {
	m.wakeAt = time.Time{}
	if m.dag.refusal != nil {
		return m.wakeAt
	}
	m.dag.resubmitDue()
	if m.fleet == nil {
		m.tasks.schedule()
		return m.wakeAt
	}
	m.noteActivity()
	m.advanceDrains()
	m.tasks.schedule()
	m.noteActivity() // a job may have failed for want of executors
	m.allocate()
	return m.wakeAt
}

// Submit starts a job under an id that no other has had.
func (m *Machine) Submit(id int, job *Job) *Handle {
	h := newHandle(id, func() { m.CancelJob(id, nil) })
	m.dag.submitJob(job, h)
	return h
}

// CancelJob cancels one job. The cause may be nil.
func (m *Machine) CancelJob(id int, cause error) {
	if j := m.dag.jobs[id]; j != nil {
		m.dag.endJob(j, &CancelledError{JobID: id, Cause: cause})
	}
}

// CancelJobGroup cancels the jobs of a group.
func (m *Machine) CancelJobGroup(group string) {
	m.dag.cancelJobs(fmt.Sprintf("with its group %q", group), nil, func(j *activeJob) bool {
		own, grouped := j.Properties[GroupProperty]
		return grouped && own == group
	})
}

// CancelAllJobs cancels every job.
func (m *Machine) CancelAllJobs() { m.dag.cancelJobs("with all other jobs", nil, nil) }

// Stop cancels every job and refuses later ones.
func (m *Machine) Stop() { m.Evicted(ErrStopped) }

// Evicted cancels every job and refuses later ones, with the given reason as the cause.
func (m *Machine) Evicted(reason error) {
	m.dag.refusal = reason
	m.dag.bus.Post(&event.ApplicationEvicted{Time: m.dag.now, Reason: reason.Error()})
	m.dag.cancelJobs("", reason, nil)
}

// Disconnect follows Stop. It gives up on tasks that have not reported, and never uses the launcher again.
func (m *Machine) Disconnect() {
	m.connect(nowhere{})
	m.tasks.abandonAll()
}

// TaskEnded takes the outcome of a task.
func (m *Machine) TaskEnded(outcome *executor.Outcome) { m.tasks.taskEnded(outcome) }

// TasksReturned takes back tasks that never started, and keeps their order.
func (m *Machine) TasksReturned(taskIDs []int64) {
	for _, id := range slices.Backward(taskIDs) {
		switch task := m.tasks.running[id]; {
		case task == nil:
		case task.isQueued:
			m.tasks.takeBack(task)
		default: // The report of a later end has overtaken this one, so the task was thought to have started.
			m.TaskEnded(&executor.Outcome{TaskID: id, Err: &executor.KilledError{Reason: "it was recalled"}})
		}
	}
}

// ExecutorAdded offers an executor's cores.
func (m *Machine) ExecutorAdded(info event.ExecutorInfo) {
	m.tasks.addExecutor(info)
	m.reviewSoon()
}

// ExecutorLost removes an executor for good, ends its tasks and forgets its shuffle output and cached blocks.
func (m *Machine) ExecutorLost(executorID string, loss Loss) {
	m.tasks.executors.lost[executorID] = true
	if e := m.tasks.executors.byID[executorID]; e != nil {
		m.log.Warnf("executor %s at %s was lost: %s", e.ID, e.Host, loss.Reason)
		m.removeExecutor(e, loss)
	}
}

func (m *Machine) removeExecutor(e *executorState, loss Loss) {
	m.drains = remove(m.drains, e.drain)
	m.cancelTransfersTo(e.ID)
	m.tasks.removeExecutor(e, loss)
	m.dag.forgetDataOn(e.ID)
}

// ExplainWait records why there are no executors.
func (m *Machine) ExplainWait(reason string) { m.tasks.starvation.reason = reason }

// UpdateBlock records the state of a cached partition.
func (m *Machine) UpdateBlock(block event.Block) {
	if m.tasks.executors.byID[block.ExecutorID] != nil && m.dag.cache.update(block) {
		m.bus.Post(&event.BlockUpdated{Block: block})
		m.reviewSoon()
	}
}

// CacheLocations returns the executors that hold a cached partition.
func (m *Machine) CacheLocations(rdd, partition int) (holders []event.ExecutorInfo) {
	for _, id := range m.dag.cache.holders[rdd][partition] {
		holders = append(holders, m.tasks.executors.byID[id].ExecutorInfo)
	}
	return holders
}

// UnpersistRDD forgets where an RDD is cached.
func (m *Machine) UnpersistRDD(id int) {
	m.dag.unpersist(id)
	m.reviewSoon()
}

// ReleaseShuffle forgets a shuffle's output.
func (m *Machine) ReleaseShuffle(id int) {
	m.dag.releaseShuffle(id)
	m.reviewSoon()
}

// DefaultParallelism is the number of partitions to use where none is given.
func (m *Machine) DefaultParallelism() int {
	switch {
	case m.parallelism > 0:
		return m.parallelism
	case m.local:
		return max(m.tasks.executors.cores, 1)
	}
	return max(m.tasks.executors.cores, m.allocation.mostCores, 2)
}

// Leftovers names the tables that are not empty, executors and pools aside. There should be none
// once every job and task has ended, every shuffle is released and every RDD unpersisted.
func (m *Machine) Leftovers() (tables []string) {
	for _, table := range []struct {
		name string
		size int
	}{
		{"jobs", len(m.dag.jobs)},
		{"map stages", len(m.dag.mapStages)},
		{"delayed stages", len(m.dag.delayed)},
		{"shuffles", len(m.dag.outputs.shuffles)},
		{"cached RDDs", len(m.dag.cache.holders)},
		{"cache generations", len(m.dag.cache.generations)},
		{"local checkpoints", len(m.dag.cache.checkpoints)},
		{"drains", len(m.drains)},
		{"task sets", len(m.tasks.sets)},
		{"running tasks", len(m.tasks.running)},
		{"tasks counted in pools", m.tasks.pools.root.running},
		{"busy executors", m.tasks.executors.busy()},
	} {
		if table.size != 0 {
			tables = append(tables, fmt.Sprintf("%s: %d", table.name, table.size))
		}
	}
	return tables
}

// nowhere is the launcher of a Machine whose backend has stopped.
type nowhere struct{}

func (nowhere) LaunchTasks(string, []*executor.Task) {}
func (nowhere) KillTask(string, int64, string)       {}
func (nowhere) ReleaseStage(*executor.Stage)         {}
