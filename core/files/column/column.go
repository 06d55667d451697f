// Package column maps the fields of a struct to named columns, and their values to and from text.
// It goes by layout, names and tags, because users' types have no identity that the host could know.
package column

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unsafe"
)

// Column is a field of an element.
type Column struct {
	Name     string
	Type     reflect.Type
	Offset   uintptr
	Optional bool // tagged omitempty or omitzero
	Quoted   bool // tagged string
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
	for i, c := range columns {
		if slices.ContainsFunc(columns[:i], func(earlier Column) bool { return earlier.Name == c.Name }) {
			return nil, fmt.Errorf("two fields are both the column %q; give one another name with a %s tag", c.Name, tag)
		}
	}
	return columns, nil
}

func (u Use) appendFields(columns []Column, t reflect.Type, tag string, base uintptr) (_ []Column, err error) {
	for field := range t.Fields() {
		name, flags, _ := strings.Cut(field.Tag.Get(tag), ",")
		if tag == "csv" { // a header may hold commas
			name = strings.TrimSuffix(field.Tag.Get(tag), ",omitempty")
		}
		switch {
		case name == "-" && flags == "" || field.Name == "_":
		case field.Anonymous && name == "" && u.IsRecord(field.Type):
			if columns, err = u.appendFields(columns, field.Type, tag, base+field.Offset); err != nil {
				return nil, err
			}
		case !field.IsExported():
			return nil, fmt.Errorf("the field %s is unexported; start it with a capital letter to make it a column, "+
				"or tag it `%s:\"-\"` to leave it out", field.Name, tag)
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Pointer && u.IsRecord(field.Type.Elem()):
			return nil, fmt.Errorf("the field %s is an embedded pointer; embed the struct itself, or name the field", field.Name)
		default:
			if name == "" {
				name = field.Name
			}
			columns = append(columns, Column{
				name, field.Type, base + field.Offset, strings.Contains(flags, "omit"), strings.Contains(flags, "string"),
			})
		}
	}
	return columns, nil
}

// Fold drops what does not count when names are matched: case, spaces and underscores.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Find returns the index of the name that matches, or -1. An exact match beats the others, which must be alone.
func Find(names []string, name string) (int, error) {
	var exact, loose []int
	folded := Fold(name)
	for i, candidate := range names {
		if candidate == name {
			exact = append(exact, i)
		} else if Fold(candidate) == folded {
			loose = append(loose, i)
		}
	}
	if exact == nil {
		exact = loose
	}
	switch len(exact) {
	case 0:
		return -1, nil
	case 1:
		return exact[0], nil
	}
	return -1, fmt.Errorf("columns %d (%q) and %d (%q) both match the field %s",
		exact[0]+1, names[exact[0]], exact[1]+1, names[exact[1]], name)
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
