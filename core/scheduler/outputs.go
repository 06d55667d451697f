package scheduler

import (
	"errors"
	"slices"

	"github.com/ferro/ferro/core/executor"
)

// mapOutputTracker is Spark's MapOutputTracker. It knows where the output of every shuffle is, from the shuffle's
// first job until it is released.
type mapOutputTracker struct {
	shuffles map[int]*shuffleOutputs
	// epoch counts the times that a lost output was computed again and came out different.
	epoch int
}

// shuffleOutputs is the output of one shuffle, by map partition.
type shuffleOutputs struct {
	statuses []*executor.MapStatus // nil where missing
	shared   bool                  // a stage has statuses as its input, so copy before writing
	missing  int
	lost     map[int]uint64 // the checksums of outputs that were there once
	counted  []bool         // By partition, whether its accumulator updates have been counted.

	perExecutor map[string]int // how many statuses name each, unless 0
	moved       map[int]bool   // the partitions that have been handed over

	changedEpoch int // The epoch at which one of these outputs last came out different.
	inputEpoch   int // The epoch of the input from which these outputs were computed.
	released     bool
}

func (t *mapOutputTracker) register(shuffleID, maps int) *shuffleOutputs {
	o := t.shuffles[shuffleID]
	if o == nil {
		o = &shuffleOutputs{
			statuses: make([]*executor.MapStatus, maps), missing: maps, counted: make([]bool, maps),
			perExecutor: map[string]int{},
		}
		t.shuffles[shuffleID] = o
	}
	return o
}

// add registers a missing output, and reports whether it differs from one that was lost.
func (t *mapOutputTracker) add(o *shuffleOutputs, partition int, status *executor.MapStatus) (changed bool) {
	o.set(partition, status)
	o.missing--
	old, recomputed := o.lost[partition]
	delete(o.lost, partition)
	if recomputed && (old != status.Checksum || old == 0) {
		t.epoch++
		o.changedEpoch = t.epoch
		return true
	}
	return false
}

func (t *mapOutputTracker) forgetExecutor(executorID string) {
	for _, o := range t.shuffles {
		if o.perExecutor[executorID] == 0 {
			continue
		}
		for partition, status := range o.statuses {
			if status != nil && status.ExecutorID == executorID {
				o.lose(partition)
			}
		}
	}
}

// find returns the output that a task wrote, or nil if that is no longer the registered one.
func (t *mapOutputTracker) find(shuffleID, partition int, taskID int64) *executor.MapStatus {
	o := t.shuffles[shuffleID]
	if o == nil || partition < 0 || partition >= len(o.statuses) || o.statuses[partition] == nil ||
		o.statuses[partition].TaskID != taskID {
		return nil
	}
	return o.statuses[partition]
}

// move records that an output has been copied to another executor. A task that still has the old address asks for the
// new one when its fetch fails.
func (t *mapOutputTracker) move(block BlockID, transfer *Transfer) {
	status := t.find(block.Owner, block.Partition, block.Version)
	if status == nil {
		return
	}
	o, moved := t.shuffles[block.Owner], *status
	moved.ExecutorID, moved.Host, moved.Address = transfer.To.ID, transfer.To.Host, transfer.To.Address
	o.set(block.Partition, &moved)
	if o.moved == nil {
		o.moved = map[int]bool{}
	}
	o.moved[block.Partition] = true
}

func (o *shuffleOutputs) lose(partition int) {
	if o.lost == nil {
		o.lost = map[int]uint64{}
	}
	o.lost[partition] = o.statuses[partition].Checksum
	o.set(partition, nil)
	o.missing++
}

// discard drops every output. Unlike lose it keeps no checksums to compare with, since all that read the outputs is
// discarded too.
func (o *shuffleOutputs) discard() {
	n := len(o.statuses)
	o.statuses, o.shared, o.missing, o.lost = make([]*executor.MapStatus, n), false, n, nil
	clear(o.perExecutor)
	clear(o.moved)
}

func (o *shuffleOutputs) set(partition int, status *executor.MapStatus) {
	if o.shared {
		o.statuses, o.shared = slices.Clone(o.statuses), false
	}
	if old := o.statuses[partition]; old != nil {
		o.perExecutor[old.ExecutorID]--
		if o.perExecutor[old.ExecutorID] == 0 {
			delete(o.perExecutor, old.ExecutorID)
		}
		delete(o.moved, partition)
	}
	o.statuses[partition] = status
	if status != nil {
		o.perExecutor[status.ExecutorID]++
	}
}

// snapshot returns the outputs in a slice that will never change.
func (o *shuffleOutputs) snapshot() []*executor.MapStatus {
	o.shared = true
	return o.statuses
}

// maxListed bounds the blocks that the statuses of one shuffle list, since the driver keeps the lists and sends them to
// every executor. Each map task gets an equal share.
const maxListed = 1 << 24

// acceptMapOutput registers the output of a map task, and reports whether it counts toward the stage.
func (d *dagScheduler) acceptMapOutput(s *stage, task *runningTask, result *executor.Result) bool {
	if result.MapStatus == nil {
		d.abort(s, &JobError{Cause: errors.New("internal error: a map task returned no map status")})
		return false
	}
	if task.ID < task.executor.failureEpoch {
		return false // it may have been written before the executor's data was found unreadable
	}
	status := *result.MapStatus
	maps := len(s.outputs.statuses)
	if maps >= executor.LocalityWidth {
		status.Sizes = nil
	}
	if maps*len(status.Reducers) > maxListed {
		status.IsListed, status.Reducers, status.Sizes = false, nil, nil
	}
	status.TaskID = task.ID
	status.ExecutorID, status.Host, status.Address = task.executor.ID, task.executor.Host, task.executor.Address
	if !s.outputs.counted[task.Partition] {
		s.outputs.counted[task.Partition] = true
		s.addUpdate(task.Partition, result.Updates)
	}
	if d.outputs.add(s.outputs, task.Partition, &status) {
		d.discardStale()
	}
	return len(s.jobs) > 0 // discarding may have failed its last job
}

func (d *dagScheduler) releaseShuffle(id int) {
	if s := d.mapStages[id]; s != nil {
		s.outputs.released = true
		return
	}
	delete(d.outputs.shuffles, id)
}
