package scheduler

import (
	"time"

	"github.com/ferro/ferro/core/event"
)

// pendingList holds the indexes of tasks that wait on the driver, with the next to launch at the end of the slice. A
// task can be in several lists. It is not removed from them when it launches; trim drops it later.
type pendingList []int32

// trim drops launched tasks from the front, and reports whether any task is left.
func (q *pendingList) trim(tasks []taskState) bool {
	n := len(*q)
	for n > 0 && !tasks[(*q)[n-1]].isPending {
		n--
	}
	*q = (*q)[:n]
	return n > 0
}

// locality is delay scheduling for one task set: its pending tasks by where they would like to run, and how long they
// have waited.
type locality struct {
	locations                    [][]Location // by task; nil if none has any
	byExecutor, byHost           map[string]*pendingList
	noPreference, withPreference pendingList

	level event.Locality // the farthest that tasks may go
	since time.Time      // when the wait at that level began

	launched bool           // A task with a preference was launched in this round.
	nearest  event.Locality // The nearest level at which one was.
}

// add adds a task to the list of each executor and host that it prefers. It ignores places that have no executor,
// since the task would wait for those in vain.
func (l *locality) add(index int, executors *executorTable) {
	list := &l.noPreference
	if l.locations != nil {
		for _, place := range l.locations[index] {
			if e := executors.byID[place.ExecutorID]; e.stays() {
				place.Host = e.Host
				push(&l.byExecutor, e.ID, index)
			}
			if executors.perHost[place.Host] > 0 {
				push(&l.byHost, place.Host, index)
				list = &l.withPreference
			}
		}
	}
	*list = append(*list, int32(index))
}

func push(lists *map[string]*pendingList, key string, index int) {
	if *lists == nil {
		*lists = map[string]*pendingList{}
	}
	list := (*lists)[key]
	if list == nil {
		list = new(pendingList)
		(*lists)[key] = list
	}
	*list = append(*list, int32(index))
}

func (l *locality) forget(e *executorState, lastOnHost bool) {
	delete(l.byExecutor, e.ID)
	if lastOnHost {
		delete(l.byHost, e.Host)
	}
}

// allowed returns the farthest level at which tasks may launch now. It moves on from a level when no pending task wants
// that level, or when the wait for it is over.
func (l *locality) allowed(env *environment, tasks []taskState) event.Locality {
	for ; l.level < event.Anywhere; l.level++ {
		lists, deadline := l.byExecutor, l.since.Add(env.localityWait[l.level])
		if l.level == event.NodeLocal {
			lists = l.byHost
		}
		switch {
		case !anyPending(lists, tasks):
			l.since = env.now
		case !env.now.Before(deadline):
			l.since = deadline
		default:
			return l.level
		}
	}
	return l.level
}

func anyPending(lists map[string]*pendingList, tasks []taskState) bool {
	for key, list := range lists {
		if list.trim(tasks) {
			return true
		}
		delete(lists, key)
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
