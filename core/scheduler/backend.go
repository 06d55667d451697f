package scheduler

import (
	"context"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// Backend is Spark's SchedulerBackend: it finds executors and carries tasks to them.
type Backend interface {
	// Start connects to whatever provides executors and returns the application's id.
	// From then until Stop the backend tells driver what happens, from any goroutine.
	Start(ctx context.Context, driver Driver) (appID string, err error)
	Launcher
	// Stop releases the executors. Nothing is launched once it is called, and nothing called once it returns.
	Stop() error
}

// Launcher is the part of a Backend that the event loop calls. Its methods must not block; they may call the Driver.
// Every launched task must lead to Driver.TaskEnded or Driver.TasksReturned, or to Driver.ExecutorLost for its
// executor.
type Launcher interface {
	// LaunchTasks starts tasks on an executor. The slice is reused after the call; the tasks are not.
	LaunchTasks(executorID string, tasks []*executor.Task)
	// KillTask asks for a task to end early.
	KillTask(executorID string, taskID int64, reason string)
	// ReleaseStage says that no task of a stage attempt is running or will be launched, so executors can forget it.
	ReleaseStage(stage *executor.Stage)
}

// Queuer is a Launcher whose executors may be given more tasks than they have slots. Each starts its tasks in the order
// of launch, as its slots come free. Its reports must reach the Driver in the order that things happened.
type Queuer interface {
	// RecallTasks asks an executor for all of its tasks that have not started. If there are any, it must lead to
	// Driver.TasksReturned, or to Driver.ExecutorLost.
	RecallTasks(executorID string)
}

// Driver is the scheduler as a Backend sees it. Reports that are late or repeated do no harm.
type Driver interface {
	executor.Driver
	FleetDriver
	// TasksEnded is TaskEnded for several tasks. Their executor's queue is topped up once, after the last.
	TasksEnded(outcomes []*executor.Outcome)
	// TasksReturned answers Queuer.RecallTasks.
	TasksReturned(taskIDs []int64)
	// ExecutorAdded offers an executor's cores.
	ExecutorAdded(info event.ExecutorInfo)
	// ExecutorLost ends an executor's tasks and forgets its shuffle output and cached blocks.
	ExecutorLost(executorID string, loss Loss)
	// UpdateBlock records that a cached partition was stored, moved or dropped.
	UpdateBlock(block event.Block)
	// ExplainWait says why there are no executors, for the warning and the error that a waiting job gets.
	ExplainWait(reason string)
	// Evicted fails every job, now and later, because the cluster has ended the application.
	Evicted(reason error)
}

// Loss says why an executor went away.
type Loss struct {
	Reason string
	// TasksToBlame is set when a task may have caused it, as when the process crashed and its worker lives.
	// Then the loss counts as a failure of each task that was running there.
	TasksToBlame bool
}
