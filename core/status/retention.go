package status

import (
	"slices"

	"github.com/ferro/ferro/core/event"
)

// retention lists what has finished, oldest first, so that it can be forgotten in that order.
type retention struct {
	maxJobs, maxStages, maxTasks, maxDeadExecutors int

	jobs          []int
	stages        []*stageRecord
	deadExecutors []string
	withTasks     []*attemptRecord // The attempts that still hold an ended task.
	tasks         int
}

// shift takes the first of a queue.
func shift[T any](queue *[]T) T {
	var zero T
	first := (*queue)[0]
	(*queue)[0], *queue = zero, (*queue)[1:]
	return first
}

func (s *Store) retireJob(id int) {
	r := &s.retention
	r.jobs = append(r.jobs, id)
	if len(r.jobs) > r.maxJobs {
		delete(s.jobs, shift(&r.jobs))
	}
}

func (s *Store) retireExecutor(id string) {
	r := &s.retention
	r.deadExecutors = append(r.deadExecutors, id)
	if len(r.deadExecutors) > r.maxDeadExecutors {
		delete(s.executors, shift(&r.deadExecutors))
	}
}

func (s *Store) retireStage(stage *stageRecord) {
	r := &s.retention
	r.stages = append(r.stages, stage)
	for range len(r.stages) - r.maxStages {
		oldest := shift(&r.stages)
		// A stage that a job still uses is kept for now. So is one with running tasks, because otherwise their ends would be
		// ignored, and their executors' counts would never come down.
		if len(oldest.jobs) > 0 ||
			slices.ContainsFunc(oldest.attempts, func(a *attemptRecord) bool { return len(a.running) > 0 }) {
			r.stages = append(r.stages, oldest)
			continue
		}
		delete(s.stages, oldest.latest().ID)
		for _, attempt := range oldest.attempts {
			r.forgetTasks(attempt)
		}
	}
}

func (r *retention) forgetTasks(attempt *attemptRecord) {
	if attempt.ended == nil {
		return
	}
	r.tasks -= len(attempt.ended)
	attempt.ended = nil
	switch i := slices.Index(r.withTasks, attempt); {
	case i == 0:
		shift(&r.withTasks)
	case i > 0:
		r.withTasks = slices.Delete(r.withTasks, i, i+1)
	}
}

func (s *Store) retainTask(attempt *attemptRecord, end *event.TaskEnd) {
	r := &s.retention
	if attempt.ended == nil {
		attempt.ended = make([]*event.TaskEnd, 0, min(max(attempt.NumTasks, 1), r.maxTasks))
		r.withTasks = append(r.withTasks, attempt)
	}
	attempt.ended = append(attempt.ended, end)
	r.tasks++
	if r.tasks <= r.maxTasks {
		return
	}
	oldest := r.withTasks[0]
	shift(&oldest.ended)
	r.tasks--
	if len(oldest.ended) == 0 {
		r.forgetTasks(oldest)
	}
}
