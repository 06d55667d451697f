package status

import (
	"cmp"
	"slices"

	"github.com/ferro/ferro/core/event"
)

// stageRecord is a stage with its attempts. There is always at least one, because a stage that has not been submitted
// has a pending attempt.
type stageRecord struct {
	numTasks int
	attempts []*attemptRecord
	jobs     []*Job // The running jobs that include this stage.
	counted  []bool // By partition: some attempt has succeeded, and its rows are in the jobs' metrics.
}

type attemptRecord struct {
	Stage
	jobs      []*Job // The jobs that it ran for.
	pool      *Pool
	succeeded []bool // by task index
	running   map[int64]*event.TaskInfo
	ended     []*event.TaskEnd // those remembered, in the order that they ended
}

func (r *stageRecord) latest() *attemptRecord { return r.attempts[len(r.attempts)-1] }

func (a *attemptRecord) wasSubmitted() bool { return a.pool != nil }

// Stages returns every attempt of every stage, by id and attempt.
func (s *Store) Stages() []Stage {
	s.mu.Lock()
	stages := make([]Stage, 0, len(s.stages))
	for _, stage := range s.stages {
		stages = stage.appendAttempts(stages)
	}
	s.mu.Unlock()
	slices.SortFunc(stages, func(a, b Stage) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Attempt, b.Attempt))
	})
	return stages
}

// StageAttempts returns the attempts of one stage, the latest last, or nil if it is not remembered.
func (s *Store) StageAttempts(id int) []Stage {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stage := s.stages[id]; stage != nil {
		return stage.appendAttempts(nil)
	}
	return nil
}

// Progress returns the active stages, in the order that they were submitted.
func (s *Store) Progress() []Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	progress := make([]Progress, len(s.active))
	for i, a := range s.active {
		progress[i] = Progress{
			StageID: a.ID, CallSite: a.CallSite, Submitted: a.Submitted, Done: a.Done,
			Running: a.Tasks.Active, Total: a.NumTasks,
		}
	}
	return progress
}

func (r *stageRecord) appendAttempts(stages []Stage) []Stage {
	for _, attempt := range r.attempts {
		stages = append(stages, attempt.Stage)
	}
	return stages
}

func (s *Store) stage(info event.StageInfo) *stageRecord {
	stage := s.stages[info.ID]
	if stage == nil {
		stage = &stageRecord{
			numTasks: info.NumTasks, attempts: []*attemptRecord{{Stage: Stage{StageInfo: info, State: Pending}}},
		}
		s.stages[info.ID] = stage
	}
	return stage
}

func (s *Store) attempt(stageID, number int) *attemptRecord {
	if stage := s.stages[stageID]; stage != nil {
		for _, attempt := range slices.Backward(stage.attempts) {
			if attempt.Attempt == number && attempt.wasSubmitted() {
				return attempt
			}
		}
	}
	return nil
}

func (s *Store) stageSubmitted(e *event.StageSubmitted) {
	stage := s.stage(e.Stage)
	if stage.latest().State != Pending {
		stage.attempts = append(stage.attempts, new(attemptRecord))
	}
	attempt := stage.latest()
	*attempt = attemptRecord{
		Stage: Stage{StageInfo: e.Stage, State: Active, Pool: e.Pool, Submitted: e.Time},
		jobs:  slices.Clone(stage.jobs), pool: s.pool(e.Pool), succeeded: make([]bool, e.Stage.NumTasks),
	}
	s.active = append(s.active, attempt)
	attempt.pool.ActiveStages++
	for _, job := range attempt.jobs {
		job.Stages.Active++
	}
	s.describeCached(e.Stage.RDDs)
}

func (s *Store) stageCompleted(e *event.StageCompleted) {
	attempt := s.attempt(e.StageID, e.Attempt)
	if attempt == nil || attempt.State != Active {
		return
	}
	attempt.State, attempt.Ended, attempt.FailureReason = Complete, e.Time, e.FailureReason
	if e.FailureReason != "" {
		attempt.State = Failed
	}
	s.active = remove(s.active, attempt)
	attempt.pool.ActiveStages--
	for _, job := range attempt.jobs {
		job.Stages.Active--
		if attempt.State == Failed {
			job.Stages.Failed++
		}
	}
}

// stageAccumulated gives the totals to the last attempt that ran.
func (s *Store) stageAccumulated(e *event.StageAccumulated) {
	if stage := s.stages[e.StageID]; stage != nil {
		for _, attempt := range slices.Backward(stage.attempts) {
			if !attempt.Submitted.IsZero() {
				attempt.Accumulators = e.Accumulators
				return
			}
		}
	}
}
