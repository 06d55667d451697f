package event

import (
	"fmt"
	"time"

	"github.com/ferro/ferro/core/files/scan"
)

// CallSite is the place in the user's code that made an RDD or started a job.
type CallSite struct {
	Operation string // such as "ReduceByKey"
	File      string
	Line      int
	Text      string // what the user typed there
	Offset    int    // Where in Text the call starts, which tells apart two calls on one line.
}

// String gives Spark's short form, such as "Count at words.ferro:3".
func (c CallSite) String() string {
	if c.File == "" {
		return c.Operation
	}
	return fmt.Sprintf("%s at %s:%d", c.Operation, c.File, c.Line)
}

// RDDInfo describes one RDD of a stage.
type RDDInfo struct {
	ID            int
	Name          string
	CallSite      CallSite
	NumPartitions int
	StorageLevel  string // empty unless it is persisted
	ParentIDs     []int
}

// StageInfo describes an attempt of a stage. Its slices are shared, and must not be changed.
type StageInfo struct {
	ID, Attempt int
	CallSite    CallSite // of the action for a job's final stage, else of the stage's last RDD
	NumTasks    int
	RDDs        []RDDInfo // the last first; of a very long lineage, only the last 500
	ParentIDs   []int
	ShuffleID   int // the shuffle that it writes, or NoShuffle
}

// NoShuffle is the ShuffleID of a job's final stage.
const NoShuffle = -1

// Locality says how near a task runs to its data. Lower is nearer.
type Locality uint8

// The levels of locality.
const (
	ProcessLocal Locality = iota
	NodeLocal
	Anywhere
)

func (l Locality) String() string { return [...]string{"PROCESS_LOCAL", "NODE_LOCAL", "ANY"}[l] }

// TaskInfo describes an attempt of a task.
type TaskInfo struct {
	ID                    int64 // unique in the application
	StageID, StageAttempt int
	Index                 int // among the tasks of the stage attempt
	Partition             int
	Attempt               int
	ExecutorID, Host      string
	LaunchTime            time.Time
	Locality              Locality
	Speculative           bool
}

// EndReason says why a task ended.
type EndReason uint8

// The reasons. Only ExceptionFailure, and an ExecutorLostFailure that the task may have caused, count towards its
// limit.
const (
	Success EndReason = iota
	ExceptionFailure
	FetchFailed
	TaskKilled
	ExecutorLostFailure
)

func (r EndReason) String() string {
	return [...]string{"Success", "ExceptionFailure", "FetchFailed", "TaskKilled", "ExecutorLostFailure"}[r]
}

// Backtrace says where a user's function failed, and on what.
type Backtrace struct {
	Frames  []Frame // innermost first
	Element string  // printed and cut short; may be empty
}

// Frame is a place in the user's code.
type Frame struct {
	File string
	Line int
	Text string // what the user typed there
}

// Metrics is what a task did. The executor sets RunTime, GCTime and ResultSize, and the task's plan the rest.
type Metrics struct {
	RunTime         time.Duration
	InterpretedTime time.Duration // in interpreted kernels
	NativeTime      time.Duration // in compiled kernels
	CompileWaitTime time.Duration
	FetchWaitTime   time.Duration
	ShuffleTime     time.Duration // writing shuffle output
	CPUTime         time.Duration // of the task's own goroutine; measured only under ferro.task.measureCpu
	GCTime          time.Duration // the growth of memory.CollectorTime meanwhile

	ResultSize                             int64
	InputBytes, InputRecords               int64
	Skipped                                scan.Skipped // input that the bounds of a filter ruled out
	OutputBytes, OutputRecords             int64
	ShuffleReadBytes, ShuffleReadRecords   int64
	ShuffleRemoteBytes                     int64 // the part of ShuffleReadBytes that came from other executors
	ShuffleWriteBytes, ShuffleWriteRecords int64
	MemoryBytesSpilled, DiskBytesSpilled   int64
	PeakMemory                             int64
}

// Add adds other to m. PeakMemory becomes the greater of the two.
func (m *Metrics) Add(other *Metrics) {
	m.RunTime += other.RunTime
	m.InterpretedTime += other.InterpretedTime
	m.NativeTime += other.NativeTime
	m.CompileWaitTime += other.CompileWaitTime
	m.FetchWaitTime += other.FetchWaitTime
	m.ShuffleTime += other.ShuffleTime
	m.CPUTime += other.CPUTime
	m.GCTime += other.GCTime
	m.ResultSize += other.ResultSize
	m.InputBytes += other.InputBytes
	m.InputRecords += other.InputRecords
	m.Skipped.Add(other.Skipped)
	m.OutputBytes += other.OutputBytes
	m.OutputRecords += other.OutputRecords
	m.ShuffleReadBytes += other.ShuffleReadBytes
	m.ShuffleReadRecords += other.ShuffleReadRecords
	m.ShuffleRemoteBytes += other.ShuffleRemoteBytes
	m.ShuffleWriteBytes += other.ShuffleWriteBytes
	m.ShuffleWriteRecords += other.ShuffleWriteRecords
	m.MemoryBytesSpilled += other.MemoryBytesSpilled
	m.DiskBytesSpilled += other.DiskBytesSpilled
	m.PeakMemory = max(m.PeakMemory, other.PeakMemory)
}

// WithoutData returns the times and the memory alone. They count for every attempt of a task, while its rows and
// bytes should count once.
func (m *Metrics) WithoutData() *Metrics {
	return &Metrics{
		RunTime: m.RunTime, InterpretedTime: m.InterpretedTime, NativeTime: m.NativeTime,
		CompileWaitTime: m.CompileWaitTime, FetchWaitTime: m.FetchWaitTime, ShuffleTime: m.ShuffleTime,
		CPUTime: m.CPUTime, GCTime: m.GCTime,
		MemoryBytesSpilled: m.MemoryBytesSpilled, DiskBytesSpilled: m.DiskBytesSpilled, PeakMemory: m.PeakMemory,
	}
}

// ExecutorInfo describes an executor.
type ExecutorInfo struct {
	ID      string // never reused
	Host    string
	Address string // where other executors fetch its blocks; empty under a local master
	Cores   int
	Memory  int64             // bytes
	LogURLs map[string]string // by name, such as "stderr"
}

// Block is the state of one cached partition on one executor.
type Block struct {
	RDD, Partition         int
	Generation             int // see executor.TaskContext.CacheGeneration
	ExecutorID             string
	Dropped                bool // it is no longer there
	MemoryBytes, DiskBytes int64
}

// AccumulatorInfo is an accumulator's total at some moment.
type AccumulatorInfo struct {
	ID    int
	Name  string
	Value string // printed and cut short
}

// PoolInfo describes a scheduling pool.
type PoolInfo struct {
	Name             string
	Mode             string // FIFO or FAIR
	Weight, MinShare int
}
