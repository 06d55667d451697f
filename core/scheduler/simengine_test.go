package scheduler

import (
	"maps"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// data stands for a partition: a digest of its contents, and which version of each map output they come from.
type data struct {
	digest uint64
	from   map[mapOutput]uint64
	mixed  bool // it comes from two versions of one output, so it is wrong
}

type mapOutput struct{ shuffleID, partition int }

func mix(a, b uint64) uint64 { return ((a<<7|a>>57)^b)*0x9e3779b97f4a7c15 | 1 }

func seedData(node *Node, partition int) data {
	return data{digest: mix(uint64(node.ID), uint64(partition)), from: map[mapOutput]uint64{}}
}

func (d *data) absorb(other data) {
	d.digest, d.mixed = mix(d.digest, other.digest), d.mixed || other.mixed
	for output, version := range other.from {
		if seen, ok := d.from[output]; ok && seen != version {
			d.mixed = true
		}
		d.from[output] = version
	}
}

// simPlan is a plan that runs in the simulation instead of on an executor.
type simPlan struct {
	executor.Plan
	simulate func(*simTask) (executor.Result, error)
}

type simTask struct {
	cluster  *simCluster
	executor *simExecutor
	*executor.Task
}

// compute does what the engine does: reads the cache, else its parents and its shuffles, and fills the cache.
func (t *simTask) compute(node *Node, partition int) (data, error) {
	block := event.Block{
		RDD: node.ID, Partition: partition, Generation: t.Stage.CacheGenerations[node.ID], ExecutorID: t.executor.id,
	}
	if cached, ok := t.executor.blocks[block]; ok {
		if !t.cluster.chance(t.cluster.faultRate) {
			return cached, nil
		}
		delete(t.executor.blocks, block)
		dropped := block
		dropped.Dropped = true
		t.cluster.send(func() { t.cluster.machine.UpdateBlock(dropped) })
	}
	result := seedData(node, partition)
	for _, dependency := range node.Narrow {
		parent, err := t.compute(dependency.Parent, partition)
		if err != nil {
			return data{}, err
		}
		result.absorb(parent)
	}
	for _, shuffle := range node.Shuffles {
		if err := t.fetch(shuffle.ID, &result); err != nil {
			return data{}, err
		}
	}
	if node.StorageLevel != "" {
		t.executor.blocks[block] = result
		t.cluster.send(func() { t.cluster.machine.UpdateBlock(block) })
	}
	return result, nil
}

func (t *simTask) fetch(shuffleID int, into *data) error {
	outputs, err := (&executor.TaskContext{Task: t.Task}).MapOutputs(shuffleID)
	for partition, output := range outputs {
		// Else it moves just after the task has asked.
		if t.cluster.executor(output.ExecutorID).dead && t.cluster.chance(0.8) {
			output = t.follow(shuffleID, output)
		}
		source := t.cluster.executor(output.ExecutorID)
		if source.dead || t.cluster.chance(t.cluster.faultRate/10) {
			return &executor.FetchError{ShuffleID: shuffleID, MapPartition: partition, Source: output, Cause: errBoom}
		}
		if source.outputs[output.TaskID].digest == 0 {
			t.cluster.problem("task %d was sent to executor %s for an output that it never had", t.ID, source.id)
		}
		into.absorb(source.outputs[output.TaskID])
	}
	return err
}

func (t *simTask) follow(shuffleID int, output *executor.MapStatus) *executor.MapStatus {
	for _, moved := range t.cluster.machine.MovedOutputs(shuffleID) {
		if moved.TaskID == output.TaskID {
			return moved
		}
	}
	return output
}

// simShuffle shuffles parent. A random one gives different output each time that it is computed.
func simShuffle(id int, parent *Node, random bool) *Shuffle {
	return &Shuffle{ID: id, Parent: parent, Plan: simPlan{simulate: func(t *simTask) (executor.Result, error) {
		output, err := t.compute(parent, t.Partition)
		if err != nil {
			return executor.Result{}, err
		}
		if random {
			output.digest = mix(output.digest, t.cluster.random.Uint64())
		}
		output.from = maps.Clone(output.from)
		output.from[mapOutput{id, t.Partition}] = output.digest
		t.executor.outputs[t.ID] = output
		status := &executor.MapStatus{
			Checksum: output.digest, Reducers: []int32{0, 1, 2}, Sizes: []int64{1, int64(t.Partition), 50},
		}
		return executor.Result{MapStatus: status, Updates: mapOutput{id, t.Partition}}, nil
	}}}
}

// expected is the digest of a partition with no random shuffle behind it, computed with no scheduler.
func expected(node *Node, partition int, memo map[[2]int]uint64) uint64 {
	key := [2]int{node.ID, partition}
	if memo[key] == 0 {
		digest := seedData(node, partition).digest
		for _, dependency := range node.Narrow {
			digest = mix(digest, expected(dependency.Parent, partition, memo))
		}
		for _, shuffle := range node.Shuffles {
			for p := range shuffle.Parent.NumPartitions {
				digest = mix(digest, expected(shuffle.Parent, p, memo))
			}
		}
		memo[key] = digest
	}
	return memo[key]
}
