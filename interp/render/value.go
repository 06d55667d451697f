// Package render prints users' values for people: as fmt's %v does, but within a limit and without control characters.
//
// Value, Cell and Data print one value by reflection, and stop once the text passes the limit, so a huge or cyclic
// value is safe to print. Table lays out a slice with a column for each field, and Echo chooses between the two forms
// for the prompt.
//
// Control characters are escaped, so that data cannot send commands to the terminal. Whole is the one exception, and
// has no limit either. Data and Partial run none of the user's methods, so they can print the element on which a task
// has failed.
package render

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/internal/termtext"
)

const (
	ellipsis = "…"
	none     = "None"
	maxDepth = 50 // A slice or a map can contain itself.
)

// Value prints v in about limit bytes at most, using its String or Error methods.
func Value(v reflect.Value, limit int) string {
	return termtext.Escape(bounded(v, style{limit: limit, useMethods: true}))
}

// Cell is Value for a table or a chart, where times and numbers are as short as they can be, and an Option is its value
// or None.
func Cell(v reflect.Value, limit int) string {
	return termtext.Escape(bounded(v, style{limit: limit, useMethods: true, isPlain: true}))
}

// Data is Value that runs none of the user's methods, and quotes a string.
func Data(v reflect.Value, limit int) string {
	if v.Kind() == reflect.String {
		return strconv.Quote(bounded(v, style{limit: limit}))
	}
	return termtext.Escape(bounded(v, style{limit: limit}))
}

// Whole prints all of v, and leaves its characters alone.
func Whole(v reflect.Value) string { return bounded(v, style{limit: math.MaxInt, useMethods: true}) }

func bounded(v reflect.Value, s style) string {
	p := &printer{style: s}
	p.value(v, 0)
	if text := p.out.String(); len(text) > s.limit {
		return strings.ToValidUTF8(text[:s.limit], "") + ellipsis
	}
	return p.out.String()
}

type style struct {
	limit      int
	useMethods bool
	isPlain    bool // Depart from %v where that is hard to read. See plainly.
}

type printer struct {
	style
	out strings.Builder
}

func (p *printer) printsItself(v reflect.Value) bool {
	if !v.CanInterface() || v.Kind() == reflect.Interface {
		return false
	}
	t := v.Type()
	if isStandard := t.PkgPath() != "" && t.PkgPath() != "main"; !p.useMethods && !isStandard {
		return false
	}
	return t.Implements(reflect.TypeFor[fmt.Stringer]()) || t.Implements(reflect.TypeFor[error]()) ||
		t.Implements(reflect.TypeFor[fmt.Formatter]())
}

func (p *printer) value(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case !v.IsValid():
		p.out.WriteString("<nil>")
	case depth > maxDepth:
		p.out.WriteString(ellipsis)
	case p.isPlain && p.plainly(v, depth):
	case p.printsItself(v):
		fmt.Fprint(&p.out, v.Interface())
	case (p.isPlain || !p.useMethods) && isDateOrDecimal(v.Type()):
		p.out.WriteString(dateOrDecimalText(v))
	case kind == reflect.Interface:
		p.value(v.Elem(), depth)
	case kind == reflect.Chan && !v.IsNil():
		p.out.WriteString("<channel>")
	case kind == reflect.Func && !v.IsNil():
		p.out.WriteString("<function>")
	case kind == reflect.Struct && isHandle(v.Type()):
		p.out.WriteString("<handle>")
	case kind == reflect.Struct:
		p.list("{", v.NumField(), "}", func(i int) { p.value(v.Field(i), depth+1) })
	case kind == reflect.Slice || kind == reflect.Array:
		p.list("[", v.Len(), "]", func(i int) { p.value(v.Index(i), depth+1) })
	case kind == reflect.Map:
		entries := sortedEntries(v, p.limit)
		p.list("map[", len(entries), "]", func(i int) {
			p.value(entries[i][0], depth+1)
			p.out.WriteString(":")
			p.value(entries[i][1], depth+1)
		})
	case kind == reflect.Pointer && depth == 0 && isComposite(v.Elem().Kind()):
		p.out.WriteString("&")
		p.value(v.Elem(), depth+1)
	case kind == reflect.Pointer && !v.IsNil():
		fmt.Fprintf(&p.out, "%#x", v.Pointer())
	case kind == reflect.String && v.Len() > p.limit:
		p.out.WriteString(v.String()[:p.limit+1])
	default:
		fmt.Fprint(&p.out, withoutMethods(v))
	}
}

func withoutMethods(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.Kind() == reflect.Float32:
		return float32(v.Float())
	case v.CanFloat():
		return v.Float()
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	}
	return v
}

func isHandle(t reflect.Type) bool {
	field, ok := t.FieldByName("handle")
	return ok && len(field.Index) == 1 && field.Tag.Get("ferro") != ""
}

func isComposite(kind reflect.Kind) bool {
	return kind == reflect.Struct || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map
}

func (p *printer) list(opening string, count int, closing string, item func(i int)) {
	p.out.WriteString(opening)
	for i := 0; i < count && p.out.Len() <= p.limit; i++ {
		if i > 0 {
			p.out.WriteString(" ")
		}
		item(i)
	}
	p.out.WriteString(closing)
}

// sortedEntries returns at least the count entries with the smallest keys, in order, without sorting all of a large
// map.
func sortedEntries(m reflect.Value, count int) (entries [][2]reflect.Value) {
	byKey := func(a, b [2]reflect.Value) int { return compare(a[0], b[0]) }
	var bound reflect.Value
	for iterator := m.MapRange(); iterator.Next(); {
		if key := iterator.Key(); !bound.IsValid() || compare(key, bound) < 0 {
			entries = append(entries, [2]reflect.Value{key, iterator.Value()})
		}
		if len(entries)/2 > count {
			slices.SortFunc(entries, byKey)
			entries, bound = entries[:count], entries[count][0]
		}
	}
	slices.SortFunc(entries, byKey)
	return entries
}

func compare(a, b reflect.Value) (order int) {
	switch {
	case a.Kind() != b.Kind():
		return cmp.Compare(a.Kind(), b.Kind())
	case a.Kind() == reflect.Interface:
		return compare(a.Elem(), b.Elem())
	case a.Kind() == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.Kind() == reflect.Struct && a.Type() == b.Type():
		for i := 0; i < a.NumField() && order == 0; i++ {
			order = compare(a.Field(i), b.Field(i))
		}
		return order
	case a.Kind() == reflect.Array && a.Type() == b.Type():
		for i := 0; i < a.Len() && order == 0; i++ {
			order = compare(a.Index(i), b.Index(i))
		}
		return order
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}
