package rest

import (
	"slices"

	"github.com/ferro/ferro/core/status"
)

type stage struct {
	Status           status.State `json:"status"`
	ID               int          `json:"stageId"`
	Attempt          int          `json:"attemptId"`
	Name             string       `json:"name"`
	Description      string       `json:"description,omitzero"`
	Details          string       `json:"details"`
	Pool             string       `json:"schedulingPool"`
	RDDIDs           []int        `json:"rddIds"`
	NumTasks         int          `json:"numTasks"`
	ActiveTasks      int          `json:"numActiveTasks"`
	CompleteTasks    int          `json:"numCompleteTasks"`
	FailedTasks      int          `json:"numFailedTasks"`
	KilledTasks      int          `json:"numKilledTasks"`
	CompletedIndices int          `json:"numCompletedIndices"`
	SubmissionTime   string       `json:"submissionTime,omitzero"`
	FirstLaunchTime  string       `json:"firstTaskLaunchedTime,omitzero"`
	CompletionTime   string       `json:"completionTime,omitzero"`
	FailureReason    string       `json:"failureReason,omitzero"`
	commonMetrics
	InputBytes          int64         `json:"inputBytes"`
	InputRecords        int64         `json:"inputRecords"`
	OutputBytes         int64         `json:"outputBytes"`
	OutputRecords       int64         `json:"outputRecords"`
	FetchWaitTime       int64         `json:"shuffleFetchWaitTime"`
	RemoteBytesRead     int64         `json:"shuffleRemoteBytesRead"`
	LocalBytesRead      int64         `json:"shuffleLocalBytesRead"`
	ShuffleReadBytes    int64         `json:"shuffleReadBytes"`
	ShuffleReadRecords  int64         `json:"shuffleReadRecords"`
	ShuffleWriteBytes   int64         `json:"shuffleWriteBytes"`
	ShuffleWriteTime    int64         `json:"shuffleWriteTime"` // nanoseconds
	ShuffleWriteRecords int64         `json:"shuffleWriteRecords"`
	Accumulators        []accumulator `json:"accumulatorUpdates"`
	KilledSummary       struct{}      `json:"killedTasksSummary"`
	ResourceProfile     int           `json:"resourceProfileId"`

	Tasks     map[int64]task            `json:"tasks,omitzero"`
	Executors map[string]*stageExecutor `json:"executorSummary,omitzero"`
}

type accumulator struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Value string `json:"value"`
}

type stageExecutor struct {
	TaskTime            int64 `json:"taskTime"`
	FailedTasks         int   `json:"failedTasks"`
	SucceededTasks      int   `json:"succeededTasks"`
	KilledTasks         int   `json:"killedTasks"`
	InputBytes          int64 `json:"inputBytes"`
	InputRecords        int64 `json:"inputRecords"`
	OutputBytes         int64 `json:"outputBytes"`
	OutputRecords       int64 `json:"outputRecords"`
	ShuffleRead         int64 `json:"shuffleRead"`
	ShuffleReadRecords  int64 `json:"shuffleReadRecords"`
	ShuffleWrite        int64 `json:"shuffleWrite"`
	ShuffleWriteRecords int64 `json:"shuffleWriteRecords"`
	MemoryBytesSpilled  int64 `json:"memoryBytesSpilled"`
	DiskBytesSpilled    int64 `json:"diskBytesSpilled"`
}

func newStage(s *status.Stage) stage {
	m := &s.Metrics
	reply := stage{
		Status: sparkState(s.State), ID: s.ID, Attempt: s.Attempt, Name: s.CallSite.String(),
		Details: s.CallSite.Text, Pool: s.Pool, RDDIDs: []int{},
		NumTasks: s.NumTasks, ActiveTasks: s.Tasks.Active, CompleteTasks: s.Tasks.Completed, FailedTasks: s.Tasks.Failed,
		KilledTasks: s.Tasks.Killed, CompletedIndices: s.Done,
		SubmissionTime: date(s.Submitted), FirstLaunchTime: date(s.FirstLaunch),
		CompletionTime: date(s.Ended), FailureReason: s.FailureReason,
		commonMetrics: newCommonMetrics(m), Accumulators: []accumulator{},
		InputBytes: m.InputBytes, InputRecords: m.InputRecords, OutputBytes: m.OutputBytes, OutputRecords: m.OutputRecords,
		FetchWaitTime: m.FetchWaitTime.Milliseconds(), RemoteBytesRead: m.ShuffleRemoteBytes,
		LocalBytesRead:   m.ShuffleReadBytes - m.ShuffleRemoteBytes,
		ShuffleReadBytes: m.ShuffleReadBytes, ShuffleReadRecords: m.ShuffleReadRecords,
		ShuffleWriteBytes: m.ShuffleWriteBytes, ShuffleWriteTime: int64(m.ShuffleTime),
		ShuffleWriteRecords: m.ShuffleWriteRecords,
	}
	for _, rdd := range s.RDDs {
		reply.RDDIDs = append(reply.RDDIDs, rdd.ID)
	}
	for _, total := range s.Accumulators {
		reply.Accumulators = append(reply.Accumulators, accumulator(total))
	}
	return reply
}

