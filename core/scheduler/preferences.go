package scheduler

import (
	"slices"

	"github.com/ferro/ferro/core/executor"
)

// A reduce task prefers hosts with this share of its input, unless the shuffle is too wide for that to be likely.
const reduceLocalityShare = 0.2

// preferences returns where each task would like to run, or nil if that makes no difference.
func (d *dagScheduler) preferences(s *stage, tasks []taskState) [][]Location {
	if d.local || !slices.ContainsFunc(s.nodes, d.mayHaveLocations) {
		return nil
	}
	locations := make([][]Location, len(tasks))
	for i, task := range tasks {
		locations[i] = d.preferredLocations(s.last(), task.partition)
	}
	return locations
}

func (d *dagScheduler) mayHaveLocations(node *Node) bool {
	return d.cache.holders[node.ID] != nil || d.prefersShuffleHosts(node)
}

func (d *dagScheduler) prefersShuffleHosts(node *Node) bool {
	return d.reduceLocality && len(node.Shuffles) > 0 && node.NumPartitions < executor.LocalityWidth &&
		len(d.tasks.executors.perHost) > 1
}

// preferredLocations returns the locations of the first partition that has any, going back through narrow dependencies.
func (d *dagScheduler) preferredLocations(last *Node, partition int) []Location {
	type part struct {
		node      *Node
		partition int
	}
	seen := map[[2]int]bool{}
	stack := []part{{last, partition}}
	for len(stack) > 0 {
		p := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		key := [2]int{p.node.ID, p.partition}
		if seen[key] {
			continue
		}
		seen[key] = true
		if locations := d.ownLocations(p.node, p.partition); len(locations) > 0 {
			return locations
		}
		for _, dependency := range slices.Backward(p.node.Narrow) {
			if dependency.Partitions == nil {
				stack = append(stack, part{dependency.Parent, p.partition})
				continue
			}
			for _, parent := range slices.Backward(dependency.Partitions(p.partition)) {
				stack = append(stack, part{dependency.Parent, parent})
			}
		}
	}
	return nil
}

func (d *dagScheduler) ownLocations(node *Node, partition int) (locations []Location) {
	for _, id := range d.cache.holders[node.ID][partition] {
		locations = append(locations, Location{ExecutorID: id})
	}
	if locations == nil && d.prefersShuffleHosts(node) {
		for _, shuffle := range node.Shuffles {
			locations = append(locations, mainHosts(d.outputs.shuffles[shuffle.ID].statuses, partition)...)
		}
	}
	return locations
}

// mainHosts returns the hosts that hold much of a reduce partition.
func mainHosts(outputs []*executor.MapStatus, partition int) (hosts []Location) {
	if len(outputs) >= executor.LocalityWidth {
		return nil
	}
	var total int64
	bytes := map[string]int64{}
	for _, output := range outputs {
		if output == nil || len(output.Sizes) == 0 {
			continue
		}
		if i, found := slices.BinarySearch(output.Reducers, int32(partition)); found {
			bytes[output.Host] += output.Sizes[i]
			total += output.Sizes[i]
		}
	}
	for host, n := range bytes {
		if n > 0 && float64(n) >= reduceLocalityShare*float64(total) {
			hosts = append(hosts, Location{Host: host})
		}
	}
	return hosts
}
