// Package column maps the fields of a struct to named columns, and their values to and from text.
//
// It goes by layout, names and tags, because users' types have no identity that the host could know. A Parser reads
// every spelling of a value that has one meaning. Some spellings, such as 1.200 and 04/03/2026, have one only in the
// light of their column's other values: a Detector finds the column's Convention in those, and its Parser follows it.
// What a Formatter writes, a Parser with the same options reads back equal.
package column

import (
	"fmt"
	"reflect"
	"strings"
	"time"
	"unsafe"
)

// Column is a field of an element.
type Column struct {
	Name     string
	Type     reflect.Type
	Offset   uintptr
	Optional bool // tagged omitempty or omitzero
	Quoted   bool // tagged string
	Local    bool // a time that CSV saves with no zone
	Nth      int  // which of a CSV header's columns of this name it is, from 1; 0 if the name must be alone

	// Flags are the other options of a parquet tag, such as scale=2. Package parquet checks them.
	Flags []string
}

// At is the address of the column's value in an element.
func (c Column) At(element unsafe.Pointer) unsafe.Pointer { return unsafe.Add(element, c.Offset) }

// Columns lists an element's columns, named by the given tag.
// One without fields to offer is one column, called value as in Spark.
func (u Use) Columns(t reflect.Type, tag string) ([]Column, error) {
	if HasFields(t) {
		if columns, err := u.Fields(t, tag); err == nil || !u.IsText(t) {
			return columns, err
		}
	}
	return []Column{{Name: "value", Type: t}}, nil
}

// Fields lists a struct's columns, whatever methods it has.
func (u Use) Fields(t reflect.Type, tag string) ([]Column, error) {
	columns, err := u.appendFields(nil, t, tag, 0)
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, fmt.Errorf("a struct with no exported field has no columns")
	}
	type identity struct {
		name string
		nth  int
	}
	taken := map[identity]bool{}
	for _, c := range columns {
		key := identity{c.Name, c.Nth}
		if taken[key] {
			return nil, fmt.Errorf("two fields are both the column %q; give one another name with a %s tag", c.Name, tag)
		}
		taken[key] = true
	}
	return columns, nil
}

func (u Use) appendFields(columns []Column, t reflect.Type, tag string, base uintptr) ([]Column, error) {
	for field := range t.Fields() {
		c, named, err := parseTag(field, tag)
		switch {
		case isLeftOut(field, tag) || field.Name == "_":
		case err != nil:
			return nil, err
		case field.Anonymous && !named && u.IsRecord(field.Type):
			columns, err = u.appendFields(columns, field.Type, tag, base+field.Offset)
			if err != nil {
				return nil, err
			}
		case !field.IsExported():
			return nil, fmt.Errorf("the field %s is unexported; start it with a capital letter to make it a column, "+
				"or tag it `%s:\"-\"` to leave it out", field.Name, tag)
		case field.Anonymous && !named && field.Type.Kind() == reflect.Pointer && u.IsRecord(field.Type.Elem()):
			return nil, fmt.Errorf("the field %s is an embedded pointer; embed the struct itself, or name the field", field.Name)
		default:
			c.Offset += base
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// Names lists the columns' names.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// IsRecord reports whether t is a struct made of columns, as opposed to one that is a single value.
func (u Use) IsRecord(t reflect.Type) bool {
	return HasFields(t) && !u.IsText(t)
}

// HasFields reports whether t is a struct, and no Option or standard value.
func HasFields(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !isOption(t) && !IsTime(t) && !isStandardText(t)
}

// IsTime reports whether t is time.Time.
func IsTime(t reflect.Type) bool { return t == reflect.TypeFor[time.Time]() }

// IsBytes reports whether t is a []byte.
func (u Use) IsBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && !u.IsText(t)
}

// IsString reports whether t is a string with no method of its own for this use.
func (u Use) IsString(t reflect.Type) bool { return t.Kind() == reflect.String && !u.IsText(t) }

// Excerpt cuts text that is too long for a message.
func Excerpt(text string) string {
	const most = 200
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
