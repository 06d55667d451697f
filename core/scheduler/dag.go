package scheduler

import (
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/units"
)

// dagScheduler is Spark's DAGScheduler. It cuts jobs into stages and runs those in order. It handles the failures that
// are caused by lost shuffle output; any other failure of a task is retried by its taskSetManager.
type dagScheduler struct {
	*environment
	tasks   *taskScheduler
	outputs mapOutputTracker
	cache   cacheTracker

	jobs        map[int]*activeJob
	mapStages   map[int]*stage // by shuffle, while a job has it in its lineage
	delayed     []*stage       // by resubmitAt
	nextStageID int
	refusal     error // why no job is accepted any more
}

func newDAGScheduler(env *environment, tasks *taskScheduler) *dagScheduler {
	return &dagScheduler{
		environment: env,
		tasks:       tasks,
		outputs:     mapOutputTracker{shuffles: map[int]*shuffleOutputs{}},
		cache:       cacheTracker{holders: map[int]map[int][]string{}, checkpoints: map[int]bool{}},
		jobs:        map[int]*activeJob{},
		mapStages:   map[int]*stage{},
	}
}

// submit runs a stage, or has it wait for the parents whose output is missing and submits those.
func (d *dagScheduler) submit(first *stage) {
	stack := []*stage{first}
	for len(stack) > 0 {
		s := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		// An abort on the way may have left a stage with no job.
		if s.state != idle || len(s.jobs) == 0 || s.missing() == 0 {
			continue
		}
		s.waitsFor = d.missingParents(s)
		if len(s.waitsFor) == 0 {
			d.startAttempt(s)
			continue
		}
		s.state = waiting
		for _, parent := range slices.Backward(s.waitsFor) {
			stack = append(stack, parent)
		}
	}
}

// missingParents returns the parents that must run before s can. It does not look behind an RDD that is wholly cached.
func (d *dagScheduler) missingParents(s *stage) (missing []*stage) {
	if !slices.ContainsFunc(s.parents, func(p *stage) bool { return p.missing() > 0 }) {
		return nil
	}
	computed, read := map[int]bool{s.last().ID: true}, map[int]bool{}
	for _, node := range slices.Backward(s.nodes) {
		if !computed[node.ID] || d.cache.holdsAll(node) {
			continue
		}
		for _, dependency := range node.Narrow {
			computed[dependency.Parent.ID] = true
		}
		for _, shuffle := range node.Shuffles {
			read[shuffle.ID] = true
		}
	}
	for _, parent := range s.parents {
		if id := parent.info.ShuffleID; parent.missing() > 0 && (read[id] || slices.Contains(s.mustRead, id)) {
			missing = append(missing, parent)
		}
	}
	return missing
}

// startAttempt hands the taskScheduler a task for each of the stage's empty slots.
func (d *dagScheduler) startAttempt(s *stage) {
	if s.attempts >= d.maxStageAttempts {
		d.abort(s, &JobError{
			Cause: fmt.Errorf("it was tried %s, the most that %s allows",
				units.Plural(s.attempts, "time"), conf.StageMaxAttempts.Key),
		})
		return
	}
	job := s.jobs[0]
	shared := &executor.Stage{
		ID: s.info.ID, Attempt: s.attempts, Plan: s.plan, Properties: job.Properties,
		Inputs: inputsOf(s), CacheGenerations: d.cache.generations,
	}
	tasks := s.missingTasks()
	info := s.info
	info.Attempt, info.NumTasks = s.attempts, len(tasks)
	d.bus.Post(&event.StageSubmitted{Time: d.now, Stage: info, Pool: job.pool.name})

	s.attempts++
	s.state, s.current = running, d.tasks.submit(s, shared, tasks, d.preferences(s, tasks), job)
	s.sets = append(s.sets, s.current)
}

// inputsOf returns the map outputs of the stage's finished parents, by shuffle id.
func inputsOf(s *stage) map[int][]*executor.MapStatus {
	if len(s.parents) == 0 {
		return nil
	}
	inputs := make(map[int][]*executor.MapStatus, len(s.parents))
	for _, parent := range s.parents {
		if parent.missing() == 0 {
			inputs[parent.info.ShuffleID] = parent.outputs.snapshot()
		}
	}
	return inputs
}

// endAttempt makes a stage idle. Tasks that are running are left to finish, and their results still count.
func (d *dagScheduler) endAttempt(s *stage, failure string) {
	switch s.state {
	case running:
		d.bus.Post(&event.StageCompleted{Time: d.now, StageID: s.info.ID, Attempt: s.attempts - 1, FailureReason: failure})
		d.tasks.retire(s.current)
	case delayed:
		d.delayed = remove(d.delayed, s)
	}
	s.state, s.current, s.waitsFor = idle, nil, nil
}

// halt ends the current attempt, and also kills the running tasks of every attempt, so that their results are ignored.
func (d *dagScheduler) halt(s *stage, failure string) {
	d.endAttempt(s, failure)
	if failure == "" {
		failure = "its stage has finished"
	}
	for _, set := range s.sets {
		d.tasks.killAll(set, failure)
	}
}

// taskSucceeded takes the result of a task that was not killed. The first result for a slot is the one that counts.
func (d *dagScheduler) taskSucceeded(task *runningTask, result *executor.Result) {
	s, slot := task.set.stage, task.slot()
	if s.filled(slot) {
		return
	}
	var accepted bool
	if s.outputs != nil {
		accepted = d.acceptMapOutput(s, task, result)
	} else {
		accepted = d.acceptResult(s.result, slot, result)
	}
	if !accepted {
		return
	}
	if s.current != nil {
		s.current.markFilled(slot)
	}
	switch {
	case s.missing() == 0:
		d.finishStage(s)
	case s.current != nil && s.current.unfilled == 0:
		// Output from before this attempt has been lost since it began.
		d.endAttempt(s, "")
		d.submit(s)
	}
}

// finishStage ends the job if s is its final stage, and otherwise submits the children that waited only for s.
func (d *dagScheduler) finishStage(s *stage) {
	d.halt(s, "")
	s.fetchFailures, s.mustRead = 0, nil
	if s.result != nil {
		d.endJob(s.result, nil)
		return
	}
	for _, child := range s.waiters() {
		// A child with many parents is looked at again only when the last of them is done.
		child.waitsFor = remove(child.waitsFor, s)
		if child.state == waiting && len(child.waitsFor) == 0 {
			child.state = idle
			d.submit(child)
		}
	}
}

// taskSetEnded is told when an attempt has no task left, running or to come.
func (d *dagScheduler) taskSetEnded(set *taskSetManager) {
	s := set.stage
	s.sets = remove(s.sets, set)
	if s.result != nil {
		s.result.maybeSettle()
	}
}

func remove[T comparable](items []T, item T) []T {
	if i := slices.Index(items, item); i >= 0 {
		return slices.Delete(items, i, i+1)
	}
	return items
}
