package scheduler

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// taskSetManager is Spark's TaskSetManager. It queues, places and retries the tasks of one stage attempt. A task is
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
	pending  int            // tasks that are queued
	attempts []*runningTask // those running, in no order

	locality    locality
	speculation speculation
	failures    *taskSetFailures // nil unless exclusion is on and a task has failed

	round int   // The last round in which it was offered a core.
	phase phase // how far it has got in that round

	zombie    bool // It launches nothing more.
	forgotten bool // It is a zombie whose last task has ended.
}

type taskState struct {
	slot, partition             int
	attempts, failures, running int32
	queued                      bool // it waits for a core
	filled                      bool // an attempt, perhaps of an earlier set, has filled its slot
	speculated                  bool // it is listed for a second copy, or has one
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
		set.locality.noPreference = make(taskQueue, 0, len(tasks))
	}
	for index := len(tasks) - 1; index >= 0; index-- {
		set.maybeRequeue(index)
	}
	return set
}

// maybeRequeue puts a task at the front of the queue if nothing else is going to fill its slot.
func (set *taskSetManager) maybeRequeue(index int) {
	task := &set.tasks[index]
	if set.zombie || task.filled || task.queued || task.running > 0 {
		return
	}
	task.queued, task.speculated = true, false
	set.pending++
	set.locality.enqueue(index, &set.scheduler.executors)
}

func (set *taskSetManager) dequeue(task *taskState) {
	if task.queued {
		task.queued = false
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
		if !set.phaseIsOpen() {
			continue
		}
		for range t.executors.free {
			e := t.executors.offer()
			if index, level, ok := set.pick(e); ok {
				t.launch(set, index, e, level)
				return true
			}
		}
	}
	return false
}

// phaseIsOpen reports whether the current phase has queued tasks that delay scheduling allows to launch.
func (set *taskSetManager) phaseIsOpen() bool {
	l, env := &set.locality, set.scheduler.environment
	switch set.phase {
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

// pick finds a task of the current phase for an executor.
func (set *taskSetManager) pick(e *executorState) (index int, level event.Locality, ok bool) {
	if set.avoids(e) {
		return 0, 0, false
	}
	l := &set.locality
	var queue *taskQueue
	switch set.phase {
	case onThisExecutor:
		queue, level = l.byExecutor[e.ID], event.ProcessLocal
	case onThisHost:
		queue, level = l.byHost[e.Host], event.NodeLocal
	case withNoPreference:
		queue, level = &l.noPreference, event.ProcessLocal // as Spark reports it
	case fromElsewhere:
		queue, level = &l.withPreference, event.Anywhere
	default:
		index, ok = set.pickSlow(e)
		return index, event.Anywhere, ok
	}
	if queue == nil || !queue.trim(set.tasks) {
		return 0, 0, false
	}
	for _, index := range slices.Backward(*queue) {
		if set.tasks[index].queued && !set.failures.taskAvoids(int(index), e) {
			if set.phase != withNoPreference {
				l.launchedAt(level)
			}
			return int(index), level, true
		}
	}
	return 0, 0, false
}

func (set *taskSetManager) addAttempt(task *runningTask) {
	state := task.state()
	set.dequeue(state)
	state.attempts++
	state.running++
	task.position = len(set.attempts)
	set.attempts = append(set.attempts, task)
	set.running++
	set.pool.addRunning(1)
}

func (set *taskSetManager) removeAttempt(task *runningTask) {
	task.state().running--
	last := len(set.attempts) - 1
	moved := set.attempts[last]
	moved.position, set.attempts[task.position] = task.position, moved
	set.attempts[last] = nil
	set.attempts = set.attempts[:last]
	set.running--
	set.pool.addRunning(-1)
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
	set.dequeue(task)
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
