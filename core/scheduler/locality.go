package scheduler

import (
	"time"

	"github.com/ferro/ferro/core/event"
)

// taskQueue holds task indexes, with the front of the queue at the end of the slice. A task can be in several queues.
// It is not removed from them when it launches; trim drops it later.
type taskQueue []int32

// trim drops launched tasks from the front, and reports whether any task is left.
func (q *taskQueue) trim(tasks []taskState) bool {
	n := len(*q)
	for n > 0 && !tasks[(*q)[n-1]].queued {
		n--
	}
	*q = (*q)[:n]
	return n > 0
}

// locality is delay scheduling for one task set: its queued tasks by where they would like to run, and how long they
// have waited.
type locality struct {
	locations                    [][]Location // by task; nil if none has any
	byExecutor, byHost           map[string]*taskQueue
	noPreference, withPreference taskQueue

	level event.Locality // the farthest that tasks may go
	since time.Time      // when the wait at that level began

	launched bool           // A task with a preference was launched in this round.
	nearest  event.Locality // The nearest level at which one was.
}

// enqueue adds a task to the queue of each executor and host that it prefers. It ignores places that have no executor,
// since the task would wait for those in vain.
func (l *locality) enqueue(index int, executors *executorTable) {
	queue := &l.noPreference
	if l.locations != nil {
		for _, place := range l.locations[index] {
			if e := executors.byID[place.ExecutorID]; e.stays() {
				place.Host = e.Host
				push(&l.byExecutor, e.ID, index)
			}
			if executors.perHost[place.Host] > 0 {
				push(&l.byHost, place.Host, index)
				queue = &l.withPreference
			}
		}
	}
	*queue = append(*queue, int32(index))
}

func push(queues *map[string]*taskQueue, key string, index int) {
	if *queues == nil {
		*queues = map[string]*taskQueue{}
	}
	queue := (*queues)[key]
	if queue == nil {
		queue = new(taskQueue)
		(*queues)[key] = queue
	}
	*queue = append(*queue, int32(index))
}

func (l *locality) forget(e *executorState, lastOnHost bool) {
	delete(l.byExecutor, e.ID)
	if lastOnHost {
		delete(l.byHost, e.Host)
	}
}

// allowed returns the farthest level at which tasks may launch now. It moves on from a level when no queued task wants
// that level, or when the wait for it is over.
func (l *locality) allowed(env *environment, tasks []taskState) event.Locality {
	for ; l.level < event.Anywhere; l.level++ {
		queues, deadline := l.byExecutor, l.since.Add(env.localityWait[l.level])
		if l.level == event.NodeLocal {
			queues = l.byHost
		}
		switch {
		case !anyQueued(queues, tasks):
			l.since = env.now
		case !env.now.Before(deadline):
			l.since = deadline
		default:
			return l.level
		}
	}
	return l.level
}

func anyQueued(queues map[string]*taskQueue, tasks []taskState) bool {
	for key, queue := range queues {
		if queue.trim(tasks) {
			return true
		}
		delete(queues, key)
	}
	return false
}

func (l *locality) launchedAt(level event.Locality) {
	if !l.launched || level < l.nearest {
		l.launched, l.nearest = true, level
	}
}

// endRound restarts the wait if the set launched tasks in this round and declined no core. While it declines cores,
// the wait keeps running out.
func (l *locality) endRound(env *environment, declined bool) {
	if l.launched && !declined {
		l.level, l.since = l.nearest, env.now
	}
	l.launched = false
	if declined && len(l.withPreference) > 0 && l.level < event.Anywhere {
		env.wakeBy(l.since.Add(env.localityWait[l.level]))
	}
}
