package rest

import (
	"fmt"
	"strings"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
)

type task struct {
	ID                int64             `json:"taskId"`
	Index             int               `json:"index"`
	Attempt           int               `json:"attempt"`
	Partition         int               `json:"partitionId"`
	LaunchTime        string            `json:"launchTime"`
	Duration          int64             `json:"duration"`
	ExecutorID        string            `json:"executorId"`
	Host              string            `json:"host"`
	Status            status.State      `json:"status"`
	Locality          string            `json:"taskLocality"`
	Speculative       bool              `json:"speculative"`
	Accumulators      none              `json:"accumulatorUpdates"`
	Error             string            `json:"errorMessage,omitzero"`
	Metrics           taskMetrics       `json:"taskMetrics"`
	ExecutorLogs      map[string]string `json:"executorLogs"`
	SchedulerDelay    int64             `json:"schedulerDelay"`
	GettingResultTime int64             `json:"gettingResultTime"`
}

// commonMetrics have the same names in a task and in a stage.
type commonMetrics struct {
	RunTime            int64 `json:"executorRunTime"`
	CPUTime            int64 `json:"executorCpuTime"` // nanoseconds
	GCTime             int64 `json:"jvmGcTime"`
	ResultSize         int64 `json:"resultSize"`
	MemoryBytesSpilled int64 `json:"memoryBytesSpilled"`
	DiskBytesSpilled   int64 `json:"diskBytesSpilled"`
	PeakMemory         int64 `json:"peakExecutionMemory"`
	InterpretedTime    int64 `json:"ferroInterpretedTime"`
	NativeTime         int64 `json:"ferroNativeTime"`
	unmeasured
}

type unmeasured struct {
	DeserializeTime    int64 `json:"executorDeserializeTime"`
	DeserializeCPUTime int64 `json:"executorDeserializeCpuTime"`
	SerializationTime  int64 `json:"resultSerializationTime"`
}

type taskMetrics struct {
	commonMetrics
	Input struct {
		Bytes   int64 `json:"bytesRead"`
		Records int64 `json:"recordsRead"`
	} `json:"inputMetrics"`
	Output struct {
		Bytes   int64 `json:"bytesWritten"`
		Records int64 `json:"recordsWritten"`
	} `json:"outputMetrics"`
	ShuffleRead struct {
		FetchWaitTime int64 `json:"fetchWaitTime"`
		RemoteBytes   int64 `json:"remoteBytesRead"`
		LocalBytes    int64 `json:"localBytesRead"`
		Records       int64 `json:"recordsRead"`
	} `json:"shuffleReadMetrics"`
	ShuffleWrite struct {
		Bytes   int64 `json:"bytesWritten"`
		Time    int64 `json:"writeTime"` // nanoseconds
		Records int64 `json:"recordsWritten"`
	} `json:"shuffleWriteMetrics"`
}

func newCommonMetrics(m *event.Metrics) commonMetrics {
	return commonMetrics{
		RunTime: m.RunTime.Milliseconds(), CPUTime: int64(m.CPUTime), GCTime: m.GCTime.Milliseconds(),
		ResultSize:         m.ResultSize,
		MemoryBytesSpilled: m.MemoryBytesSpilled, DiskBytesSpilled: m.DiskBytesSpilled, PeakMemory: m.PeakMemory,
		InterpretedTime: m.InterpretedTime.Milliseconds(), NativeTime: m.NativeTime.Milliseconds(),
	}
}

func newTaskMetrics(m *event.Metrics) taskMetrics {
	t := taskMetrics{commonMetrics: newCommonMetrics(m)}
	t.Input.Bytes, t.Input.Records = m.InputBytes, m.InputRecords
	t.Output.Bytes, t.Output.Records = m.OutputBytes, m.OutputRecords
	read, write := &t.ShuffleRead, &t.ShuffleWrite
	read.FetchWaitTime, read.Records = m.FetchWaitTime.Milliseconds(), m.ShuffleReadRecords
	read.RemoteBytes, read.LocalBytes = m.ShuffleRemoteBytes, m.ShuffleReadBytes-m.ShuffleRemoteBytes
	write.Bytes, write.Time, write.Records = m.ShuffleWriteBytes, int64(m.ShuffleTime), m.ShuffleWriteRecords
	return t
}

func (r *request) newTask(t *status.Task, logs map[string]map[string]string) task {
	duration := r.Elapsed(t.LaunchTime, t.Ended)
	reply := task{
		ID: t.ID, Index: t.Index, Attempt: t.Attempt, Partition: t.Partition, LaunchTime: date(t.LaunchTime),
		Duration:   duration.Milliseconds(),
		ExecutorID: t.ExecutorID, Host: t.Host, Status: t.State, Locality: t.Locality.String(), Speculative: t.Speculative,
		Error: t.Error, Metrics: newTaskMetrics(&t.Metrics), ExecutorLogs: orEmpty(logs[t.ExecutorID]),
	}
	if t.State != status.Running {
		reply.SchedulerDelay = schedulerDelay(duration, &t.Metrics).Milliseconds()
	}
	if t.Backtrace != nil {
		for _, frame := range t.Backtrace.Frames {
			reply.Error += fmt.Sprintf("\n\tat %s:%d", frame.File, frame.Line)
		}
	}
	return reply
}

func schedulerDelay(duration time.Duration, m *event.Metrics) time.Duration {
	return max(duration-m.RunTime, 0)
}

func (r *request) taskStates(name string) []status.State {
	return r.states(name, status.Running, status.Success, status.Failed, status.Killed, unknownState)
}

func listTasks(r *request) (any, error) {
	attempt, err := r.attempt()
	if err != nil {
		return nil, err
	}
	tasks := r.TaskList(attempt.ID, attempt.Attempt).In(r.taskStates("status")...)
	switch order := r.FormValue("sortBy"); strings.ToLower(order) {
	case "", "id":
	case "runtime", "increasing_runtime":
		tasks = tasks.SortedBy(func(t *status.Task) int64 { return int64(t.Metrics.RunTime) })
	case "-runtime", "decreasing_runtime":
		tasks = tasks.SortedBy(func(t *status.Task) int64 { return -int64(t.Metrics.RunTime) })
	default:
		r.reject("sortBy", order, "ID, runtime or -runtime")
	}
	found, logs := []task{}, r.executorLogs()
	for _, t := range tasks.Page(r.number("offset", 0), r.number("length", 20)) {
		found = append(found, r.newTask(&t, logs))
	}
	return found, nil
}
