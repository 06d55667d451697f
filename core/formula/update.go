package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// updater runs the part of a reducing function that depends on the accumulator, as one that keeps the latest row does.
//
// It works in rounds. Each tests many rows against the accumulators as they stand. Once a row has changed its
// accumulator, the later rows of that one wait for the next round. Usually few rows change anything, so few wait.
type updater struct {
	// The expressions read a struct of the fields that they need from either argument.
	operands                 *batch.Type
	fromAccumulator, fromRow kernel.Projection
	changes                  *expression
	updates                  []computed  // If there are none, a row replaces the whole accumulator.
	row                      *batch.Type // of that row

	values               batch.Slice // the operands of a round
	pending, slots, hits []int32
	changedIn            []int // by slot: the number of the round that last changed it
	rounds               int
}

// newUpdater returns nil unless f is such a function.
func (f *Formula) newUpdater() *updater {
	if !f.Folds || len(f.Test) == 0 {
		return nil
	}
	operands := operandList{arguments: [2]*batch.Type{f.Out, f.In}}
	test := operands.add(f.Test)
	updates := slices.Clone(f.Updates)
	for i := range updates {
		updates[i].Steps = operands.add(updates[i].Steps)
	}
	typ := batch.StructOf(operands.types)
	return &updater{
		operands: typ, row: f.In, changes: newExpression(test, typ),
		updates:         NewProjection(typ, f.Out, nil, updates).computes,
		fromAccumulator: kernel.NewProjection(f.Out, typ, operands.flows[0]),
		fromRow:         kernel.NewProjection(f.In, typ, operands.flows[1]),
	}
}

// operandList collects the fields of two arguments that some steps read.
type operandList struct {
	arguments [2]*batch.Type
	flows     [2][]kernel.Flow // from each argument to a struct of those fields
	types     []*batch.Type
}

// add returns steps that read the same from that struct.
func (o *operandList) add(steps []kernel.Step) []kernel.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if !step.ReadsField() {
			continue
		}
		flows := &o.flows[step.Argument]
		at := slices.IndexFunc(*flows, func(flow kernel.Flow) bool { return slices.Equal(flow.From, step.Field) })
		if at < 0 {
			at, *flows = len(*flows), append(*flows, kernel.Flow{From: step.Field, To: kernel.Path{len(o.types)}})
			o.types = append(o.types, o.arguments[step.Argument].FieldAt(step.Field).Type)
		}
		steps[i].Field = (*flows)[at].To
	}
	return steps
}

// rowsPerRound is the least that rounds must take on average, to be about as fast as compiled code.
const rowsPerRound = 32

// fold does what Folder.Fold does. It reports whether so many rows had to wait that it was slow.
func (u *updater) fold(accumulators batch.Column, slots []int32, rows batch.Column) (isSlow bool) {
	u.changedIn = append(u.changedIn, make([]int, max(accumulators.Len-len(u.changedIn), 0))...)
	u.pending = u.pending[:0]
	for row, slot := range slots {
		if slot >= 0 {
			u.pending = append(u.pending, int32(row))
		}
	}
	before := u.rounds
	// A round takes little more than the last one got through, so the time stays linear in the rows.
	for pending, size := u.pending, len(u.pending); len(pending) > 0; {
		done := u.round(accumulators, slots, rows, pending[:min(size, len(pending))])
		pending, size = pending[done:], 3*done
	}
	return u.rounds-before > 1+len(slots)/rowsPerRound
}

// round returns how many of the picked rows it has dealt with. It moves the others to the end, in their order.
func (u *updater) round(accumulators batch.Column, slots []int32, rows batch.Column, picked []int32) (done int) {
	u.rounds++
	u.values, u.slots = u.operands.Resize(u.values, len(picked)), u.slots[:0]
	for _, row := range picked {
		u.slots = append(u.slots, slots[row])
	}
	operands := u.operands.Column(u.values)
	u.fromAccumulator.Gather(operands, accumulators, u.slots)
	u.fromRow.Gather(operands, rows, picked)
	changes := u.changes.test(operands, nil)
	if !slices.Contains(changes, 1) {
		return len(picked)
	}

	waiting := picked[:0]
	u.hits = u.hits[:0]
	for i, slot := range u.slots {
		switch {
		case u.changedIn[slot] == u.rounds:
			waiting = append(waiting, picked[i])
		case changes[i] == 0:
		case len(u.updates) == 0:
			u.changedIn[slot] = u.rounds
			u.row.Assign(accumulators.Ref(int(slot)), rows.Ref(int(picked[i])))
		default:
			u.changedIn[slot], u.hits = u.rounds, append(u.hits, int32(i))
		}
	}
	for _, part := range u.updates {
		values := part.expression.evaluate(operands, changes)
		for _, i := range u.hits {
			part.to.Assign(accumulators.Ref(int(u.slots[i])).Field(part.to), values.Ref(int(i)))
		}
	}
	done = len(picked) - len(waiting)
	copy(picked[done:], waiting)
	return done
}
