package scheduler

import (
	"slices"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/units"
)

// healthTracker excludes executors and hosts from the whole application, for a time.
// It counts only failures in task sets that went on to succeed: the others are more likely the job's fault.
type healthTracker struct {
	*environment
	failures []failureRecord // oldest first
	excluded []failureRecord // oldest first
	byID     map[string]bool
	perHost  map[string]int // excluded executors
}

// failureRecord counts the tasks of one set that failed on an executor. It stops counting once it expires.
type failureRecord struct {
	executorID, host string
	tasks            int
	expires          time.Time
}

func (h *healthTracker) excludes(e *executorState) bool {
	return len(h.excluded) > 0 && (h.byID[e.ID] || h.perHost[e.Host] >= h.exclusion.appExecutorsPerHost)
}

// addFailures records the failures of a task set that has succeeded, and excludes the executors that now have too
// many.
func (h *healthTracker) addFailures(failures *taskSetFailures) {
	for _, e := range failures.executors {
		latest := failureRecord{e.ID, e.Host, failures.tasksOnExecutor[e.ID], h.now.Add(h.exclusion.timeout)}
		h.failures = append(h.failures, latest)
		tasks := 0
		for _, s := range h.failures {
			if s.executorID == e.ID && s.expires.After(h.now) {
				tasks += s.tasks
			}
		}
		if tasks >= h.exclusion.appTasksPerExecutor && !h.byID[e.ID] {
			h.exclude(latest)
			h.log.Warnf("executor %s at %s gets no tasks for %v, since %s failed there",
				e.ID, e.Host, h.exclusion.timeout, units.Plural(tasks, "task"))
		}
	}
}

func (h *healthTracker) exclude(s failureRecord) {
	if h.byID == nil {
		h.byID, h.perHost = map[string]bool{}, map[string]int{}
	}
	h.excluded = append(h.excluded, s)
	h.byID[s.executorID] = true
	h.perHost[s.host]++
	h.bus.Post(&event.ExecutorExcluded{Time: h.now, ExecutorID: s.executorID})
}

// expire forgets old failures, and ends the exclusions whose time is up.
func (h *healthTracker) expire() {
	for len(h.failures) > 0 && !h.failures[0].expires.After(h.now) {
		h.failures = slices.Delete(h.failures, 0, 1)
	}
	for len(h.excluded) > 0 {
		s := h.excluded[0]
		if s.expires.After(h.now) {
			h.wakeBy(s.expires)
			return
		}
		h.excluded = slices.Delete(h.excluded, 0, 1)
		delete(h.byID, s.executorID)
		h.perHost[s.host]--
		if h.perHost[s.host] == 0 {
			delete(h.perHost, s.host)
		}
		h.bus.Post(&event.ExecutorUnexcluded{Time: h.now, ExecutorID: s.executorID})
	}
}
