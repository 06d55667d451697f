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
//
// If the source is a join, it deals the batches of its left side instead, and each lane also probes its table. That
// splits the work of a hot key.

const (
	// maxLanes is about as many as one goroutine can both feed and drain.
	maxLanes = 8
	// A lane may have laneInputs batches to work on, and laneOutputs that wait for the task.
	laneInputs, laneOutputs = 4, 16
)

// lane is one goroutine's part of a task.
type lane struct {
	number  int
	inputs  chan laneInput
	outputs chan batch.Slice // An empty batch follows those of each input. It is closed when the goroutine ends.
	// These bring back batches whose memory can be used again.
	spareInputs, spareOutputs chan batch.Slice

	// The goroutine sets these before it ends.
	metrics  event.Metrics
	err      error
	panicked any
}

// laneInput is a batch of the source's rows. If there is a join, they are left rows that it has yet to probe with.
type laneInput struct {
	rows batch.Slice
	join *sharedJoin
}

// dealer is the task's side of its lanes.
type dealer struct {
	*task
	results *batch.Type
	yield   sink

	lanes         []*lane
	sent, drained int    // batches
	failed        error  // of a lane, or of yield
	stop          func() // It ends the lanes, and waits for them.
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
			number: i, inputs: make(chan laneInput, laneInputs), spareInputs: make(chan batch.Slice, laneInputs),
			outputs: make(chan batch.Slice, laneOutputs), spareOutputs: make(chan batch.Slice, laneOutputs),
		}
		lanes[i] = l
		running.Go(func() { l.run(ctx, t, n, partition) })
	}
	d := &dealer{task: t, results: n.Type, yield: yield, lanes: lanes}
	d.stop = func() {
		cancel()
		running.Wait()
	}
	defer func() {
		d.stop()
		for _, l := range lanes { // The lanes ran at once, and these are to be parts of the task's time.
			t.Metrics.NativeTime += l.metrics.NativeTime / time.Duration(count)
			t.Metrics.InterpretedTime += l.metrics.InterpretedTime / time.Duration(count)
			t.Metrics.CompileWaitTime += l.metrics.CompileWaitTime / time.Duration(count)
		}
	}()
	typ := sparse(source)
	err := t.runOperator(source, partition, func(rows batch.Slice) error { return d.deal(typ, rows, nil) }, d)
	// The rows before a source's error are passed on, as they would be without lanes.
	if err := d.drainTo(d.sent); err != nil {
		return err
	}
	for _, l := range lanes {
		close(l.inputs)
	}
	running.Wait()
	return err
}

// deal gives the next lane a copy of some rows. If there is a join, it must not change until they have been drained.
func (d *dealer) deal(typ *batch.Type, rows batch.Slice, join *sharedJoin) error {
	if err := d.drainTo(d.sent + 1 - len(d.lanes)*laneInputs); err != nil {
		return err
	}
	l := d.lanes[d.sent%len(d.lanes)]
	l.inputs <- laneInput{typ.Append(reuse(l.sparesFor(join)), typ.Column(rows)), join}
	d.sent++
	return nil
}

// drainTo passes on the results of all the batches before a given one.
func (d *dealer) drainTo(end int) error {
	for ; d.drained < end && d.failed == nil; d.drained++ {
		d.failed = d.lanes[d.drained%len(d.lanes)].drain(d.task, d.results, d.yield)
	}
	return d.failed
}

// stopIfBusy ends the lanes if they have batches left, as they do after a failure.
func (d *dealer) stopIfBusy() {
	if d.drained < d.sent || d.failed != nil {
		d.stop()
	}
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
		o := &operator{task: t, node: t.fed, partition: partition, yield: yield}
		return l.eachInput(ctx, func(in laneInput) error {
			if err := l.work(o, in); err != nil {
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

// work gives the source's rows for one input to o, which stands for the source.
func (l *lane) work(o *operator, in laneInput) error {
	defer giveBack(l.sparesFor(in.join), in.rows)
	if in.join != nil {
		return in.join.probe(l.number, o, in.rows)
	}
	return o.yield(in.rows)
}

// sparesFor keeps a join's left rows apart from the source's, since they have another type.
func (l *lane) sparesFor(join *sharedJoin) chan batch.Slice {
	if join != nil {
		return join.spareInputs
	}
	return l.spareInputs
}

func (l *lane) eachInput(ctx context.Context, take func(laneInput) error) error {
	for {
		select {
		case in, more := <-l.inputs:
			if !more {
				return nil
			}
			if err := take(in); err != nil {
				return err
			}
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
