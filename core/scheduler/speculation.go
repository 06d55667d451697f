package scheduler

import (
	"slices"
	"time"

	"github.com/ferro/ferro/core/conf"
)

type speculationSettings struct {
	interval, minRuntime time.Duration
	smallSetThreshold    time.Duration // 0 if unset
	quantile, multiplier float64
}

func readSpeculation(c *conf.Conf) *speculationSettings {
	if !conf.Speculation.Get(c) {
		return nil
	}
	return &speculationSettings{
		interval:          conf.SpeculationInterval.Get(c),
		minRuntime:        conf.SpeculationMinRuntime.Get(c),
		smallSetThreshold: conf.SpeculationThreshold.Get(c),
		quantile:          conf.SpeculationQuantile.Get(c),
		multiplier:        conf.SpeculationMultiplier.Get(c),
	}
}

// speculation finds the tasks of one set that are worth a second copy.
type speculation struct {
	durations []time.Duration // of the tasks that succeeded
	checkAt   time.Time
	slow      []*runningTask // waiting for their copy
}

func (set *taskSetManager) recordDuration(task *runningTask) {
	if t := set.scheduler; t.speculation != nil {
		set.speculation.durations = append(set.speculation.durations, t.now.Sub(task.info.LaunchTime))
	}
}

func (t *taskScheduler) speculate() {
	if t.speculation == nil {
		return
	}
	for _, set := range t.sets {
		if set.zombie {
			continue
		}
		if !t.now.Before(set.speculation.checkAt) {
			set.speculation.checkAt = t.now.Add(t.speculation.interval)
			set.findSlow()
		}
		t.wakeBy(set.speculation.checkAt)
	}
}

func (set *taskSetManager) findSlow() {
	t, s := set.scheduler, &set.speculation
	s.slow = slices.DeleteFunc(s.slow, func(task *runningTask) bool { return !set.stillSlow(task) })
	threshold, ok := set.slowThreshold()
	if !ok {
		return
	}
	for _, task := range set.attempts {
		if state := task.state(); !state.speculated && set.stillSlow(task) && t.now.Sub(task.info.LaunchTime) > threshold {
			state.speculated = true
			s.slow = append(s.slow, task)
		}
	}
}

// slowThreshold returns how long a task must have run to be worth a copy. It reports false while too few have finished
// to tell.
func (set *taskSetManager) slowThreshold() (time.Duration, bool) {
	rules, durations := set.scheduler.speculation, set.speculation.durations
	if len(durations) >= max(int(rules.quantile*float64(len(set.tasks))), 1) {
		slices.Sort(durations)
		return max(time.Duration(rules.multiplier*float64(durations[len(durations)/2])), rules.minRuntime), true
	}
	small := len(set.attempts) > 0 && len(set.tasks) <= set.attempts[0].executor.slots
	return rules.smallSetThreshold, small && rules.smallSetThreshold > 0
}

// stillSlow reports whether a task is still running, has not been killed, and has no second copy yet.
func (set *taskSetManager) stillSlow(task *runningTask) bool {
	return set.scheduler.running[task.ID] != nil && !task.isQueued && !task.killed && task.state().running == 1
}

// pickSlow finds a task to copy onto e. The copy goes to another host, since the host may be why it is slow.
func (set *taskSetManager) pickSlow(e *executorState) (index int, ok bool) {
	s := &set.speculation
	for i, task := range s.slow {
		if task.executor.Host != e.Host && set.stillSlow(task) && !set.failures.taskAvoids(task.info.Index, e) {
			s.slow = slices.Delete(s.slow, i, i+1)
			return task.info.Index, true
		}
	}
	return 0, false
}
