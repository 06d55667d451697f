package parquet

import (
	"fmt"
	"slices"
	"time"

	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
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
	Date
	Time
	TimeOfDay
	Duration // an integer that Spark's or Arrow's metadata gives a unit
	Interval // months, days and milliseconds
	Null     // a column with no type, since it has no values
)

func (k Kind) String() string {
	return [...]string{"struct", "list", "map", "bool", "integer", "integer", "float", "decimal", "string",
		"binary value", "date", "time", "time of day", "duration", "interval", "null"}[k]
}

// Shape is a part of a file's schema, without the wrapper groups of lists and maps.
type Shape struct {
	Name     string
	Kind     Kind
	Optional bool
	Parts    []*Shape // a record's fields, a list's element, or a map's key and value

	// The entries of a column below this shape that start one of its values have a repetition level of at most
	// repetition, and a definition level of at least definition. Those of its nulls have one less.
	definition, repetition int32

	// These are set for a single value.
	column     *page.Column
	shownScale int           // the digits after the point that a Decimal prints with
	index      int           // of the column in the file
	unit       time.Duration // of a Time, TimeOfDay or Duration
	calendar   *oldCalendar  // of a Date or Time, if it is not the proleptic Gregorian one
}

// Type names the shape's kind, with what else must be equal for other programs to read two files as one table without
// rounding.
func (s *Shape) Type() string {
	switch {
	case s.Kind == Decimal:
		return fmt.Sprintf("decimal(%d,%d)", s.column.Logical.Precision, s.column.Logical.Scale)
	case s.Kind == Time && s.unit == time.Nanosecond:
		return "time in nanoseconds"
	}
	return s.Kind.String()
}

// Digits returns the precision and the scale of a Decimal.
func (s *Shape) Digits() (precision, scale int) {
	return s.column.Logical.Precision, s.column.Logical.Scale
}

// Unit returns what a Time is counted in.
func (s *Shape) Unit() time.Duration { return s.unit }

// Local reports whether a Time is what a clock shows, and names no instant.
func (s *Shape) Local() bool { return s.column.Physical == meta.Int64 && !s.column.Logical.Instant }

// leaves lists the single values within s, in the order of their columns.
func (s *Shape) leaves() (leaves []*Shape) {
	if s.column != nil {
		return []*Shape{s}
	}
	for _, part := range s.Parts {
		leaves = append(leaves, part.leaves()...)
	}
	return leaves
}

// node is an element of the schema, with its children and its levels.
type node struct {
	page.Column
	children []*node
}

const maxDepth = 100

func (f *File) readSchema() {
	root, rest := readNode(f.footer.Schema, nil)
	if len(rest) > 0 || root.Physical != meta.Group {
		page.Damaged("its schema is not one tree")
	}
	f.Shape = recordShape(root)
	f.columns = f.Shape.leaves()
	for i, leaf := range f.columns {
		leaf.index = i
	}
}

// readNode takes one element and its descendants from the front of elements. The root has no parent.
func readNode(elements []meta.Element, parent *node) (n *node, rest []meta.Element) {
	if len(elements) == 0 {
		page.Damaged("its schema is cut short")
	}
	n, rest = &node{Column: page.Column{Element: elements[0]}}, elements[1:]
	if n.Children > 0 {
		n.Physical = meta.Group
	}
	if parent != nil {
		n.Path = append(slices.Clip(parent.Path), n.Name)
		n.MaxDefinition, n.MaxRepetition = parent.MaxDefinition, parent.MaxRepetition
		if n.Repetition != meta.Required {
			n.MaxDefinition++
		}
		if n.Repetition == meta.Repeated {
			n.MaxRepetition++
		}
	}
	n.check()
	for range n.Children {
		var child *node
		child, rest = readNode(rest, n)
		n.children = append(n.children, child)
	}
	return n, rest
}

func (n *node) check() {
	switch {
	case len(n.Path) > maxDepth:
		page.Damaged("its schema is more than %d levels deep", maxDepth)
	case n.Physical < meta.Group || n.Physical > meta.FixedLenByteArray ||
		n.Physical == meta.FixedLenByteArray && n.Length <= 0 ||
		n.Repetition < meta.Required || n.Repetition > meta.Repeated:
		page.Damaged("its column %q has an unknown type", n.Name)
	case !n.Suits():
		n.Logical = meta.Logical{}
	}
}

func recordShape(n *node) *Shape {
	shape := newShape(n, Record)
	for _, child := range n.children {
		shape.Parts = append(shape.Parts, fieldShape(child))
	}
	return shape
}

func newShape(n *node, kind Kind) *Shape {
	return &Shape{Name: n.Name, Kind: kind, definition: n.MaxDefinition, repetition: n.MaxRepetition}
}

func fieldShape(n *node) *Shape {
	shape := valueShape(n)
	if n.Repetition == meta.Repeated { // outside a list's wrapper, as older writers have it
		return &Shape{
			Name: n.Name, Kind: List, Parts: []*Shape{shape}, definition: n.MaxDefinition - 1, repetition: n.MaxRepetition - 1,
		}
	}
	shape.Optional = n.Repetition == meta.Optional
	return shape
}

// valueShape describes one value of a node, however many there may be.
func valueShape(n *node) *Shape {
	if n.Physical != meta.Group {
		shape := newShape(n, leafKind(&n.Element))
		shape.column, shape.unit = &n.Column, n.Logical.Unit
		return shape
	}
	annotated := n.Logical.Kind == meta.List || n.Logical.Kind == meta.Map
	if !annotated || len(n.children) != 1 || n.children[0].Repetition != meta.Repeated {
		return recordShape(n)
	}
	shape, entry := newShape(n, List), n.children[0]
	switch {
	case n.Logical.Kind == meta.Map && len(entry.children) == 2:
		shape.Kind, shape.Parts = Map, recordShape(entry).Parts
	// These are the format's rules for telling a wrapper from an element. A map with no values is a list of its keys.
	case len(entry.children) == 1 && entry.children[0].Repetition != meta.Repeated &&
		entry.Name != "array" && entry.Name != n.Name+"_tuple":
		shape.Parts = recordShape(entry).Parts
	default:
		shape.Parts = []*Shape{valueShape(entry)}
	}
	return shape
}

var logicalKinds = map[meta.LogicalKind]Kind{
	meta.String: String, meta.Enum: String, meta.JSON: String, meta.UUID: String, meta.Null: Null, meta.Date: Date,
	meta.Timestamp: Time, meta.Time: TimeOfDay, meta.Decimal: Decimal, meta.Float16: Float, meta.Interval: Interval,
}

func leafKind(e *meta.Element) Kind {
	if kind, ok := logicalKinds[e.Logical.Kind]; ok {
		return kind
	}
	if e.Logical.Unsigned {
		return Uint
	}
	return [...]Kind{Bool, Int, Int, Time, Float, Float, Bytes, Bytes}[e.Physical]
}
