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
	queues     executorQueues
	starvation starvation
}

// runningTask is an attempt from when it is sent to an executor until it reports, is taken back, or is lost with the
// executor.
type runningTask struct {
	executor.Task
	event    *event.TaskStart // It is posted when the task starts, and never changes after that.
	info     *event.TaskInfo  // The event's.
	set      *taskSetManager
	executor *executorState
	position int // in set.attempts

	isQueued   bool // As far as the driver has heard, it has not started.
	isRecalled bool // The executor has been asked to give it back.
	killed     bool // Its result or failure is ignored.
	killReason string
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

// kill asks for a task to end. It keeps its core until it has. A queued task is recalled, and is killed only if it
// turns out to have started.
func (t *taskScheduler) kill(task *runningTask, reason string) {
	if task.killed {
		return
	}
	task.killed, task.killReason = true, reason
	t.recall(task.executor) // This comes first, or the freed core would start the next task of a cancelled stage.
	if !task.isQueued {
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
	if t.queuer != nil {
		t.manageQueues()
	}
	t.sendBatches()
}

// offerCores runs one round: it places tasks until no core is free or no set will take one.
func (t *taskScheduler) offerCores() {
	t.round++
	for more := true; more && t.executors.free > 0; {
		more = t.pools.root.launchOne(t.round)
	}
}

// sendBatches gives each executor the tasks that have been placed on it, in one call.
func (t *taskScheduler) sendBatches() {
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
			t.sendBatches() // A task must reach its executor before the order to kill it does.
			t.owner.abort(set.stage, failure)
			aborted = true
		}
	}
	clear(t.offered)
	t.offered = t.offered[:0]
	return aborted
}

// launch starts a task on a free slot.
func (t *taskScheduler) launch(set *taskSetManager, index int, e *executorState, locality event.Locality) {
	if set != t.queues.owner {
		t.noteSpareCore()
	}
	t.markActive(e)
	t.start(t.send(set, index, e, locality))
}

// send makes an attempt of a task, and adds it to the executor's next batch.
func (t *taskScheduler) send(set *taskSetManager, index int, e *executorState, locality event.Locality) *runningTask {
	state := &set.tasks[index]
	start := &event.TaskStart{Task: event.TaskInfo{
		ID: t.nextTaskID, StageID: set.shared.ID, StageAttempt: set.shared.Attempt,
		Index: index, Partition: state.partition, Attempt: int(state.attempts),
		ExecutorID: e.ID, Host: e.Host, LaunchTime: t.now, Locality: locality, Speculative: state.running > 0,
	}}
	task := &runningTask{
		Task:  executor.Task{ID: t.nextTaskID, Stage: set.shared, Partition: state.partition, Attempt: int(state.attempts)},
		event: start, info: &start.Task, set: set, executor: e,
	}
	t.nextTaskID++
	t.running[task.ID] = task
	set.addAttempt(task)
	e.batch = append(e.batch, &task.Task)
	if len(e.batch) == 1 {
		t.loaded = append(t.loaded, e)
	}
	return task
}

// start records that a task has taken one of its executor's slots.
func (t *taskScheduler) start(task *runningTask) {
	e := task.executor
	task.state().attempts++
	task.set.addRunning(1)
	e.running = append(e.running, task)
	t.executors.refresh(e)
	t.bus.Post(task.event)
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
	t.recall(e)
	for _, set := range t.sets {
		set.locality.forget(e, t.executors.perHost[e.Host] == 0)
	}
}

func (t *taskScheduler) removeExecutor(e *executorState, loss Loss) {
	id := e.ID
	for _, task := range e.queue {
		task.set.mayCrash = task.set.mayCrash || loss.TasksToBlame
	}
	t.takeBackAll(e)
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
	for _, e := range t.executors.byID {
		t.takeBackAll(e)
	}
	for _, id := range slices.Sorted(maps.Keys(t.running)) {
		t.taskEnded(&executor.Outcome{TaskID: id, Err: &executor.KilledError{Reason: ErrStopped.Error(), Abandoned: true}})
	}
}
