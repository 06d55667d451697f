package scheduler

import (
	"maps"
	"slices"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/units"
)

// taskScheduler is Spark's TaskSchedulerImpl. It gives free cores to task sets, in the order of their pools, and keeps
// track of executors and running tasks.
type taskScheduler struct {
	*environment
	owner     *dagScheduler
	pools     *pools
	executors executorTable
	health    healthTracker

	sets       []*taskSetManager // A set stays here until its last task has ended.
	running    map[int64]*runningTask
	nextTaskID int64

	round      int               // The number of the current round of offers.
	offered    []*taskSetManager // The sets that were offered a core in this round.
	loaded     []*executorState  // The executors that were given tasks in this round.
	starvation starvation
}

// runningTask is an attempt from its launch until it reports or its executor is lost.
type runningTask struct {
	executor.Task
	info     *event.TaskInfo
	set      *taskSetManager
	executor *executorState
	position int  // in set.attempts
	killed   bool // Its result or failure is ignored.
}

func (t *runningTask) state() *taskState { return &t.set.tasks[t.info.Index] }

func (t *runningTask) slot() int { return t.state().slot }

func newTaskScheduler(env *environment, pools *pools) *taskScheduler {
	return &taskScheduler{
		environment: env,
		pools:       pools,
		executors:   executorTable{byID: map[string]*executorState{}, perHost: map[string]int{}, lost: map[string]bool{}},
		health:      healthTracker{environment: env},
		running:     map[int64]*runningTask{},
	}
}

func (t *taskScheduler) submit(
	s *stage, shared *executor.Stage, tasks []taskState, locations [][]Location, job *activeJob,
) *taskSetManager {
	set := newTaskSetManager(t, s, shared, tasks, locations, job)
	t.sets = append(t.sets, set)
	set.pool.add(set)
	return set
}

// retire makes a set a zombie, which launches nothing more.
func (t *taskScheduler) retire(set *taskSetManager) {
	if set.unfilled == 0 && set.failures != nil {
		t.health.addFailures(set.failures)
	}
	set.zombie = true
	set.pool.members = remove(set.pool.members, schedulable(set))
	t.maybeForget(set)
}

// maybeForget drops a zombie set once its last task has ended.
func (t *taskScheduler) maybeForget(set *taskSetManager) {
	if !set.zombie || set.forgotten || len(set.attempts) > 0 {
		return
	}
	set.forgotten = true
	t.sets = remove(t.sets, set)
	t.launcher.ReleaseStage(set.shared)
	t.owner.taskSetEnded(set)
}

func (t *taskScheduler) killAll(set *taskSetManager, reason string) {
	for _, task := range set.attempts {
		t.kill(task, reason)
	}
}

// kill asks for a task to end. It keeps its core until it has.
func (t *taskScheduler) kill(task *runningTask, reason string) {
	if !task.killed {
		task.killed = true
		t.launcher.KillTask(task.executor.ID, task.ID, reason)
	}
}

func (t *taskScheduler) schedule() {
	t.health.expire()
	t.watchStarvation()
	t.speculate()
	for again := true; again; {
		t.offerCores()
		again = t.endRound()
	}
}

// offerCores runs one round: it places tasks until no core is free or no set will take one, then sends them in batches.
func (t *taskScheduler) offerCores() {
	t.round++
	for more := true; more && t.executors.free > 0; {
		more = t.pools.root.launchOne(t.round)
	}
	for _, e := range t.loaded {
		t.launcher.LaunchTasks(e.ID, e.batch)
		clear(e.batch)
		e.batch = e.batch[:0]
	}
	t.loaded = t.loaded[:0]
}

// endRound updates the locality waits of the sets that were offered cores, and aborts those that are excluded from
// every executor. It reports whether it aborted one, which may have made room for another.
func (t *taskScheduler) endRound() (aborted bool) {
	for _, set := range t.offered {
		if set.zombie {
			continue
		}
		declined := set.exhaustedIn == t.round && set.pending > 0
		set.locality.endRound(t.environment, declined)
		if !declined {
			continue
		}
		if failure := set.unschedulable(); failure != nil {
			t.owner.abort(set.stage, failure)
			aborted = true
		}
	}
	clear(t.offered)
	t.offered = t.offered[:0]
	return aborted
}

func (t *taskScheduler) launch(set *taskSetManager, index int, e *executorState, locality event.Locality) {
	state := &set.tasks[index]
	start := &event.TaskStart{Task: event.TaskInfo{
		ID: t.nextTaskID, StageID: set.shared.ID, StageAttempt: set.shared.Attempt,
		Index: index, Partition: state.partition, Attempt: int(state.attempts),
		ExecutorID: e.ID, Host: e.Host, LaunchTime: t.now, Locality: locality, Speculative: state.running > 0,
	}}
	task := &runningTask{
		Task: executor.Task{ID: t.nextTaskID, Stage: set.shared, Partition: state.partition, Attempt: int(state.attempts)},
		info: &start.Task, set: set, executor: e,
	}
	t.nextTaskID++
	t.running[task.ID] = task
	set.addAttempt(task)
	e.running = append(e.running, task)
	t.executors.refresh(e)
	e.batch = append(e.batch, &task.Task)
	if len(e.batch) == 1 {
		t.loaded = append(t.loaded, e)
	}
	t.bus.Post(start)
}

func (t *taskScheduler) addExecutor(info event.ExecutorInfo) {
	if t.executors.byID[info.ID] != nil || t.executors.lost[info.ID] {
		return
	}
	e := &executorState{ExecutorInfo: info, idleSince: t.now}
	t.executors.byID[e.ID] = e
	t.executors.addSlots(e, t.taskCPUs)
	t.bus.Post(&event.ExecutorAdded{Time: t.now, Executor: info})
	t.log.Infof("executor %s at %s added, with %s", info.ID, info.Host, units.Plural(info.Cores, "core"))
}

// withdraw stops giving tasks to an executor, and stops tasks from waiting for it.
func (t *taskScheduler) withdraw(e *executorState) {
	t.executors.removeSlots(e)
	for _, set := range t.sets {
		set.locality.forget(e, t.executors.perHost[e.Host] == 0)
	}
}

func (t *taskScheduler) removeExecutor(e *executorState, loss Loss) {
	id := e.ID
	if e.stays() {
		t.withdraw(e)
	}
	delete(t.executors.byID, id)
	t.executors.lost[id] = true
	for _, task := range slices.Clone(e.running) {
		t.taskEnded(&executor.Outcome{TaskID: task.ID, Err: &ExecutorLostError{ExecutorID: id, Loss: loss}})
	}
	t.bus.Post(&event.ExecutorRemoved{Time: t.now, ExecutorID: id, Reason: loss.Reason})
}

// advanceFailureEpoch is called when a fetch from an executor has failed. The output of the map tasks that are running
// there will be ignored, but the executor still gets new tasks.
func (t *taskScheduler) advanceFailureEpoch(id string) {
	if e := t.executors.byID[id]; e != nil {
		e.failureEpoch = t.nextTaskID
	}
}

func (t *taskScheduler) abandonAll() {
	for _, id := range slices.Sorted(maps.Keys(t.running)) {
		t.taskEnded(&executor.Outcome{TaskID: id, Err: &executor.KilledError{Reason: ErrStopped.Error(), Abandoned: true}})
	}
}