func (r *request) newStages(stages []status.Stage, details bool) []stage {
	descriptions := map[int]string{}
	for _, j := range r.Jobs() {
		for _, id := range j.StageIDs {
			descriptions[id] = j.Description
		}
	}
	replies := make([]stage, len(stages))
	for i := range stages {
		replies[i] = newStage(&stages[i])
		if !stages[i].Submitted.IsZero() {
			replies[i].Description = descriptions[stages[i].ID]
		}
		if details {
			r.addDetails(&replies[i])
		}
	}
	return replies
}

func (r *request) addDetails(s *stage) {
	s.Tasks, s.Executors = map[int64]task{}, map[string]*stageExecutor{}
	tasks, logs, wanted := r.TaskList(s.ID, s.Attempt), r.executorLogs(), r.taskStates("taskStatus")
	for t := range tasks.In(wanted...).All() {
		s.Tasks[t.ID] = r.newTask(t, logs)
	}
	for _, e := range r.ByExecutor(tasks) {
		m := &e.Metrics
		s.Executors[e.ID] = &stageExecutor{
			TaskTime: e.TaskTime.Milliseconds(), FailedTasks: e.Tasks.Failed, SucceededTasks: e.Tasks.Completed,
			KilledTasks: e.Tasks.Killed,
			InputBytes:  m.InputBytes, InputRecords: m.InputRecords, OutputBytes: m.OutputBytes, OutputRecords: m.OutputRecords,
			ShuffleRead: m.ShuffleReadBytes, ShuffleReadRecords: m.ShuffleReadRecords,
			ShuffleWrite: m.ShuffleWriteBytes, ShuffleWriteRecords: m.ShuffleWriteRecords,
			MemoryBytesSpilled: m.MemoryBytesSpilled, DiskBytesSpilled: m.DiskBytesSpilled,
		}
	}
}

func (r *request) filterStages(stages []status.Stage) []status.Stage {
	states := r.states("status", status.Active, status.Complete, status.Failed, status.Pending, status.Skipped)
	return slices.DeleteFunc(stages, func(s status.Stage) bool { return !slices.Contains(states, sparkState(s.State)) })
}

func listStages(r *request) any {
	stages := r.filterStages(r.Stages())
	slices.Reverse(stages)
	return r.newStages(stages, r.flag("details", false))
}

func listAttempts(r *request) (any, error) {
	attempts := r.StageAttempts(r.id("stage"))
	if attempts == nil {
		return nil, unknown("stage", r.PathValue("stage"))
	}
	return r.newStages(attempts, r.flag("details", true)), nil
}

func oneAttempt(r *request) (any, error) {
	attempt, err := r.attempt()
	if err != nil {
		return nil, err
	}
	return r.newStages([]status.Stage{attempt}, r.flag("details", true))[0], nil
}

func (r *request) attempt() (status.Stage, error) {
	attempts := r.StageAttempts(r.id("stage"))
	if attempts == nil {
		return status.Stage{}, unknown("stage", r.PathValue("stage"))
	}
	for _, attempt := range attempts {
		if attempt.Attempt == r.id("attempt") {
			return attempt, nil
		}
	}
	return status.Stage{}, unknown("attempt for stage "+r.PathValue("stage"), r.PathValue("attempt"))
}

// sparkState keeps to the states that Spark's clients know.
func sparkState(state status.State) status.State {
	if state == status.NotRun {
		return status.Pending
	}
	return state
}
