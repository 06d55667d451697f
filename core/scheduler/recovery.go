package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/units"
)

// resubmitDelay is the wait before a stage runs again, so that a burst of fetch failures costs only one attempt.
const resubmitDelay = 200 * time.Millisecond

// ErrInputChanged is the Cause of the JobError of a job with effects whose input changed under it.
var ErrInputChanged = errors.New("lost shuffle output came out different when it was computed again, " +
	"and what this action has " +
	"already done with the old data cannot be undone; make the functions before the shuffle deterministic, " +
	"or checkpoint their result")

// fetchFailed forgets the data of the executor that could not be read, and schedules another attempt of the task's
// stage.
func (d *dagScheduler) fetchFailed(task *runningTask, failure *executor.FetchError) {
	if source := failure.Source; source != nil {
		switch current := d.outputs.find(failure.ShuffleID, failure.MapPartition, source.TaskID); {
		case current == nil:
		case current.ExecutorID != source.ExecutorID:
			return // it has been handed over since, so the task need only run again
		default:
			d.tasks.advanceFailureEpoch(source.ExecutorID)
			d.forgetDataOn(source.ExecutorID)
		}
	}
	s := task.set.stage
	if task.set != s.current {
		return
	}
	s.fetchFailures++
	if s.fetchFailures >= d.maxConsecutiveAttempts {
		d.abort(s, &JobError{
			Cause: fmt.Errorf("its shuffle input was lost in %s in a row: %w",
				units.Plural(s.fetchFailures, "attempt"), failure),
		})
		return
	}
	d.log.Warnf("stage %d (%s) will run again: %v", s.info.ID, s.info.CallSite, failure)
	d.endAttempt(s, failure.Error())
	s.mustRead = append(s.mustRead, failure.ShuffleID)
	s.state, s.resubmitAt = delayed, d.now.Add(resubmitDelay)
	d.delayed = append(d.delayed, s)
}

func (d *dagScheduler) resubmitDue() {
	for len(d.delayed) > 0 {
		s := d.delayed[0]
		if s.resubmitAt.After(d.now) {
			d.wakeBy(s.resubmitAt)
			return
		}
		d.endAttempt(s, "")
		d.submit(s)
	}
}

// forgetDataOn drops an executor's shuffle output and cached blocks. A running stage computes its lost output again at
// once. A finished stage does so only when another needs it.
func (d *dagScheduler) forgetDataOn(executorID string) {
	d.outputs.forgetExecutor(executorID)
	d.cache.forgetExecutor(executorID)
	for _, s := range d.mapStages {
		if s.current != nil {
			s.current.requeueLost()
		}
	}
}

// discardStale throws away whatever running jobs have computed from shuffle output that has since changed: later
// shuffles, cached RDDs and results. Data that no running job uses is checked when a job that uses it is submitted.
func (d *dagScheduler) discardStale() {
	if d.outputs.epoch == 0 {
		return
	}
	stages := slices.Collect(maps.Values(d.mapStages))
	for _, j := range d.jobs {
		stages = append(stages, j.final())
	}
	slices.SortFunc(stages, func(a, b *stage) int { return cmp.Compare(a.info.ID, b.info.ID) })

	var interrupted, doomed []*stage
	for _, s := range stages {
		if !s.advanceInputEpoch(d.discardStaleCaches(s)) {
			continue
		}
		if s.hasHadEffects() {
			doomed = append(doomed, s)
			continue
		}
		if s.state != idle {
			interrupted = append(interrupted, s)
		}
		d.halt(s, "its input has changed")
		s.discardOutput()
	}
	for _, s := range interrupted {
		d.submit(s)
	}
	for _, s := range doomed {
		d.abort(s, &JobError{Cause: ErrInputChanged})
	}
}

// discardStaleCaches drops those cached RDDs of a stage that were computed from old input. It returns the epoch of the
// latest change to the stage's input.
func (d *dagScheduler) discardStaleCaches(s *stage) int {
	epochs := map[int]int{}
	for _, node := range s.nodes {
		epoch := 0
		for _, dependency := range node.Narrow {
			epoch = max(epoch, epochs[dependency.Parent.ID])
		}
		for _, shuffle := range node.Shuffles {
			outputs := d.outputs.shuffles[shuffle.ID]
			epoch = max(epoch, outputs.changedEpoch, outputs.inputEpoch)
		}
		epochs[node.ID] = epoch
		if node.StorageLevel != "" && epoch > d.cache.generations[node.ID] {
			d.cache.reset(node.ID, epoch)
			d.bus.Post(&event.UnpersistRDD{RDD: node.ID})
		}
	}
	return epochs[s.last().ID]
}

// advanceInputEpoch records the epoch of the stage's input, and reports whether its output was computed from an
// earlier one.
func (s *stage) advanceInputEpoch(epoch int) (stale bool) {
	if s.outputs != nil {
		stale, s.outputs.inputEpoch = epoch > s.outputs.inputEpoch, max(epoch, s.outputs.inputEpoch)
	} else {
		stale, s.result.inputEpoch = epoch > s.result.inputEpoch, max(epoch, s.result.inputEpoch)
	}
	return stale
}

// hasHadEffects reports whether s is the final stage of an action with side effects, and one of its tasks has
// finished.
func (s *stage) hasHadEffects() bool {
	j := s.result
	return j != nil && j.HasEffects && j.missing < len(j.partitions)
}

func (s *stage) discardOutput() {
	if s.outputs != nil {
		s.outputs.discard()
		return
	}
	s.result.clearResults()
	s.updates = nil
}
