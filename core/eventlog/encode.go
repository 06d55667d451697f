package eventlog

import (
	"maps"
	"time"

	"github.com/ferro/ferro/core/event"
)

// encoder turns events into records. It remembers the running stages, since Spark describes a stage again when it ends.
type encoder struct{ running map[stageKey]stageRecord }

type stageKey struct{ id, attempt int }

func (en *encoder) encode(e event.Event) *record {
	r := &record{Event: e.Name()}
	switch e := e.(type) {
	case *event.ApplicationStart:
		r.Timestamp, r.AppName, r.AppID, r.User = r.at(e.Time), e.AppName, e.AppID, e.User
	case *event.ApplicationEnd:
		r.Timestamp = r.at(e.Time)
	case *event.EnvironmentUpdate:
		r.Settings, r.Runtime = e.Settings, e.Runtime
	case *event.ExecutorAdded:
		x := e.Executor
		r.Timestamp, r.ExecutorID = r.at(e.Time), x.ID
		r.Executor = &executorRecord{Host: x.Host, Address: x.Address, Cores: x.Cores, Memory: x.Memory, LogURLs: x.LogURLs}
	case *event.ExecutorRemoved:
		r.Timestamp, r.ExecutorID, r.RemovedReason = r.at(e.Time), e.ExecutorID, e.Reason
	case *event.ApplicationEvicted:
		r.Timestamp, r.Reason = r.at(e.Time), e.Reason
	case *event.ExecutorsAwaited:
		r.Reason = e.Reason
	case *event.ExecutorDraining:
		r.Timestamp, r.ExecutorID = r.at(e.Time), e.ExecutorID
	case *event.ExecutorExcluded:
		r.Timestamp, r.ExecutorID = r.at(e.Time), e.ExecutorID
	case *event.ExecutorUnexcluded:
		r.Timestamp, r.ExecutorID = r.at(e.Time), e.ExecutorID
	case *event.PoolAdded:
		r.Pool = new(poolRecord(e.Pool))
	case *event.BlockUpdated:
		r.Block = new(blockRecord(e.Block))
	case *event.UnpersistRDD:
		r.RDDID = &e.RDD
	case *event.JobStart:
		r.setJobStart(e)
	case *event.JobEnd:
		r.JobID, r.CompletionTime, r.JobResult = &e.JobID, r.at(e.Time), &jobResultRecord{Result: "JobSucceeded"}
		if e.Error != "" {
			r.JobResult = &jobResultRecord{Result: "JobFailed", Exception: exceptionRecord{e.Error}, Cancelled: e.Cancelled}
		}
	case *event.StageSubmitted:
		r.Stage, r.Properties = new(encodeStage(e.Stage)), map[string]string{poolKey: e.Pool}
		r.Stage.SubmissionTime = r.at(e.Time)
		en.running[stageKey{e.Stage.ID, e.Stage.Attempt}] = *r.Stage
	case *event.StageCompleted:
		key := stageKey{e.StageID, e.Attempt}
		r.Stage = new(en.running[key])
		r.Stage.ID, r.Stage.Attempt, r.Stage.CompletionTime, r.Stage.FailureReason = e.StageID,
			e.Attempt, r.at(e.Time), e.FailureReason
		delete(en.running, key)
	case *event.StageAccumulated:
		r.StageID = &e.StageID
		for _, total := range e.Accumulators {
			r.Accumulators = append(r.Accumulators, accumulatorRecord(total))
		}
	case *event.TaskStart:
		r.setTask(&e.Task)
	case *event.TaskEnd:
		r.setTaskEnd(e)
		if stage, ok := en.running[stageKey{e.Task.StageID, e.Task.StageAttempt}]; ok {
			r.TaskType = "ResultTask"
			if stage.ShuffleID != nil {
				r.TaskType = "ShuffleMapTask"
			}
		}
	}
	return r
}

// at sets the record's exact time, and returns it in Spark's unit.
func (r *record) at(t time.Time) int64 {
	r.Micros = t.UnixMicro()
	return t.UnixMilli()
}

