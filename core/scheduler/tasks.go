package scheduler

import (
	"maps"
	"slices"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/units"
)

// taskScheduler gives free cores to task sets, in the order of their pools, and keeps track of running tasks.
type taskScheduler struct {
	*surroundings
	owner     *dagScheduler
	pools     *pools
	executors executorTable
	health    healthTracker

	sets       []*taskSetManager // until their last task ends
	running    map[int64]*runningTask
	nextTaskID int64

	round      int               // counts rounds of offers
	offered    []*taskSetManager // in this round
	loaded     []*executorState  // those with a batch to send
	starvation starvation
}

// runningTask is an attempt from its launch until it reports or its executor is lost.
type runningTask struct {
	executor.Task
	info     *event.TaskInfo
	set      *taskSetManager
	executor *executorState
	position int  // in set.attempts
	killed   bool // however it ends, nothing comes of it
}

func (t *runningTask) state() *taskState { return &t.set.tasks[t.info.Index] }

func (t *runningTask) slot() int { return t.state().slot }

func newTaskScheduler(env *surroundings, pools *pools) *taskScheduler {
	return &taskScheduler{
		surroundings: env,
		pools:        pools,
		executors:    executorTable{byID: map[string]*executorState{}, perHost: map[string]int{}, lost: map[string]bool{}},
		health:       healthTracker{surroundings: env},
		running:      map[int64]*runningTask{},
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
		t.health.takeFailures(set.failures)
	}
	set.zombie = true
	set.pool.members = remove(set.pool.members, schedulable(set))
	t.maybeForget(set)
}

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

// endRound reports whether it aborted a stage, which may have made room for another.
func (t *taskScheduler) endRound() (aborted bool) {
	for _, set := range t.offered {
		if set.zombie {
			continue
		}
		declined := set.spentIn == t.round && set.pending > 0
		set.locality.endRound(t.surroundings, declined)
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
	if e.batch = append(e.batch, &task.Task); len(e.batch) == 1 {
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
	t.executors.employ(e, t.taskCPUs)
	t.bus.Post(&event.ExecutorAdded{Time: t.now, Executor: info})
	t.log.Infof("executor %s at %s added, with %s", info.ID, info.Host, units.Plural(info.Cores, "core"))
}

// withdraw gives an executor no more tasks, and has none wait for it.
func (t *taskScheduler) withdraw(e *executorState) {
	t.executors.withdraw(e)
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

// distrust starts a new failure epoch for an executor that could not be read from. It still gets tasks.
func (t *taskScheduler) distrust(id string) {
	if e := t.executors.byID[id]; e != nil {
		e.failureEpoch = t.nextTaskID
	}
}

func (t *taskScheduler) abandonAll() {
	for _, id := range slices.Sorted(maps.Keys(t.running)) {
		t.taskEnded(&executor.Outcome{TaskID: id, Err: &executor.KilledError{Reason: ErrStopped.Error(), Abandoned: true}})
	}
}
