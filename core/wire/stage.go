package wire

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/profile"
)

// sharedFrom is the size from which the elements of Parallelize, or a captured variable, go to an executor once, and
// not with every stage.
const sharedFrom = 64 << 10

// Stage writes a stage, whose Plan is a *compute.Stage.
func (e *Encoder) Stage(stage *executor.Stage) {
	work, ok := stage.Plan.(*compute.Stage)
	if !ok {
		Fail(fmt.Errorf("a plan of type %T cannot be sent to an executor", stage.Plan))
	}
	shell := *stage
	shell.Plan, shell.Inputs = nil, nil
	e.codec.code.EncodeLibraries(e)
	Put(e, shell)
	encodeInputs(e, stage.Inputs)
	Put(e, work.Stage)
}

// Stage reads a stage that is to run in env.
func (d *Decoder) Stage(env *compute.Env) *executor.Stage {
	d.codec.code.DecodeLibraries(d)
	stage := Get[executor.Stage](d)
	stage.Inputs = decodeInputs(d)
	stage.Plan = &compute.Stage{Stage: Get[plan.Stage](d), Env: env}
	return &stage
}

func encodeNode(e *Encoder, n *plan.Node) {
	if !e.Bool(n != nil) { // as in the spare capacity of a list of parents
		return
	}
	e.Once(n, func() {
		// The functions and the parents go first: loading them brings the types that the rest names.
		Put(e, n.Closures)
		Put(e, n.Parents)
		bare := *n
		bare.Closures, bare.Parents = nil, nil
		large, isLarge := n.Op.(plan.Parallelize)
		isLarge = isLarge && sizeOf(large.Rows) >= streamedFrom
		if isLarge {
			bare.Op = nil
		}
		scan, isLong := n.Op.(plan.Scan)
		splits := scan.Splits
		isLong = isLong && hasManyPieces(splits)
		if isLong {
			scan.Splits = nil
			bare.Op = scan
		}
		Put(e, bare)
		if e.Bool(isLong) {
			encodeSplitList(e, splits)
		}
		if isLarge {
			encodeStreamed(e, n.ID, large.Rows)
		}
	})
}

func decodeNode(d *Decoder) *plan.Node {
	if !d.Bool() {
		return nil
	}
	return Once(d, func(n *plan.Node) {
		closures, parents := Get[[]kernel.Closure](d), Get[[]*plan.Node](d)
		*n = Get[plan.Node](d)
		n.Closures, n.Parents = closures, parents
		if d.Bool() {
			scan := n.Op.(plan.Scan)
			scan.Fetch = decodeSplitList(d)
			n.Op = scan
		}
		if n.Op == nil {
			n.Op = plan.Parallelize{Stream: decodeStreamed(d, n)}
		}
	})
}

func encodeOp(e *Encoder, op plan.Op) {
	if !e.Bool(op != nil) {
		return
	}
	t := reflect.TypeOf(op)
	index := slices.IndexFunc(plan.Ops, func(listed plan.Op) bool { return reflect.TypeOf(listed) == t })
	if index < 0 {
		Fail(fmt.Errorf("the operator %T is not listed in plan.Ops", op))
	}
	e.Int(index)
	copied := reflect.New(t)
	copied.Elem().Set(reflect.ValueOf(op))
	e.Value(t, copied.UnsafePointer())
}

func decodeOp(d *Decoder) plan.Op {
	if !d.Bool() {
		return nil
	}
	op := reflect.New(reflect.TypeOf(plan.Ops[d.Int()]))
	d.Value(op.Type().Elem(), op.UnsafePointer())
	return op.Elem().Interface().(plan.Op)
}

func encodeCondition(e *Encoder, c scan.Condition) {
	if e.Bool(c != nil) {
		Put(e, c.(formula.Predicate))
	}
}

func decodeCondition(d *Decoder) scan.Condition {
	if !d.Bool() {
		return nil
	}
	return Get[formula.Predicate](d)
}

func sizeOf(rows plan.Rows) int {
	if rows.Len == 0 || rows.Type.Size == 0 {
		return 0
	}
	return int(rows.Type.Bytes(rows.Type.Column(rows.Slice)))
}

func encodeRows(e *Encoder, rows plan.Rows) {
	if !e.Bool(rows.Len > 0) {
		return
	}
	Put(e, rows.Type)
	if e.Bool(sizeOf(rows) >= sharedFrom) {
		e.Shared(rows.First(), func(e *Encoder) { e.Rows(rows.Type, rows.Slice) })
	} else {
		e.Rows(rows.Type, rows.Slice)
	}
}

func decodeRows(d *Decoder) (rows plan.Rows) {
	if !d.Bool() {
		return rows
	}
	rows.Type = Get[*batch.Type](d)
	if d.Bool() {
		rows.Slice = Shared(d, func(d *Decoder) batch.Slice { return d.Rows(rows.Type) })
	} else {
		rows.Slice = d.Rows(rows.Type)
	}
	return rows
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
	switch id {
	case compute.DroppedRecords:
		return batch.For[int]()
	case compute.ProfileSamples:
		return batch.For[profile.Sample]()
	}
	t, known := c.accumulators.Load(id)
	if !known {
		Fail(fmt.Errorf("accumulator %d is not known here", id))
	}
	return t.(*batch.Type)
}
