package executor

import (
	"context"
	"sync/atomic"

	"github.com/ferro/ferro/core/event"
)

// TaskContext is a plan's view of the attempt that it runs in. Its Context ends when the task is killed or over.
type TaskContext struct {
	context.Context
	*Task
	ExecutorID, Host string
	// Metrics is for the plan to add to, from the task's own goroutine. It is reported even if the task fails.
	Metrics *event.Metrics

	own   lazyContext // What Context is, on an Executor.
	alarm atomic.Pointer[func()]
}

// MapOutputs returns where each map task of a shuffle left its output, by map partition. The slice is shared.
// Its error is a *FetchError, with which the task should end.
func (tc *TaskContext) MapOutputs(shuffleID int) ([]*MapStatus, error) {
	outputs, complete := tc.Stage.Inputs[shuffleID]
	if !complete {
		return nil, &FetchError{ShuffleID: shuffleID}
	}
	return outputs, nil
}

// CacheGeneration belongs in the key of an RDD's cached blocks. It is 0 until a shuffle that the RDD
// comes from is computed again with a different result; blocks of earlier generations must not be read after that.
func (tc *TaskContext) CacheGeneration(rdd int) int { return tc.Stage.CacheGenerations[rdd] }

// Fail ends the task's Context and makes err the task's error, whatever Run goes on to do.
// It is for code that is about to call runtime.Goexit, which carries no reason. The first call wins.
func (tc *TaskContext) Fail(err error) {
	tc.own.end(err)
	if alarm := tc.alarm.Load(); alarm != nil {
		(*alarm)()
	}
}

// SetAlarm registers a function to call if the task is killed or fails from now on, in place of any earlier one. It is
// a cheaper context.AfterFunc, on which a tiny task would spend a sixth of its time.
func (tc *TaskContext) SetAlarm(alarm *func()) { tc.alarm.Store(alarm) }
