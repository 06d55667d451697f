package batch

import (
	"fmt"
	"reflect"
	"strings"
)

// Layout describes t without the names of types, so that stored data can be checked against the type that reads it.
func (t *Type) Layout() string {
	var b strings.Builder
	t.describe(&b, nil, func(field string) string { return field })
	return b.String()
}

// LayoutWithoutX is Layout as object files before version 3 have it, where a field's name lacks its leading X's.
func (t *Type) LayoutWithoutX() string {
	var b strings.Builder
	t.describe(&b, nil, func(field string) string { return strings.TrimLeft(field, "X") })
	return b.String()
}

// describe writes t's layout. A type that holds itself is written as ^n, where n counts the levels up to it.
func (t *Type) describe(b *strings.Builder, enclosing []*Type, spell func(field string) string) {
	for depth, outer := range enclosing {
		if outer == t {
			fmt.Fprintf(b, "^%d", len(enclosing)-depth)
			return
		}
	}
	enclosing = append(enclosing, t)
	switch k := t.Reflect.Kind(); {
	case t.kind == kindTime:
		b.WriteString("time.Time")
	case t.kind == kindAddr:
		b.WriteString("netip.Addr")
	case t.kind == kindShared:
		b.WriteString(t.Reflect.String())
	case k == reflect.Struct:
		b.WriteString("struct{")
		for i, f := range t.fields {
			if i > 0 {
				b.WriteString("; ")
			}
			name, _, _ := strings.Cut(f.Name, "ǂ") // The name of an embedded type may end in what makes it unique.
			b.WriteString(spell(name) + " ")
			f.describe(b, enclosing, spell)
		}
		b.WriteString("}")
	case t.elem == nil:
		b.WriteString(k.String())
	default:
		switch k {
		case reflect.Map:
			b.WriteString("map[")
			t.mapKey.describe(b, enclosing, spell)
			b.WriteString("]")
		case reflect.Array:
			fmt.Fprintf(b, "[%d]", t.Reflect.Len())
		case reflect.Slice:
			b.WriteString("[]")
		default:
			b.WriteString("*")
		}
		t.elem.describe(b, enclosing, spell)
	}
}
