package compute

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// A task that has much of its stage's input would leave the other cores idle. It therefore deals the batches of its
// source to lanes, which are goroutines that each run the operators that the planner has marked. The task takes their
// results back in the order of the batches. Which lane gets a batch never depends on timing, so neither do the results.

const (
	// maxLanes is about as many as one goroutine can both feed and drain.
	maxLanes = 8
	// A lane may have laneInputs batches to work on, and laneOutputs that wait for the task.
	laneInputs, laneOutputs = 4, 16
)

// lane is one goroutine's part of a task.
type lane struct {
	inputs  chan batch.Slice
	outputs chan batch.Slice // An empty batch follows those of each input. It is closed when the goroutine ends.
	// These bring back batches whose memory can be used again.
	spareInputs, spareOutputs chan batch.Slice

	// The goroutine sets these before it ends.
	metrics  event.Metrics
	err      error
	panicked any
}

var errLaneEnded = errors.New("a function ended its goroutine")

// laneCount returns how many lanes should compute a partition of n, or 0 if the task should by itself.
func (t *task) laneCount(n *plan.Node, partition int) int {
	if n.Lanes == nil || t.fed != nil || t.paced != nil || t.windows != nil || t.isProfiled ||
		len(t.sharing.private) > 0 || len(t.sharing.rules) > 0 {
		return 0
	}
	own, total := t.inputBytes(n.Lanes.Source(n), partition)
	// Lanes cost some copying, so the partition must be half as large again as one core's part.
	cores := t.env.Memory.Tasks()
	if own < n.Lanes.MinBytes || 2*own*int64(cores) <= 3*total {
		return 0
	}
	return min(cores, maxLanes)
}

// inputBytes measures the input of one partition of a scan or a join, and that of them all.
func (t *task) inputBytes(source *plan.Node, partition int) (own, total int64) {
	if scan, isScan := source.Op.(plan.Scan); isScan {
		if scan.Fetch != nil { // The executor has no list of splits, because the files are too many for one to matter.
			return 0, 0
		}
		for _, split := range scan.Splits {
			total += split.Cost()
		}
		return scan.Splits[partition].Cost(), total
	}
	for _, parent := range source.Parents {
		if index := t.indexOf(parent); index != nil {
			bytes, _ := index.Bytes(partition) // It is 0 if it is unknown.
			own, total = own+bytes, total+index.TotalBytes()
		}
	}
	return own, total
}

// computeInLanes is compute for a node that has Lanes.
func (t *task) computeInLanes(n *plan.Node, partition, count int, yield sink) error {
	ctx, cancel := context.WithCancel(t.Context)
	lanes, source := make([]*lane, count), n.Lanes.Source(n)
	var running sync.WaitGroup
	for i := range lanes {
		l := &lane{
			inputs: make(chan batch.Slice, laneInputs), spareInputs: make(chan batch.Slice, laneInputs),
			outputs: make(chan batch.Slice, laneOutputs), spareOutputs: make(chan batch.Slice, laneOutputs),
		}
		lanes[i] = l
		running.Go(func() { l.run(ctx, t, n, partition) })
	}
	defer func() {
		cancel()
		running.Wait()
		for _, l := range lanes { // The lanes ran at once, and these are to be parts of the task's time.
			t.Metrics.NativeTime += l.metrics.NativeTime / time.Duration(count)
			t.Metrics.InterpretedTime += l.metrics.InterpretedTime / time.Duration(count)
			t.Metrics.CompileWaitTime += l.metrics.CompileWaitTime / time.Duration(count)
		}
	}()
	var failed error // of a lane, or of yield
	sent, drained, typ := 0, 0, sparse(source)
	drainTo := func(end int) {
		for ; drained < end && failed == nil; drained++ {
			failed = lanes[drained%count].drain(t, n.Type, yield)
		}
	}
	err := t.iterate(source, partition, func(rows batch.Slice) error {
		if drainTo(sent + 1 - count*laneInputs); failed == nil {
			l := lanes[sent%count]
			l.inputs <- typ.Append(reuse(l.spareInputs), typ.Column(rows))
			sent++
		}
		return failed
	})
	// The rows before a source's error are passed on, as they would be without lanes.
	if drainTo(sent); failed != nil {
		return failed
	}
	for _, l := range lanes {
		close(l.inputs)
	}
	running.Wait()
	return err
}

// drain passes on the results of the lane's oldest input. If the lane failed on that, it fails in the same way.
func (l *lane) drain(t *task, typ *batch.Type, yield sink) error {
	for rows := range l.outputs {
		if rows.Len == 0 {
			return nil
		}
		if err := t.inBatches(typ, rows, yield); err != nil {
			return err
		}
		giveBack(l.spareOutputs, rows)
	}
	if l.panicked != nil {
		panic(l.panicked)
	}
	return l.err
}

// run computes n from the lane's inputs, until they or ctx end.
func (l *lane) run(ctx context.Context, owner *task, n *plan.Node, partition int) {
	l.err = errLaneEnded
	defer close(l.outputs)
	defer func() { l.panicked = recover() }()
	tc := &executor.TaskContext{Context: ctx, Task: owner.Task, Metrics: &l.metrics}
	defer context.AfterFunc(ctx, func() { tc.Fail(context.Cause(ctx)) })() // This stops a function that loops.
	send := func(rows batch.Slice) error {
		select {
		case l.outputs <- rows:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	t := &task{
		TaskContext: tc, env: owner.env, stage: owner.stage, sharing: owner.sharing, copies: &kernel.Copies{},
		fed: n.Lanes.Source(n),
	}
	t.feed = func(yield sink) error {
		return l.eachInput(ctx, func(rows batch.Slice) error {
			if err := yield(rows); err != nil {
				return err
			}
			return send(batch.Slice{})
		})
	}
	typ := sparse(n)
	l.err = t.compute(n, partition, func(rows batch.Slice) error {
		if rows.Len == 0 {
			return nil
		}
		return send(typ.Append(reuse(l.spareOutputs), typ.Column(rows)))
	})
}

func (l *lane) eachInput(ctx context.Context, yield sink) error {
	for {
		select {
		case rows, more := <-l.inputs:
			if !more {
				return nil
			}
			if err := yield(rows); err != nil {
				return err
			}
			giveBack(l.spareInputs, rows)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// reuse returns an empty batch, which has the memory of a spare one if there is any.
func reuse(spares chan batch.Slice) (rows batch.Slice) {
	select {
	case rows = <-spares:
		rows.Len = 0
	default:
	}
	return rows
}

func giveBack(spares chan batch.Slice, rows batch.Slice) {
	select {
	case spares <- rows:
	default:
	}
}
