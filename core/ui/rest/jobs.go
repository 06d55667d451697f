package rest

import (
	"slices"

	"github.com/ferro/ferro/core/status"
)

type job struct {
	ID               int          `json:"jobId"`
	Name             string       `json:"name"`
	Description      string       `json:"description,omitzero"`
	SubmissionTime   string       `json:"submissionTime"`
	CompletionTime   string       `json:"completionTime,omitzero"`
	StageIDs         []int        `json:"stageIds"`
	Group            string       `json:"jobGroup,omitzero"`
	Tags             none         `json:"jobTags"`
	Status           status.State `json:"status"`
	Tasks            int          `json:"numTasks"`
	ActiveTasks      int          `json:"numActiveTasks"`
	CompletedTasks   int          `json:"numCompletedTasks"`
	SkippedTasks     int          `json:"numSkippedTasks"`
	FailedTasks      int          `json:"numFailedTasks"`
	KilledTasks      int          `json:"numKilledTasks"`
	CompletedIndices int          `json:"numCompletedIndices"`
	ActiveStages     int          `json:"numActiveStages"`
	CompletedStages  int          `json:"numCompletedStages"`
	SkippedStages    int          `json:"numSkippedStages"`
	FailedStages     int          `json:"numFailedStages"`
	KilledSummary    struct{}     `json:"killedTasksSummary"`
}

func newJob(j status.Job) job {
	return job{
		ID: j.ID, Name: j.CallSite.String(), Description: j.Description, SubmissionTime: date(j.Submitted),
		CompletionTime: date(j.Ended),
		StageIDs:       j.StageIDs, Group: j.Group, Status: j.State,
		Tasks: j.NumTasks, ActiveTasks: j.Tasks.Active, CompletedTasks: j.Tasks.Completed, SkippedTasks: j.SkippedTasks,
		FailedTasks: j.Tasks.Failed, KilledTasks: j.Tasks.Killed,
		CompletedIndices: j.DoneTasks,
		ActiveStages:     j.Stages.Active, CompletedStages: j.Stages.Completed, SkippedStages: j.Stages.Skipped,
		FailedStages: j.Stages.Failed,
	}
}

// unknownState is one that Spark lets clients ask for, and that nothing here is ever in.
const unknownState status.State = "UNKNOWN"

func listJobs(r *request) any {
	states := r.states("status", status.Running, status.Succeeded, status.Failed, unknownState)
	found := []job{}
	for _, j := range slices.Backward(r.Jobs()) {
		if slices.Contains(states, j.State) {
			found = append(found, newJob(j))
		}
	}
	return found
}

func oneJob(r *request) (any, error) {
	j, ok := r.Job(r.id("job"))
	if !ok {
		return nil, unknown("job", r.PathValue("job"))
	}
	return newJob(j), nil
}
