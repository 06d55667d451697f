package parquet

import (
	"reflect"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
)

// leaf reads the values of one column as one Go type.
type leaf struct {
	converter
	file  *File
	shape *Shape
	path  string // names the column in errors
	typ   *batch.Type
	pages *page.Reader
	chunk *meta.Chunk

	rejectsNull bool // The column, or a part around it, may be null where the field cannot.
	needsLength bool // The column is in a list that must have the length of an array.

	// shareable says that rows may share one converted value: it cannot be changed, and converting it has no effects.
	shareable bool
	table     batch.Slice // the converted dictionary
	tableUse  tableUse
	picked    page.Buffer
	indexes   []int32
}

// tableUse says whether the current chunk's dictionary has been converted.
type tableUse int

const (
	tableUntried tableUse = iota
	tableReady
	tableUnfit // some entry does not fit the field, which matters only if a row has it
)

func (l *leaf) open(group *meta.RowGroup) {
	l.chunk, l.tableUse = &group.Chunks[l.shape.index], tableUntried
	l.pages.Open(l.chunk)
}

// hasTable converts the chunk's dictionary, if it has not been yet, and reports whether rows can be copied from that.
func (l *leaf) hasTable() bool {
	if l.tableUse == tableUntried && l.shareable {
		l.table, l.tableUse = l.typ.Resize(l.table, l.pages.Dictionary.Len), tableReady
		l.convert(l.typ.Column(l.table), l.pages.Dictionary, func(int, error) { l.tableUse = tableUnfit })
	}
	return l.tableUse == tableReady
}

// store fills dst with the values of a run that are at the given positions, or with them all if that is nil.
func (l *leaf) store(dst batch.Column, run *page.Run, positions []int32, reject rejectFunc) {
	switch {
	case dst.Len == 0:
	case run.Indexes != nil:
		l.storeIndexed(dst, run.Indexes, positions, reject)
	case l.isCopy && positions != nil:
		l.typ.Gather(dst, columnOf(page.As[uint64](run.Values)), positions)
	case l.isCopy:
		l.typ.Move(dst, columnOf(page.As[uint64](run.Values)))
	case positions != nil:
		l.convert(dst, l.picked.Pick(run.Values, positions), reject)
	default:
		l.convert(dst, run.Values, reject)
	}
}

func (l *leaf) storeIndexed(dst batch.Column, indexes, positions []int32, reject rejectFunc) {
	if positions != nil {
		l.indexes = page.Resize(l.indexes, len(positions))
		page.Gather(l.indexes, indexes, positions)
		indexes = l.indexes
	}
	if l.hasTable() {
		l.typ.Gather(dst, l.typ.Column(l.table), indexes)
	} else {
		l.convert(dst, l.picked.Pick(l.pages.Dictionary, indexes), reject)
	}
}

// holdsNull reports whether a null in the file is the zero value of a t, and no error.
func holdsNull(t reflect.Type) bool {
	return column.IsNullable(t) || t.Kind() == reflect.String || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
}
