// Package aggregate has the aggregate functions that the engine computes itself: those of Summarize, Describe and
// operations such as SumByKey, and the arithmetic of Sum and Stats.
//
// An Aggregator turns a list of calls into one struct type, the state of a group. It works a batch at a time, and is
// told the slot of each row's group. It holds no groups itself: package compute keeps the states in its hash table, and
// shuffles and spills them like any other accumulator. Calls share a part of the state where they can, so that the sum
// and the mean of a column add it once, and its quantiles keep one list.
//
// Three invariants hold for every function:
//
//   - The zero state is that of no rows.
//   - Merging states in the order of their rows gives what adding those rows would, apart from rounding and the stated
//     errors of sketches.
//   - A state shares no memory with the rows or the states that went into it, but for strings until Unpin.
package aggregate

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/batch"
)

// accumulator updates one part of the groups' states. Row i of its input belongs to states.At(slots[i]).
type accumulator interface {
	state() reflect.Type
	add(states batch.Column, slots []int32, x, by batch.Column) error
	merge(states batch.Column, slots []int32, others batch.Column) error
}

// Aggregator computes some calls for many groups. It is not safe for concurrent use.
type Aggregator struct {
	// State is the type of one group's state. Aggregators of the same calls agree on its layout.
	State *batch.Type

	parts     []*part
	results   []result
	overflows []*overflow
}

// part is one field of the state, with the input that feeds it.
type part struct {
	accumulator
	kind    Func // The first function that needs such a state. Calls with the same kind and input share the part.
	x, by   batch.Field
	present []uintptr
	kept    *batch.Type   // of the values of x that the accumulator is given
	packer  *packer       // makes those, if they are packed
	field   batch.Field   // within the state
	results []batch.Field // of the calls that asked for the part

	quantiles []float64 // The calls that share a quantileList want these.

	// These buffers hold the rows of a batch that are not skipped.
	rows, slots []int32
	xs, bys     batch.Slice
}

// New prepares calls that have passed Call.Check.
func New(calls []Call) *Aggregator {
	a := &Aggregator{}
	for _, call := range calls {
		a.results = append(a.results, a.resultOf(call))
	}
	if len(a.parts) == 0 {
		a.part(Count, Call{}, counter{}) // A state of size zero would have no address of its own.
	}
	var fields []reflect.StructField
	for i, p := range a.parts {
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Part", i), Type: p.state()})
	}
	state := reflect.StructOf(fields)
	for i, p := range a.parts {
		p.field = batch.FieldOf(state, i)
	}
	a.State = batch.TypeOf(state)
	return a
}

// part returns the part of that kind for the call's input, and adds it if there is none.
func (a *Aggregator) part(kind Func, call Call, acc accumulator) *part {
	// A list becomes the result itself, and two results must not be one slice.
	isShareable := !kind.GivesList()
	for _, p := range a.parts {
		if isShareable && p.kind == kind && p.x == call.X && p.by == call.By && slices.Equal(p.present, call.Present) {
			p.results = append(p.results, call.Result)
			return p
		}
	}
	p := &part{accumulator: acc, kind: kind, x: call.X, by: call.By, present: call.Present}
	p.kept, p.packer = call.keptType(), newPacker(call)
	p.results = append(p.results, call.Result)
	a.parts = append(a.parts, p)
	return p
}

// Add adds row i to the state at slots[i].
func (a *Aggregator) Add(states batch.Column, slots []int32, rows batch.Column) error {
	for _, p := range a.parts {
		x, by, kept := rows.Field(&p.x), rows.Field(&p.by), slots
		if p.packer != nil {
			x = p.packer.pack(x)
		}
		if p.selectPresent(rows, slots) < rows.Len {
			x, by, kept = gather(p.kept, &p.xs, x, p.rows), gather(p.by.Type, &p.bys, by, p.rows), p.slots
		}
		if len(kept) == 0 {
			continue
		}
		if err := p.add(states.Field(&p.field), kept, x, by); err != nil {
			return err
		}
	}
	return nil
}

// selectPresent counts the rows that have no missing argument. If the part can skip rows, it lists those too.
func (p *part) selectPresent(rows batch.Column, slots []int32) int {
	if len(p.present) == 0 {
		return rows.Len
	}
	p.rows, p.slots = p.rows[:0], p.slots[:0]
nextRow:
	for row, slot := range slots {
		for _, offset := range p.present {
			if !*fieldAt[bool](rows.At(row), offset) {
				continue nextRow
			}
		}
		p.rows, p.slots = append(p.rows, int32(row)), append(p.slots, slot)
	}
	return len(p.rows)
}

func gather(t *batch.Type, buffer *batch.Slice, from batch.Column, rows []int32) batch.Column {
	if t == nil || len(rows) == 0 {
		return batch.Column{}
	}
	*buffer = t.Resize(*buffer, len(rows))
	t.Gather(t.Column(*buffer), from, rows)
	return t.Column(*buffer)
}

// Merge merges others.At(i), whose rows came later, into the state at slots[i].
func (a *Aggregator) Merge(states batch.Column, slots []int32, others batch.Column) error {
	for _, p := range a.parts {
		if err := p.merge(states.Field(&p.field), slots, others.Field(&p.field)); err != nil {
			return err
		}
	}
	return nil
}

// Unpin copies the strings of the values that the states have picked, which would keep read buffers alive. Doing so
// now and then is far cheaper than copying each value that leads for a while.
func (a *Aggregator) Unpin(states batch.Column) error {
	for _, p := range a.parts {
		switch p.accumulator.(type) {
		case *bestKeeper, *topKeeper, *shortTopKeeper:
			if err := p.field.Own(states.Field(&p.field)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Finish writes each state's results to the same row of out, which must be all zeros.
// It uses the states up: it may reorder their lists, and the results may point into them.
func (a *Aggregator) Finish(out, states batch.Column) error {
	for _, r := range a.results {
		for i := range states.Len {
			if err := r.write(out.At(i), states.At(i)); err != nil {
				return err
			}
		}
	}
	return nil
}
