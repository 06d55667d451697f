package status

import (
	"time"

	"github.com/ferro/ferro/core/event"
)

// State is where a job, stage or task has got to, in the words of Spark's REST API.
type State string

// The states.
const (
	Running   State = "RUNNING"   // job, task
	Succeeded State = "SUCCEEDED" // job
	Failed    State = "FAILED"    // job, stage, task
	Pending   State = "PENDING"   // stage
	Active    State = "ACTIVE"    // stage
	Complete  State = "COMPLETE"  // stage
	Skipped   State = "SKIPPED"   // stage
	NotRun    State = "NOT RUN"   // stage: its jobs ended before they reached it. Spark has no such state.
	Success   State = "SUCCESS"   // task
	Killed    State = "KILLED"    // task
)

// Application is the application as a whole.
type Application struct {
	ID, Name, User    string
	Started, Ended    time.Time // Ended is zero while it runs
	Settings, Runtime map[string]string
	Jobs, Tasks       int    // How many have started, including those since forgotten.
	Eviction          string // Why the cluster has ended it, if it has.
	Waiting           string // Why its tasks have no executor, while they have none.
	FailedJobs        int    // How many jobs have failed or been cancelled.
}

// TaskCounts counts attempts of tasks by how they stand.
type TaskCounts struct{ Active, Completed, Failed, Killed int }

// StageCounts counts the stages of a job. Failed counts attempts, and the others count each stage once.
type StageCounts struct{ Active, Completed, Failed, Skipped int }

// Job is one job.
type Job struct {
	ID                       int
	CallSite                 event.CallSite
	Pool, Group, Description string
	State                    State
	Cancelled                bool // If so, State is Failed.
	Error                    string
	Submitted, Ended         time.Time
	StageIDs                 []int
	NumTasks, SkippedTasks   int           // NumTasks includes those that were skipped.
	DoneTasks                int           // A task counts once, however often it has run.
	SkippedStageIDs          []int         // The stages whose output was there already.
	Metrics                  event.Metrics // The rows and bytes of each task count once.
	Tasks                    TaskCounts
	Stages                   StageCounts
}

// Stage is one attempt of a stage.
type Stage struct {
	event.StageInfo
	State                         State
	Pool                          string
	FailureReason                 string
	Submitted, FirstLaunch, Ended time.Time
	Tasks                         TaskCounts
	Done                          int                     // How many of the NumTasks have succeeded at least once.
	Metrics                       event.Metrics           // The rows and bytes of each task count once.
	Accumulators                  []event.AccumulatorInfo // Those that it added to, with their totals afterwards.
}

// Progress is what a progress bar needs of an active stage.
type Progress struct {
	StageID              int
	CallSite             event.CallSite
	Submitted            time.Time
	Done, Running, Total int
}

// Task is one attempt of a task.
type Task struct {
	event.TaskInfo
	State     State
	Ended     time.Time
	Reason    event.EndReason // It is set once the task has ended.
	Error     string
	Backtrace *event.Backtrace
	Metrics   event.Metrics
}

// Executor is one executor.
type Executor struct {
	event.ExecutorInfo
	Added, Removed       time.Time // Removed is zero while it lives
	RemoveReason         string
	Excluded, Draining   bool
	Tasks                TaskCounts
	Metrics              event.Metrics
	Blocks               int
	MemoryUsed, DiskUsed int64 // These count the bytes of cached blocks.
}

// CachedRDD is an RDD of which some partition is cached.
type CachedRDD struct {
	event.RDDInfo
	CachedPartitions     int
	MemoryUsed, DiskUsed int64
}

// Pool is one scheduling pool.
type Pool struct {
	event.PoolInfo
	ActiveStages int
	Tasks        TaskCounts
	TaskTime     time.Duration // the run time of its tasks that have ended
}
