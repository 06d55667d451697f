package scheduler

import (
	"context"
	"errors"
	"fmt"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/units"
)

// ErrStopped is the Cause of the CancelledError of a job that met a stopped scheduler.
var ErrStopped = errors.New("the context was stopped")

// JobError says that a job failed because one of its stages did.
type JobError struct {
	JobID    int
	StageID  int
	CallSite event.CallSite // of the stage
	// Partition, Attempts, ExecutorID and Host are those of the task to blame. Attempts is 0 if no one task is.
	Partition, Attempts int
	ExecutorID, Host    string
	Cause               error // the task's last error, such as a *kernel.Failure, or what else went wrong
}

// Where is the message without its cause, such as "job 3 failed in stage 5 (Count at a.ferro:2), partition 1, after 4
// attempts".
func (e *JobError) Where() string {
	where := fmt.Sprintf("job %d failed in stage %d", e.JobID, e.StageID)
	if site := e.CallSite.String(); site != "" {
		where += " (" + site + ")"
	}
	if e.Attempts == 0 {
		return where
	}
	where += fmt.Sprintf(", partition %d, after %s", e.Partition, units.Plural(e.Attempts, "attempt"))
	if e.ExecutorID != DriverExecutorID {
		where += fmt.Sprintf(", last on executor %s at %s", e.ExecutorID, e.Host)
	}
	return where
}

func (e *JobError) Error() string { return e.Where() + ": " + e.Cause.Error() }

func (e *JobError) Unwrap() error { return e.Cause }

// CancelledError says that a job was cancelled. It matches context.Canceled.
type CancelledError struct {
	JobID  int
	Reason string // such as `with its group "etl"`; may be empty
	Cause  error  // the cause of its context's end, ErrStopped, or nil
}

func (e *CancelledError) Error() string {
	message := fmt.Sprintf("job %d was cancelled", e.JobID)
	if e.Reason != "" {
		message += " " + e.Reason
	}
	if e.Cause != nil && !errors.Is(e.Cause, context.Canceled) {
		message += ": " + e.Cause.Error()
	}
	return message
}

func (e *CancelledError) Unwrap() error { return e.Cause }

// Is makes every cancellation match context.Canceled.
func (e *CancelledError) Is(target error) bool { return target == context.Canceled }

// ExecutorLostError is the error of a task whose executor went away.
type ExecutorLostError struct {
	ExecutorID string
	Loss
}

func (e *ExecutorLostError) Error() string {
	return fmt.Sprintf("executor %s was lost: %s", e.ExecutorID, e.Reason)
}
