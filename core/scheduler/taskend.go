package scheduler

import (
	"errors"
	"slices"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/kernel"
)

// taskEnded frees a task's core and acts on how it ended. It ignores a task that is not running, since that was
// already reported or was lost with its executor.
func (t *taskScheduler) taskEnded(outcome *executor.Outcome) {
	task := t.running[outcome.TaskID]
	if task == nil {
		return
	}
	set, e, endedAt := task.set, task.executor, t.now.Add(-outcome.Age)
	if task.isQueued { // Its report has overtaken that of the task before it.
		t.startQueued(task, endedAt.Add(-outcome.Metrics.RunTime))
	}
	delete(t.running, task.ID)
	e.running, e.idleSince = remove(e.running, task), t.now
	set.removeAttempt(task)
	set.addRunning(-1)
	reason := t.announceEnd(task, outcome, endedAt)
	if len(e.queue) > 0 && len(e.running) < e.Cores/t.taskCPUs {
		t.startQueued(e.queue[0], endedAt)
	}
	t.executors.refresh(e)
	t.markActive(e)

	switch {
	case task.killed:
	case reason == event.Success:
		set.recordDuration(task)
		set.recordRunTime(outcome.Metrics.RunTime)
		t.owner.taskSucceeded(task, &outcome.Result)
	case reason == event.FetchFailed:
		failure, _ := errors.AsType[*executor.FetchError](outcome.Err)
		t.owner.fetchFailed(task, failure)
	case !set.zombie && countsAsFailure(reason, outcome.Err):
		t.taskFailed(task, outcome.Err)
	}
	set.maybeRequeue(task.info.Index)
	t.maybeForget(set)
}

func (t *taskScheduler) announceEnd(task *runningTask, outcome *executor.Outcome, at time.Time) event.EndReason {
	end := &event.TaskEnd{Time: at, Task: task.info, Reason: endReason(outcome.Err), Metrics: outcome.Metrics}
	if end.Duration() < outcome.Metrics.RunTime {
		// Its start was inferred from a report that took longer to arrive than this one did.
		corrected := *task.info
		corrected.LaunchTime = at.Add(-outcome.Metrics.RunTime)
		end.Task = &corrected
	}
	if outcome.Err != nil {
		end.Error, end.Backtrace = outcome.Err.Error(), backtrace(outcome.Err, task.set.stage.jobs)
	} else if task.killed {
		end.Reason, end.Error = event.TaskKilled, "its result was no longer wanted"
	}
	t.bus.Post(end)
	if t.log.Enabled(event.Debug) {
		t.log.Debugf("stage %d, partition %d, attempt %d on executor %s: %s after %v",
			task.Stage.ID, task.Partition, task.Attempt+1, task.executor.ID, end.Reason, outcome.Metrics.RunTime)
	}
	return end.Reason
}

const maxFrames = 12

// backtrace returns the user's lines in a task's failure, or nil. Each line appears once, however deep a recursion
// went.
func backtrace(err error, jobs []*activeJob) *event.Backtrace {
	failure, ok := errors.AsType[*kernel.Failure](err)
	if !ok || len(jobs) == 0 || jobs[0].Quote == nil {
		return nil
	}
	trace := &event.Backtrace{Element: failure.Element}
	for _, frame := range failure.Frames {
		if quoted, ok := jobs[0].Quote(frame); ok && len(trace.Frames) < maxFrames && !slices.Contains(trace.Frames, quoted) {
			trace.Frames = append(trace.Frames, quoted)
		}
	}
	return trace
}

func endReason(err error) event.EndReason {
	switch {
	case err == nil:
		return event.Success
	case is[*executor.FetchError](err):
		return event.FetchFailed
	case is[*executor.KilledError](err):
		return event.TaskKilled
	case is[*ExecutorLostError](err):
		return event.ExecutorLostFailure
	}
	return event.ExceptionFailure
}

func countsAsFailure(reason event.EndReason, err error) bool {
	if lost, ok := errors.AsType[*ExecutorLostError](err); ok {
		return lost.TasksToBlame
	}
	return reason == event.ExceptionFailure
}

// taskFailed counts a failure, and aborts the stage if the task may not be tried again.
func (t *taskScheduler) taskFailed(task *runningTask, err error) {
	set, state := task.set, task.state()
	state.failures++
	failure := &JobError{
		Partition: task.Partition, Attempts: int(state.failures), ExecutorID: task.executor.ID,
		Host: task.executor.Host, Cause: err,
	}
	if int(state.failures) >= t.maxTaskFailures || is[*executor.FatalError](err) {
		t.owner.abort(set.stage, failure)
		return
	}
	t.log.Warnf("stage %d (%s), partition %d failed on attempt %d of %d: %v",
		task.Stage.ID, set.stage.info.CallSite, task.Partition, state.failures, t.maxTaskFailures, err)
	if t.exclusion != nil {
		if set.failures == nil {
			set.failures = newTaskSetFailures(t.exclusion)
		}
		set.failures.record(task.info.Index, task.executor, failure)
		t.recall(task.executor) // The set may have to avoid it from now on.
	}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
