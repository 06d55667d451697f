package formula

import (
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Folder runs the formula of a reducing function. It is for one goroutine.
type Folder struct {
	computes   []computed
	neighbours []int // neighbouringSums, from each of those on
	decimals   *decimals
}

func newFolder(computes []computed, d *decimals) *Folder {
	f := &Folder{computes: computes, decimals: d}
	for i := range computes {
		f.neighbours = append(f.neighbours, neighbouringSums(computes[i:]))
	}
	return f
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
	return newFolder(NewProjection(f.In, f.Out, nil, f.Computes).computes, f.newDecimals())
}

// Fold combines row i with the accumulator at slots[i], unless that is negative. It reports false, and changes
// nothing, if the function itself must do that.
func (f Folder) Fold(accumulators batch.Column, slots []int32, rows batch.Column) bool {
	if f.decimals != nil && !f.decimals.fold(accumulators, slots, rows) {
		return false
	}
	isOneSlot := batch.IsOneSlot(slots)
	for i := 0; i < len(f.computes); i++ {
		e, totals := f.computes[i].expression, accumulators.Field(f.computes[i].to)
		switch values := e.operands[1].evaluate(rows, nil); {
		case isOneSlot && e.function == nil && (e.Gives == kernel.Int || e.Gives == kernel.Float):
			e.foldRun(totals.Ref(int(slots[0])), values)
		case f.neighbours[i] > 1:
			addNeighbours(f.neighbours[i], totals, slots, values)
			i += f.neighbours[i] - 1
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

const maxNeighbours = 4

// neighbouringSums counts the first parts that each add a float field of the row to their total, for as long as both
// the fields and the totals lie side by side. One pass can then do them all.
func neighbouringSums(parts []computed) (count int) {
	for i, part := range parts[:min(len(parts), maxNeighbours)] {
		e, offset := part.expression, uintptr(i)*part.to.Size
		if e.Op != kernel.Add || e.Gives != kernel.Float || e.operands[1].Op != kernel.Load ||
			part.to.Offset != parts[0].to.Offset+offset ||
			e.operands[1].field.Offset != parts[0].expression.operands[1].field.Offset+offset {
			break
		}
		count++
	}
	return count
}

// addNeighbours is accumulate for two or more such sums. It is given the columns of the first.
func addNeighbours(count int, totals batch.Column, slots []int32, values batch.Column) {
	for i, slot := range slots {
		if slot < 0 {
			continue
		}
		total, value := at[[2]float64](totals, int(slot)), at[[2]float64](values, i)
		total[0] += value[0]
		total[1] += value[1]
		if count > 2 {
			at[[3]float64](totals, int(slot))[2] += at[[3]float64](values, i)[2]
		}
		if count > 3 {
			at[[4]float64](totals, int(slot))[3] += at[[4]float64](values, i)[3]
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
		n.expression.foldRun(accumulator.Field(n.to), n.expression.operands[1].evaluate(rows, nil))
	}
}

// foldRun combines numbers with one total, by the expression's last step.
func (e *expression) foldRun(total batch.Ref, values batch.Column) {
	if e.Gives == kernel.Float {
		accumulateRun(e.Op, batch.Deref[float64](total), values)
	} else {
		accumulateRun(e.Op, batch.Deref[int64](total), values)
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
