package parquet

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/scalar"
)

// filter applies a scan's bounds on one flatField to its statistics and to its rows.
type filter struct {
	field  *flatField
	bounds []fieldBound

	pageIndex    map[int64]meta.Statistics // of the current chunk, by the pages' offsets
	indexTried   bool
	tablePasses  []uint8 // for each entry of the current chunk's dictionary, 1 if it passes; empty until needed
	values       batch.Slice
	valuesPasses []uint8
}

// fieldBound is a bound on the whole of a field, or on a part of it such as an Option's Value.
type fieldBound struct {
	scan.Bound
	typ    reflect.Type
	offset uintptr // in the field
	// ordered says that the part rises with the column's values, so that statistics bound it.
	ordered bool
	sieve   scan.Sieve // nil if single rows are not tested
}

func (b *fieldBound) valueIn(field unsafe.Pointer) scan.Value {
	return scan.ValueAt(b.typ, unsafe.Add(field, b.offset))
}

// newFilter returns nil if none of the bounds is on the field.
func newFilter(field *flatField, row reflect.Type, bounds []scan.Bound) *filter {
	f := &filter{field: field}
	for _, bound := range bounds {
		t, offset := bound.Field.Locate(row)
		within := offset >= field.offset && offset+t.Size() <= field.offset+field.typ.Size
		if within && field.shareable {
			f.bounds = append(f.bounds, fieldBound{
				bound, t, offset - field.offset, followsOrder(field.typ.Reflect, t), bound.Sieve(t),
			})
		}
	}
	if f.bounds == nil {
		return nil
	}
	return f
}

// followsOrder reports whether a part of a field is its whole value, or is whether it has one. The words of a Decimal
// are parts that have no order.
func followsOrder(field, part reflect.Type) bool {
	if nullable, ok := column.AsNullable(field); ok {
		field = nullable.Inner
	}
	return part == field || part.Kind() == reflect.Bool || scalar.IsDate(field)
}

// isDear reports whether the filter takes longer for a value than a comparison does.
func (f *filter) isDear() bool {
	return slices.ContainsFunc(f.bounds, func(b fieldBound) bool { return b.Op == scan.In || b.Op == scan.Meets })
}

func (f *filter) open() { f.pageIndex, f.indexTried, f.tablePasses = nil, false, f.tablePasses[:0] }

// excludes reports whether statistics show that none of a chunk's or a page's entries passes.
func (f *filter) excludes(statistics meta.Statistics, entries int64) bool {
	field := f.field
	points := field.typ.Column(field.typ.Make(3))
	low, high, null := points.At(0), points.At(1), points.At(2)
	hasNulls := statistics.Nulls != 0 && field.shape.definition > 0
	allNull := statistics.Nulls == entries && statistics.Min == nil && field.shape.definition > 0
	known := field.convertStatistics(points.Sub(0, 2), statistics)
	return slices.ContainsFunc(f.bounds, func(b fieldBound) bool {
		// A null that its field cannot hold is no row at all.
		if hasNulls && holdsNull(field.typ.Reflect) && b.Holds(b.valueIn(null)) {
			return false
		}
		if allNull || !known || !b.ordered {
			return allNull
		}
		least, greatest := b.valueIn(low), b.valueIn(high)
		// Statistics leave out NaN, which differs from everything.
		hidesNaN := field.shape.Kind == Float && b.Op == scan.NotEqual
		return !hidesNaN && isRange(least, greatest) && !b.MayHold(least, greatest)
	})
}

// excludedRows returns how many of the next rows are in a page that its statistics rule out.
func (f *filter) excludedRows() int {
	pages, chunk := f.field.pages, f.field.chunk
	left := pages.MustHaveMore()
	offset, statistics, unread := pages.Unread()
	if !unread || int64(pages.Entries()) == chunk.Entries {
		return 0
	}
	if statistics.Min == nil {
		if indexed, ok := f.readPageIndex()[offset]; ok {
			statistics = indexed
		}
	}
	if !f.excludes(statistics, int64(pages.Entries())) {
		return 0
	}
	return left
}

func (f *filter) readPageIndex() map[int64]meta.Statistics {
	columns, offsets := f.field.chunk.ColumnIndex, f.field.chunk.OffsetIndex
	if !f.indexTried && columns.Length > 0 && offsets.Length > 0 {
		data := f.field.file.data
		f.pageIndex = meta.DecodePageIndex(data.Bytes(columns), data.Bytes(offsets))
	}
	f.indexTried = true
	return f.pageIndex
}

// narrow loads the field's next n rows, and returns those of the selected ones that pass. The result is in the memory
// of into, which may be that of selected.
func (f *filter) narrow(n int, selected, into selection) selection {
	field := f.field
	field.load(n)
	if run := &field.run; run.Indexes != nil && run.Definitions == nil && field.hasTable() {
		if len(f.tablePasses) == 0 {
			f.tablePasses = f.test(f.tablePasses, field.typ.Column(field.table))
		}
		return narrowByIndex(selected, into, run.Indexes, f.tablePasses)
	}
	f.values = field.typ.Resize(f.values, selected.count(n))
	field.fill(field.typ.Column(f.values), selected)
	f.valuesPasses = f.test(f.valuesPasses, field.typ.Column(f.values))
	return narrowByValue(selected, into, f.valuesPasses)
}

func narrowByValue(selected, into selection, passes []uint8) selection {
	if selected == nil {
		return scan.Passed(into, passes)
	}
	count := 0
	for i, row := range selected {
		into[count] = row
		count += int(passes[i])
	}
	return into[:count]
}

func narrowByIndex(selected, into selection, indexes []int32, passes []uint8) selection {
	count := 0
	if selected == nil {
		for row, index := range indexes {
			into[count] = int32(row)
			count += int(passes[index])
		}
		return into[:count]
	}
	for _, row := range selected {
		into[count] = row
		count += int(passes[indexes[row]])
	}
	return into[:count]
}

// test returns 1 for each of the field's values that passes every bound, and 0 for the others.
func (f *filter) test(buffer []uint8, values batch.Column) []uint8 {
	passes := scan.AllPass(buffer, values.Len)
	for _, b := range f.bounds {
		if b.sieve != nil {
			b.sieve(fieldColumn(values, b.offset), passes)
		}
	}
	return passes
}
