package scheduler

import (
	"fmt"
	"slices"
	"time"

	"github.com/ferro/ferro/core/conf"
)

type exclusionSettings struct {
	timeout                                      time.Duration
	taskAttemptsPerExecutor, taskAttemptsPerHost int
	stageTasksPerExecutor, stageExecutorsPerHost int
	appTasksPerExecutor, appExecutorsPerHost     int
}

func readExclusion(c *conf.Conf) *exclusionSettings {
	if !conf.ExcludeOnFailure.Get(c) {
		return nil
	}
	return &exclusionSettings{
		timeout:                 conf.ExcludeTimeout.Get(c),
		taskAttemptsPerExecutor: conf.ExcludeTaskAttemptsPerExecutor.Get(c),
		taskAttemptsPerHost:     conf.ExcludeTaskAttemptsPerNode.Get(c),
		stageTasksPerExecutor:   conf.ExcludeStageTasksPerExecutor.Get(c),
		stageExecutorsPerHost:   conf.ExcludeStageExecutorsPerNode.Get(c),
		appTasksPerExecutor:     conf.ExcludeAppTasksPerExecutor.Get(c),
		appExecutorsPerHost:     conf.ExcludeAppExecutorsPerNode.Get(c),
	}
}

// taskSetFailures counts where the tasks of one set have failed. A nil one has counted nothing.
type taskSetFailures struct {
	rules              *exclusionSettings
	onExecutor, onHost map[taskAt]int
	tasksOnExecutor    map[string]int // different tasks that have failed there
	executorsOnHost    map[string]int // that the whole set avoids
	executors          []*executorState
	last               *JobError
	lastOfTask         map[int]*JobError
}

type taskAt struct {
	index int
	place string
}

func newTaskSetFailures(rules *exclusionSettings) *taskSetFailures {
	return &taskSetFailures{
		rules: rules, onExecutor: map[taskAt]int{}, onHost: map[taskAt]int{},
		tasksOnExecutor: map[string]int{}, executorsOnHost: map[string]int{}, lastOfTask: map[int]*JobError{},
	}
}

func (f *taskSetFailures) record(index int, e *executorState, failure *JobError) {
	f.last, f.lastOfTask[index] = failure, failure
	f.onHost[taskAt{index, e.Host}]++
	f.onExecutor[taskAt{index, e.ID}]++
	if f.onExecutor[taskAt{index, e.ID}] > 1 {
		return
	}
	f.tasksOnExecutor[e.ID]++
	if f.tasksOnExecutor[e.ID] == 1 {
		f.executors = append(f.executors, e)
	}
	if f.tasksOnExecutor[e.ID] == f.rules.stageTasksPerExecutor {
		f.executorsOnHost[e.Host]++
	}
}

func (f *taskSetFailures) taskAvoids(index int, e *executorState) bool {
	return f != nil && (f.onExecutor[taskAt{index, e.ID}] >= f.rules.taskAttemptsPerExecutor ||
		f.onHost[taskAt{index, e.Host}] >= f.rules.taskAttemptsPerHost)
}

func (f *taskSetFailures) setAvoids(e *executorState) bool {
	return f != nil && (f.tasksOnExecutor[e.ID] >= f.rules.stageTasksPerExecutor ||
		f.executorsOnHost[e.Host] >= f.rules.stageExecutorsPerHost)
}

// avoids reports whether no task of the set may run on e.
func (set *taskSetManager) avoids(e *executorState) bool {
	return set.failures.setAvoids(e) || set.scheduler.health.excludes(e)
}

// unschedulable returns an error if the first pending task is excluded from every executor, as it would wait for ever.
func (set *taskSetManager) unschedulable() *JobError {
	t := set.scheduler
	if set.failures == nil && len(t.health.excluded) == 0 {
		return nil
	}
	list := &set.locality.noPreference
	if !list.trim(set.tasks) {
		list = &set.locality.withPreference
	}
	for _, index := range slices.Backward(*list) {
		if set.tasks[index].isPending {
			return set.excludedEverywhere(int(index))
		}
	}
	return nil
}

func (set *taskSetManager) excludedEverywhere(index int) *JobError {
	for _, e := range set.scheduler.executors.byID {
		if e.slots > 0 && !set.avoids(e) && !set.failures.taskAvoids(index, e) {
			return nil
		}
	}
	nowhere := fmt.Sprintf("%s leaves no executor for partition %d", conf.ExcludeOnFailure.Key, set.tasks[index].partition)
	if set.failures == nil {
		return &JobError{Cause: fmt.Errorf("%s: tasks of earlier stages have failed on all of them", nowhere)}
	}
	failure := *set.failures.last
	if own := set.failures.lastOfTask[index]; own != nil {
		failure = *own
	}
	failure.Cause = fmt.Errorf("%w (%s)", failure.Cause, nowhere)
	return &failure
}
