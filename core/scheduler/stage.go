package scheduler

import (
	"slices"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// maxDescribedRDDs bounds what the status store keeps of a stage whose lineage a loop has made very long.
const maxDescribedRDDs = 500

type stageState uint8

const (
	idle    stageState = iota // finished, or not needed yet
	waiting                   // for the stages in waitsFor
	running
	delayed // after a fetch failure, until resubmitAt
)

// stage is a run of RDDs with no shuffle between them. It ends in a shuffle, and is then shared by every job
// that has that shuffle in its lineage, or in the result of one job.
//
// Its tasks fill slots: a map stage has one for each partition, a final stage one for each that its job asks for.
type stage struct {
	info     event.StageInfo // as of before its first attempt
	nodes    []*Node         // parents first
	plan     executor.Plan
	outputs  *shuffleOutputs // nil for a final stage
	result   *activeJob      // nil for a map stage
	parents  []*stage
	children []*stage
	jobs     []*activeJob // the earliest first
	updates  []Update     // to accumulators, until a job that ends takes them

	state      stageState
	waitsFor   []*stage
	resubmitAt time.Time
	current    *taskSetManager   // while it is running
	sets       []*taskSetManager // the attempts that still have tasks, current included

	attempts      int
	fetchFailures int   // attempts in a row that ended in one
	mustRead      []int // shuffles that a task turned out to need though a cache seemed to cover them
}

func (s *stage) last() *Node { return s.nodes[len(s.nodes)-1] }

// waiters returns the children that are waiting for s.
func (s *stage) waiters() (waiters []*stage) {
	for _, child := range s.children {
		if slices.Contains(child.waitsFor, s) {
			waiters = append(waiters, child)
		}
	}
	return waiters
}

func (s *stage) filled(slot int) bool {
	if s.outputs != nil {
		return s.outputs.statuses[slot] != nil
	}
	return s.result.finished[slot]
}

func (s *stage) missing() int {
	if s.outputs != nil {
		return s.outputs.missing
	}
	return s.result.missing
}

// missingTasks returns a task for each empty slot, in order.
func (s *stage) missingTasks() []taskState {
	tasks := make([]taskState, 0, s.missing())
	for slot := range s.info.NumTasks {
		if s.filled(slot) {
			continue
		}
		task := taskState{slot: slot, partition: slot}
		if s.result != nil {
			task.partition = s.result.partitions[slot]
		}
		tasks = append(tasks, task)
	}
	return tasks
}

// buildStages returns the stages of a job, parents first, making those that no running job has.
func (d *dagScheduler) buildStages(j *activeJob) []*stage {
	final := &stage{nodes: narrowLineage(j.Final), plan: j.Plan, result: j}
	final.info = event.StageInfo{CallSite: j.CallSite, NumTasks: len(j.partitions), ShuffleID: event.NoShuffle}
	stages := postOrder(final, func(s *stage) int { return s.info.ShuffleID }, func(s *stage) []*stage {
		if s.jobs == nil {
			s.parents = d.parentsOf(s)
		}
		return s.parents
	})
	for _, s := range stages {
		if s.jobs == nil {
			d.number(s)
		}
		s.jobs = append(s.jobs, j)
	}
	return stages
}

func (d *dagScheduler) parentsOf(s *stage) (parents []*stage) {
	for _, node := range s.nodes {
		for _, shuffle := range node.Shuffles {
			parent := d.mapStage(shuffle)
			if n := len(parent.children); n == 0 || parent.children[n-1] != s {
				parent.children = append(parent.children, s)
				parents = append(parents, parent)
			}
		}
	}
	return parents
}

func (d *dagScheduler) mapStage(shuffle *Shuffle) *stage {
	s := d.mapStages[shuffle.ID]
	if s == nil {
		last := shuffle.Parent
		s = &stage{
			nodes: narrowLineage(last), plan: shuffle.Plan, outputs: d.outputs.register(shuffle.ID, last.NumPartitions),
		}
		s.info = event.StageInfo{CallSite: last.CallSite, NumTasks: last.NumPartitions, ShuffleID: shuffle.ID}
		d.mapStages[shuffle.ID] = s
	}
	return s
}

// number gives a stage its id, which is above those of its parents, and completes its description.
func (d *dagScheduler) number(s *stage) {
	s.info.ID = d.nextStageID
	d.nextStageID++
	for _, parent := range s.parents {
		s.info.ParentIDs = append(s.info.ParentIDs, parent.info.ID)
	}
	described := s.nodes[max(len(s.nodes)-maxDescribedRDDs, 0):]
	s.info.RDDs = make([]event.RDDInfo, 0, len(described))
	for _, node := range slices.Backward(described) {
		s.info.RDDs = append(s.info.RDDs, describe(node))
	}
}

func describe(node *Node) event.RDDInfo {
	info := event.RDDInfo{
		ID: node.ID, Name: node.Name, CallSite: node.CallSite, NumPartitions: node.NumPartitions,
		StorageLevel: node.StorageLevel,
	}
	for _, dependency := range node.Narrow {
		info.ParentIDs = append(info.ParentIDs, dependency.Parent.ID)
	}
	for _, shuffle := range node.Shuffles {
		info.ParentIDs = append(info.ParentIDs, shuffle.Parent.ID)
	}
	return info
}
