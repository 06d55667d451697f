package jsonl

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/column"
)

// SlipFinder looks for a misspelt name among the fields that may be absent. Such a field would silently be None in
// every element. It is taken for a slip if no record has it, while a key that no field takes is spelled nearly so.
type SlipFinder struct {
	elem    reflect.Type
	structs map[reflect.Type]*structKeys
	unseen  []*optionalField
}

type structKeys struct {
	columns  []column.Column
	index    column.Index
	optional []*optionalField // for each column, or nil
	byKey    map[string]int   // the column of each key met so far, or -1
}

type optionalField struct {
	name string
	seen bool
	near string // a key that is spelled nearly so
}

// NewSlipFinder takes one of the files, whose folders may give columns.
func NewSlipFinder(elem reflect.Type, file string) *SlipFinder {
	f := &SlipFinder{elem: elem, structs: map[reflect.Type]*structKeys{}}
	f.addType(elem, file)
	return f
}

func (f *SlipFinder) addType(t reflect.Type, file string) {
	if _, known := f.structs[t]; known {
		return
	}
	f.structs[t] = nil
	if inner, ok := innerType(t); ok {
		f.addType(inner, "")
	}
	columns, err := column.Reading.Columns(t, "json")
	if err != nil || !column.Reading.IsRecord(t) || column.Reading.IsJSON(t) {
		return
	}
	keys := &structKeys{
		columns, column.NewIndex(column.Names(columns)), make([]*optionalField, len(columns)), map[string]int{},
	}
	f.structs[t] = keys
	for i, c := range columns {
		if mayBeAbsent(c.Type) && !c.Optional && !column.HasFolder(file, c) {
			keys.optional[i] = &optionalField{name: c.Name}
			f.unseen = append(f.unseen, keys.optional[i])
		}
		f.addType(c.Type, "")
	}
}

// Add shows the finder a record.
func (f *SlipFinder) Add(in *Cursor) {
	_ = f.walk(in, f.elem) // a bad record shows what it can
	f.unseen = slices.DeleteFunc(f.unseen, func(field *optionalField) bool { return field.seen })
}

func (f *SlipFinder) walk(in *Cursor, t reflect.Type) error {
	inner, _ := innerType(t)
	switch first, keys := in.Peek(), f.structs[t]; {
	case first == '{' && keys != nil:
		return in.Members(func(key string) error {
			if i := keys.note(key); i >= 0 {
				return f.walk(in, keys.columns[i].Type)
			}
			return in.skip()
		})
	case column.IsNullable(t):
		return f.walk(in, inner)
	case first == '{' && t.Kind() == reflect.Map:
		return in.Members(func(string) error { return f.walk(in, inner) })
	case first == '[' && inner != nil:
		return in.Elements(func() error { return f.walk(in, inner) })
	}
	return in.skip()
}

// note returns the key's column, or -1.
func (s *structKeys) note(key string) int {
	i, known := s.byKey[key]
	if known {
		return i
	}
	key = strings.Clone(key)
	i, _ = s.index.Find(column.Column{Name: key})
	if len(s.byKey) < maxRememberedKeys {
		s.byKey[key] = i
	}
	for j, field := range s.optional {
		switch {
		case field == nil:
		case j == i:
			field.seen = true
		case i < 0 && field.near == "" && column.IsNear(field.name, key):
			field.near = key
		}
	}
	return i
}

// AllSeen reports whether every field that may be absent has been in some record.
func (f *SlipFinder) AllSeen() bool { return len(f.unseen) == 0 }

// Slip describes a field that looks misspelt by the records so far, or is nil.
func (f *SlipFinder) Slip() error {
	for _, field := range f.unseen {
		if field.near != "" {
			return fmt.Errorf(`no record has a key for %s; %s, and if it is rightly absent, tag it json:",omitempty"`,
				field.name, renameAdvice(field.near))
		}
	}
	return nil
}
