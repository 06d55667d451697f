package scheduler

import (
	"cmp"
	"slices"
)

// holding is what the application would lose with an executor.
type holding struct {
	outputs, cached int
	inUse           bool // a running job has one of those outputs in its lineage
	checkpoint      bool // one of those cached partitions is of a local checkpoint
}

func (h holding) blocks() int { return h.outputs + h.cached }

// holdings returns what each executor holds, by its id.
func (d *dagScheduler) holdings() map[string]holding {
	all := map[string]holding{}
	for shuffleID, o := range d.outputs.shuffles {
		for id, n := range o.perExecutor {
			h := all[id]
			h.outputs, h.inUse = h.outputs+n, h.inUse || d.mapStages[shuffleID] != nil
			all[id] = h
		}
	}
	for rdd, partitions := range d.cache.holders {
		for _, holders := range partitions {
			for _, id := range holders {
				h := all[id]
				h.cached, h.checkpoint = h.cached+1, h.checkpoint || d.cache.checkpoints[rdd]
				all[id] = h
			}
		}
	}
	return all
}

// LocallyCheckpointed marks an RDD until it is unpersisted.
func (m *Machine) LocallyCheckpointed(rdd int) {
	if m.dag.cache.holders[rdd] != nil {
		m.dag.cache.checkpoints[rdd] = true
	}
}

// irreplaceable reports whether a block is part of a local checkpoint, which cannot be computed again.
func (d *dagScheduler) irreplaceable(block BlockID) bool {
	return block.Cached && d.cache.checkpoints[block.Owner]
}

// blocksOnlyOn lists the blocks of a draining executor that no staying executor has, in the order in which to copy
// them.
func (d *dagScheduler) blocksOnlyOn(executorID string) (blocks []BlockID) {
	for shuffleID, o := range d.outputs.shuffles {
		if o.perExecutor[executorID] == 0 {
			continue
		}
		for partition, status := range o.statuses {
			if status != nil && status.ExecutorID == executorID {
				blocks = append(blocks, BlockID{Owner: shuffleID, Partition: partition, Version: status.TaskID})
			}
		}
	}
	stays := func(id string) bool { return d.tasks.executors.byID[id].stays() }
	for rdd, partitions := range d.cache.holders {
		for partition, holders := range partitions {
			if slices.Contains(holders, executorID) && !slices.ContainsFunc(holders, stays) {
				blocks = append(blocks, BlockID{
					Cached: true, Owner: rdd, Partition: partition, Version: int64(d.cache.generations[rdd]),
				})
			}
		}
	}
	slices.SortFunc(blocks, func(a, b BlockID) int {
		return cmp.Or(cmp.Compare(d.copyPriority(b), d.copyPriority(a)), cmp.Compare(b.Owner, a.Owner),
			cmp.Compare(a.Partition, b.Partition))
	})
	return blocks
}

// copyPriority ranks a block by the cost of losing it: local checkpoints, then shuffle output, then cached partitions.
func (d *dagScheduler) copyPriority(block BlockID) int {
	switch {
	case d.irreplaceable(block):
		return 2
	case block.Cached:
		return 0
	}
	return 1
}
