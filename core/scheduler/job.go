package scheduler

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/units"
)

// The local properties that the scheduler reads.
const (
	PoolProperty        = "spark.scheduler.pool"
	GroupProperty       = "spark.jobGroup.id"
	DescriptionProperty = "spark.job.description"
)

// Job asks for some partitions of an RDD. Nothing that it points to may change once it is submitted.
type Job struct {
	Final      *Node
	Plan       executor.Plan // computes a partition of Final and applies the action to it
	Partitions []int         // distinct; nil means all, and an empty slice none
	CallSite   event.CallSite
	Properties map[string]string
	// HasEffects marks an action, such as Foreach, whose finished partitions cannot be taken back.
	// If its input changes under it, it fails where another job would start again.
	HasEffects bool
	// Quote puts the backtraces of failed tasks in the user's terms, for events. It may be nil.
	Quote Quoter
}

// Quoter finds the line that a frame stands for. It reports false for code that the user did not type.
type Quoter func(kernel.Frame) (event.Frame, bool)

// partitions returns the partitions that the job asks for.
func (j *Job) partitions() ([]int, error) {
	if j.Final == nil || j.Plan == nil {
		return nil, errors.New("a job needs an RDD and a plan")
	}
	if j.Partitions == nil {
		all := make([]int, j.Final.NumPartitions)
		for i := range all {
			all[i] = i
		}
		return all, nil
	}
	sorted := slices.Sorted(slices.Values(j.Partitions))
	for i, partition := range sorted {
		if partition < 0 || partition >= j.Final.NumPartitions {
			return nil, fmt.Errorf("there is no partition %d in an RDD of %s",
				partition, units.Plural(j.Final.NumPartitions, "partition"))
		}
		if i > 0 && partition == sorted[i-1] {
			return nil, fmt.Errorf("a job asks for partition %d twice", partition)
		}
	}
	return j.Partitions, nil
}

// Node is an RDD as the scheduler sees it. Nodes may be shared between jobs or built afresh for each:
// identity is by ID. Their functions run on the event loop, so they must be quick and must not call the Scheduler.
type Node struct {
	ID            int
	Name          string
	CallSite      event.CallSite
	NumPartitions int
	StorageLevel  string // empty unless it is persisted
	Narrow        []Narrow
	Shuffles      []*Shuffle
}

// Narrow is a dependency on an RDD that is computed in the same task.
type Narrow struct {
	Parent *Node
	// Partitions gives the parent's partitions that a partition reads. Nil means the one with the same number.
	Partitions func(partition int) []int
}

// Shuffle is a dependency on an RDD through a shuffle. Identity is by ID.
//
// Its output is kept, and the stage that writes it skipped, until Scheduler.ReleaseShuffle.
// Parent and Plan are needed even then, in case some of the output is lost.
type Shuffle struct {
	ID     int
	Parent *Node
	Plan   executor.Plan // computes a partition of Parent, writes it and returns a MapStatus
}

// Location is a place where a task would like to run: an executor, or any executor on a host.
type Location struct{ Host, ExecutorID string }

// Update is what one task added to accumulators.
type Update struct {
	StageID, Partition int
	Value              any // the task's Result.Updates
}

// Handle is a submitted job.
type Handle struct {
	id      int
	cancel  func()
	done    chan struct{}
	settled chan struct{}
	unwatch func() bool // stops watching the job's context; may be nil

	// The event loop owns these until done is closed.
	results []any
	updates []Update
	err     error
}

func newHandle(id int, cancel func()) *Handle {
	return &Handle{id: id, cancel: cancel, done: make(chan struct{}), settled: make(chan struct{})}
}

// refuse ends a job that never began.
func (h *Handle) refuse(err error) {
	h.err = err
	close(h.done)
	close(h.settled)
}

// ID is the job's number in the application.
func (h *Handle) ID() int { return h.id }

// Done is closed when the job has ended. A job that fails or is cancelled ends without waiting for its tasks.
func (h *Handle) Done() <-chan struct{} { return h.done }

// Settled is closed once the job has ended and so has every task of its final stage: then a failed save can clean up.
// A killed task that does not stop is given up after half a second.
func (h *Handle) Settled() <-chan struct{} { return h.settled }

// Wait returns each task's Result.Value, in the order of Job.Partitions.
// The error is a *JobError or a *CancelledError, unless the job itself was malformed.
func (h *Handle) Wait() ([]any, error) {
	<-h.done
	return h.results, h.err
}

// Updates waits for the job and returns what its tasks added to accumulators, by stage and then partition, even if it
// failed. A partition counts once however often it ran, and a partition of a shuffle counts in only one job.
func (h *Handle) Updates() []Update {
	<-h.done
	return h.updates
}

// Cancel ends the job, if it is still running, with a *CancelledError.
func (h *Handle) Cancel() { h.cancel() }
