package status

import (
	"cmp"
	"slices"

	"github.com/ferro/ferro/core/event"
)

// Jobs returns the jobs by id.
func (s *Store) Jobs() []Job {
	s.mu.Lock()
	jobs := make([]Job, 0, len(s.jobs))
	for _, job := range s.jobs {
		jobs = append(jobs, s.current(job))
	}
	s.mu.Unlock()
	slices.SortFunc(jobs, func(a, b Job) int { return cmp.Compare(a.ID, b.ID) })
	return jobs
}

// Job returns one job, if it is remembered.
func (s *Store) Job(id int) (Job, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if job := s.jobs[id]; job != nil {
		return s.current(job), true
	}
	return Job{}, false
}

// current returns a copy of a job, with its progress up to date.
func (s *Store) current(job *Job) Job {
	if job.State == Running {
		s.measureProgress(job)
	}
	return *job
}

func (s *Store) jobStarted(e *event.JobStart) {
	job := &Job{
		ID: e.JobID, CallSite: e.CallSite, Pool: e.Pool, Group: e.Group, Description: e.Description,
		State: Running, Submitted: e.Time, StageIDs: make([]int, len(e.Stages)),
	}
	s.jobs[job.ID] = job
	s.application.Jobs++
	for i, info := range e.Stages {
		job.StageIDs[i] = info.ID
		job.NumTasks += info.NumTasks
		stage := s.stage(info)
		stage.jobs = append(stage.jobs, job)
		if attempt := stage.latest(); attempt.State == Active { // another job is already running it
			attempt.jobs = append(attempt.jobs, job)
			job.Stages.Active++
			job.Tasks.add(attempt.Tasks)
		}
	}
}

func (s *Store) jobEnded(e *event.JobEnd) {
	job := s.jobs[e.JobID]
	if job == nil || job.State != Running {
		return
	}
	job.State, job.Ended, job.Error, job.Cancelled = Succeeded, e.Time, e.Error, e.Cancelled
	if e.Error != "" {
		job.State = Failed
		s.application.FailedJobs++
	}
	s.measureProgress(job)
	for _, id := range job.StageIDs {
		s.leaveStage(job, s.stages[id])
	}
	s.retireJob(job.ID)
}

// leaveStage removes a job that has ended from one of its stages. Once no running job includes the stage, that gets its
// final state and may be forgotten.
func (s *Store) leaveStage(job *Job, stage *stageRecord) {
	stage.jobs = remove(stage.jobs, job)
	latest := stage.latest()
	if latest.State == Active && slices.Contains(latest.jobs, job) { // it runs on for another job
		latest.jobs = remove(latest.jobs, job)
		job.Stages.Active--
		job.Tasks.Active -= latest.Tasks.Active
	}
	if len(stage.jobs) > 0 {
		return
	}
	if latest.State == Pending {
		latest.State = NotRun
		if _, skipped := slices.BinarySearch(job.SkippedStageIDs, latest.ID); skipped {
			latest.State = Skipped
		}
	}
	s.retireStage(stage)
}

func remove[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}
