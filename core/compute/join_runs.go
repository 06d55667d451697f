package compute

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// This file lets an inner join leave the runs of its right side where they are, in the chunks of the shuffle. Each
// key's values are put together only when a left row needs them, in memory that stays in the processor's cache.

// takeRuns is the runSink of a join's right side.
func (j *joiner) takeRuns(runs batch.Slice, dictionary []string) (isTaken bool, err error) {
	if dictionary == nil {
		return j.addRuns(0, runs)
	}
	if j.coder == nil || j.isFull {
		return false, nil
	}
	before := j.coder.strings.Bytes()
	runs = j.coder.recoded(runs, dictionary)
	j.bytes += j.coder.strings.Bytes() - before
	return j.addRuns(0, runs)
}

// keepsRuns reports whether the whole right side has come as runs, with enough values for each key to fill batches.
func (j *joiner) keepsRuns() bool {
	right := &j.sides[0]
	return j.kind == plan.Inner && right.rows >= longMatch*j.table.Len() &&
		!slices.ContainsFunc(right.segments, func(seg segment) bool { return seg.runs == nil })
}

// heldRun is one run of a side's segments.
type heldRun struct {
	segment int32
	span
}

// arrangeRuns is arrange for the runs themselves: those of a slot are from starts[slot] to starts[slot+1].
func (j *joiner) arrangeRuns() (runs []heldRun, starts []int32) {
	segments := j.sides[0].segments
	var lists [][]int32
	for _, seg := range segments {
		lists = append(lists, seg.slots)
	}
	starts = sortBySlot(nil, j.table.Len(), lists...)
	runs = make([]heldRun, starts[len(starts)-1])
	for number, seg := range segments {
		for i, place := range seg.slots {
			runs[place] = heldRun{int32(number), seg.runs[i]}
		}
	}
	return runs, starts
}

// pairRuns is pair for a join that has kept its runs.
func (j *joiner) pairRuns(rows batch.Column) error {
	value, segments := j.sides[0].typ.Value.Type, j.sides[0].segments
	var parts []batch.Slice
	for row, slot := range j.slots {
		if slot < 0 {
			continue
		}
		runs, total := j.runs[j.starts[slot]:j.starts[slot+1]], 0
		for i, run := range runs {
			parts, total = append(parts, run.of(value, segments[run.segment].values)), total+int(run.end-run.start)
			if total < batch.Rows && i+1 < len(runs) {
				continue
			}
			j.values = value.Resize(j.values, total)
			value.Concatenate(j.values, parts)
			if err := j.sendRange(rows.Sub(row, row+1), 0, total); err != nil {
				return err
			}
			parts, total = parts[:0], 0
		}
	}
	return nil
}
