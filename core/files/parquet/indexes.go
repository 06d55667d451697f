package parquet

import (
	"slices"

	"github.com/ferro/ferro/core/files/parquet/page"
	"github.com/ferro/ferro/core/files/scan"
)

// This file tells a task which entries of their dictionaries the rows of a batch have.

// indexedField is a column whose indexes the scan has asked for.
type indexedField struct {
	*scan.Indexes
	field *flatField
}

func (r *Reader) bindIndexes() {
	for _, indexes := range r.request.Scan.Indexes {
		if field := r.wholeColumn(indexes.Field); field != nil && !field.isOnlyTested {
			r.indexed = append(r.indexed, indexedField{indexes, field})
		}
	}
}

func (f indexedField) open(rows int64) {
	f.Dictionary++
	f.Rows = rows
}

// add lists the indexes of a step that the field has just read, unless an earlier step of the batch had none.
func (f indexedField) add(filled int, selected selection) {
	run := &f.field.run
	if run.Indexes == nil || len(f.Of) != filled {
		return
	}
	null, count := f.field.pages.Dictionary.Len, selected.count(run.Len)
	f.Of, f.Count = slices.Grow(f.Of, count)[:filled+count], null+1
	switch added := f.Of[filled:]; {
	case run.Definitions != nil:
		for i := range added {
			added[i] = int32(null)
		}
		for i, slot := range f.field.slots {
			if selected != nil {
				i = int(f.field.positions[i])
			}
			added[slot] = run.Indexes[i]
		}
	case selected != nil:
		page.Gather(added, run.Indexes, selected)
	default:
		copy(added, run.Indexes)
	}
}
