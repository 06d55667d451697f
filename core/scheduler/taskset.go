package scheduler

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// taskSetManager is Spark's TaskSetManager. It places and retries the tasks of one stage attempt. A task is
// known by its index in tasks.
type taskSetManager struct {
	share
	scheduler *taskScheduler
	pool      *pool
	stage     *stage
	shared    *executor.Stage
	submitted time.Time

	tasks    []taskState // by rising slot
	unfilled int
	pending  int            // The tasks that wait on the driver.
	queued   int            // The tasks that wait in executors' queues.
	attempts []*runningTask // Those that are running or queued, in no order.

	typicalRunTime time.Duration // It is 0 until a task has succeeded.
	// mayCrash is set once an executor has died with tasks of the set in its queue. The driver may not have heard which
	// of them was running, so no more are queued, and the next crash is blamed on the right one.
	mayCrash bool

	locality    locality
	speculation speculation
	failures    *taskSetFailures // nil unless exclusion is on and a task has failed

	round int   // The last round in which it was offered a core.
	phase phase // how far it has got in that round

	zombie    bool // It launches nothing more.
	forgotten bool // It is a zombie whose last task has ended.
}

type taskState struct {
	slot, partition    int
	attempts, failures int32
	running            int32 // Its attempts that are running or queued.
	isPending          bool  // It waits on the driver for a core.
	filled             bool  // an attempt, perhaps of an earlier set, has filled its slot
	speculated         bool  // it is listed for a second copy, or has one
}

// phase is a kind of task to look for. A round goes through them in order.
type phase uint8

const (
	onThisExecutor phase = iota
	onThisHost
	withNoPreference
	fromElsewhere
	speculative
	phases
)

func newTaskSetManager(
	t *taskScheduler, s *stage, shared *executor.Stage, tasks []taskState, locations [][]Location, job *activeJob,
) *taskSetManager {
	set := &taskSetManager{
		share:     share{weight: 1, jobID: job.handle.id, stageID: shared.ID},
		scheduler: t, pool: job.pool, stage: s, shared: shared, submitted: t.now, tasks: tasks, unfilled: len(tasks),
		locality: locality{locations: locations, since: t.now},
	}
	if job.pool.fair {
		set.name = "TaskSet_" + strconv.Itoa(shared.ID) + "." + strconv.Itoa(shared.Attempt)
	}
	if locations == nil {
		set.locality.noPreference = make(pendingList, 0, len(tasks))
	}
	for index := len(tasks) - 1; index >= 0; index-- {
		set.maybeRequeue(index)
	}
	return set
}

// maybeRequeue makes a task the first of the pending ones if nothing else is going to fill its slot.
func (set *taskSetManager) maybeRequeue(index int) {
	task := &set.tasks[index]
	if set.zombie || task.filled || task.isPending || task.running > 0 {
		return
	}
	task.isPending, task.speculated = true, false
	set.pending++
	set.locality.add(index, &set.scheduler.executors)
}

func (set *taskSetManager) clearPending(task *taskState) {
	if task.isPending {
		task.isPending = false
		set.pending--
	}
}

func (set *taskSetManager) wantsCores() bool {
	return set.pending > 0 || len(set.speculation.slow) > 0
}

// launchOne tries each free executor in turn with the tasks of the current phase. When no executor suits any of them,
// it moves on to the next phase.
func (set *taskSetManager) launchOne(round int) bool {
	t := set.scheduler
	if set.round != round {
		set.round, set.phase = round, onThisExecutor
		t.offered = append(t.offered, set)
	}
	for ; set.phase < phases; set.phase++ {
		if !set.isOpen(set.phase) {
			continue
		}
		for range t.executors.free {
			e := t.executors.offer()
			if index, level, ok := set.pick(set.phase, e); ok {
				t.launch(set, index, e, level)
				return true
			}
		}
	}
	return false
}

// isOpen reports whether a phase has pending tasks that delay scheduling allows to launch.
func (set *taskSetManager) isOpen(phase phase) bool {
	l, env := &set.locality, set.scheduler.environment
	switch phase {
	case onThisExecutor:
		return len(l.byExecutor) > 0
	case onThisHost:
		return len(l.byHost) > 0 && l.allowed(env, set.tasks) >= event.NodeLocal
	case withNoPreference:
		return l.noPreference.trim(set.tasks)
	case fromElsewhere:
		return l.withPreference.trim(set.tasks) && l.allowed(env, set.tasks) == event.Anywhere
	}
	return len(set.speculation.slow) > 0
}

// pick finds a task of a phase for an executor.
func (set *taskSetManager) pick(phase phase, e *executorState) (index int, level event.Locality, ok bool) {
	if set.avoids(e) {
		return 0, 0, false
	}
	l := &set.locality
	var list *pendingList
	switch phase {
	case onThisExecutor:
		list, level = l.byExecutor[e.ID], event.ProcessLocal
	case onThisHost:
		list, level = l.byHost[e.Host], event.NodeLocal
	case withNoPreference:
		list, level = &l.noPreference, event.ProcessLocal // as Spark reports it
	case fromElsewhere:
		list, level = &l.withPreference, event.Anywhere
	default:
		index, ok = set.pickSlow(e)
		return index, event.Anywhere, ok
	}
	if list == nil || !list.trim(set.tasks) {
		return 0, 0, false
	}
	for _, index := range slices.Backward(*list) {
		if set.tasks[index].isPending && !set.failures.taskAvoids(int(index), e) {
			if phase != withNoPreference {
				l.launchedAt(level)
			}
			return int(index), level, true
		}
	}
	return 0, 0, false
}

func (set *taskSetManager) addAttempt(task *runningTask) {
	state := task.state()
	set.clearPending(state)
	state.running++
	task.position = len(set.attempts)
	set.attempts = append(set.attempts, task)
}

// addRunning counts tasks that have started or ended toward the shares of the set and its pools.
func (set *taskSetManager) addRunning(n int) {
	set.running += n
	set.pool.addRunning(n)
}

func (set *taskSetManager) removeAttempt(task *runningTask) {
	task.state().running--
	last := len(set.attempts) - 1
	moved := set.attempts[last]
	moved.position, set.attempts[task.position] = task.position, moved
	set.attempts[last] = nil
	set.attempts = set.attempts[:last]
}

// markFilled records that a slot needs no more attempts, and kills those that this set has running.
func (set *taskSetManager) markFilled(slot int) {
	index, found := slot, slot < len(set.tasks) && set.tasks[slot].slot == slot
	if !found {
		index, found = slices.BinarySearchFunc(set.tasks, slot,
			func(task taskState, slot int) int { return cmp.Compare(task.slot, slot) })
	}
	if !found {
		return
	}
	task := &set.tasks[index]
	task.filled = true
	set.unfilled--
	set.clearPending(task)
	if task.running == 0 {
		return
	}
	for _, other := range set.attempts {
		if other.info.Index == index {
			set.scheduler.kill(other, "another attempt has succeeded")
		}
	}
}

// requeueLost runs again the tasks whose output has been lost.
func (set *taskSetManager) requeueLost() {
	for index := len(set.tasks) - 1; index >= 0; index-- {
		if task := &set.tasks[index]; task.filled && !set.stage.filled(task.slot) {
			task.filled = false
			set.unfilled++
			set.maybeRequeue(index)
		}
	}
}
