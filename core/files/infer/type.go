// Package infer works out a Go struct from samples of a file's values.
//
// A Type gathers the kinds of value that a column has shown, and Declare writes the narrowest Go type that holds them
// all. That type must read every sampled value without losing anything, so the Sampler classifies text with the
// readers' own parsers, and a column that only text can hold exactly, such as postcodes or long ids, is a string.
package infer

import (
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/column"
)

// kinds is a set of the kinds of value that a column has shown.
type kinds uint

const (
	boolean     kinds = 1 << iota
	integer           // that a float64 can hold too
	bigInteger        // that an int holds, and a float64 may not
	hugeInteger       // that only a Decimal holds
	float
	longFloat // with more digits than a float64 holds
	nonFinite
	groupedInteger // 1,200 where nothing shows the decimal mark
	twoWayNumber   // any other number that needs the decimal option
	date
	instant
	twoWayDate
	nullWord // such as NA, which is a null among numbers, bools or times, and text among text
	text
	list
	record
)

// within reports whether there are kinds, and all are among allowed.
func (k kinds) within(allowed kinds) bool { return k != 0 && k&^allowed == 0 }

// Type is what the values of a column have in common.
type Type struct {
	kinds    kinds
	declared string      // the Go type, where the file states it
	flags    []string    // options that its tag needs, so that a save keeps the column's type
	stated   statedTypes // by the schemas of Parquet files
	null     bool
	values   int // how many it has been shown, nulls included

	typed, texts int    // how many values were numbers, bools or times, and how many were other text
	firstText    string // the first of those
	zoned        bool   // a time has named its zone, or the options have
	currency     rune   // the sign of its numbers, if they have one

	key     string // the Go type of a map's keys
	element *Type  // of a list or a map

	records int // how many of the values were records
	columns []name
	fields  map[name]*Type
}

// name is a column's name and, since a CSV header may repeat one, how many columns before it have the same.
type name struct {
	text    string
	repeats int
}

// Field returns the type of a record's column, adding the column if it is new.
func (t *Type) Field(text string) *Type { return t.field(name{text: text}) }

func (t *Type) field(n name) *Type {
	t.kinds |= record
	if t.fields[n] == nil {
		if t.fields == nil {
			t.fields = map[name]*Type{}
		}
		n.text = strings.Clone(n.text)
		t.columns, t.fields[n] = append(t.columns, n), &Type{}
	}
	return t.fields[n]
}

// Has reports whether a record has a column that the name matches.
func (t *Type) Has(text string) bool {
	return slices.ContainsFunc(t.columns, func(n name) bool { return column.Fold(n.text) == column.Fold(text) })
}

// AddRecord counts a record, so that a column that some records lack becomes an Option.
func (t *Type) AddRecord() { t.records++ }

// IsRecord reports whether every value has been a record, and one has had a column.
func (t *Type) IsRecord() bool { return t.kinds == record && len(t.columns) > 0 }

func (t *Type) add(kind kinds, value string) {
	t.kinds |= kind
	switch {
	case kind == nullWord:
	case kind != text:
		t.typed++
	case t.texts == 0:
		t.texts, t.firstText = 1, strings.Clone(column.Excerpt(value))
	default:
		t.texts++
	}
}
