package scheduler

import (
	"slices"
	"time"

	"github.com/ferro/ferro/core/event"
)

// A short task takes less time than a round trip to its executor. So a busy executor is sent more tasks than it has
// slots. It keeps them in a queue, and starts the first whenever a running task ends. The driver hears of those ends in
// order, so it knows which tasks have started without being told.
//
// Queues must not change who gets a core. So they hold the tasks of only one set, which the pools would give every
// core to anyway, and the driver recalls the tasks as soon as that stops being true. Until it starts, a queued task
// counts toward no pool's share and appears in no event.
const (
	// queueSpan is about how long the tasks of a full queue take. Tasks that are longer than this are not queued.
	queueSpan = 50 * time.Millisecond
	// maxQueuedPerSlot bounds the queues of the very shortest tasks.
	maxQueuedPerSlot = 256
	// overdueAfter is the wait after which a queue is taken to be stuck behind a long task.
	overdueAfter = 2 * queueSpan
	// spareGrace is how long tasks stay queued once there is a spare core for them elsewhere. At the end of a stage most
	// of them finish in that time, which saves recalling them.
	spareGrace = 5 * time.Millisecond
)

// executorQueues is what the driver knows of the queues as a whole.
type executorQueues struct {
	owner   *taskSetManager  // The set whose tasks may be queued. It may be nil.
	holders []*executorState // The executors whose queues may hold tasks that have not been recalled.
	// active lists the executors on which a task has been launched or has ended since the queues were last filled.
	// Only those get more, so nothing is queued again behind a task that has held up a queue.
	active []*executorState

	reviewAt   time.Time // When to look for overdue queues.
	spareSince time.Time // When a core was first left idle or given to another set, or zero.
}

func (t *taskScheduler) markActive(e *executorState) {
	if t.queuer != nil && !e.isActive {
		e.isActive = true
		t.queues.active = append(t.queues.active, e)
	}
}

// manageQueues follows a round of offers. It recalls the queued tasks that should run elsewhere or later, and tops up
// the queues.
func (t *taskScheduler) manageQueues() {
	q := &t.queues
	if claimant, _ := t.pools.root.claimants(); claimant != q.owner || claimant == nil || claimant.queued == 0 {
		t.recallAll()
		q.owner = claimant
	}
	if q.owner != nil && t.executors.free == 0 && q.spareSince.IsZero() {
		t.fillQueues(q.owner)
	}
	for _, e := range q.active {
		e.isActive = false
	}
	q.active = q.active[:0]
	if len(q.holders) == 0 {
		return
	}
	if t.executors.free > 0 {
		t.noteSpareCore()
	}
	if !q.spareSince.IsZero() && t.reached(q.spareSince.Add(spareGrace)) {
		t.recallAll()
	} else if t.reached(q.reviewAt) {
		t.recallOverdue()
	}
}

// noteSpareCore records that a core which a queued task could have had is idle, or has gone to another set.
func (t *taskScheduler) noteSpareCore() {
	if q := &t.queues; len(q.holders) > 0 && q.spareSince.IsZero() {
		q.spareSince = t.now
	}
}

func (t *taskScheduler) fillQueues(set *taskSetManager) {
	if set.pending == 0 || t.executors.slots == 0 {
		return
	}
	// Near the end of a stage, what is left is split evenly.
	evenShare := (set.pending + set.queued + t.executors.slots - 1) / t.executors.slots
	depth := min(set.queueDepth(), evenShare)
	for _, e := range t.queues.active {
		if e.isRecalling() {
			continue
		}
		// A task that would run far from its data is not queued, since a nearer core may come free first.
		for phase := onThisExecutor; phase < fromElsewhere && len(e.queue) < depth*e.slots; {
			if set.isOpen(phase) {
				if index, locality, ok := set.pick(phase, e); ok {
					t.enqueue(set, index, e, locality)
					continue
				}
			}
			phase++
		}
	}
	set.locality.endRound(t.environment, false)
}

