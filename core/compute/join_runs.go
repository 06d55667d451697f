package compute

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// This file lets an inner join leave the runs of its right side where they are, in the chunks of the shuffle. Each key's
// values are put together only when a left row needs them, in memory that stays in the processor's cache.

// keepsRuns reports whether the whole right side has come as runs, with enough values for each key to fill batches.
func (j *joiner) keepsRuns() bool {
	right := &j.sides[0]
	return j.kind == plan.Inner && right.rows >= longMatch*j.table.Len() &&
		!slices.ContainsFunc(right.segments, func(seg segment) bool { return seg.runs == nil })
}

// arrangeRuns is arrange for the runs themselves: those of a slot are from starts[slot] to starts[slot+1].
func (j *joiner) arrangeRuns() (runs []batch.Slice, starts []int32) {
	right := &j.sides[0]
	starts = make([]int32, j.table.Len()+2)
	for _, seg := range right.segments {
		countSlots(starts[2:], seg.slots)
	}
	addUp(starts)
	runs = make([]batch.Slice, starts[len(starts)-1])
	for _, seg := range right.segments {
		takePlaces(starts[1:], seg.slots)
		for i, place := range seg.slots {
			runs[place] = seg.runs[i]
		}
	}
	right.segments = nil
	return runs, starts[:len(starts)-1]
}

// pairRuns is pair for a join that has kept its runs.
func (j *joiner) pairRuns(rows batch.Column) error {
	value := j.sides[0].typ.Value.Type
	for row, slot := range j.slots {
		if slot < 0 {
			continue
		}
		for runs := j.runs[j.starts[slot]:j.starts[slot+1]]; len(runs) > 0; {
			count, total := fittingGroups(batch.For[batch.Slice]().Column(batch.Of(runs)), batch.Rows)
			j.values = value.Resize(j.values, total)
			value.Concatenate(j.values, runs[:count])
			if err := j.sendRange(rows.Sub(row, row+1), 0, total); err != nil {
				return err
			}
			runs = runs[count:]
		}
	}
	return nil
}
