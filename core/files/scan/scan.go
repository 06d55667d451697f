// Package scan describes what a job needs from a file: which fields of its rows, and which rows.
//
// The planner infers a Spec from the closures downstream of a reader, and the readers use it to do less work. A Spec
// is a permission and never a duty: a reader may decode more fields than it lists, and may return rows that fail its
// bounds, so its caller tests them unless told that the reader has. A Spec is plain data, and travels to executors.
package scan

import (
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/batch"
)

// Spec is what a job needs from a file. The zero value asks for everything.
type Spec struct {
	// Pruned says that only Fields are needed. With no Fields, only the number of rows is, as in Count. A field that
	// is not needed holds its zero value, or whatever the caller last wrote to that place in the batch.
	Pruned bool
	Fields []Path
	// Packed, unless it is empty, has a Parquet reader give structs of only these fields of the row, which must hold all
	// that is needed. This is the one duty. Every path in a Spec still starts from the whole row.
	Packed []int

	// Bounds hold for every row that matters, so a reader may leave out a row that fails any of them. Their fields are
	// needed whether or not Fields lists them. A bad value in a needed field must still be reported, unless it is in a
	// text file that its folder rules out.
	Bounds []Bound
	// Tests are to a Parquet reader what bounds are, but tell nothing of statistics. Each task sets them in its own copy.
	Tests []Test
	// Indexes asks a Parquet reader for those of some needed fields. Each task sets them in its own copy.
	Indexes []*Indexes
	// WantsSifted asks the reader to test every row, even where few fail. In a batch of which it reports that, a field
	// that only the bounds need may be left unfilled.
	WantsSifted bool

	Ranking *Ranking // if only the first few values of one field matter
}

// RowType returns the type of the rows that a reader of some type gives.
func (s Spec) RowType(whole *batch.Type) *batch.Type {
	if len(s.Packed) == 0 {
		return whole
	}
	var types []*batch.Type
	for _, i := range s.Packed {
		types = append(types, whole.Fields()[i].Type)
	}
	return batch.StructOf(types)
}

// InRows returns where a needed field is in the rows that a reader gives.
func (s Spec) InRows(path Path) Path {
	if len(s.Packed) == 0 {
		return path
	}
	return append(Path{slices.Index(s.Packed, path[0])}, path[1:]...)
}

// Test is a condition on some fields of a row. It has no effects, so it may be tried on any values.
type Test struct {
	Fields []int
	Sieve  Sieve // for structs of just those fields
}

// Indexes says which entry of a column's dictionary each row of the latest batch has. A null has an index of its own.
type Indexes struct {
	Field int // of the row

	Of         []int32 // The task empties it before each batch. It may stop short, as it does without a dictionary.
	Count      int     // Every index is less.
	Dictionary int     // It grows whenever the indexes come to mean other values.
	Rows       int64   // in all that have this dictionary
}

// Ranking says that a task keeps only the least values of a field, or the greatest. A reader may then give rows in
// another order where their values show no difference, and leave out those that could not be kept.
type Ranking struct {
	Field      Path // to a type that Comparable accepts
	IsNegated  bool // The field is an int64 or a float64, and it is its negative that is ranked.
	Descending bool
	KeepsOrder bool // The rows have other fields too, so the order of those that tie always shows.
	// Last returns a value that a later row must beat to be kept, once there is one. Each task sets it in its own copy.
	Last func() (_ Value, isKnown bool)
}

// Path leads from a row to one of its fields, by the indexes of reflect.Type.Field. It passes through structs, Options
// included, and arrays, and never through a pointer, slice or map. The empty path is the whole row.
type Path []int

// Locate returns the field's type and its offset in the row.
func (p Path) Locate(row reflect.Type) (t reflect.Type, offset uintptr) {
	t = row
	for _, i := range p {
		if t.Kind() == reflect.Array {
			t, offset = t.Elem(), offset+uintptr(i)*t.Elem().Size()
			continue
		}
		field := t.Field(i)
		t, offset = field.Type, offset+field.Offset
	}
	return t, offset
}

// Mask says which bytes of a row are needed. The nil Mask needs them all.
type Mask []bool

// Mask returns the bytes of row that s needs.
func (s Spec) Mask(row reflect.Type) Mask {
	if !s.Pruned {
		return nil
	}
	mask := make(Mask, row.Size())
	mark := func(path Path) {
		t, offset := path.Locate(row)
		for i := range t.Size() {
			mask[offset+i] = true
		}
	}
	for _, path := range s.Fields {
		mark(path)
	}
	for _, bound := range s.Bounds {
		mark(bound.Field)
	}
	for _, test := range s.Tests {
		for _, field := range test.Fields {
			mark(Path{field})
		}
	}
	return mask
}

// Needs reports whether any part is needed of the value of type t at an offset in the row.
func (m Mask) Needs(offset uintptr, t reflect.Type) bool {
	return m == nil || slices.Contains(m[offset:offset+t.Size()], true)
}

// Skipped counts what a reader passed over because of the bounds.
type Skipped struct {
	Files     int64 // by their column=value folders, or because every row group was skipped
	RowGroups int64
	Pages     int64
}

// Add adds other's counts to s.
func (s *Skipped) Add(other Skipped) {
	s.Files += other.Files
	s.RowGroups += other.RowGroups
	s.Pages += other.Pages
}
