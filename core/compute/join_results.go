package compute

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// This file makes a join's results from the rows that it has matched.

// resultParts says which fields fill the results of an inner join.
type resultParts struct {
	streamed kernel.Projection // from a row of the left side
	held     kernel.Projection // from a value of the right side
	coded    []kernel.Copy     // from the number of a string in such a value
}

// wholeResult is the flows that leave the results of an inner join as they are.
var wholeResult = []kernel.Flow{
	{From: kernel.Path{0}, To: kernel.Path{0}},
	{From: kernel.Path{1, 0}, To: kernel.Path{1, 0}},
	{From: kernel.Path{1, 1}, To: kernel.Path{1, 1}},
}

func (j *joiner) newResultParts() *resultParts {
	flows := j.node.Op.(plan.Join).Flows
	if flows == nil {
		flows = wholeResult
	}
	heldValue := j.sides[0].typ.Value
	parts := new(resultParts)
	for _, flow := range flows {
		to := j.node.Type.FieldAt(flow.To)
		switch side := flow.From[1:]; {
		case flow.From[0] == 0:
			parts.streamed = append(parts.streamed, kernel.Copy{From: j.left.FieldAt(flow.From), To: to})
		case side[0] == j.sides[0].parent && j.coder != nil:
			j.coder.addCopies(parts, side[1:], to)
		case side[0] == j.sides[0].parent:
			parts.held = append(parts.held, kernel.Copy{From: heldValue.FieldAt(side[1:]), To: to})
		default:
			from := j.left.Value.Then(j.left.Value.FieldAt(side[1:]))
			parts.streamed = append(parts.streamed, kernel.Copy{From: &from, To: to})
		}
	}
	parts.streamed, parts.held = parts.streamed.Merged(), parts.held.Merged()
	return parts
}

// sendInner gives the result of each left row that lefts picks, with the value that rights picks.
func (j *joiner) sendInner(rows batch.Column, lefts, rights []int32) error {
	j.out = j.node.Type.Resize(j.out, len(lefts))
	j.parts.streamed.Gather(j.node.Type.Column(j.out), rows, lefts)
	return j.sendWithValues(rights)
}

// sendEach is sendInner for left rows that each match the one value at their slot.
func (j *joiner) sendEach(rows batch.Column) error {
	j.out = j.node.Type.Resize(j.out, rows.Len)
	j.parts.streamed.Move(j.node.Type.Column(j.out), rows)
	return j.sendWithValues(j.slots)
}

// sendWithValues completes j.out, which has its left parts, and gives it.
func (j *joiner) sendWithValues(rights []int32) error {
	out, values := j.node.Type.Column(j.out), j.sides[0].typ.Value.Column(j.values)
	if len(j.parts.held)+len(j.parts.coded) > 0 {
		values.Prefetch(rights)
	}
	j.parts.held.Gather(out, values, rights)
	j.coder.decode(j.parts.coded, out, values, rights)
	return j.emit(j.out)
}

// longMatch is the number of right rows for one key from which they fill batches of their own.
const longMatch = batch.Rows / 4

// sendRange is sendInner for one left row, and values that lie side by side.
func (j *joiner) sendRange(row batch.Column, from, to int) error {
	values := j.sides[0].typ.Value.Column(j.values)
	for ; from < to; from += batch.Rows {
		j.out = j.node.Type.Resize(j.out, min(to-from, batch.Rows))
		out := j.node.Type.Column(j.out)
		j.parts.streamed.Move(out, row.Ref(0).Repeat(out.Len))
		j.parts.held.Move(out, values.Sub(from, from+out.Len))
		j.coder.decode(j.parts.coded, out, values.Sub(from, from+out.Len), nil)
		if err := j.emit(j.out); err != nil {
			return err
		}
	}
	return nil
}

// sendOuter gives the rows that j.lefts and j.rights pick. There are no left values for unmatched right rows.
func (j *joiner) sendOuter(keys, leftValues batch.Column) error {
	typ, kind := j.node.Type, j.kind
	j.out = typ.Resize(j.out, len(j.lefts))
	out := typ.Column(j.out)
	typ.Key.Gather(out.Field(typ.Key), keys, j.lefts)

	left, right := typ.Value.Key, typ.Value.Value
	if j.isSwapped {
		left, right = right, left
	}
	lefts, rights := out.Field(typ.Value).Field(left), out.Field(typ.Value).Field(right)
	switch {
	case leftValues.Len == 0:
		left.Clear(lefts)
	case kind == plan.RightOuter || kind == plan.FullOuter:
		j.left.Value.Gather(lefts.Field(left.Value), leftValues, j.lefts)
		for i, ok := 0, lefts.Field(left.OK); i < ok.Len; i++ {
			*batch.Deref[bool](ok.Ref(i)) = true
		}
	default:
		j.left.Value.Gather(lefts, leftValues, j.lefts)
	}

	if kind == plan.LeftOuter || kind == plan.FullOuter {
		for i, ok := 0, rights.Field(right.OK); i < ok.Len; i++ {
			*batch.Deref[bool](ok.Ref(i)) = int(j.rights[i]) != j.values.Len-1
		}
		rights = rights.Field(right.Value)
	}
	held := j.sides[0].typ.Value
	held.Column(j.values).Prefetch(j.rights)
	held.Gather(rights, held.Column(j.values), j.rights)

	j.lefts, j.rights = j.lefts[:0], j.rights[:0]
	return j.emit(j.out)
}
