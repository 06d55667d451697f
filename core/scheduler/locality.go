package scheduler

import (
	"time"

	"github.com/ferro/ferro/core/event"
)

// taskQueue holds task indexes, its front last. A task is in several queues, and is left in them when it launches.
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

	launched bool           // a task with a preference, in this round
	nearest  event.Locality // of those
}

// enqueue ignores places where there is no executor, since waiting for those would be in vain.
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

// allowed returns the farthest level at which tasks may launch now.
// A level is left when no task is left for it or its wait is over.
func (l *locality) allowed(env *surroundings, tasks []taskState) event.Locality {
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

// endRound starts the wait afresh if the set launched tasks and left no core idle. Otherwise idle cores run it down.
func (l *locality) endRound(env *surroundings, declined bool) {
	if l.launched && !declined {
		l.level, l.since = l.nearest, env.now
	}
	l.launched = false
	if declined && len(l.withPreference) > 0 && l.level < event.Anywhere {
		env.wakeBy(l.since.Add(env.localityWait[l.level]))
	}
}