func (r *record) setJobStart(e *event.JobStart) {
	r.JobID, r.SubmissionTime, r.Site = &e.JobID, r.at(e.Time), new(siteRecord(e.CallSite))
	r.Stages, r.StageIDs = []stageRecord{}, []int{}
	for _, stage := range e.Stages {
		r.Stages, r.StageIDs = append(r.Stages, encodeStage(stage)), append(r.StageIDs, stage.ID)
	}
	// Other local properties are left out: no page shows them, and they may hold anything.
	r.Properties = map[string]string{poolKey: e.Pool, groupKey: e.Group, descriptionKey: e.Description}
	maps.DeleteFunc(r.Properties, func(_, value string) bool { return value == "" })
}

func encodeStage(info event.StageInfo) stageRecord {
	stage := stageRecord{
		ID: info.ID, Attempt: info.Attempt, Name: info.CallSite.String(), Site: siteRecord(info.CallSite),
		NumTasks: info.NumTasks, RDDs: []rddRecord{}, ParentIDs: append([]int{}, info.ParentIDs...),
	}
	if info.ShuffleID != event.NoShuffle {
		stage.ShuffleID = &info.ShuffleID
	}
	for _, rdd := range info.RDDs {
		stage.RDDs = append(stage.RDDs, rddRecord{
			ID: rdd.ID, Name: rdd.Name, Site: siteRecord(rdd.CallSite), ParentIDs: append([]int{}, rdd.ParentIDs...),
			NumPartitions: rdd.NumPartitions, StorageLevel: rdd.StorageLevel,
		})
	}
	return stage
}

func (r *record) setTask(t *event.TaskInfo) {
	r.StageID, r.StageAttempt = &t.StageID, &t.StageAttempt
	r.Task = &taskRecord{
		ID: t.ID, Index: t.Index, Attempt: t.Attempt, Partition: t.Partition,
		LaunchTime: t.LaunchTime.UnixMilli(), LaunchMicros: t.LaunchTime.UnixMicro(),
		ExecutorID: t.ExecutorID, Host: t.Host, Locality: t.Locality.String(), Speculative: t.Speculative,
	}
}

func (r *record) setTaskEnd(e *event.TaskEnd) {
	r.setTask(e.Task)
	r.Task.FinishTime = r.at(e.Time)
	r.Task.Killed = e.Reason == event.TaskKilled
	r.Task.Failed = e.Reason != event.Success && !r.Task.Killed
	r.EndReason, r.Metrics = &reasonRecord{Reason: e.Reason.String(), Description: e.Error}, encodeMetrics(&e.Metrics)
	if e.Backtrace != nil {
		r.EndReason.Element = e.Backtrace.Element
		for _, frame := range e.Backtrace.Frames {
			r.EndReason.Frames = append(r.EndReason.Frames, frameRecord(frame))
		}
	}
}

func encodeMetrics(m *event.Metrics) *metricsRecord {
	r := &metricsRecord{
		RunTime: m.RunTime.Milliseconds(), RunNanos: int64(m.RunTime),
		InterpretedNanos: int64(m.InterpretedTime), NativeNanos: int64(m.NativeTime),
		CompileWaitNanos: int64(m.CompileWaitTime),
		CPUNanos:         int64(m.CPUTime), GCTime: m.GCTime.Milliseconds(), GCNanos: int64(m.GCTime),
		PeakMemory: m.PeakMemory, ResultSize: m.ResultSize, MemorySpilled: m.MemoryBytesSpilled,
		DiskSpilled: m.DiskBytesSpilled,
	}
	read, write := &r.ShuffleRead, &r.ShuffleWrite
	read.FetchWaitTime, read.FetchWaitNanos = m.FetchWaitTime.Milliseconds(), int64(m.FetchWaitTime)
	read.RemoteBytes, read.LocalBytes, read.Records = m.ShuffleRemoteBytes,
		m.ShuffleReadBytes-m.ShuffleRemoteBytes, m.ShuffleReadRecords
	write.Bytes, write.Nanos, write.Records = m.ShuffleWriteBytes, int64(m.ShuffleTime), m.ShuffleWriteRecords
	r.Input.Bytes, r.Input.Records = m.InputBytes, m.InputRecords
	r.Input.SkippedFiles, r.Input.SkippedRowGroups = m.Skipped.Files, m.Skipped.RowGroups
	r.Input.SkippedPages = m.Skipped.Pages
	r.Output.Bytes, r.Output.Records = m.OutputBytes, m.OutputRecords
	return r
}