// queueDepth returns how many of the set's tasks may be queued for each slot.
func (set *taskSetManager) queueDepth() int {
	switch {
	case set.mayCrash:
		return 0
	case set.typicalRunTime == 0:
		return 1
	}
	return int(min(queueSpan/set.typicalRunTime, maxQueuedPerSlot))
}

// recordRunTime keeps a moving average, which soon forgets the first tasks' wait for their code.
func (set *taskSetManager) recordRunTime(latest time.Duration) {
	if set.typicalRunTime > 0 {
		latest = (set.typicalRunTime + latest) / 2
	}
	set.typicalRunTime = max(latest, 1)
}

func (t *taskScheduler) enqueue(set *taskSetManager, index int, e *executorState, locality event.Locality) {
	q := &t.queues
	if len(q.holders) == 0 {
		q.reviewAt = t.now.Add(overdueAfter)
	}
	if !e.isHolder {
		e.isHolder = true
		q.holders = append(q.holders, e)
	}
	task := t.send(set, index, e, locality)
	task.isQueued = true
	set.queued++
	e.queue = append(e.queue, task)
}

// unqueue takes a task out of its executor's queue, because it has started or has come back.
func (task *runningTask) unqueue() {
	if e := task.executor; e.queue[0] == task {
		e.queue[0], e.queue = nil, e.queue[1:]
	} else {
		e.queue = remove(e.queue, task)
	}
	task.isQueued = false
	task.set.queued--
}

// startQueued records that a queued task started at the given time, or on arrival if that was later.
func (t *taskScheduler) startQueued(task *runningTask, at time.Time) {
	task.unqueue()
	if at.After(task.info.LaunchTime) {
		task.info.LaunchTime = at
	}
	t.start(task)
	if task.killed {
		t.launcher.KillTask(task.executor.ID, task.ID, task.killReason)
	}
}

// isRecalling reports whether the executor has yet to answer a recall. Nothing is queued behind a recalled task.
func (e *executorState) isRecalling() bool {
	return len(e.queue) > 0 && e.queue[len(e.queue)-1].isRecalled
}

// recall asks an executor to give back its queued tasks. Some may start before the request arrives.
func (t *taskScheduler) recall(e *executorState) {
	if len(e.queue) == 0 || e.isRecalling() {
		return
	}
	for _, task := range e.queue {
		task.isRecalled = true
	}
	t.queuer.RecallTasks(e.ID)
}

func (t *taskScheduler) recallAll() {
	q := &t.queues
	for _, e := range q.holders {
		t.recall(e)
		e.isHolder = false
	}
	q.holders, q.spareSince = q.holders[:0], time.Time{}
}

func (t *taskScheduler) recallOverdue() {
	q := &t.queues
	q.holders = slices.DeleteFunc(q.holders, func(e *executorState) bool {
		if len(e.queue) > 0 && t.now.Sub(e.queue[0].info.LaunchTime) >= overdueAfter {
			t.recall(e)
		}
		e.isHolder = len(e.queue) > 0 && !e.isRecalling()
		return !e.isHolder
	})
	q.reviewAt = t.now.Add(overdueAfter)
	if len(q.holders) > 0 {
		t.wakeBy(q.reviewAt)
	} else {
		q.spareSince = time.Time{}
	}
}

// takeBack makes a queued task pending again, as if it had never been sent.
func (t *taskScheduler) takeBack(task *runningTask) {
	set := task.set
	task.unqueue()
	delete(t.running, task.ID)
	set.removeAttempt(task)
	set.maybeRequeue(task.info.Index)
	t.maybeForget(set)
}

// takeBackAll empties the queue of an executor that will never report again.
func (t *taskScheduler) takeBackAll(e *executorState) {
	for _, task := range slices.Backward(slices.Clone(e.queue)) {
		t.takeBack(task)
	}
}
