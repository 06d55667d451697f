package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// starvation is a period in which tasks are waiting and no executor could run one.
type starvation struct {
	since, warnAt time.Time // zero if there is no such period
	reason        string    // from the backend
	announced     string    // The reason that listeners were last given.
}

// watchStarvation warns at intervals while tasks starve, and fails those that have starved too long.
func (t *taskScheduler) watchStarvation() {
	s := &t.starvation
	defer t.announceStarvation()
	if t.executors.slots > 0 || len(t.sets) == 0 {
		s.since = time.Time{}
		return
	}
	if s.since.IsZero() {
		s.since, s.warnAt = t.now, t.now.Add(t.starvationTimeout)
	}
	if t.resourceTimeout > 0 {
		t.failStarved()
	}
	if len(t.sets) == 0 {
		s.since = time.Time{}
		return
	}
	if !t.now.Before(s.warnAt) {
		t.log.Warnf("tasks have waited %v for an executor: %s", t.now.Sub(s.since).Round(time.Second), t.whyStarved())
		s.warnAt = t.now.Add(t.starvationTimeout)
	}
	t.wakeBy(s.warnAt)
}

func (t *taskScheduler) announceStarvation() {
	reason := ""
	if !t.starvation.since.IsZero() {
		reason = t.whyStarved()
	}
	if reason != t.starvation.announced {
		t.starvation.announced = reason
		t.bus.Post(&event.ExecutorsAwaited{Reason: reason})
	}
}

func (t *taskScheduler) failStarved() {
	for _, set := range slices.Clone(t.sets) {
		if set.zombie {
			continue
		}
		since := t.starvation.since
		if set.submitted.After(since) {
			since = set.submitted
		}
		if deadline := since.Add(t.resourceTimeout); t.now.Before(deadline) {
			t.wakeBy(deadline)
			continue
		}
		t.owner.abort(set.stage, &JobError{
			Cause: fmt.Errorf("no executor came in %v (%s): %s", t.resourceTimeout, conf.ResourceTimeout.Key, t.whyStarved()),
		})
	}
}

func (t *taskScheduler) whyStarved() string {
	if t.executors.staying > 0 {
		return fmt.Sprintf("%s is %d, and no executor has that many cores", conf.TaskCPUs.Key, t.taskCPUs)
	}
	if len(t.executors.byID) > 0 {
		return cmp.Or(t.starvation.reason, "those that are left are draining")
	}
	return cmp.Or(t.starvation.reason, "none has registered")
}
