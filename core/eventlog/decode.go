package eventlog

import (
	"fmt"
	"strings"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/files/scan"
)

// maxTasks is more than a driver could schedule in a stage. It keeps a damaged number from taking all memory.
const maxTasks = 1 << 28

// event converts a record to its event. It returns nil if the record is no event, or is one that this version does not
// know.
func (r *record) event() event.Event {
	at := time.UnixMicro(r.Micros)
	switch strings.TrimPrefix(r.Event, "SparkListener") {
	case "ApplicationStart":
		return &event.ApplicationStart{Time: at, AppName: r.AppName, AppID: r.AppID, User: r.User}
	case "ApplicationEnd":
		return &event.ApplicationEnd{Time: at}
	case "FerroListenerApplicationEvicted":
		return &event.ApplicationEvicted{Time: at, Reason: r.Reason}
	case "FerroListenerExecutorsAwaited":
		return &event.ExecutorsAwaited{Reason: r.Reason}
	case "EnvironmentUpdate":
		return &event.EnvironmentUpdate{Settings: r.Settings, Runtime: r.Runtime}
	case "ExecutorAdded":
		x := value(r.Executor)
		return &event.ExecutorAdded{Time: at, Executor: event.ExecutorInfo{
			ID: r.ExecutorID, Host: x.Host, Address: x.Address, Cores: x.Cores, Memory: x.Memory, LogURLs: x.LogURLs,
		}}
	case "ExecutorRemoved":
		return &event.ExecutorRemoved{Time: at, ExecutorID: r.ExecutorID, Reason: r.RemovedReason}
	case "FerroListenerExecutorDraining":
		return &event.ExecutorDraining{Time: at, ExecutorID: r.ExecutorID}
	case "ExecutorExcluded":
		return &event.ExecutorExcluded{Time: at, ExecutorID: r.ExecutorID}
	case "ExecutorUnexcluded":
		return &event.ExecutorUnexcluded{Time: at, ExecutorID: r.ExecutorID}
	case "FerroListenerPoolAdded":
		return &event.PoolAdded{Pool: event.PoolInfo(value(r.Pool))}
	case "BlockUpdated":
		return &event.BlockUpdated{Block: event.Block(value(r.Block))}
	case "UnpersistRDD":
		return &event.UnpersistRDD{RDD: value(r.RDDID)}
	case "JobStart":
		return r.jobStart(at)
	case "JobEnd":
		result := value(r.JobResult)
		return &event.JobEnd{Time: at, JobID: value(r.JobID), Error: result.Exception.Message, Cancelled: result.Cancelled}
	case "StageSubmitted":
		return &event.StageSubmitted{Time: at, Stage: value(r.Stage).info(), Pool: r.Properties[poolKey]}
	case "StageCompleted":
		stage := value(r.Stage)
		return &event.StageCompleted{Time: at, StageID: stage.ID, Attempt: stage.Attempt, FailureReason: stage.FailureReason}
	case "FerroListenerStageAccumulated":
		e := &event.StageAccumulated{StageID: value(r.StageID)}
		for _, total := range r.Accumulators {
			e.Accumulators = append(e.Accumulators, event.AccumulatorInfo(total))
		}
		return e
	case "TaskStart":
		return &event.TaskStart{Task: r.taskInfo()}
	case "TaskEnd":
		return r.taskEnd(at)
	}
	return nil
}

// value reads a key that is missing as zero.
func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// named returns the constant, from 0 to last, whose String is name. If there is none, it returns last.
func named[T interface {
	~uint8
	fmt.Stringer
}](name string, last T) T {
	for constant := range last {
		if constant.String() == name {
			return constant
		}
	}
	return last
}

func (r *record) jobStart(at time.Time) *event.JobStart {
	e := &event.JobStart{
		Time: at, JobID: value(r.JobID), CallSite: event.CallSite(value(r.Site)),
		Pool: r.Properties[poolKey], Group: r.Properties[groupKey], Description: r.Properties[descriptionKey],
	}
	for _, stage := range r.Stages {
		e.Stages = append(e.Stages, stage.info())
	}
	return e
}

func (s stageRecord) info() event.StageInfo {
	info := event.StageInfo{
		ID: s.ID, Attempt: s.Attempt, CallSite: event.CallSite(s.Site), NumTasks: min(max(s.NumTasks, 0), maxTasks),
		ParentIDs: s.ParentIDs, ShuffleID: event.NoShuffle,
	}
	if s.ShuffleID != nil {
		info.ShuffleID = *s.ShuffleID
	}
	for _, rdd := range s.RDDs {
		info.RDDs = append(info.RDDs, event.RDDInfo{
			ID: rdd.ID, Name: rdd.Name, CallSite: event.CallSite(rdd.Site), NumPartitions: rdd.NumPartitions,
			StorageLevel: rdd.StorageLevel, ParentIDs: rdd.ParentIDs,
		})
	}
	return info
}

func (r *record) taskInfo() event.TaskInfo {
	t := value(r.Task)
	return event.TaskInfo{
		ID: t.ID, StageID: value(r.StageID), StageAttempt: value(r.StageAttempt), Index: t.Index,
		Partition: t.Partition, Attempt: t.Attempt,
		ExecutorID: t.ExecutorID, Host: t.Host, LaunchTime: time.UnixMicro(t.LaunchMicros),
		Locality: named(t.Locality, event.Anywhere), Speculative: t.Speculative,
	}
}

func (r *record) taskEnd(at time.Time) *event.TaskEnd {
	reason := value(r.EndReason)
	e := &event.TaskEnd{
		Time: at, Task: new(r.taskInfo()), Reason: named(reason.Reason, event.ExecutorLostFailure),
		Error: reason.Description, Metrics: value(r.Metrics).metrics(),
	}
	if reason.Frames != nil || reason.Element != "" {
		e.Backtrace = &event.Backtrace{Element: reason.Element}
		for _, frame := range reason.Frames {
			e.Backtrace.Frames = append(e.Backtrace.Frames, event.Frame(frame))
		}
	}
	return e
}

func (m metricsRecord) metrics() event.Metrics {
	read, write := m.ShuffleRead, m.ShuffleWrite
	return event.Metrics{
		RunTime: time.Duration(m.RunNanos), InterpretedTime: time.Duration(m.InterpretedNanos),
		NativeTime:      time.Duration(m.NativeNanos),
		CompileWaitTime: time.Duration(m.CompileWaitNanos), FetchWaitTime: time.Duration(read.FetchWaitNanos),
		ShuffleTime: time.Duration(write.Nanos),
		CPUTime:     time.Duration(m.CPUNanos), GCTime: time.Duration(m.GCNanos),
		ResultSize: m.ResultSize, PeakMemory: m.PeakMemory, MemoryBytesSpilled: m.MemorySpilled,
		DiskBytesSpilled: m.DiskSpilled,
		InputBytes:       m.Input.Bytes, InputRecords: m.Input.Records, OutputBytes: m.Output.Bytes,
		OutputRecords:    m.Output.Records,
		ShuffleReadBytes: read.LocalBytes + read.RemoteBytes, ShuffleRemoteBytes: read.RemoteBytes,
		ShuffleReadRecords: read.Records,
		ShuffleWriteBytes:  write.Bytes, ShuffleWriteRecords: write.Records,
		Skipped: scan.Skipped{Files: m.Input.SkippedFiles, RowGroups: m.Input.SkippedRowGroups, Pages: m.Input.SkippedPages},
	}
}
