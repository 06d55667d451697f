package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// picker runs a reducing function that gives one of its arguments, as one that keeps the latest row does.
//
// It tests a whole batch against the accumulators as they stand. Few rows replace theirs, so few need a second test,
// which a row gets if an earlier one of the batch has replaced its accumulator.
type picker struct {
	typ *batch.Type
	// The condition reads a struct of the fields that it needs from either argument.
	operands                 *batch.Type
	fromAccumulator, fromRow kernel.Projection
	replaces                 *expression

	rows      batch.Slice
	slots     []int32
	passes    []uint8
	changedIn []int // by slot: the number of the batch that last replaced it
	batches   int
}

// newPicker returns nil unless f is such a function.
func (f *Formula) newPicker() *picker {
	if !f.Folds || len(f.Test) == 0 {
		return nil
	}
	var types []*batch.Type
	var flows [2][]kernel.Flow
	steps := slices.Clone(f.Test)
	for i, step := range steps {
		if step.ReadsField() {
			steps[i].Field = kernel.Path{len(types)}
			flows[step.Argument] = append(flows[step.Argument], kernel.Flow{From: step.Field, To: steps[i].Field})
			types = append(types, f.In.FieldAt(step.Field).Type)
		}
	}
	operands := batch.StructOf(types)
	return &picker{
		typ: f.In, operands: operands, replaces: newExpression(steps, operands),
		fromAccumulator: kernel.NewProjection(f.In, operands, flows[0]),
		fromRow:         kernel.NewProjection(f.In, operands, flows[1]),
	}
}

// fold does what Folder.Fold does.
func (p *picker) fold(accumulators batch.Column, slots []int32, rows batch.Column) {
	p.rows, p.slots = p.operands.Resize(p.rows, rows.Len), p.slots[:0]
	for _, slot := range slots {
		p.slots = append(p.slots, max(slot, 0))
	}
	operands := p.operands.Column(p.rows)
	p.fromAccumulator.Gather(operands, accumulators, p.slots)
	p.fromRow.Move(operands, rows)
	p.passes = scan.AllPass(p.passes, rows.Len)
	p.replaces.sift(operands, p.passes)

	p.batches++
	p.changedIn = append(p.changedIn, make([]int, max(accumulators.Len-len(p.changedIn), 0))...)
	for i, slot := range slots {
		if slot < 0 {
			continue
		}
		if p.changedIn[slot] == p.batches {
			p.fromAccumulator.Gather(operands.Sub(i, i+1), accumulators, slots[i:i+1])
			p.passes[i] = 1
			p.replaces.sift(operands.Sub(i, i+1), p.passes[i:i+1])
		}
		if p.passes[i] == 1 {
			p.typ.Assign(accumulators.Ref(int(slot)), rows.Ref(i))
			p.changedIn[slot] = p.batches
		}
	}
}
