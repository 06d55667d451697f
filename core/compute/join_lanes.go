package compute

import "github.com/ferro/ferro/core/batch"

// This file lets several lanes probe the table of one join.

// probeInLanes is probe's loop over the left side, for a join whose lanes need to note nothing in its table.
func (j *joiner) probeInLanes(left source, d *dealer) error {
	shared := &sharedJoin{spareInputs: make(chan batch.Slice, len(d.lanes)*laneInputs)}
	for range d.lanes {
		shared.probers = append(shared.probers, j.prober())
	}
	defer d.stopIfBusy() // The caller is about to give up the table's memory.
	err := left(func(rows batch.Slice) error { return d.deal(j.left, rows, shared) })
	if err := d.drainTo(d.sent); err != nil {
		return err
	}
	return err
}

// sharedJoin is a join whose table is complete. One that spills has several, one after another.
type sharedJoin struct {
	probers     []*joiner // by lane
	spareInputs chan batch.Slice
}

// prober returns a joiner that reads j's table, and has buffers of its own. Its lane gives it an operator.
func (j *joiner) prober() *joiner {
	prober := &joiner{
		groups: &groups{table: j.table.Finder(), sides: j.sides},
		kind:   j.kind, left: j.left, leftKey: j.leftKey, isSwapped: j.isSwapped,
		values: j.values, runs: j.runs, starts: j.starts, parts: j.parts,
	}
	if j.coder != nil {
		prober.coder = &coder{strings: j.coder.strings.Finder()}
	}
	return prober
}

// probe gives the results for some left rows to an operator of a lane.
func (s *sharedJoin) probe(lane int, o *operator, rows batch.Slice) error {
	j := s.probers[lane]
	j.operator = o
	return j.probeBatch(j.left.Column(rows), nil, true)
}
