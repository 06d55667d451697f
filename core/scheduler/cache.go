package scheduler

import (
	"maps"
	"slices"

	"github.com/ferro/ferro/core/event"
)

// cacheTracker knows which executors hold which cached partitions.
// It is only a guide: a task that misses computes the partition.
type cacheTracker struct {
	holders     map[int]map[int][]string // by RDD, then partition; nothing in it is empty
	generations map[int]int              // by RDD, unless 0; stages share it, so it is replaced and never changed
	checkpoints map[int]bool             // the RDDs that are local checkpoints
}

// update records that a block was stored or dropped. It reports false, and does nothing, if the block is of a
// generation that is no longer read.
func (c *cacheTracker) update(block event.Block) bool {
	if block.Generation != c.generations[block.RDD] {
		return false
	}
	if block.Dropped {
		c.drop(block.RDD, block.Partition, block.ExecutorID)
		return true
	}
	if c.holders[block.RDD] == nil {
		c.holders[block.RDD] = map[int][]string{}
	}
	if partitions := c.holders[block.RDD]; !slices.Contains(partitions[block.Partition], block.ExecutorID) {
		partitions[block.Partition] = append(partitions[block.Partition], block.ExecutorID)
	}
	return true
}

func (c *cacheTracker) drop(rdd, partition int, executorID string) {
	partitions := c.holders[rdd]
	if rest := remove(partitions[partition], executorID); len(rest) > 0 {
		partitions[partition] = rest
		return
	}
	delete(partitions, partition)
	if len(partitions) == 0 {
		delete(c.holders, rdd)
	}
}

func (c *cacheTracker) forgetExecutor(executorID string) {
	for rdd, partitions := range c.holders {
		for partition := range partitions {
			c.drop(rdd, partition, executorID)
		}
	}
}

func (c *cacheTracker) holdsAll(node *Node) bool {
	return node.StorageLevel != "" && len(c.holders[node.ID]) == node.NumPartitions
}

// reset forgets an RDD's blocks and sets the generation of those to come.
func (c *cacheTracker) reset(rdd, generation int) {
	delete(c.holders, rdd)
	if c.generations[rdd] == generation {
		return
	}
	next := map[int]int{}
	maps.Copy(next, c.generations)
	next[rdd] = generation
	if generation == 0 {
		delete(next, rdd)
	}
	c.generations = next
}

func (d *dagScheduler) unpersist(rdd int) {
	d.cache.reset(rdd, 0)
	delete(d.cache.checkpoints, rdd)
	d.bus.Post(&event.UnpersistRDD{RDD: rdd})
	d.discardStale() // a running job may still cache it, and then needs its generation
}
