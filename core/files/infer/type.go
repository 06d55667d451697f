// Package infer works out a Go struct from samples of a file's values.
package infer

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
)

// kinds is a set of the kinds of value that a column has shown.
type kinds uint

const (
	boolean kinds = 1 << iota
	integer
	float
	instant
	twoWayDate
	text
	list
	record
)

// Type is what the values of a column have in common.
type Type struct {
	kinds    kinds
	declared string // the Go type, where the file states it
	null     bool
	values   int // how many it has been shown, nulls included
	records  int
	key      string // the Go type of a map's keys
	element  *Type  // of a list or a map
	names    []string
	fields   map[string]*Type
}

// Field returns the type of a record's column, adding the column if it is new.
func (t *Type) Field(name string) *Type {
	t.kinds |= record
	if t.fields[name] == nil {
		if t.fields == nil {
			t.fields = map[string]*Type{}
		}
		name = strings.Clone(name)
		t.names, t.fields[name] = append(t.names, name), &Type{}
	}
	return t.fields[name]
}

// Has reports whether a record has a column that the name matches.
func (t *Type) Has(name string) bool {
	i, err := column.Find(t.names, name)
	return i >= 0 || err != nil
}

// AddRecord counts a record, so that a column that some records lack becomes an Option.
func (t *Type) AddRecord() { t.records++ }

// Typed reports whether the values have all been numbers, bools or times.
func (t *Type) Typed() bool { return t.kinds != 0 && t.kinds&text == 0 }

// Sampler classifies text as a reader with the same options would parse it.
type Sampler struct {
	nullValue                       string
	parseInt, parseFloat, parseTime column.Parser
}

// NewSampler returns a Sampler for one goroutine.
func NewSampler(options *option.Set) *Sampler {
	return &Sampler{
		options.NullValue(), column.NewParser(reflect.TypeFor[int](), options),
		column.NewParser(reflect.TypeFor[float64](), options), column.NewParser(reflect.TypeFor[time.Time](), options),
	}
}

// AddCell shows t the text of a cell.
func (s *Sampler) AddCell(t *Type, cell string) {
	t.values++
	if trimmed := strings.TrimSpace(cell); trimmed == "" || cell == s.nullValue {
		t.null = true
	} else {
		t.kinds |= s.classify(trimmed)
	}
}

// AddFolder shows t the value of a column=value folder.
func (s *Sampler) AddFolder(t *Type, folder column.Folder) {
	if t.values = math.MaxInt; folder.Null() {
		t.null = true
	} else {
		t.kinds |= s.classify(folder.Value)
	}
}

func (s *Sampler) classify(cell string) kinds {
	var n int
	var f float64
	digits := strings.TrimPrefix(cell, "-")
	allDigits := strings.Trim(digits, "0123456789") == ""
	switch {
	case strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false"):
		return boolean
	case allDigits && len(digits) > 1 && digits[0] == '0', strings.HasPrefix(cell, "+"): // a postcode or a phone number
		return text
	case allDigits && s.parseInt(cell, unsafe.Pointer(&n)) == nil:
		return integer
	case allDigits:
		return text
	case (strings.ContainsAny(cell, "0123456789") || cell == "NaN") && s.parseFloat(cell, unsafe.Pointer(&f)) == nil:
		return float
	}
	return s.classifyString(cell)
}

func (s *Sampler) classifyString(value string) kinds {
	var t time.Time
	if _, err := strconv.Atoi(value); err == nil {
		return text
	}
	switch err := s.parseTime(value, unsafe.Pointer(&t)); {
	case err == nil:
		return instant
	case errors.Is(err, column.ErrAmbiguousDate):
		return twoWayDate
	}
	return text
}
