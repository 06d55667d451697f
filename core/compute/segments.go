package compute

import "github.com/ferro/ferro/core/batch"

// segment is some of the values that a grouping or a join holds, in the order in which they came.
type segment struct {
	values batch.Slice
	slots  []int32
	// A segment of runs has one of these for each slot, and its values are in a chunk of the shuffle.
	runs []span
}

// span is a part of a segment's values. It has no pointer, so the garbage collector skips the many runs.
type span struct{ start, end int32 }

// segmentOfRuns leaves the slots unset. The runs must be parts of one array, in its order.
func segmentOfRuns(runs batch.Column, runType *batch.Type) segment {
	value, first := runType.Value.Elem(), *valuesOf(runs, runType, 0)
	seg := segment{values: first, slots: make([]int32, runs.Len), runs: make([]span, runs.Len)}
	for i := range seg.runs {
		run := *valuesOf(runs, runType, i)
		start := value.Distance(first, run)
		seg.runs[i], seg.values.Len = span{int32(start), int32(start + run.Len)}, max(seg.values.Len, start+run.Len)
	}
	seg.values.Cap = seg.values.Len
	return seg
}

func (s span) of(value *batch.Type, values batch.Slice) batch.Slice {
	return value.Sub(values, int(s.start), int(s.end))
}

const maxSegmentRows = 32 << 10

// segmentFor returns the last segment, which is a new one if that had no room for so many more rows.
func (s *side) segmentFor(rows int) *segment {
	if n := len(s.segments); n == 0 || s.segments[n-1].runs != nil ||
		len(s.segments[n-1].slots)+rows > s.segments[n-1].values.Cap {
		room := max(rows, min(s.rows, maxSegmentRows))
		values := s.typ.Value.MakeStale(room)
		values.Len = 0
		slots := batch.As[int32](batch.For[int32]().MakeStale(room))[:0]
		s.segments = append(s.segments, segment{values: values, slots: slots})
	}
	return &s.segments[len(s.segments)-1]
}

// count adds the segment's values to the counts of their slots.
func (seg segment) count(counts []int32) {
	if seg.runs == nil {
		countSlots(counts, seg.slots)
	}
	for i, run := range seg.runs {
		counts[seg.slots[i]] += run.end - run.start
	}
}

// place copies each value to the next place that is free for its slot. It uses the segment up.
func (seg segment) place(value *batch.Type, all batch.Slice, next []int32) {
	if seg.runs == nil {
		takePlaces(next, seg.slots)
		value.Scatter(value.Column(all), seg.slots, value.Column(seg.values))
	}
	for i, span := range seg.runs {
		run := span.of(value, seg.values)
		start := int(next[seg.slots[i]])
		value.Move(value.Column(all).Sub(start, start+run.Len), value.Column(run))
		next[seg.slots[i]] += int32(run.Len)
	}
}

// expanded returns the segment with a slot for each value.
func (seg segment) expanded(value *batch.Type) (single segment) {
	if seg.runs == nil {
		return seg
	}
	for i, span := range seg.runs {
		run := span.of(value, seg.values)
		single.values = value.Append(single.values, value.Column(run))
		for range run.Len {
			single.slots = append(single.slots, seg.slots[i])
		}
	}
	return single
}

// sortBySlot is a counting sort. It replaces each slot in some lists by a place, so that the places of one slot are
// from starts[slot] to starts[slot+1] and keep their order. It uses the memory of buffer if that is large enough.
func sortBySlot(buffer []int32, slots int, lists ...[]int32) (starts []int32) {
	starts = sized(buffer, slots+2)
	clear(starts)
	for _, list := range lists {
		countSlots(starts[2:], list)
	}
	addUp(starts)
	for _, list := range lists {
		takePlaces(starts[1:], list)
	}
	return starts[:slots+1]
}

func countSlots(counts, slots []int32) {
	for _, slot := range slots {
		counts[slot]++
	}
}

// addUp replaces each count by the total so far.
func addUp(counts []int32) {
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
}

// takePlaces replaces each slot by the next place that is free for that slot.
func takePlaces(next, slots []int32) {
	for row, slot := range slots {
		place := next[slot]
		slots[row], next[slot] = place, place+1
	}
}
