// Package parquet reads and writes Parquet files. The library handles pages and encodings; this package
// assembles rows, because the library would take an Option for a struct of two columns.
package parquet

import (
	"fmt"
	"io"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// Kind is what a part of a file's schema holds.
type Kind int

// The kinds.
const (
	Record Kind = iota
	List
	Map
	Bool
	Int
	Uint
	Float
	Decimal
	String
	Bytes
	Time
	Duration
)

func (k Kind) String() string {
	return [...]string{"struct", "list", "map", "bool", "integer", "integer", "float",
		"decimal", "string", "binary value", "time", "time of day"}[k]
}

// Shape is a part of a file's schema, without the wrapper groups of lists and maps.
type Shape struct {
	Name     string
	Kind     Kind
	Optional bool
	Parts    []*Shape // a record's fields, a list's element, or a map's key and value

	column  *pq.Column
	defined int // the definition level of a value that is not null
	repeat  int // the repetition level of a list's or map's later entries
}

// Single reports whether a Float has 32 bits.
func (s *Shape) Single() bool { return s.column.Type().Kind() == pq.Float }

// File is an open Parquet file.
type File struct {
	Shape *Shape
	name  string
	file  *pq.File
}

// Open reads a file's footer.
func Open(r io.ReaderAt, size int64, name string) (_ *File, err error) {
	defer contain(name, &err)
	file, err := pq.OpenFile(r, size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true), pq.ReadBufferSize(256<<10))
	if err != nil {
		return nil, fmt.Errorf("%s is not a Parquet file, or is cut short: %w", name, err)
	}
	return &File{recordShape(file.Root(), 0, 0), name, file}, nil
}

// contain turns the panics that the library answers a damaged file with into errors.
func contain(name string, err *error) { blame(name, recover(), err) }

func blame(name string, failure any, err *error) {
	if failure != nil {
		*err = fmt.Errorf("%s is damaged: %v", name, failure)
	}
}

// fieldShape takes the levels of the column's parent.
func fieldShape(c *pq.Column, defined, repeat int) *Shape {
	if c.Repeated() { // outside a list's wrapper, as older writers have it
		element := valueShape(c, defined+1, repeat+1)
		return &Shape{Name: c.Name(), Kind: List, Parts: []*Shape{element}, defined: defined, repeat: repeat + 1}
	}
	if c.Optional() {
		defined++
	}
	shape := valueShape(c, defined, repeat)
	shape.Optional = c.Optional()
	return shape
}

// valueShape takes the levels of the column itself.
func valueShape(c *pq.Column, defined, repeat int) *Shape {
	if c.Leaf() {
		return &Shape{Name: c.Name(), Kind: leafKind(c.Type()), column: c, defined: defined}
	}
	children := c.Columns()
	if len(children) != 1 || !children[0].Repeated() {
		return recordShape(c, defined, repeat)
	}
	entry := children[0]
	shape := &Shape{Name: c.Name(), Kind: List, defined: defined, repeat: repeat + 1}
	switch logical(c.Type()).(type) {
	case *format.MapType:
		if len(entry.Columns()) == 2 {
			shape.Kind, shape.Parts = Map, recordShape(entry, defined+1, repeat+1).Parts
			return shape
		}
	case *format.ListType:
		// These are the format's rules for telling a wrapper from an element.
		if len(entry.Columns()) == 1 && !entry.Columns()[0].Repeated() && entry.Name() != "array" &&
			entry.Name() != c.Name()+"_tuple" {
			shape.Parts = recordShape(entry, defined+1, repeat+1).Parts
		} else {
			shape.Parts = []*Shape{valueShape(entry, defined+1, repeat+1)}
		}
		return shape
	}
	return recordShape(c, defined, repeat)
}

func recordShape(c *pq.Column, defined, repeat int) *Shape {
	shape := &Shape{Name: c.Name(), Kind: Record, defined: defined}
	for _, child := range c.Columns() {
		shape.Parts = append(shape.Parts, fieldShape(child, defined, repeat))
	}
	return shape
}

func logical(t pq.Type) format.LogicalTypeValue {
	if l := t.LogicalType(); l != nil {
		return l.Value
	}
	return nil
}

func leafKind(t pq.Type) Kind {
	switch l := logical(t).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType, *format.UUIDType, *format.NullType:
		return String
	case *format.DateType, *format.TimestampType:
		return Time
	case *format.TimeType:
		return Duration
	case *format.DecimalType:
		return Decimal
	case *format.IntType:
		if !l.IsSigned {
			return Uint
		}
	}
	switch t.Kind() {
	case pq.Boolean:
		return Bool
	case pq.Int32, pq.Int64:
		return Int
	case pq.Int96:
		return Time
	case pq.Float, pq.Double:
		return Float
	}
	return Bytes
}
