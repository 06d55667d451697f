package scheduler

import (
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// Fleet is a Launcher whose executors can come and go at the scheduler's wish. Its methods must not block.
type Fleet interface {
	// Resize says how many executors the application wants. It ends none.
	// A negative number, as at first, means all that it can get. It may be called before Start.
	Resize(executors int)
	// Dismiss ends an executor that the scheduler has already forgotten.
	Dismiss(executorID, reason string)
	// CopyBlocks must lead to Driver.BlocksCopied, or to Driver.ExecutorLost for the receiver.
	CopyBlocks(transfer *Transfer)
	// CollectGarbage finds the RDDs that have become unreachable, which releases their shuffles and caches.
	CollectGarbage()
}

// FleetDriver is the scheduler as a Fleet sees it.
type FleetDriver interface {
	// ExecutorDraining says that an executor must leave soon. It gets no more tasks, and is dismissed once its blocks are
	// elsewhere.
	ExecutorDraining(executorID string)
	// BlocksCopied ends a transfer, and says of each of its blocks whether the receiver has it.
	BlocksCopied(transferID int64, copied []bool)
	// MovedOutputs returns the outputs of a shuffle that are no longer where they were written.
	MovedOutputs(shuffleID int) []*executor.MapStatus
	// LocallyCheckpointed says that an RDD's cached partitions cannot be computed again.
	LocallyCheckpointed(rdd int)
	// Contended says whether another application waits for what this one holds.
	Contended(othersWaiting bool)
}

// Transfer asks one executor to copy blocks from another.
type Transfer struct {
	ID       int64
	From, To event.ExecutorInfo
	Blocks   []BlockID
}

// BlockID names a map output or a cached partition.
type BlockID struct {
	Cached    bool
	Owner     int // the shuffle, or the RDD
	Partition int
	Version   int64 // the task that wrote it, or its generation
}

// ExecutorDraining implements Driver.
func (s *Scheduler) ExecutorDraining(executorID string) {
	s.loop.do(func(m *Machine) { m.ExecutorDraining(executorID) })
}

// BlocksCopied implements Driver.
func (s *Scheduler) BlocksCopied(transferID int64, copied []bool) {
	s.loop.do(func(m *Machine) { m.BlocksCopied(transferID, copied) })
}

// MovedOutputs implements Driver.
func (s *Scheduler) MovedOutputs(shuffleID int) (moved []*executor.MapStatus) {
	s.loop.call(func(m *Machine) { moved = m.MovedOutputs(shuffleID) })
	return moved
}

// LocallyCheckpointed implements Driver.
func (s *Scheduler) LocallyCheckpointed(rdd int) {
	s.loop.do(func(m *Machine) { m.LocallyCheckpointed(rdd) })
}

// Contended implements Driver.
func (s *Scheduler) Contended(othersWaiting bool) {
	s.loop.do(func(m *Machine) { m.Contended(othersWaiting) })
}
