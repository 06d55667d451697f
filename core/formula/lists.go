package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// This file looks in the maps and slices that a function has captured.

// finder does a Find. It is for one goroutine.
type finder struct {
	table *batch.Table
	slots []int32
}

func newFinder(keys *kernel.List, primitive kernel.Primitive) *finder {
	typ, all := primitive.Type(), batch.Of(keys.Ints)
	if primitive == kernel.Text {
		all = batch.Of(keys.Texts)
	}
	f := &finder{table: batch.NewTable(typ), slots: make([]int32, batch.Rows)}
	for start := 0; start < all.Len; start += batch.Rows {
		end := min(start+batch.Rows, all.Len)
		f.table.Insert(typ.Column(all).Sub(start, end), f.slots[:end-start])
	}
	return f
}

// find indexes the keys only when it first runs, since a task of a compiled function never does.
func (e *expression) find(indexes, rows batch.Column) {
	if e.finder == nil {
		e.finder = newFinder(e.List, e.operands[0].Gives)
	}
	e.finder.find(indexes, e.operands[0].evaluate(rows, nil)) // It looks at every key, so none may be stale.
}

func (f *finder) find(indexes, keys batch.Column) {
	f.slots = slices.Grow(f.slots[:0], keys.Len)[:keys.Len]
	f.table.Find(keys, f.slots)
	for i, slot := range f.slots {
		*at[int64](indexes, i) = int64(slot)
	}
}

// pickFrom does a Pick.
func pickFrom(list *kernel.List, primitive kernel.Primitive, results, indexes batch.Column) {
	switch primitive {
	case kernel.Text:
		for i := range indexes.Len {
			*at[string](results, i) = entry(list.Texts, *at[int64](indexes, i))
		}
	case kernel.Float:
		pickNumbers[float64](list.Floats, results, indexes)
	case kernel.Int32, kernel.Uint32:
		pickNumbers[int32](list.Ints, results, indexes)
	case kernel.Int16, kernel.Uint16:
		pickNumbers[int16](list.Ints, results, indexes)
	case kernel.Int8, kernel.Uint8, kernel.Bool:
		pickNumbers[int8](list.Ints, results, indexes)
	default:
		pickNumbers[int64](list.Ints, results, indexes)
	}
}

func pickNumbers[To, From number](list []From, results, indexes batch.Column) {
	for i := range indexes.Len {
		*at[To](results, i) = To(entry(list, *at[int64](indexes, i)))
	}
}

func entry[T any](list []T, i int64) (found T) {
	if i >= 0 && i < int64(len(list)) {
		found = list[i]
	}
	return found
}
