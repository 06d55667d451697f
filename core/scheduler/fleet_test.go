package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ferro/ferro/core/event"
)

// fleetHarness is a harness whose executors come and go.
type fleetHarness struct {
	*harness
	asked       []int
	dismissed   []string
	copying     []*Transfer
	collections int
}

func newFleet(t *testing.T, pairs ...string) *fleetHarness {
	f := &fleetHarness{harness: newHarness(t, pairs...)}
	f.connect(f)
	return f
}

func (f *fleetHarness) Resize(executors int)          { f.asked = append(f.asked, executors) }
func (f *fleetHarness) CopyBlocks(transfer *Transfer) { f.copying = append(f.copying, transfer) }
func (f *fleetHarness) CollectGarbage()               { f.collections++ }

func (f *fleetHarness) Dismiss(id, _ string) {
	f.dismissed = append(f.dismissed, id)
	f.tasks = slices.DeleteFunc(f.tasks, func(task *launched) bool { return task.executorID == id })
}

func (f *fleetHarness) drain(ids ...string) {
	for _, id := range ids {
		f.ExecutorDraining(id)
		f.Schedule()
	}
}

// endTransfers ends those that are under way, and none that follow from that.
func (f *fleetHarness) endTransfers(copied bool) {
	ending := f.copying
	f.copying = nil
	for _, transfer := range ending {
		for _, block := range transfer.Blocks {
			if block.Cached && copied {
				f.UpdateBlock(event.Block{RDD: block.Owner, Partition: block.Partition, ExecutorID: transfer.To.ID})
			}
		}
		f.BlocksCopied(transfer.ID, slices.Repeat([]bool{copied}, len(transfer.Blocks)))
		f.Schedule()
	}
}

// shuffleOn runs a job whose map tasks go one to each of the executors, which it adds.
// It returns the RDD that reads them.
func (f *fleetHarness) shuffleOn(ids ...string) *Node {
	f.add(1, ids...)
	reduced := f.shuffled(f.source(len(ids)), 1)
	f.run(reduced)
	f.finishAll()
	return reduced
}

// cacheOn runs a job that leaves its partitions one on each of the executors.
func (f *fleetHarness) cacheOn(ids ...string) *Node {
	cached := f.source(len(ids))
	cached.StorageLevel = "MEMORY_ONLY"
	f.run(cached)
	for partition, id := range ids {
		f.UpdateBlock(event.Block{RDD: cached.ID, Partition: partition, ExecutorID: id})
	}
	f.finishAll()
	return cached
}

// expectCopying checks the transfers under way, each as "from>to".
func (f *fleetHarness) expectCopying(want string) {
	f.t.Helper()
	var names []string
	for _, transfer := range f.copying {
		names = append(names, fmt.Sprint(transfer.From.ID, ">", transfer.To.ID))
	}
	equal(f.t, strings.Join(names, " "), want)
}

func (f *fleetHarness) expectDismissed(want string) {
	f.t.Helper()
	equal(f.t, strings.Join(f.dismissed, " "), want)
}

// expectSources runs a job, which must begin with its last stage, and checks where that finds shuffle 1.
func (f *fleetHarness) expectSources(reduced *Node, want string) {
	f.t.Helper()
	job := f.run(reduced)
	var ids []string
	for _, output := range f.task("").Stage.Inputs[1] {
		ids = append(ids, output.ExecutorID)
	}
	equal(f.t, strings.Join(ids, " "), want)
	f.succeed("")
	_, err := f.outcome(job)
	equal(f.t, err, nil)
}
