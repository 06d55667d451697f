package formula

import (
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Folder runs the formula of a reducing function. It is for one goroutine.
type Folder struct {
	computes []computed
	decimals *decimals
}

// QuickFolder returns nil unless compiled code would be no faster than f, which may be nil. That is so if f makes one
// pass, or adds Decimals.
func (f *Formula) QuickFolder() *Folder {
	if f == nil {
		return nil
	}
	makesOnePass := len(f.Computes) == 1 && passesOf(f.Computes[0].Steps) == 1 && !f.Computes[0].Calls()
	if !makesOnePass && len(f.Decimals) == 0 || len(f.Panics)+len(f.Test) > 0 {
		return nil
	}
	return f.Folder()
}

// Folder returns a Folder whatever its speed. The formula must have only totals, and no Panics.
func (f *Formula) Folder() *Folder {
	return &Folder{NewProjection(f.In, f.Out, nil, f.Computes).computes, f.newDecimals()}
}

// Fold combines row i with the accumulator at slots[i], unless that is negative. It reports false, and changes
// nothing, if the function itself must do that.
func (f Folder) Fold(accumulators batch.Column, slots []int32, rows batch.Column) bool {
	if f.decimals != nil && !f.decimals.fold(accumulators, slots, rows) {
		return false
	}
	for _, n := range f.computes {
		e, totals := n.expression, accumulators.Field(n.to)
		switch values := e.operands[1].evaluate(rows, nil); {
		case e.function != nil:
			accumulateBy(e.function, totals, slots, values)
		case e.Gives == kernel.Time:
			accumulateTimes(e.Op, totals, slots, values)
		case e.Gives == kernel.Date:
			accumulate[int32](e.Op, totals, slots, values)
		case e.Gives == kernel.Float:
			accumulate[float64](e.Op, totals, slots, values)
		default:
			accumulate[int64](e.Op, totals, slots, values)
		}
	}
	return true
}

func accumulate[T number](op kernel.Op, totals batch.Column, slots []int32, values batch.Column) {
	switch op {
	case kernel.Add:
		for i, slot := range slots {
			if slot >= 0 {
				*at[T](totals, int(slot)) += *at[T](values, i)
			}
		}
	case kernel.Min:
		for i, slot := range slots {
			if slot >= 0 {
				total := at[T](totals, int(slot))
				*total = min(*total, *at[T](values, i))
			}
		}
	case kernel.Max:
		for i, slot := range slots {
			if slot >= 0 {
				total := at[T](totals, int(slot))
				*total = max(*total, *at[T](values, i))
			}
		}
	default:
		for i, slot := range slots {
			if x := *at[T](values, i); slot >= 0 && beats(op, x, *at[T](totals, int(slot))) {
				*at[T](totals, int(slot)) = x
			}
		}
	}
}

// accumulateTimes is accumulate for Lesser or Greater.
func accumulateTimes(op kernel.Op, totals batch.Column, slots []int32, values batch.Column) {
	for i, slot := range slots {
		if slot < 0 {
			continue
		}
		if t, total := at[time.Time](values, i), at[time.Time](totals, int(slot)); beats(op, t.Compare(*total), 0) {
			*total = *t
		}
	}
}

// accumulateBy is accumulate for a function such as math.Max.
func accumulateBy(function loop, totals batch.Column, slots []int32, values batch.Column) {
	wanted := []uint8{1}
	for i, slot := range slots {
		if slot >= 0 {
			total := totals.Ref(int(slot)).Repeat(1)
			function(total, total, values.Ref(i).Repeat(1), batch.Column{}, wanted)
		}
	}
}

// beats reports whether Lesser or Greater gives x.
func beats[T number](op kernel.Op, x, total T) bool {
	return op == kernel.Lesser && x < total || op == kernel.Greater && x > total
}

// FoldRun combines all rows with one accumulator. The formula must have no Decimals.
func (f Folder) FoldRun(accumulator batch.Ref, rows batch.Column) {
	for _, n := range f.computes {
		e, total := n.expression, accumulator.Field(n.to)
		if values := e.operands[1].evaluate(rows, nil); e.Gives == kernel.Float {
			accumulateRun(e.Op, batch.Deref[float64](total), values)
		} else {
			accumulateRun(e.Op, batch.Deref[int64](total), values)
		}
	}
}

func accumulateRun[T int64 | float64](op kernel.Op, result *T, values batch.Column) {
	total := *result
	switch op {
	case kernel.Add:
		for i := range values.Len {
			total += *at[T](values, i)
		}
	case kernel.Min:
		for i := range values.Len {
			total = min(total, *at[T](values, i))
		}
	case kernel.Max:
		for i := range values.Len {
			total = max(total, *at[T](values, i))
		}
	default:
		for i := range values.Len {
			if x := *at[T](values, i); beats(op, x, total) {
				total = x
			}
		}
	}
	*result = total
}
