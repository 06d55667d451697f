package wire

import (
	"fmt"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// A plan is written by reflection, except for its batches, whose types are elsewhere.

// sharedFrom is the size from which the elements of Parallelize, or a captured variable, go to an executor once, and
// not with every stage.
const sharedFrom = 64 << 10

// Stage writes a stage, whose Plan is a *compute.Stage.
func (e *Encoder) Stage(stage *executor.Stage) {
	work, ok := stage.Plan.(*compute.Stage)
	if !ok {
		Fail(fmt.Errorf("a plan of type %T cannot be sent to an executor", stage.Plan))
	}
	shell, steps := *stage, work.Stage
	shell.Plan = nil
	Put(e, shell)
	if steps.Shuffle != nil {
		shuffle := *steps.Shuffle
		shuffle.Bounds, steps.Shuffle = batch.Slice{}, &shuffle
	}
	Put(e, steps)
	if e.Bool(work.Shuffle != nil && work.Shuffle.Bounds.Len > 0) {
		e.Rows(boundsType(&steps), work.Shuffle.Bounds)
	}
}

// Stage reads a stage that is to run in env.
func (d *Decoder) Stage(env *compute.Env) *executor.Stage {
	stage := Get[executor.Stage](d)
	work := &compute.Stage{Stage: Get[plan.Stage](d), Env: env}
	if d.Bool() {
		work.Shuffle.Bounds = d.Rows(boundsType(&work.Stage))
	}
	stage.Plan = work
	return &stage
}

func boundsType(stage *plan.Stage) *batch.Type {
	return plan.Key(stage.Node.Type, stage.Shuffle.WholeKey).Type
}

func encodeNode(e *Encoder, n *plan.Node) {
	if !e.Bool(n != nil) { // as in the spare capacity of a list of parents
		return
	}
	e.Once(n, func() {
		bare := *n
		bare.Data = batch.Slice{}
		if n.Sampling != nil {
			sampling := *n.Sampling
			sampling.Keys, bare.Sampling = batch.Slice{}, &sampling
		}
		// The closures go first: loading them brings the types that the rest names.
		bare.Closures = nil
		Put(e, n.Closures)
		Put(e, bare)
		if e.Bool(n.Data.Len > 0) {
			encodeData(e, n)
		}
		if n.Sampling != nil && n.Sampling.ByKey {
			e.Rows(n.Type.Key.Type, n.Sampling.Keys)
		}
	})
}

func decodeNode(d *Decoder) *plan.Node {
	if !d.Bool() {
		return nil
	}
	return Once(d, func(n *plan.Node) {
		closures := Get[[]kernel.Closure](d)
		*n = Get[plan.Node](d)
		if n.Closures = closures; d.Bool() {
			decodeData(d, n)
		}
		if n.Sampling != nil && n.Sampling.ByKey {
			n.Sampling.Keys = d.Rows(n.Type.Key.Type)
		}
	})
}

func dataType(n *plan.Node) *batch.Type {
	switch n.Op {
	case plan.Parallelize, plan.Fold:
		return n.Type
	case plan.Lookup:
		return n.Parents[0].Type.Key.Type
	case plan.CombineByKey:
		return n.Type.Value.Type
	}
	panic(failure{fmt.Errorf("the data of operator %d cannot be sent to an executor", n.Op)})
}

func encodeData(e *Encoder, n *plan.Node) {
	t, size := dataType(n), 0
	if t.Size > 0 {
		size = int(t.Bytes(t.Column(n.Data)))
	}
	switch {
	case e.Bool(n.Op == plan.Parallelize && size >= streamedFrom):
		encodeStreamed(e, n, size)
	case e.Bool(size >= sharedFrom):
		e.Shared(n.Data.Data, func(e *Encoder) { e.Rows(t, n.Data) })
	default:
		e.Rows(t, n.Data)
	}
}

func decodeData(d *Decoder, n *plan.Node) {
	switch t := dataType(n); {
	case d.Bool():
		n.Stream = decodeStreamed(d, n)
	case d.Bool():
		n.Data = Shared(d, func(d *Decoder) batch.Slice { return d.Rows(t) })
	default:
		n.Data = d.Rows(t)
	}
}

// Accumulator writes what a task needs of one.
func (e *Encoder) Accumulator(a compute.Accumulator) {
	e.codec.accumulators.Store(a.ID, a.Type)
	e.Closure(a.Merge)
	a.Merge = nil
	Put(e, a)
}

// Accumulator reads what Encoder.Accumulator wrote.
func (d *Decoder) Accumulator() compute.Accumulator {
	merge := d.Closure()
	a := Get[compute.Accumulator](d)
	a.Merge = merge
	d.codec.accumulators.LoadOrStore(a.ID, a.Type)
	return a
}

// Contributions writes what was added to accumulators that both sides have met.
func (e *Encoder) Contributions(list []compute.Contribution) {
	e.Int(len(list))
	for _, c := range list {
		e.Int(c.Node)
		e.Int(c.Partition)
		e.Int(c.Accumulator)
		e.Rows(e.codec.accumulatorType(c.Accumulator), c.Value)
	}
}

// Contributions reads what Encoder.Contributions wrote.
func (d *Decoder) Contributions() (list []compute.Contribution) {
	for range d.Int() {
		c := compute.Contribution{Node: d.Int(), Partition: d.Int(), Accumulator: d.Int()}
		c.Value = d.Rows(d.codec.accumulatorType(c.Accumulator))
		list = append(list, c)
	}
	return list
}

func (c *Codec) accumulatorType(id int) *batch.Type {
	if id == compute.DroppedRecords {
		return batch.For[int]()
	}
	t, known := c.accumulators.Load(id)
	if !known {
		Fail(fmt.Errorf("accumulator %d is not known here", id))
	}
	return t.(*batch.Type)
}
