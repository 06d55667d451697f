package formula

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// substitute is a kernel that runs a formula for as long as the function itself would be interpreted. One that has
// Decimals is faster than compiled code, so it goes on after that.
type substitute struct {
	kernel.Kernel
	tiered kernel.Tiered
	// These are the types of the last argument and of the result.
	typ, result *batch.Type

	projection Projection
	condition  *expression // if the result is a bool
	decimals   *decimals
	folder     *Folder
	updater    *updater
	risks      []risk

	kept, zeros []int32
	lists       batch.Slice // the latest results of a FlatMap
}

// Kernel returns what to run in place of k, which has the formula's function. F may be nil.
func (f *Formula) Kernel(k kernel.Kernel) kernel.Kernel {
	tiered, isTiered := k.(kernel.Tiered)
	if f == nil || !isTiered {
		return k
	}
	s := &substitute{Kernel: k, tiered: tiered, typ: f.In, result: f.Out, decimals: f.newDecimals()}
	copies := f.Copies
	if f.Folds { // What a fold copies is in the accumulator already.
		copies = nil
	}
	s.projection, s.risks, s.updater = NewProjection(f.In, f.Out, copies, f.Computes), f.newRisks(), f.newUpdater()
	if f.Folds {
		s.folder = newFolder(s.projection.computes, s.decimals)
	} else if len(f.Test) > 0 {
		s.condition = newExpression(f.Test, f.In)
	}
	return s
}

// outcome is what has come of running a formula on a batch.
type outcome int

const (
	leftToFunction outcome = iota
	done
	doneSlowly
)

// try reports whether run has done a batch in place of the function.
func (s *substitute) try(in batch.Slice, run func() outcome) (isDone bool) {
	result := leftToFunction
	attempt := func() (isSlow bool) {
		if !mayPanic(s.risks, s.typ.Column(in)) {
			result = run()
		}
		return result == doneSlowly
	}
	if s.decimals != nil && s.updater == nil {
		return s.tiered.Replace(func() { attempt() }) && result != leftToFunction
	}
	return s.tiered.Substitute(attempt) && result != leftToFunction
}

func (s *substitute) Map(in, out batch.Slice) {
	if !s.try(in, func() outcome { return s.mapRows(s.typ.Column(in), out) }) {
		s.Kernel.Map(in, out)
	}
}

func (s *substitute) mapRows(rows batch.Column, out batch.Slice) outcome {
	if s.condition != nil {
		copy(batch.As[uint8](out), s.condition.test(rows, nil))
		return done
	}
	if s.decimals != nil && !s.decimals.fill(s.result.Column(out), rows) {
		return leftToFunction
	}
	s.projection.Fill(s.result.Column(out), rows)
	return done
}

func (s *substitute) Filter(in, out batch.Slice) int {
	if !s.try(in, func() outcome { return s.filter(s.typ.Column(in), s.typ.Column(out)) }) {
		return s.Kernel.Filter(in, out)
	}
	return len(s.kept)
}

func (s *substitute) filter(rows, out batch.Column) outcome {
	s.kept = scan.Passed(s.kept, s.condition.test(rows, nil))
	s.typ.Gather(out, rows, s.kept)
	return done
}

func (s *substitute) Fold(acc, in batch.Slice) {
	if !s.try(in, func() outcome { return s.fold(acc, s.firstSlots(in.Len), in) }) {
		s.Kernel.Fold(acc, in)
	}
}

func (s *substitute) FoldSlots(acc batch.Slice, slots []int32, in batch.Slice) {
	if !s.try(in, func() outcome { return s.fold(acc, slots[:in.Len], in) }) {
		s.Kernel.FoldSlots(acc, slots, in)
	}
}

// firstSlots sends each of n elements to the first accumulator.
func (s *substitute) firstSlots(n int) []int32 {
	if len(s.zeros) < n {
		s.zeros = make([]int32, n)
	}
	return s.zeros[:n]
}

func (s *substitute) fold(acc batch.Slice, slots []int32, in batch.Slice) outcome {
	accumulators, rows := s.result.Column(acc), s.typ.Column(in)
	if !s.folder.Fold(accumulators, slots, rows) {
		return leftToFunction
	}
	if s.updater != nil && s.updater.fold(accumulators, slots, rows) {
		return doneSlowly
	}
	return done
}
