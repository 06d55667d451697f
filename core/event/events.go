// Package event is what happens in an application: the events, the bus that carries them, and the log.
//
// Events have Spark's names and hold only plain data, so that they can be written to a file and replayed. An event
// never changes once it is posted, because all listeners share it.
//
// The Bus delivers events in the order of posting. An attached listener runs within Post and misses nothing. A
// subscribed listener runs on its own goroutine, and misses events while its queue is full, so that it can never hold
// up the scheduler.
package event

import "time"

// Event is a pointer to one of the structs in this file. It must not change once it is posted.
type Event interface {
	// Name is the event's name in Spark's event log.
	Name() string
}

// ApplicationStart is posted once the application has an id.
type ApplicationStart struct {
	Time                 time.Time
	AppName, AppID, User string
}

// ApplicationEnd is posted when the context stops.
type ApplicationEnd struct{ Time time.Time }

// ApplicationEvicted is posted when the cluster ends the application, whose driver can then run no job.
// Spark has no such event.
type ApplicationEvicted struct {
	Time   time.Time
	Reason string
}

// ExecutorsAwaited says why tasks are waiting for an executor. Reason is empty once they no longer are.
// Spark has no such event.
type ExecutorsAwaited struct{ Reason string }

// EnvironmentUpdate gives the settings, with secrets hidden, and facts about the process such as its Go version.
type EnvironmentUpdate struct{ Settings, Runtime map[string]string }

// ExecutorAdded is posted when an executor can take tasks.
type ExecutorAdded struct {
	Time     time.Time
	Executor ExecutorInfo
}

// ExecutorRemoved is posted when an executor is lost or given back. Its cached blocks go with it.
type ExecutorRemoved struct {
	Time               time.Time
	ExecutorID, Reason string
}

// ExecutorDraining is posted when an executor has been told to leave. Spark has no such event.
type ExecutorDraining struct {
	Time       time.Time
	ExecutorID string
}

// ExecutorExcluded is posted when the whole application begins to avoid an executor.
type ExecutorExcluded struct {
	Time       time.Time
	ExecutorID string
}

// ExecutorUnexcluded is posted when an exclusion runs out.
type ExecutorUnexcluded struct {
	Time       time.Time
	ExecutorID string
}

// PoolAdded is posted for each FAIR pool. Spark has no such event.
type PoolAdded struct{ Pool PoolInfo }

// JobStart is posted when a job is accepted.
type JobStart struct {
	Time                     time.Time
	JobID                    int
	CallSite                 CallSite
	Stages                   []StageInfo // parents first; those that are never submitted were skipped
	Pool, Group, Description string
	Properties               map[string]string
}

// JobEnd is posted before the job's caller is woken.
type JobEnd struct {
	Time      time.Time
	JobID     int
	Error     string // empty if it succeeded
	Cancelled bool
}

// StageSubmitted is posted for each attempt of a stage.
type StageSubmitted struct {
	Time  time.Time
	Stage StageInfo
	Pool  string
}

// StageCompleted ends an attempt of a stage. Some of its tasks may end later.
type StageCompleted struct {
	Time             time.Time
	StageID, Attempt int
	FailureReason    string // empty if it succeeded
}

// StageAccumulated is posted after a job's end, once what a stage's tasks added has been merged.
// Spark has no such event.
type StageAccumulated struct {
	StageID      int
	Accumulators []AccumulatorInfo
}

// TaskStart is posted when a task is sent to an executor.
type TaskStart struct{ Task TaskInfo }

// TaskEnd is posted once for each TaskStart.
type TaskEnd struct {
	Time      time.Time
	Task      *TaskInfo
	Reason    EndReason
	Error     string
	Backtrace *Backtrace // nil unless a user's function failed
	Metrics   Metrics
}

// Duration is the time from the task's launch to its end, as the driver saw them.
func (e *TaskEnd) Duration() time.Duration { return e.Time.Sub(e.Task.LaunchTime) }

// BlockUpdated is posted when a cached partition is stored, moved to disk or dropped.
type BlockUpdated struct{ Block Block }

// UnpersistRDD is posted when every cached partition of an RDD is forgotten.
type UnpersistRDD struct{ RDD int }

// Name implements Event.
func (*ApplicationStart) Name() string { return "SparkListenerApplicationStart" }

// Name implements Event.
func (*ApplicationEnd) Name() string { return "SparkListenerApplicationEnd" }

// Name implements Event.
func (*ApplicationEvicted) Name() string { return "FerroListenerApplicationEvicted" }

// Name implements Event.
func (*ExecutorsAwaited) Name() string { return "FerroListenerExecutorsAwaited" }

// Name implements Event.
func (*EnvironmentUpdate) Name() string { return "SparkListenerEnvironmentUpdate" }

// Name implements Event.
func (*ExecutorAdded) Name() string { return "SparkListenerExecutorAdded" }

// Name implements Event.
func (*ExecutorRemoved) Name() string { return "SparkListenerExecutorRemoved" }

// Name implements Event.
func (*ExecutorDraining) Name() string { return "FerroListenerExecutorDraining" }

// Name implements Event.
func (*ExecutorExcluded) Name() string { return "SparkListenerExecutorExcluded" }

// Name implements Event.
func (*ExecutorUnexcluded) Name() string { return "SparkListenerExecutorUnexcluded" }

// Name implements Event.
func (*PoolAdded) Name() string { return "FerroListenerPoolAdded" }

// Name implements Event.
func (*JobStart) Name() string { return "SparkListenerJobStart" }

// Name implements Event.
func (*JobEnd) Name() string { return "SparkListenerJobEnd" }

// Name implements Event.
func (*StageSubmitted) Name() string { return "SparkListenerStageSubmitted" }

// Name implements Event.
func (*StageCompleted) Name() string { return "SparkListenerStageCompleted" }

// Name implements Event.
func (*StageAccumulated) Name() string { return "FerroListenerStageAccumulated" }

// Name implements Event.
func (*TaskStart) Name() string { return "SparkListenerTaskStart" }

// Name implements Event.
func (*TaskEnd) Name() string { return "SparkListenerTaskEnd" }

// Name implements Event.
func (*BlockUpdated) Name() string { return "SparkListenerBlockUpdated" }

// Name implements Event.
func (*UnpersistRDD) Name() string { return "SparkListenerUnpersistRDD" }
